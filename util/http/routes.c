// SPDX-License-Identifier: GPL-2.0
#include "util/http/routes.h"

#include <linux/kernel.h>
#include <poll.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/text.h"
#include "util/http/metrics.h"
#include "util/http/pages.h"

#define PPROF_PREFIX "/debug/pprof"
/* Of /debug/pprof/profile, as in net/http/pprof. */
#define PPROF_DEFAULT_SECONDS 30

/* What a path leads to, and what it gives without parameters. */
struct route {
	const struct view *view; /* NULL for the front page and the metrics */
	bool metrics;
	unsigned int keys;
	unsigned int formats;
	enum format format;
	u32 seconds;
};

static struct route route__of_view(const struct view *view)
{
	return (struct route){ .view = view,
			       .keys = view->keys,
			       .formats = view->formats,
			       .format = FORMAT_HTML };
}

/* @name is what follows /debug/pprof/. */
static bool route__find_pprof(struct route *route, const char *name)
{
	bool is_cpu = !strcmp(name, "profile");
	const struct view *view = views__find(is_cpu ? "cpu" : name);

	if (!view || !view__is_profile(view) || is_cpu != (view->part == PART_CPU))
		return false;
	*route = route__of_view(view);
	route->keys |= QUERY_OTHERS;
	route->format = FORMAT_PPROF;
	route->seconds = is_cpu ? PPROF_DEFAULT_SECONDS : 0;
	return true;
}

static bool route__find(struct route *route, const char *path)
{
	const struct view *view = path[0] == '/' ? views__find(path + 1) : NULL;

	if (view)
		*route = route__of_view(view);
	else if (!strcmp(path, "/") || !strcmp(path, PPROF_PREFIX) ||
		 !strcmp(path, PPROF_PREFIX "/"))
		*route = (struct route){ .keys = QUERY_FORMAT,
					 .formats = FORMAT_HTML | FORMAT_JSON,
					 .format = FORMAT_HTML };
	else if (!strcmp(path, "/metrics"))
		*route = (struct route){ .metrics = true, .keys = QUERY_OTHERS };
	else
		return !strncmp(path, PPROF_PREFIX "/", strlen(PPROF_PREFIX "/")) &&
		       route__find_pprof(route, path + strlen(PPROF_PREFIX "/"));
	return true;
}

static const char *content_type(enum format format)
{
	switch (format) {
	case FORMAT_HTML:
		return "text/html; charset=utf-8";
	case FORMAT_JSON:
		return "application/json";
	case FORMAT_PPROF:
		return "application/octet-stream";
	default:
		return "text/plain; charset=utf-8";
	}
}

static int scene__write(const struct scene *scene, FILE *out, struct error *err)
{
	if (scene->query.format == FORMAT_HTML)
		return scene__write_page(scene, out, err);
	if (scene->view)
		return scene->view->write(scene, scene->query.format, out, err);
	scene__write_status(scene, out);
	return 0;
}

/* Writes the scene's window if it has one, and else the whole run. */
static int scene__write_locked(struct scene *scene, struct stretch *total, FILE *out,
			       struct error *err)
{
	struct stretch named = { .parts = STRETCH_ALL_PARTS, .name = scene->query.name };
	const struct view *view = scene->view;
	struct scene narrowed = *scene;
	int ret;

	narrowed.stretch = scene->stretch ?: total;
	if (scene->stretch || !named.name || !view || !view__is_profile(view))
		return scene__write(&narrowed, out, err);
	narrowed.stretch = &named;
	if (stretch__add_profile(&named, view->part, total->profiles[view->part]))
		ret = error__nomem(err);
	else
		ret = scene__write(&narrowed, out, err);
	stretch__exit(&named);
	return ret;
}

static int routes__check_room(const struct routes *routes, struct error *err)
{
	if (routes->unsent < UNSENT_BYTES_MAX)
		return 0;
	error__set(err, -EBUSY, "other clients have yet to take %s of replies",
		   text__bytes(UNSENT_BYTES_MAX).text);
	return error__fix(err, "Try again shortly.");
}

static int routes__render(struct routes *routes, const struct route *route, struct scene *scene,
			  struct reply *reply, struct error *err)
{
	FILE *out = open_memstream(&reply->body, &reply->size);
	struct subject *subject = routes->subject;
	bool failed;
	int ret;

