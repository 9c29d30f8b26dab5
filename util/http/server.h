/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_SERVER_H
#define XTOP_HTTP_SERVER_H

#include "util/http/listener.h"
#include "util/http/site.h"

/*
 * Serves a site over HTTP, with a thread for each connection. A reply is made
 * in memory and then sent, so a slow client holds up its own thread alone. One
 * thread owns the server and makes all of these calls.
 */
struct server;

/* For a request's line and headers. */
#define SERVER_REQUEST_BYTES_MAX (32 << 10)

/*
 * Listens on @endpoint, and starts no thread. Any address but a loopback one needs
 * @token_path, which may otherwise be NULL: then only the users that the run belongs
 * to are answered. Returns NULL on failure.
 */
struct server *server__new(const struct endpoint *endpoint, const char *token_path,
			   struct error *err);

/* Without a slash at its end. */
const char *server__url(const struct server *server);

/* Starts answering. @site must outlive the server. */
int server__start(struct server *server, struct site *site, struct error *err);

/*
 * Cuts windows short, and returns once the replies under way have gone out, or their
 * clients have stalled. Once @hurry_fd is readable, it gives them only a moment more.
 */
void server__stop(struct server *server, int hurry_fd);

/* A server that has started must have been stopped. */
void server__delete(struct server *server);

#endif /* XTOP_HTTP_SERVER_H */
