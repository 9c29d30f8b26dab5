/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WAIT_TALLY_H
#define XTOP_SCHED_WAIT_TALLY_H

#include "util/profile/tally.h"
#include "util/sched/times.h"

/*
 * Counts waits into a tally whose events are the values of enum thread_state, and
 * hands it on to be named. The stacks that the summarizer holds are of the current
 * tally. Set the first six members of a zeroed struct; what they point to is
 * borrowed. Only the processing thread may call.
 */
struct wait_tally {
	struct machine *machine;
	struct thread_times *times;
	struct tally_sink *sink;
	unsigned int states; /* those to count, as bits */
	bool by_thread;
	u32 origins_max; /* told apart by tid; as many again by name */

	struct tally *tally;
	struct intern origins;
	u32 unchecked;
};

/* Returns 0 or -ENOMEM. */
int wait_tally__init(struct wait_tally *waits);
void wait_tally__exit(struct wait_tally *waits);

/* The stack of @sample for a scheduler event, or -ENOMEM. */
s64 wait_tally__stack(struct wait_tally *waits, const struct perf_sample *sample);

/* Does the work of an observer's wait(). */
int wait_tally__add(struct wait_tally *waits, const struct thread_id *thread,
		    enum thread_state state, u64 stack, u64 count, u64 ns);

/* Hands on the waits so far. Call these between events. */
int wait_tally__cut(struct wait_tally *waits, struct error *err);
int wait_tally__cut_if_full(struct wait_tally *waits, struct error *err);

#endif /* XTOP_SCHED_WAIT_TALLY_H */
