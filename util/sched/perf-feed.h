/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_PERF_FEED_H
#define XTOP_SCHED_PERF_FEED_H

#include "util/event/analysis.h"
#include "util/machine/machine.h"
#include "util/sched/tracepoints.h"

/*
 * The analysis that turns perf records into scheduler events: tracepoint samples,
 * switch records, the records of tasks, and losses. Only the processing thread may call.
 */
struct perf_feed {
	/* The owner sets these, and zeroes the rest. What they point to is borrowed. */
	const struct evlist *evlist;
	struct machine *machine;
	struct thread_times *times;
	unsigned int states; /* those whose stacks are wanted, as bits */
	/* The stack of @sample for a scheduler event, or -ENOMEM. */
	s64 (*intern_stack)(void *context, const struct perf_sample *sample);
	void *context;
	u32 first_evsel; /* those before it are not for this feed */
	u64 first_time;	 /* nor are the records before this */

	struct analysis analysis;
	struct sched_decoder decoder;
	ARRAY(struct sched_format) formats; /* by evsel */
	struct idmap clues;		    /* the hash of a kernel stack -> 1 + its clue */
	bool tracks_early;  /* FORK and EXIT records come before any other is enabled */
	bool tracks_others; /* FORK and COMM records also come for other threads */
	bool preloads;	    /* load the kernel's symbols before the first sample */
	bool found_threads; /* perf record attached to some that were there before */
	bool has_switch_stacks;
};

void perf_feed__init(struct perf_feed *feed);
void perf_feed__exit(struct perf_feed *feed);

/* Takes in the events of the evlist that are new. Returns 0 or -ENOMEM. */
int perf_feed__update(struct perf_feed *feed);

/* The WAKE_* value of a waker's kernel stack, leaf first; or -ENOMEM. */
int perf_feed__wake(struct perf_feed *feed, const u64 *ips, u32 nr);

/* Tells the stack of @sample as SCHED_LEAVING or SCHED_LEFT. Returns 0 or -ENOMEM. */
int perf_feed__stack_of_switch(struct perf_feed *feed, enum sched_event_kind kind,
			       const struct perf_sample *sample);

#endif /* XTOP_SCHED_PERF_FEED_H */
