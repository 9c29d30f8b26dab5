/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_STALLS_H
#define XTOP_SCHED_WHY_STALLS_H

#include "util/sched/why/causes.h"

/*
 * Finds the stretches in which a thread that is usually quick was slow.
 *
 * A thread's home is the place where it waits for work: of the places where it blocks for
 * anything but a lock or a disk, the one with the most time, each wait counted up to a few
 * milliseconds. So is a place to which it returns for most of its time. A turn lasts from
 * one wait at home, or unknown time, to the next. A stall is a turn that took at least the
 * limit, and several times as long as the thread's median turn.
 *
 * A turn that adjoins a gap in the tracing is partial. What is known of it can be a stall,
 * but says nothing of what is usual.
 */

#define STALL_TURNS_MIN 5
#define STALL_RATIO 5
#define STALL_HOME_WAITS_MIN 3
#define STALL_HOME_CAP_NS (5 * NSEC_PER_MSEC)
/* The longest are kept, and the rest counted. */
#define STALLS_MAX 200

struct stall {
	struct lane *lane;
	u64 start, end;
	u64 usual_ns; /* the thread's median turn */
	bool ongoing; /* it had not ended when the run did */
	bool partial; /* it may have begun earlier or ended later, in a gap */
	bool explained;
	struct cause_list causes;
};

/* Set the first five members of a zeroed struct. Failures are -ENOMEM. */
struct stalls {
	struct lanes *lanes;
	struct intern *links;
	u64 limit_ns;
	u64 from, to; /* only those that overlap this time count */

	ARRAY(struct stall) all; /* longest first */
	u64 nr_more;
};

/* Judges the turns that have ended since the last call, and the @last time those that have not. */
int stalls__find(struct stalls *stalls, bool last);
void stalls__exit(struct stalls *stalls);

#endif /* XTOP_SCHED_WHY_STALLS_H */
