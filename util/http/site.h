/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_SITE_H
#define XTOP_HTTP_SITE_H

#include "util/http/metrics.h"
#include "util/session/session.h"

/* What can be asked for. The first are the profiles of enum wait_kind. */
enum {
	PART_CPU = WAIT_WALL + 1,
	PART_SLICES,
	NR_PROFILE_PARTS,
	PART_THREADS = NR_PROFILE_PARTS,
	PART_GOROUTINES,
	PART_WHY,
	PART_LOCKS,
	PART_ACTIVITY,
	PART_TIMELINE,
	PART_MEMORY,
	NR_PARTS,
};

#define PARTS_OF_WAITS ((1U << WAIT_KINDS) - 1)
#define PARTS_OF_THREADS \
	(PARTS_OF_WAITS | 1U << WAIT_WALL | 1U << PART_THREADS | 1U << PART_WHY | 1U << PART_LOCKS)

/* The exited threads that a table of a live run tells apart. A server runs for months. */
#define SITE_EXITED_MAX 4096

/*
 * Which views a server has of its session, and why it lacks the others. The owner sets
 * the first five members of a zeroed struct, which borrows them. Between init and exit
 * only the metrics change, so any thread may read it.
 */
struct site {
	struct session *session;
	const char *event; /* the one to show of a perf.data; NULL is the first that has samples */
	unsigned int wanted; /* the parts that --waits has left on, as bits */
	size_t stack_memory; /* for each profile */
	struct notes *notes;

	const char *kind;      /* "live", "perf.data", "trace.dat", "Go trace" or "Chrome trace" */
	unsigned int expected; /* the parts that one of its kind may have, as bits */
	struct error missing[NR_PARTS]; /* why a part is not there; the code is 0 if it is */
	u32 cpu_event;
	char cpu_event_name[sizeof(((struct profile_info *)0)->name)];
	bool cpu_event_is_time; /* else its view is not one of CPU time, and is named after it */
	struct profile *slices; /* of a Chrome trace */
	struct metrics metrics;
};

/* Call it once the session has started, and site__exit() in any case. */
int site__init(struct site *site, struct error *err);
void site__exit(struct site *site);

/* Whether its views are made from the session's history. */
static inline bool site__has_history(const struct site *site)
{
	return site->expected & (1U << PART_CPU | 1U << PART_THREADS);
}

/* Whether that history has times and threads, so that pages offer a range and a tid. */
static inline bool site__has_times(const struct site *site)
{
	return !site->missing[PART_ACTIVITY].code;
}

#endif /* XTOP_HTTP_SITE_H */
