// SPDX-License-Identifier: GPL-2.0
#include "util/http/server.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/invoker.h"
#include "util/base/text.h"
#include "util/http/clients.h"
#include "util/http/mhd.h"
#include "util/http/peer.h"
#include "util/http/routes.h"
#include "util/http/token.h"

#define PARAMETERS_MAX 32
/* Connections that are dropped take a moment to go. Past this many, strangers get none. */
#define CONNECTIONS_CROWDED (3 * CLIENTS_MAX)
#define CONNECTIONS_MAX (4 * CLIENTS_MAX)
#define EXPIRE_MS 1000
/* At the end: the time for replies in a hurry, the pause that is a stall, and how often to look. */
#define HURRY_NS (2 * NSEC_PER_SEC)
#define STALL_MS 5000
#define STOP_POLL_MS 5
#define BEARER "Bearer "

struct server {
	struct mhd mhd;
	struct MHD_Daemon *daemon;
	struct endpoint endpoint;
	struct listener listener;
	int fd; /* listening, until the daemon takes it over */
	bool loopback;
	bool sees_owners;   /* of the clients' sockets */
	struct token token; /* empty without one */
	struct routes routes;
	struct clients clients;
	pthread_t timekeeper; /* runs until the server stops, if there is a daemon */
};

/* A request that has been let in, until its reply is sent or given up. */
struct exchange {
	size_t unsent;
	size_t nr_parameters; /* it may count past the array */
	struct parameter parameters[PARAMETERS_MAX];
};

