// SPDX-License-Identifier: GPL-2.0
#include "util/http/views.h"

#include "util/chrome/trace.h"
#include "util/go/summary-writer.h"
#include "util/http/activity.h"
#include "util/http/lock-sites.h"
#include "util/memory/writer.h"
#include "util/profile/writer/profile-writer.h"
#include "util/sched/summary-writer.h"
#include "util/sched/why/writer.h"
#include "util/session/why.h"
#include "util/chrome/timeline-writer.h"

/* Of each table of slices. */
#define TIMELINE_ROWS 1000

/* What a view needs of history. NULL is the front page, whose parts ask for themselves. */
static struct history_query view__question(const struct view *view)
{
	switch (view ? view->part : NR_PARTS) {
	case NR_PARTS:
		return (struct history_query){ .kinds = WEIGHTS_OF_HEALTH, .no_stacks = true };
	case PART_ACTIVITY:
		return (struct history_query){ .no_stacks = true };
	case PART_THREADS:
		return (struct history_query){ .kinds = WEIGHTS_OF_THREADS, .no_stacks = true };
	case PART_CPU:
		return (struct history_query){ .kinds = 1U << WEIGHT_SAMPLE };
	case PART_LOCKS:
		return (struct history_query){ .kinds = wait_kind__weights(WAIT_WALL) };
	default:
		return (struct history_query){ .kinds = wait_kind__weights(view->part) };
	}
}

static int scene__ask(const struct scene *scene, u64 from, u64 to, u64 last_ns,
		      struct excerpt *excerpt, struct error *err)
{
	struct history_query query = view__question(scene->view);

	query.from = from;
	query.to = to;
	query.last_ns = last_ns;
	if (!session__query(scene->site->session, &query, excerpt, err))
		return 0;
	return err->code == -ERANGE ? (err->code = -EINVAL) : error__code(err);
}

/* A new profile of the stacks of @whole that have @name and @state. Either may be NULL for any. */
static struct profile *narrow(const struct profile *whole, const char *name, const char *state)
{
	const struct profile_info *info = profile__info(whole);
	struct profile *part = profile__new(info->kind, info->name, NULL);

	if (!part || profile__merge_state(part, whole, name, state)) {
		profile__delete(part);
		return NULL;
	}
	*profile__info(part) = *info;
	return part;
}

static struct profile *scene__new_profile(const struct scene *scene, const struct excerpt *excerpt)
{
	const struct profile_request request = { scene__threads(scene), scene->stack_memory };
	const struct site *site = scene->site;
	struct profile *whole, *part;

	if (scene->view->part == PART_CPU)
		return excerpt__sample_profile(excerpt, site->cpu_event, site->event, &request);
	whole = excerpt__profile(excerpt, scene->view->part, &request);
	if (!whole || !scene->query.state)
		return whole;
	part = narrow(whole, NULL, scene->query.state);
	profile__delete(whole);
	return part;
}

static int scene__gather_base(struct scene *scene, struct error *err)
{
	struct excerpt excerpt = {};
	int ret;

	if (scene->query.format != FORMAT_HTML) {
		error__set(err, -EINVAL, "only a page compares two ranges");
		return error__fix(err, "Download each range, and give both to: perf xtop diff");
	}
	ret = scene__ask(scene, scene->query.base_from, scene->query.base_to, 0, &excerpt, err);
	if (!ret) {
		scene->base = scene__new_profile(scene, &excerpt);
		ret = scene->base ? 0 : error__nomem(err);
	}
	excerpt__exit(&excerpt);
	return ret;
}

static int check_state(const char *name, struct error *err)
{
	for (int state = 0; state < NR_THREAD_STATES; state++)
		if (!name || !strcmp(name, thread_state__name(state)))
			return 0;
	error__set(err, -EINVAL, "there is no state called '%s'", name);
	return error__fix(
		err, "Choose one of: running, runnable, lock, disk, net, sleep, other, unknown.");
}

