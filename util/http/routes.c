// SPDX-License-Identifier: GPL-2.0
#include "util/http/routes.h"

#include <linux/kernel.h>
#include <poll.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/text.h"
#include "util/http/metrics.h"
#include "util/http/pages.h"
#include "util/session/record/recorder.h"

#define PPROF_PREFIX "/debug/pprof"
/* Of /debug/pprof/profile, as in net/http/pprof. */
#define PPROF_DEFAULT_SECONDS 30

/* What a path leads to, and what it gives without parameters. */
struct route {
	const struct view *view; /* NULL for the front page and the metrics */
	bool metrics;
	bool scraped; /* it is under /debug/pprof/ */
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
			       .format = view__has_page(view) ? FORMAT_HTML : FORMAT_JSON };
}

/* @name is what follows /debug/pprof/. */
static bool route__find_pprof(struct route *route, const char *name)
{
	bool is_cpu = !strcmp(name, "profile");
	const struct view *view = views__find(is_cpu ? "cpu" : name);

	if (!view || !view__is_profile(view) || is_cpu != (view->part == PART_CPU))
		return false;
	*route = route__of_view(view);
	route->keys = (route->keys & ~(QUERY_BASE | QUERY_SHAPE)) | QUERY_OTHERS;
	route->format = FORMAT_PPROF;
	route->scraped = true;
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
		*route = (struct route){ .keys = FRONT_KEYS,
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

/*
 * Go gives a running total the time of the scrape, and no duration. Parca files each profile
 * under its time, and Alloy takes the length of a difference from the two times.
 */
static void date_running_total(struct profile *profile)
{
	profile__info(profile)->wall_clock_ns = clock__read(CLOCK_REALTIME);
	profile__info(profile)->duration_ns = 0;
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

static int routes__check_room(const struct routes *routes, struct error *err)
{
	if (routes->unsent < UNSENT_BYTES_MAX)
		return 0;
	error__set(err, -EBUSY, "other clients have yet to take %s of replies",
		   text__bytes(UNSENT_BYTES_MAX).text);
	return error__fix(err, "Try again shortly.");
}

/* @window is where the view's time begins, or 0. */
static int routes__write_view(struct routes *routes, struct scene *scene, u64 window, FILE *out,
			      struct reply *reply, struct error *err)
{
	int ret;

	while (sem_wait(&routes->renderings))
		;
	/* Others may have taken the room meanwhile. A window that is recorded is never wasted. */
	ret = window ? 0 : routes__check_room(routes, err);
	ret = ret ?: scene__gather(scene, window, err);
	if (!ret && scene->is_running_total && scene->status.live && scene->own)
		date_running_total(scene->own);
	ret = ret ?: scene__write(scene, out, err);
	reply->has_extent = !ret;
	reply->extent = scene->extent;
	reply->health = scene->health;
	scene__exit(scene);
	if (!ret && !fflush(out)) {
		reply->unsent = reply->size;
		routes->unsent += reply->unsent;
	}
	sem_post(&routes->renderings);
	return ret;
}

static int routes__write(struct routes *routes, const struct route *route, struct scene *scene,
			 u64 window, FILE *out, struct reply *reply, struct error *err)
{
	struct site *site = routes->site;
	int ret = 0;

	if (route->metrics)
		return metrics__write(&site->metrics, routes->nr_windows, out, err);
	if (session__sync(site->session, NULL, err))
		return error__code(err);
	scene->status = session__status(site->session);
	scene->extent = scene->status.extent;
	scene->health = scene->status.health;
	scene->stack_memory = site->stack_memory / (window ? WINDOW_MEMORY_DIVISOR : 1);
	if (route->view)
		return routes__write_view(routes, scene, window, out, reply, err);
	if (scene->query.format == FORMAT_HTML)
		ret = scene__gather(scene, 0, err);
	ret = ret ?: scene__write(scene, out, err);
	scene__exit(scene);
	return ret;
}

static int routes__render(struct routes *routes, const struct route *route, struct scene *scene,
			  u64 window, struct reply *reply, struct error *err)
{
	FILE *out = open_memstream(&reply->body, &reply->size);
	bool failed;
	int ret;

	if (!out)
		return error__nomem(err);
	ret = routes__write(routes, route, scene, window, out, reply, err);
	reply->content_type = route->metrics ? METRICS_CONTENT_TYPE :
					       content_type(scene->query.format);
	if (route->view && scene->query.format == FORMAT_PPROF) {
		reply->download = route->view->name;
		reply->extension = "pb.gz";
	}
	failed = ferror(out);
	if (fclose(out) || failed)
		return ret ?: error__nomem(err);
	return ret;
}

static bool routes__is_live(const struct routes *routes)
{
	int ended_fd = session__ended_fd(routes->site->session);

	return ended_fd >= 0 && !fd__is_ready(ended_fd);
}

/* Waits out a window, or until the run or the server ends. Returns whether the client is there. */
static bool routes__wait(const struct routes *routes, int client, u32 seconds)
{
	struct pollfd fds[] = {
		{ .fd = client, .events = POLLRDHUP },
		{ .fd = routes->stop_fd, .events = POLLIN },
		{ .fd = session__ended_fd(routes->site->session), .events = POLLIN },
	};

	fd__poll_until(fds, ARRAY_SIZE(fds), clock__now() + seconds * NSEC_PER_SEC);
	return !fds[0].revents;
}

static int routes__record(struct routes *routes, const struct route *route, struct scene *scene,
			  int client, struct reply *reply, struct error *err)
{
	struct session *session = routes->site->session;
	u64 start, end;
	int ret;

	if (session__mark(session, &start, err))
		return error__code(err);
	if (routes__wait(routes, client, scene->query.seconds))
		ret = session__mark(session, &end, err);
	else
		ret = error__set(err, -EINVAL, "the client closed its side of the connection");
	if (!ret) {
		scene->query.to = end;
		ret = routes__render(routes, route, scene, start, reply, err);
		session__unmark(session, end);
	}
	session__unmark(session, start);
	return ret;
}

static int routes__render_window(struct routes *routes, const struct route *route,
				 struct scene *scene, int client, struct reply *reply,
				 struct error *err)
{
	int ret;

	if (++routes->nr_windows > WINDOWS_MAX) {
		error__set(err, -EBUSY, "%d requests with seconds= are open already", WINDOWS_MAX);
		ret = error__fix(err, "Try again when one has ended.");
	} else {
		ret = routes__record(routes, route, scene, client, reply, err);
	}
	routes->nr_windows--;
	return ret;
}

static int routes__dump(struct routes *routes, struct reply *reply, struct error *err)
{
	FILE *out = open_memstream(&reply->body, &reply->size);
	struct recorded recorded = {};
	bool failed;
	int ret;

	if (!out)
		return error__nomem(err);
	ret = session__dump(routes->site->session, out, &(struct perf_writer_options){}, &recorded,
			    err);
	failed = ferror(out);
	if (fclose(out) || failed || ret)
		return ret ?: error__nomem(err);
	reply->content_type = "application/octet-stream";
	reply->download = "perf";
	reply->extension = "data";
	reply->has_extent = true;
	reply->extent = recorded.extent;
	reply->unsent = reply->size;
	routes->unsent += reply->unsent;
	return 0;
}

/* The recent past of a live run, as a file. */
static int routes__answer_recording(struct routes *routes, const struct request *request,
				    struct reply *reply, struct error *err)
{
	int ret;

	if (query__parse(&(struct query){}, request->parameters, request->nr_parameters, 0, 0, err))
		return error__code(err);
	if (!session__tape(routes->site->session)) {
		error__set(err, -ENOENT, "only a live server keeps its recent past as a file");
		return error__fix(err, "Copy the recording that this one serves.");
	}
	while (sem_wait(&routes->renderings))
		;
	ret = routes__check_room(routes, err) ?: routes__dump(routes, reply, err);
	sem_post(&routes->renderings);
	return ret;
}

int routes__answer(struct routes *routes, const struct request *request, struct reply *reply,
		   struct error *err)
{
	struct scene scene = { .site = routes->site };
	struct query *query = &scene.query;
	struct route route;

	if (!strcmp(request->path, "/perf.data"))
		return routes__answer_recording(routes, request, reply, err);
	if (!route__find(&route, request->path)) {
		error__set(err, -ENOENT, "there is nothing at %s", request->path);
		return error__fix(err, "See / for what there is.");
	}
	if (query__parse(query, request->parameters, request->nr_parameters, route.keys,
			 route.formats, err))
		return error__code(err);
	if (route.view && routes->site->missing[route.view->part].code) {
		*err = routes->site->missing[route.view->part];
		return err->code = -ENOENT;
	}
	if (route.view && routes__check_room(routes, err))
		return error__code(err);

	scene.view = route.view;
	if (!query->format)
		query->format = route.format == FORMAT_HTML && request->accepts_json ? FORMAT_JSON :
										       route.format;
	if (!query->seconds && !query->has_range)
		query->seconds = route.seconds;
	scene.is_running_total = route.scraped && query->format == FORMAT_PPROF &&
				 !query->seconds && !query->has_range;
	if (query->wait && routes__is_live(routes))
		routes__wait(routes, request->fd, query->wait);
	if (route.view && query->seconds && routes__is_live(routes))
		return routes__render_window(routes, &route, &scene, request->fd, reply, err);
	return routes__render(routes, &route, &scene, 0, reply, err);
}
