/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_EXTENT_H
#define XTOP_BASE_EXTENT_H

#include <inttypes.h>
#include <linux/types.h>
#include <stdbool.h>

/* When a result was. The clock is CLOCK_MONOTONIC in a live run, and else the recording's own. */
struct extent {
	u64 start_ns;
	u64 end_ns;
	bool widened; /* it is more than was asked for, as that time is kept in whole slices only */
};

/* What a result says of a widened extent, given its start and its end. */
#define EXTENT_WIDENED_FORMAT \
	"The range was widened to whole slices, from %" PRIu64 " to %" PRIu64 " ns."

static inline u64 extent__duration(const struct extent *extent)
{
	return extent->end_ns - extent->start_ns;
}

#endif /* XTOP_BASE_EXTENT_H */