static int scene__gather_history(struct scene *scene, u64 from, struct error *err)
{
	const struct query *query = &scene->query;
	const struct view *view = scene->view;

	if (check_state(query->state, err) ||
	    scene__ask(scene, from ?: query->from, query->to, query->last_ns, &scene->excerpt, err))
		return error__code(err);
	scene->extent = view && (PARTS_OF_THREADS & 1U << view->part) ?
				excerpt__waits_extent(&scene->excerpt) :
				scene->excerpt.extent;
	scene->health = scene->excerpt.health;
	if (!view || !view__is_profile(view))
		return 0;
	scene->profile = scene->own = scene__new_profile(scene, &scene->excerpt);
	if (!scene->own)
		return error__nomem(err);
	return query->base_to ? scene__gather_base(scene, err) : 0;
}

static int scene__gather_why(struct scene *scene, u64 from, struct error *err)
{
	const struct query *query = &scene->query;
	const struct why_options question = {
		.thread = query->id ?: query->name,
		.slower_than_ns = query->slower_than_ns,
		.from = from ?: query->from,
		.to = query->to,
	};

	if (query->has_tid && query->name)
		return error__set(err, -EINVAL,
				  "name and tid both say whose time to explain; give one");
	scene->why = session__why(scene->site->session, &question, query->last_ns, err);
	if (!scene->why)
		return err->code == -ERANGE ? (err->code = -EINVAL) : error__code(err);
	scene->extent = scene->why->extent;
	scene->health = scene->why->health;
	if (query->format != FORMAT_HTML)
		return 0;
	scene->profile = scene->own = why__profile(scene->why);
	return scene->own ? 0 : error__nomem(err);
}

static int scene__narrow(struct scene *scene, const struct profile *whole, struct error *err)
{
	scene->profile = scene->whole = whole;
	if (!scene->query.name && !scene->query.state)
		return 0;
	scene->profile = scene->own = narrow(whole, scene->query.name, scene->query.state);
	return scene->own ? 0 : error__nomem(err);
}

int scene__gather(struct scene *scene, u64 from, struct error *err)
{
	const struct site *site = scene->site;
	const struct go_trace *go = session__go_trace(site->session);

	if (scene->view && scene->view->part == PART_WHY)
		return scene__gather_why(scene, from, err);
	if (site__has_history(site))
		return scene__gather_history(scene, from, err);
	if (scene->query.has_range || scene->query.has_tid || scene->query.base_to) {
		error__set(err, -EINVAL, "a %s is served whole, without from, to, last or tid",
			   site->kind);
		return error__fix(err, "Narrow it with name=, or start the server with --time.");
	}
	if (!scene->view || !view__is_profile(scene->view))
		return 0;
	return scene__narrow(scene, go ? go_trace__profile(go, scene->view->part) : site->slices,
			     err);
}

void scene__exit(struct scene *scene)
{
	profile__delete(scene->own);
	profile__delete(scene->base);
	why__delete(scene->why);
	excerpt__exit(&scene->excerpt);
}

static int write_profile(const struct scene *scene, enum format format, FILE *out,
			 struct error *err)
{
	return profile__write(scene->profile, format, out, err);
}

static int write_threads(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			 struct error *err)
{
	const struct thread_choice threads = scene__threads(scene);
	struct thread_summary *table = session__table(scene->site->session, &scene->excerpt,
						      &threads,
						      scene->status.live ? SITE_EXITED_MAX : 0);

	if (!table)
		return error__nomem(err);
	/* A page is one file that gets saved and passed on, and arguments can hold secrets. */
	if (scene->query.format == FORMAT_HTML)
		thread_summary__drop_cmdlines(table);
	thread_summary__write_json(table, out);
	thread_summary__delete(table);
	return 0;
}

static int write_goroutines(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			    struct error *err __maybe_unused)
{
	go_summary__write_json(go_trace__summary(session__go_trace(scene->site->session)),
			       scene->query.name, out);
	return 0;
}

static int write_why(const struct scene *scene, enum format format, FILE *out, struct error *err)
{
	return why__write(scene->why, format, out, err);
}

static int write_timeline(const struct scene *scene, enum format format, FILE *out,
			  struct error *err)
{
	const struct chrome_trace *trace = session__chrome_trace(scene->site->session);
	const struct timeline_view view = {
		.timeline = trace->timeline,
		.health = &trace->health,
		.filter.threads = scene->query.name,
		.max_rows = TIMELINE_ROWS,
	};