/* It is NULL if there was no memory for one. */
static struct client *server__client(const struct server *server, struct MHD_Connection *connection)
{
	return server->mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

static const char *server__header(const struct server *server, struct MHD_Connection *connection,
				  const char *name)
{
	return server->mhd.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static void server__add_headers(const struct server *server, struct MHD_Response *response,
				unsigned int status, const struct reply *reply)
{
	typeof(server->mhd.add_response_header) add = server->mhd.add_response_header;
	char disposition[64], range[64], coverage[64];

	add(response, "Content-Type", reply->content_type);
	add(response, "Cache-Control", "no-store");
	add(response, "X-Content-Type-Options", "nosniff");
	add(response, "X-Frame-Options", "DENY");
	add(response, "Cross-Origin-Resource-Policy", "same-origin");
	if (reply->download) {
		snprintf(disposition, sizeof(disposition), "attachment; filename=\"%s.%s\"",
			 reply->download, reply->extension);
		add(response, "Content-Disposition", disposition);
	}
	if (reply->has_extent) {
		snprintf(range, sizeof(range), "from=%" PRIu64 "&to=%" PRIu64,
			 reply->extent.start_ns, reply->extent.end_ns);
		add(response, "Xtop-Range", range);
		if (reply->extent.widened)
			add(response, "Xtop-Widened", "true");
	}
	if (health__lacks_waits(&reply->health)) {
		snprintf(coverage, sizeof(coverage), "waits=%.3f, stacks=%.3f",
			 health__coverage(&reply->health, TRACING_SHED),
			 health__coverage(&reply->health, TRACING_NO_STACKS));
		add(response, "Xtop-Coverage", coverage);
	}
	/* With this, pprof shows the user the text of an error. */
	if (status != MHD_HTTP_OK)
		add(response, "X-Go-Pprof", "1");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		add(response, "Allow", "GET, HEAD");
	if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
		add(response, "Retry-After", "1");
	if (status == MHD_HTTP_UNAUTHORIZED) {
		add(response, "WWW-Authenticate", "Bearer realm=\"perf xtop\"");
		add(response, "WWW-Authenticate", "Basic realm=\"perf xtop\"");
	}
}

/* Takes over the body. */
static enum MHD_Result server__send(struct server *server, struct MHD_Connection *connection,
				    unsigned int status, const struct reply *reply)
{
	struct MHD_Response *response =
		server->mhd.create_response_from_buffer(reply->size, reply->body,
							MHD_RESPMEM_MUST_FREE);
	enum MHD_Result result;

	if (!response) {
		free(reply->body);
		return MHD_NO;
	}
	server__add_headers(server, response, status, reply);
	clients__reply(&server->clients, server__client(server, connection), reply->size);
	result = server->mhd.queue_response(connection, status, response);
	server->mhd.destroy_response(response);
	return result;
}

static enum MHD_Result server__refuse(struct server *server, struct MHD_Connection *connection,
				      unsigned int status, const struct error *err)
{
	struct reply reply = { .content_type = "text/plain; charset=utf-8" };
	FILE *out = open_memstream(&reply.body, &reply.size);

	if (!out)
		return MHD_NO;
	text__print(out, err->cause, 0);
	fputs(*err->fix ? "\n" : "", out);
	text__print(out, err->fix, 0);
	putc('\n', out);
	if (!fclose(out))
		return server__send(server, connection, status, &reply);
	free(reply.body);
	return MHD_NO;
}

/*
 * A web page can point a name of its own at 127.0.0.1, and then read what is served
 * there. Its requests still carry that name. Any port passes, for the sake of tunnels.
 */
static bool server__knows_host(const struct server *server, const char *host)
{
	struct endpoint named;

	if (!host || !endpoint__parse(&named, host))
		return false;
	return endpoint__is_loopback(&named) || !strcasecmp(named.host, server->endpoint.host);
}

/* Browsers and pprof cannot send a bearer token, so it also passes as the password of any user. */
static bool server__sees_token(const struct server *server, struct MHD_Connection *connection)
{
	const char *header = server__header(server, connection, "Authorization");
	char *user, *password = NULL;
	bool matches;

	if (header && !strncasecmp(header, BEARER, strlen(BEARER))) {
		header += strlen(BEARER);
		return token__matches(&server->token, header + strspn(header, " "));
	}
	user = server->mhd.basic_auth_get_username_password(connection, &password);
	matches = password && token__matches(&server->token, password);
	server->mhd.free(user);
	server->mhd.free(password);
	return matches;
}

/* Returns MHD_HTTP_OK, or the status to refuse the request with. */
static unsigned int server__admit(const struct server *server, struct MHD_Connection *connection,
				  const char *method, struct error *err)
{
	const char *length = server__header(server, connection, "Content-Length") ?: "0";

	if (!*server->token.text && !server__client(server, connection)->known) {
		error__set(err, -EACCES,
			   "this server answers only the user who started it, and root");
		error__fix(
			err,
			"To let others in, start it with --token-file FILE, and give them the token.");
		return MHD_HTTP_FORBIDDEN;
	}
	if (server->loopback &&
	    !server__knows_host(server, server__header(server, connection, "Host"))) {
		error__set(err, -EACCES, "the Host header does not name this machine's loopback");
		error__fix(err, "Use localhost or the address that the server printed.");
		return MHD_HTTP_FORBIDDEN;
	}
	if (*server->token.text && !server__sees_token(server, connection)) {
		error__set(err, -EACCES, "the token is missing or wrong");
		error__fix(
			err,
			"Send it as 'Authorization: Bearer TOKEN', or as the password of any user.");
		return MHD_HTTP_UNAUTHORIZED;
	}
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
		error__set(err, -EINVAL, "only GET and HEAD are served");
		return MHD_HTTP_METHOD_NOT_ALLOWED;
	}
	if (strcmp(length, "0") != 0 || server__header(server, connection, "Transfer-Encoding")) {
		error__set(err, -EINVAL, "a request may have no body");
		return MHD_HTTP_BAD_REQUEST;
	}
	return MHD_HTTP_OK;
}

static enum MHD_Result exchange__add_parameter(void *arg, enum MHD_ValueKind kind __maybe_unused,
					       const char *key, const char *value)
{
	struct exchange *exchange = arg;

	if (exchange->nr_parameters < PARAMETERS_MAX)
		exchange->parameters[exchange->nr_parameters] = (struct parameter){ key, value };
	exchange->nr_parameters++;
	return MHD_YES;
}

static unsigned int status_of_error(int code)
{
	switch (code) {
	case -EINVAL:
		return MHD_HTTP_BAD_REQUEST;
	case -ENOENT:
		return MHD_HTTP_NOT_FOUND;
	case -EBUSY:
		return MHD_HTTP_SERVICE_UNAVAILABLE;
	default:
		return MHD_HTTP_INTERNAL_SERVER_ERROR;
	}
}

static enum MHD_Result server__answer(struct server *server, struct MHD_Connection *connection,
				      const char *path, struct exchange *exchange)
{
	const char *accept = server__header(server, connection, "Accept") ?: "";
	struct request request = {
		.path = path,
		.parameters = exchange->parameters,
		.accepts_json = strstr(accept, "application/json"),
		.fd = server__client(server, connection)->fd,
	};
	struct reply reply = {};
	struct error err;
	int ret;

	server->mhd.get_connection_values(connection, MHD_GET_ARGUMENT_KIND,
					  exchange__add_parameter, exchange);
	request.nr_parameters = exchange->nr_parameters;
	if (request.nr_parameters > PARAMETERS_MAX)
		ret = error__set(&err, -EINVAL, "there are more than %d parameters",
				 PARAMETERS_MAX);
	else
		ret = routes__answer(&server->routes, &request, &reply, &err);
	exchange->unsent = reply.unsent;
	if (!ret)
		return server__send(server, connection, MHD_HTTP_OK, &reply);
	free(reply.body);
	return server__refuse(server, connection, status_of_error(err.code), &err);
}

/* It is called twice for a request. A reply to the first call also closes the connection. */
static enum MHD_Result server__on_request(void *arg, struct MHD_Connection *connection,
					  const char *path, const char *method,
					  const char *version __maybe_unused,
					  const char *body __maybe_unused,
					  size_t *body_size __maybe_unused, void **exchange)
{
	struct server *server = arg;
	struct client *client = server__client(server, connection);
	unsigned int status;
	struct error err;

	if (!client)
		return MHD_NO;
	if (*exchange)
		return server__answer(server, connection, path, *exchange);
	status = server__admit(server, connection, method, &err);
	if (status != MHD_HTTP_OK)
		return server__refuse(server, connection, status, &err);
	/* No more are taken on, or a busy client could put off the end for ever. */
	if (fd__is_ready(server->routes.stop_fd)) {
		error__set(&err, -EBUSY, "the server is ending");
		return server__refuse(server, connection, MHD_HTTP_SERVICE_UNAVAILABLE, &err);
	}
	*exchange = calloc(1, sizeof(struct exchange));
	if (!*exchange)
		return MHD_NO;
	clients__admit(&server->clients, client);
	return MHD_YES;
}

static void server__on_completed(void *arg, struct MHD_Connection *connection, void **context,
				 enum MHD_RequestTerminationCode why __maybe_unused)
{
	struct exchange *exchange = *context;
	struct server *server = arg;

