/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_TWINS_H
#define XTOP_PERF_LIVE_TWINS_H

#include "util/event/sample.h"

/*
 * Keeps a thread from being counted twice. One that is born while we attach may
 * have inherited all of its parent's events, some, or none, and nothing tells
 * which. So it gets events of its own as well, and it and its descendants may
 * then have two of a kind. Both stay for the thread's life, so the first that is
 * heard from speaks for it, and the other's records are twins.
 *
 * A "slot" stands for one event on one CPU. A zeroed struct is ready for use, by
 * one thread at a time.
 */
struct twins {
	struct idmap slots;   /* id -> its slot + 1 */
	struct idmap places;  /* what the owner calls a slot -> the slot */
	struct idmap threads; /* tid -> the id that speaks in each slot */
	pid_t exited;	      /* is remembered until the next one exits, for its twin EXIT */
};

void twins__exit(struct twins *twins);

/* Puts the counter @id in the slot that is called @place. Returns 0 or -ENOMEM. */
int twins__add_counter(struct twins *twins, u64 id, u64 place);
void twins__remove_counter(struct twins *twins, u64 id);

/* Lets other counters speak for @tid. */
void twins__forget(struct twins *twins, pid_t tid);
void twins__forget_all(struct twins *twins);

/* Takes each record, in order. Returns 1 for a twin, 0 for any other, or -ENOMEM. */
int twins__check(struct twins *twins, const union perf_event *record,
		 const struct perf_sample *sample);

#endif /* XTOP_PERF_LIVE_TWINS_H */