	return timeline_view__write(&view, format, out, NULL, err);
}

static int write_memory(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			struct error *err)
{
	const struct chrome_trace *trace = session__chrome_trace(scene->site->session);
	const struct memory_view view = {
		.dumps = trace->dumps,
		.health = &trace->health,
		.notes = scene->site->notes,
		.depth = MEMORY_DEFAULT_DEPTH,
	};

	return memory_view__write_json(&view, out) ? error__nomem(err) : 0;
}

#define ALL_KEYS (QUERY_NAME | QUERY_SECONDS | QUERY_FORMAT | QUERY_RANGE | QUERY_TID)
#define PROFILE_KEYS (ALL_KEYS | QUERY_BASE | QUERY_SHAPE)
#define PROFILE_FORMATS (FORMATS_OF_STACKS | FORMAT_JSON | FORMAT_TEXT)
#define TABLE_FORMATS (FORMAT_HTML | FORMAT_JSON)

const struct view views[] = {
	{ "cpu", PART_CPU, "CPU", "Where the code was running when it was sampled.", PROFILE_KEYS,
	  PROFILE_FORMATS, write_profile },
	{ "wall", WAIT_WALL, "Wall time", "Where all of each thread's time went, running or not.",
	  PROFILE_KEYS | QUERY_STATE, PROFILE_FORMATS, write_profile },
	{ "io", WAIT_IO, "I/O", "Where it waited for the network or for a disk.", PROFILE_KEYS,
	  PROFILE_FORMATS, write_profile },
	{ "block", WAIT_BLOCK, "Blocking",
	  "Where it waited for a lock, a condition or another kind of synchronisation.",
	  PROFILE_KEYS, PROFILE_FORMATS, write_profile },
	{ "syscall", WAIT_SYSCALL, "Syscalls", "Where it spent time inside system calls.",
	  PROFILE_KEYS, PROFILE_FORMATS, write_profile },
	{ "sched", WAIT_SCHED, "Scheduler", "Where it was ready to run, and waited for a CPU.",
	  PROFILE_KEYS, PROFILE_FORMATS, write_profile },
	{ "slices", PART_SLICES, "Slices",
	  "The time of each slice, under the slices that contain it.", PROFILE_KEYS,
	  PROFILE_FORMATS, write_profile },
	{ "threads", PART_THREADS, "Threads",
	  "How each thread's wall time divides into running, waiting for a CPU and being blocked.",
	  ALL_KEYS, TABLE_FORMATS, write_threads },
	{ "goroutines", PART_GOROUTINES, "Goroutines",
	  "How the wall time of goroutines divides, singly and by the function that they started in.",
	  ALL_KEYS, TABLE_FORMATS, write_goroutines },
	{ "why", PART_WHY, "Why",
	  "The stalls, or all of one thread's time, and the code that caused them.",
	  ALL_KEYS | QUERY_SHAPE | QUERY_SLOWER_THAN | QUERY_LONG_TID, PROFILE_FORMATS, write_why },
	{ "locks", PART_LOCKS, "Locks",
	  "The functions that waited for a lock that another thread held.", ALL_KEYS, TABLE_FORMATS,
	  scene__write_lock_sites },
	{ "activity", PART_ACTIVITY, "Activity", "When threads ran and waited.",
	  ALL_KEYS | QUERY_STRIPS, FORMAT_JSON, scene__write_activity },
	{ "timeline", PART_TIMELINE, "Timeline",
	  "The threads of the trace, and the slices that took longest.", QUERY_NAME | QUERY_FORMAT,
	  TABLE_FORMATS, write_timeline },
	{ "memory", PART_MEMORY, "Memory",
	  "What each process and allocator held at each memory dump.", QUERY_FORMAT, TABLE_FORMATS,
	  write_memory },
	{},
};

const struct view *views__find(const char *name)
{
	views__for_each(view)
		if (!strcmp(view->name, name))
			return view;
	return NULL;
}
