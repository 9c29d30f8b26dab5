/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_DOUBT_H
#define XTOP_SCHED_DOUBT_H

#include "util/sched/life.h"
#include "util/sched/mix.h"

/*
 * A thread's life while its events are shed. From the start of a gap in the tracing it is in
 * doubt, until it has an event or a reading after that gap. A wait stays open, and counts as
 * measured, for as long as readings prove that the thread has not run. All other time is
 * estimated and has SPAN_SHED. It is a part of struct thread_times. Failures are -ENOMEM.
 */
struct doubt {
	struct mix mix;
	u64 sure_until; /* how far the open span is known to reach */
	struct sched_counts counts;
	u64 counted_at; /* when those were read, or 0 if the thread may have run since */
	u64 owed_running, owed_runnable; /* the kernel counts both in lumps */
	struct shed_hint hint;		 /* from the latest two readings */
};

/* A process may be born and end within one gap. It is taken to do as those of its name did. */
#define NR_NAMESAKES 64

struct namesake {
	char name[THREAD_NAME_SIZE];
	struct mix mix;
};

/* A gap starts at @time, or the thread comes up in one. */
void thread_life__doubt(struct thread_life *life, u64 time);

/* Counts all up to @time, and leaves the thread in doubt, in an unknown state. */
int thread_life__estimate(struct thread_life *life, struct sched_world *world, u64 time);

int thread_life__read(struct thread_life *life, struct sched_world *world,
		      const struct sched_reading *reading);

/* Fills in @query, and returns whether a reading would be of use at @now. */
bool thread_life__asks(const struct thread_life *life, u64 now, struct sched_query *query);

/* Learns from @span, which has ended; or if its stack was shed, lends it one. */
void thread_life__mix(struct thread_life *life, const struct sched_world *world,
		      struct thread_span *span);

/* Leaves what it has learned to its namesakes. */
void thread_life__bequeath(const struct thread_life *life, struct sched_world *world);

#endif /* XTOP_SCHED_DOUBT_H */
