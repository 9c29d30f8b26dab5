/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_EXTENT_H
#define XTOP_BASE_EXTENT_H

#include <inttypes.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>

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

/* Makes @extent, which may be zeroed, reach to @time. A time of 0 is none. */
static inline void extent__add_time(struct extent *extent, u64 time)
{
	if (time && (!extent->start_ns || time < extent->start_ns))
		extent->start_ns = time;
	if (time > extent->end_ns)
		extent->end_ns = time;
}

/* Prints a line for the heading of a text result, in the form that --time takes, if it has times. */
void extent__print(const struct extent *extent, FILE *out);

#endif /* XTOP_BASE_EXTENT_H */
