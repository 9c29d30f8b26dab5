/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_PACE_H
#define XTOP_SESSION_LIVE_PACE_H

#include <linux/types.h>
#include <stddef.h>

/*
 * Tells from the rounds of the processing thread whether it keeps up, and so how many threads
 * of the pool it needs. Handing work over costs CPU time, so while it keeps up that is none.
 * It starts zeroed.
 */
struct pace {
	u64 since;   /* the start of the period that is being judged */
	u64 busy_ns; /* in it */
	u64 bytes;
};

/* Counts a round of @bytes that took from @start to @end, with @width threads. Returns the new width. */
unsigned int pace__width(struct pace *pace, unsigned int width, u64 start, u64 end, size_t bytes);

#endif /* XTOP_SESSION_LIVE_PACE_H */
