// SPDX-License-Identifier: GPL-2.0
#include "util/http/views.h"

#include "util/chrome/trace.h"
#include "util/go/summary-writer.h"
#include "util/memory/writer.h"
#include "util/profile/writer/profile-writer.h"
#include "util/sched/summary-writer.h"
#include "util/sched/why/writer.h"
#include "util/session/why.h"
#include "util/chrome/timeline-writer.h"

/* Of each table of slices. */
#define TIMELINE_ROWS 1000

static struct thread_choice scene__threads(const struct scene *scene)
{
	return (struct thread_choice){ .name = scene->query.name,
				       .by_tid = scene->query.has_tid,
				       .tid = scene->query.tid };
}

static int scene__gather_history(struct scene *scene, u64 from, struct error *err)
{
	const struct profile_request request = { scene__threads(scene), scene->stack_memory };
	unsigned int part = scene->view->part;
	const struct history_query query = {
		.from = from ?: scene->query.from,
		.to = scene->query.to,
		.last_ns = scene->query.last_ns,
		.kinds = part == PART_THREADS ? WEIGHTS_OF_THREADS :
			 part == PART_CPU     ? 1U << WEIGHT_SAMPLE :
						wait_kind__weights(part),
		.no_stacks = part == PART_THREADS,
	};

	if (session__query(scene->site->session, &query, &scene->excerpt, err))
		return err->code == -ERANGE ? (err->code = -EINVAL) : error__code(err);
	scene->extent = part == PART_CPU ? scene->excerpt.extent :
					   excerpt__waits_extent(&scene->excerpt);
	scene->health = scene->excerpt.health;
	if (part == PART_THREADS)
		return 0;
	scene->profile = scene->own =
		part == PART_CPU ? excerpt__sample_profile(&scene->excerpt, scene->site->cpu_event,
							   scene->site->event, &request) :
				   excerpt__profile(&scene->excerpt, part, &request);
	return scene->own ? 0 : error__nomem(err);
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
	const struct profile_info *info = profile__info(whole);

	scene->profile = scene->whole = whole;
	if (!scene->query.name)
		return 0;
	scene->profile = scene->own = profile__new(info->kind, info->name, NULL);
	if (!scene->own || profile__merge(scene->own, whole, scene->query.name))
		return error__nomem(err);
	*profile__info(scene->own) = *info;
	return 0;
}

int scene__gather(struct scene *scene, u64 from, struct error *err)
{
	const struct site *site = scene->site;
	const struct go_trace *go = session__go_trace(site->session);

	if (scene->view->part == PART_WHY)
		return scene__gather_why(scene, from, err);
	if (!go && !site->slices)
		return scene__gather_history(scene, from, err);
	if (scene->query.has_range || scene->query.has_tid) {
		error__set(err, -EINVAL, "a %s is served whole, without from, to, last or tid",
			   site->kind);
		return error__fix(err, "Narrow it with name=, or start the server with --time.");
	}
	if (!view__is_profile(scene->view))
		return 0;
	return scene__narrow(scene, go ? go_trace__profile(go, scene->view->part) : site->slices,
			     err);
}

void scene__exit(struct scene *scene)
{
	profile__delete(scene->own);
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
#define PROFILE_FORMATS (FORMATS_OF_STACKS | FORMAT_JSON | FORMAT_TEXT)
#define TABLE_FORMATS (FORMAT_HTML | FORMAT_JSON)

const struct view views[] = {
	{ "cpu", PART_CPU, "CPU", "Where the code was running when it was sampled.", ALL_KEYS,
	  PROFILE_FORMATS, write_profile },
	{ "wall", WAIT_WALL, "Wall time", "Where all of each thread's time went, running or not.",
	  ALL_KEYS, PROFILE_FORMATS, write_profile },
	{ "io", WAIT_IO, "I/O", "Where it waited for the network or for a disk.", ALL_KEYS,
	  PROFILE_FORMATS, write_profile },
	{ "block", WAIT_BLOCK, "Blocking",
	  "Where it waited for a lock, a condition or another kind of synchronisation.", ALL_KEYS,
	  PROFILE_FORMATS, write_profile },
	{ "syscall", WAIT_SYSCALL, "Syscalls", "Where it spent time inside system calls.", ALL_KEYS,
	  PROFILE_FORMATS, write_profile },
	{ "sched", WAIT_SCHED, "Scheduler", "Where it was ready to run, and waited for a CPU.",
	  ALL_KEYS, PROFILE_FORMATS, write_profile },
	{ "slices", PART_SLICES, "Slices",
	  "The time of each slice, under the slices that contain it.", ALL_KEYS, PROFILE_FORMATS,
	  write_profile },
	{ "threads", PART_THREADS, "Threads",
	  "How each thread's wall time divides into running, waiting for a CPU and being blocked.",
	  ALL_KEYS, TABLE_FORMATS, write_threads },
	{ "goroutines", PART_GOROUTINES, "Goroutines",
	  "How the wall time of goroutines divides, singly and by the function that they started in.",
	  ALL_KEYS, TABLE_FORMATS, write_goroutines },
	{ "why", PART_WHY, "Why",
	  "The stalls, or all of one thread's time, and the code that caused them.",
	  ALL_KEYS | QUERY_SLOWER_THAN | QUERY_LONG_TID, PROFILE_FORMATS, write_why },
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