	if (!exchange)
		return;
	server->routes.unsent -= exchange->unsent;
	clients__complete(&server->clients, server__client(server, connection));
	free(exchange);
	*context = NULL;
}

static bool server__trusts(const struct server *server, const struct sockaddr *address)
{
	uid_t owner = server->sees_owners ? peer__owner(&server->listener, address) : PEER_UNKNOWN;

	return owner != PEER_UNKNOWN && invoker__trusts(owner);
}

static enum MHD_Result server__on_accept(void *arg, const struct sockaddr *address,
					 socklen_t size __maybe_unused)
{
	struct server *server = arg;

	if (clients__nr(&server->clients) < CONNECTIONS_CROWDED || server__trusts(server, address))
		return MHD_YES;
	return MHD_NO;
}

/* The library closes a socket only after it has told of that. */
static void server__on_connection(void *arg, struct MHD_Connection *connection, void **context,
				  enum MHD_ConnectionNotificationCode what)
{
	struct server *server = arg;
	typeof(server->mhd.get_connection_info) info = server->mhd.get_connection_info;
	struct client *client = *context;
	int fd;

	if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
		if (client)
			clients__remove(&server->clients, client);
		free(client);
		return;
	}
	fd = info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	client = *context = calloc(1, sizeof(*client));
	if (!client) {
		shutdown(fd, SHUT_RDWR);
		return;
	}
	client->fd = fd;
	client->known =
		server__trusts(server,
			       info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
	clients__add(&server->clients, client);
}

static void *server__keep_time(void *arg)
{
	struct server *server = arg;
	struct pollfd stop = { .fd = server->routes.stop_fd, .events = POLLIN };

	while (poll(&stop, 1, EXPIRE_MS) <= 0)
		clients__expire(&server->clients, clock__now());
	return NULL;
}

/* A NUL would cut a path or a parameter short, so text with one stays escaped, and fits nothing. */
static size_t server__unescape(void *arg, struct MHD_Connection *connection __maybe_unused,
			       char *text)
{
	const struct server *server = arg;

	return strstr(text, "%00") ? strlen(text) : server->mhd.http_unescape(text);
}

static int server__open(struct server *server, const char *token_path, struct error *err)
{
	if (listener__resolve(&server->listener, &server->endpoint, err))
		return error__code(err);
	server->loopback = listener__is_loopback(&server->listener);
	if (!server->loopback && !token_path) {
		error__set(err, -EACCES, "%s is no loopback address, so it needs a token",
			   server->listener.url);
		return error__fix(err, "Give one with --token-file FILE, or listen on 127.0.0.1.");
	}
	if ((token_path && token__read(&server->token, token_path, err)) ||
	    mhd__load(&server->mhd, err))
		return error__code(err);
	server->routes.stop_fd = eventfd(0, EFD_CLOEXEC);
	if (server->routes.stop_fd < 0)
		return error__errno(err, "cannot create an eventfd");
	server->fd = listener__listen(&server->listener, err);
	if (server->fd < 0)
		return server->fd;
	server->sees_owners = server->loopback && !peer__probe(&server->listener, err);
	return server->sees_owners || token_path ? 0 : error__code(err);
}

struct server *server__new(const struct endpoint *endpoint, const char *token_path,
			   struct error *err)
{
	struct server *server = calloc(1, sizeof(*server));

