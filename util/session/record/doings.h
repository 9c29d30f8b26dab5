/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_DOINGS_H
#define XTOP_SESSION_RECORD_DOINGS_H

#include "util/session/record/spotter.h"

/*
 * What each thread is doing, so that a flight recorder's file can begin as a live run does,
 * with the waits that are open. A zeroed struct is empty. Only the processing thread may
 * call. Failures are -ENOMEM.
 */
struct doings {
	struct idmap by_tid;
	ARRAY(s32) changed; /* since the last segment */
};

/* The @nr @words are the stack of @event. */
int doings__event(struct doings *doings, const struct sched_event *event, const u64 *words, u32 nr);

/* The same for what stands in for events that are shed. */
int doings__reading(struct doings *doings, const struct sched_reading *reading, const u64 *words,
		    u32 nr);

/* Forgets all syscalls, whose returns will not be seen. */
int doings__shed(struct doings *doings);

/* Says how long @tid has waited for CPUs since its birth. */
int doings__set_run_delay(struct doings *doings, s32 tid, u64 ns);

/* Gives @segment a relic for each thread that has changed. It starts @spotter on other lists. */
int doings__leave_relics(struct doings *doings, struct segment *segment, struct spotter *spotter);
void doings__exit(struct doings *doings);

#endif /* XTOP_SESSION_RECORD_DOINGS_H */
