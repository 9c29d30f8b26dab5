// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/pacer.h"

#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/perf/live/sampling.h"

/* One halving gets this long to show before the next. */
#define SETTLE_NS (20 * NSEC_PER_MSEC)
/* The calm before a doubling. It doubles with each relapse, up to about a minute. */
#define PATIENCE_NS (250 * NSEC_PER_MSEC)
#define RELAPSES_MAX 8U

u32 pacer__choose(struct pacer *pacer, u64 frequency, u64 queued, u64 bound, u64 now)
{
	/* The first halving comes at a half of the bound, the next at 3/4, and the others at 7/8. */
	u64 limit = bound - (bound >> min(pacer->halvings + 1, 3U));

	if (queued > bound / 4)
		pacer->calm_since = now;
	if (queued >= limit && now >= pacer->changed + SETTLE_NS &&
	    frequency >> (pacer->halvings + 1) >= SAMPLING_LEAST_FREQUENCY) {
		pacer->relapses = min(pacer->relapses + pacer->has_doubled, RELAPSES_MAX);
		pacer->halvings++;
		pacer->has_doubled = false;
		pacer->changed = now;
	} else if (pacer->halvings &&
		   now >= pacer->calm_since + ((u64)PATIENCE_NS << pacer->relapses)) {
		pacer->halvings--;
		pacer->has_doubled = true;
		pacer->changed = pacer->calm_since = now;
	}
	return 1U << pacer->halvings;
}
