// SPDX-License-Identifier: GPL-2.0
#include "util/http/views.h"

#include "util/go/summary-writer.h"
#include "util/memory/writer.h"
#include "util/profile/writer/profile-writer.h"
#include "util/sched/summary-writer.h"
#include "util/chrome/timeline-writer.h"

/* Of each table of slices. */
#define TIMELINE_ROWS 1000

static int write_profile(const struct scene *scene, enum format format, FILE *out,
			 struct error *err)
{
	return profile__write(scene->stretch->profiles[scene->view->part], format, out, err);
}

static int write_threads(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			 struct error *err __maybe_unused)
{
	thread_summary__sort(scene->stretch->threads);
	thread_summary__write_json(scene->stretch->threads, scene->query.name, out);
	return 0;
}

static int write_goroutines(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			    struct error *err __maybe_unused)
{
	go_summary__write_json(go_trace__summary(scene->subject->go), scene->query.name, out);
	return 0;
}

static int write_timeline(const struct scene *scene, enum format format, FILE *out,
			  struct error *err)
{
	const struct timeline_view view = {
		.timeline = scene->subject->chrome.timeline,
		.health = &scene->subject->chrome.health,
		.filter.threads = scene->query.name,
		.max_rows = TIMELINE_ROWS,
	};

	return timeline_view__write(&view, format, out, NULL, err);
}

static int write_memory(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			struct error *err)
{
	const struct memory_view view = {
		.dumps = scene->subject->chrome.dumps,
		.health = &scene->subject->chrome.health,
		.notes = scene->subject->options.notes,
		.depth = MEMORY_DEFAULT_DEPTH,
	};

	return memory_view__write_json(&view, out) ? error__nomem(err) : 0;
}

#define ALL_KEYS (QUERY_NAME | QUERY_SECONDS | QUERY_FORMAT)
#define PROFILE_FORMATS (FORMATS_OF_STACKS | FORMAT_JSON | FORMAT_TEXT)
#define TABLE_FORMATS (FORMAT_HTML | FORMAT_JSON)

const struct view views[] = {
	{ "cpu", PART_CPU, "CPU", "Where the code was running when it was sampled.", ALL_KEYS,
	  PROFILE_FORMATS, write_profile },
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