	if (!server) {
		error__nomem(err);
		return NULL;
	}
	server->endpoint = *endpoint;
	server->fd = server->routes.stop_fd = -1;
	clients__init(&server->clients);
	if (!server__open(server, token_path, err))
		return server;
	server__delete(server);
	return NULL;
}

const char *server__url(const struct server *server)
{
	return server->listener.url;
}

static int server__start_threads(struct server *server)
{
	const unsigned int flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
				   MHD_USE_ITC;
	int ret = pthread_create(&server->timekeeper, NULL, server__keep_time, server);

	if (ret)
		return ret;
	/* clang-format off */
	server->daemon = server->mhd.start_daemon(flags, 0, server__on_accept, server,
		server__on_request, server,
		MHD_OPTION_LISTEN_SOCKET, server->fd,
		MHD_OPTION_NOTIFY_CONNECTION, server__on_connection, server,
		MHD_OPTION_NOTIFY_COMPLETED, server__on_completed, server,
		MHD_OPTION_UNESCAPE_CALLBACK, server__unescape, server,
		MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)SERVER_REQUEST_BYTES_MAX,
		MHD_OPTION_CONNECTION_TIMEOUT, CLIENT_IDLE_SECONDS,
		MHD_OPTION_END);
	/* clang-format on */
	server->fd = -1;
	if (server->daemon)
		return 0;
	ret = errno ?: EAGAIN;
	eventfd_write(server->routes.stop_fd, 1);
	pthread_join(server->timekeeper, NULL);
	return ret;
}

int server__start(struct server *server, struct site *site, struct error *err)
{
	sigset_t all, before;
	int ret;

	server->routes.site = site;
	sem_init(&server->routes.renderings, 0, RENDERINGS_MAX);
	/* The threads inherit the mask, and so leave signals to this one. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	ret = server__start_threads(server);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!ret)
		return 0;
	errno = ret;
	error__errno(err, "cannot start the HTTP server");
	return error__fix(err, "Raise the limits on threads and open files (ulimit -u and -n).");
}

void server__stop(struct server *server, int hurry_fd)
{
	struct clients *clients;
	u64 calm = clock__now(); /* when there was last no reason to hurry */

	if (!server || !server->daemon)
		return;
	clients = &server->clients;
	eventfd_write(server->routes.stop_fd, 1);
	pthread_join(server->timekeeper, NULL);
	for (;; poll(NULL, 0, STOP_POLL_MS)) {
		bool making = clients__any_waiting(clients);
		u64 now = clock__now();

		if (making || !fd__is_ready(hurry_fd))
			calm = now;
		if (!making && (now - calm > HURRY_NS || !clients__any_reading(clients, STALL_MS)))
			break;
		clients__expire(clients, now);
	}
	server->mhd.stop_daemon(server->daemon);
}

void server__delete(struct server *server)
{
	if (!server)
		return;
	if (server->fd >= 0)
		close(server->fd);
	if (server->routes.stop_fd >= 0)
		close(server->routes.stop_fd);
	clients__exit(&server->clients);
	free(server);
}