	if (!out)
		return error__nomem(err);
	ret = subject__lock(subject, err);
	/* Others may have taken the room meanwhile. A window that is recorded is never wasted. */
	if (!ret && route->view && !scene->stretch)
		ret = routes__check_room(routes, err);
	if (!ret && route->metrics)
		metrics__write(subject, out);
	else if (!ret)
		ret = scene__write_locked(scene, &subject->total, out, err);
	if (!ret && route->view && !fflush(out)) {
		reply->unsent = reply->size;
		routes->unsent += reply->unsent;
	}
	subject__unlock(subject);

	reply->content_type = route->metrics ? METRICS_CONTENT_TYPE :
					       content_type(scene->query.format);
	if (route->view && scene->query.format == FORMAT_PPROF)
		reply->download = route->view->name;
	failed = ferror(out);
	if (fclose(out) || failed)
		return ret ?: error__nomem(err);
	return ret;
}

static bool routes__is_live(const struct routes *routes)
{
	const struct collector *collector = routes->subject->collector;

	return collector && !fd__is_ready(collector__ended_fd(collector));
}

/* Waits out a window, or until the run or the server ends. Returns whether the client is there. */
static bool routes__wait(const struct routes *routes, int client, u32 seconds)
{
	struct pollfd fds[] = {
		{ .fd = client, .events = POLLRDHUP },
		{ .fd = routes->stop_fd, .events = POLLIN },
		{ .fd = collector__ended_fd(routes->subject->collector), .events = POLLIN },
	};

	fd__poll_until(fds, ARRAY_SIZE(fds), clock__now() + seconds * NSEC_PER_SEC);
	return !fds[0].revents;
}

static int routes__record(struct routes *routes, struct window *window, int client, u32 seconds,
			  struct error *err)
{
	struct collector *collector = routes->subject->collector;
	bool wanted;

	if (collector__open(collector, window, err))
		return error__code(err);
	wanted = routes__wait(routes, client, seconds);
	if (collector__close(collector, window, err))
		return error__code(err);
	return wanted ? 0 :
			error__set(err, -EINVAL, "the client closed its side of the connection");
}

static int routes__render_window(struct routes *routes, const struct route *route,
				 struct scene scene, int client, struct reply *reply,
				 struct error *err)
{
	struct window window = {
		.stretch.parts = 1U << route->view->part,
		.stretch.name = scene.query.name,
		.stretch.stack_memory = routes->subject->options.stack_memory /
					WINDOW_MEMORY_DIVISOR,
		.stretch.exited_max = SUBJECT_EXITED_MAX,
	};
	int ret;

	scene.stretch = &window.stretch;
	if (++routes->nr_windows > WINDOWS_MAX) {
		error__set(err, -EBUSY, "%d requests with seconds= are open already", WINDOWS_MAX);
		ret = error__fix(err, "Try again when one has ended.");
	} else {
		ret = routes__record(routes, &window, client, scene.query.seconds, err) ?:
			      routes__render(routes, route, &scene, reply, err);
	}
	stretch__exit(&window.stretch);
	routes->nr_windows--;
	return ret;
}

int routes__answer(struct routes *routes, const struct request *request, struct reply *reply,
		   struct error *err)
{
	struct scene scene = { .subject = routes->subject };
	struct query *query = &scene.query;
	struct route route;

	if (!route__find(&route, request->path)) {
		error__set(err, -ENOENT, "there is nothing at %s", request->path);
		return error__fix(err, "See / for what there is.");
	}
	if (query__parse(query, request->parameters, request->nr_parameters, route.keys,
			 route.formats, err))
		return error__code(err);
	if (route.view && routes->subject->missing[route.view->part].code) {
		*err = routes->subject->missing[route.view->part];
		return err->code = -ENOENT;
	}
	if (route.view && routes__check_room(routes, err))
		return error__code(err);

	scene.view = route.view;
	if (!query->format)
		query->format = route.format == FORMAT_HTML && request->accepts_json ? FORMAT_JSON :
										       route.format;
	query->seconds = query->seconds ?: route.seconds;
	if (route.view && query->seconds && routes__is_live(routes))
		return routes__render_window(routes, &route, scene, request->fd, reply, err);
	return routes__render(routes, &route, &scene, reply, err);
}
