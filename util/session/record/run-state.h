/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_RUN_STATE_H
#define XTOP_SESSION_RECORD_RUN_STATE_H

#include "util/base/health.h"
#include "util/event/extra.h"

struct session;

/* The numbers are those in files. */
enum run_flags {
	RUN_WATCHES_WAITS = 1 << 0,
	RUN_OF_CPUS = 1 << 1,
	RUN_SOME_CPUS = 1 << 2,
	RUN_WAKEUPS = 1 << 3,
	RUN_ALL_WAKEUPS = 1 << 4,
	RUN_SETTLES = 1 << 5,
	RUN_ALL_KNOWN = 1 << 6,
	RUN_TRACKS_EARLY = 1 << 7,
	RUN_TRACKS_OTHERS = 1 << 8,
	RUN_MAY_SHED = 1 << 9,
};

/*
 * What a live session knows of itself, and that no record of the kernel's tells. A plain
 * value. EXTRA_STATE holds its members in this order, so a new one goes at the end.
 */
struct run_state {
	u64 flags;
	u64 start;	       /* or 0 before it is known */
	u64 wall_clock_offset; /* added to a time, gives CLOCK_REALTIME */
	u64 waits_from;	       /* the records of waits before this do not count */
	u64 waits_start;       /* or 0 before the first of them */
	u64 command, parent;   /* the pids of the command that is the target, and ours; or 0 */
	u64 dropped, late;     /* since the start of the run */
	u64 level;	       /* enum shed_level */
	u64 tracing[NR_TRACING_TIMES]; /* since the start of the run */
};

/* These two are for the processing thread. */
struct run_state run_state__of(struct session *session);

/* Brings a replay from @before, which is NULL at first, to @state. Returns 0 or -ENOMEM. */
int run_state__apply(const struct run_state *state, const struct run_state *before,
		     struct session *session);

void run_state__put(const struct run_state *state, u64 time, struct bytes *b);
struct run_state run_state__take(struct cursor *c);

#endif /* XTOP_SESSION_RECORD_RUN_STATE_H */
