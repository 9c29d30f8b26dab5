/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_PACER_H
#define XTOP_PERF_LIVE_PACER_H

#include <linux/types.h>

/*
 * Chooses how many samples to keep, from how full the queue behind the rings is. It halves
 * the rate before the queue reaches its bound, and doubles it again after a calm while.
 * A zeroed struct keeps all.
 */
struct pacer {
	u32 halvings;
	u32 relapses;	  /* times that it had to undo a doubling */
	bool has_doubled; /* was the last change */
	u64 changed;
	u64 calm_since;
};

/* Returns N, to keep one in N of the samples that come at @frequency. */
u32 pacer__choose(struct pacer *pacer, u64 frequency, u64 queued, u64 bound, u64 now);

#endif /* XTOP_PERF_LIVE_PACER_H */
