// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/pace.h"

#include <linux/time64.h>

#define PERIOD_NS (100 * NSEC_PER_MSEC)
/* In percent of a period. Halving the threads at the second cannot bring it to the first. */
#define BEHIND_PERCENT 75
#define AT_EASE_PERCENT 30
/* A thread that is busy with less than this in a period waits for a file, or for a CPU. */
#define BEHIND_BYTES ((u64)4 << 20)

unsigned int pace__width(struct pace *pace, unsigned int width, u64 start, u64 end, size_t bytes)
{
	u64 percent;

	pace->since = pace->since ?: start;
	pace->busy_ns += end - start;
	pace->bytes += bytes;
	if (end - pace->since < PERIOD_NS)
		return width;
	percent = 100 * pace->busy_ns / (end - pace->since);
	if (percent >= BEHIND_PERCENT && pace->bytes >= BEHIND_BYTES)
		width = 2 * width + 1;
	else if (percent < AT_EASE_PERCENT)
		width /= 2;
	*pace = (struct pace){ .since = end };
	return width;
}
