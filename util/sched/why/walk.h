/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_WALK_H
#define XTOP_SCHED_WHY_WALK_H

#include "util/sched/why/causes.h"

/*
 * Explains the time of @lane from @from to @to. It keeps the thread's running and
 * runnable spans, and replaces each wait by what its waker did meanwhile, and so on. A
 * path ends at a wake-up by a timer, a device or a thread that is not watched, and at a
 * cycle. Time of which nothing is known counts as unknown, so the causes always add up.
 * Returns 0 or -ENOMEM.
 */
int lanes__explain(struct lanes *lanes, struct intern *links, struct lane *lane, u64 from, u64 to,
		   struct causes *causes);

/* Hand-overs in a row that take no time. Only events that contradict each other make more. */
#define WALK_HOPS_MAX 64

/* The next piece of a walk, which goes back in time. */
struct piece {
	const struct lane_span *span; /* NULL where nothing is known */
	u64 start;
	struct lane *next; /* the waker, or before the thread's birth its creator; or NULL */
};

/* The piece of @lane that ends at @to, and begins at @from at the earliest. */
struct piece lanes__piece(const struct lanes *lanes, const struct lane *lane, u64 from, u64 to);

/* Counts @piece, which ends at @to, as the thread's own time. */
int piece__count(const struct piece *piece, struct lanes *lanes, const struct lane *lane, u32 via,
		 u64 to, struct causes *causes);

#endif /* XTOP_SCHED_WHY_WALK_H */
