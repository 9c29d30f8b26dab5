/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_TIME_RANGES_H
#define XTOP_BASE_TIME_RANGES_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/array.h"
#include "util/base/error.h"
#include "util/base/extent.h"

/*
 * Parts of a recording's time, in the syntax of perf report's --time: "START,STOP"
 * in seconds, several with spaces between; or "10%/2" and "0%-10%", several with
 * commas between. START and STOP may also be "+20ms", from the recording's start.
 *
 * The order is: parse, anchor, and then ask, which any number of threads may do.
 * A zeroed struct has no ranges and picks all time, as does NULL where it is const.
 */
struct time_ranges {
	ARRAY(struct time_range) all;
	bool relative; /* anchoring needs the recording's first and last time */
	u64 bias;      /* what the caller adds to all its times, as its clock goes below zero */
};

struct time_range {
	u64 first, last;		      /* both are inside */
	double from, to;		      /* of percentages, as shares of the whole */
	bool first_is_offset, last_is_offset; /* from the recording's start */
};

/* Replaces @ranges with those in @text. */
int time_ranges__parse(struct time_ranges *ranges, const char *text, struct error *err);

/* Gives the ranges their times, order and joins. Only relative ones look at the @whole recording. */
int time_ranges__anchor(struct time_ranges *ranges, struct extent whole, struct error *err);

/* Fails if they all lie outside the @whole of the recording called @name. */
int time_ranges__check(const struct time_ranges *ranges, const char *name, struct extent whole,
		       struct error *err);

static inline bool time_ranges__given(const struct time_ranges *ranges)
{
	return ranges && ranges->all.nr;
}

/* Where a span that fills @range ends. One of "1,2" lasts a second, as do two shares that meet. */
static inline u64 time_range__end(const struct time_range *range)
{
	return range->last + (range->to && range->last < UINT64_MAX);
}

bool time_ranges__has(const struct time_ranges *ranges, u64 time);
u64 __time_ranges__overlap(const struct time_ranges *ranges, u64 start, u64 end);

/* How much of the time from @start to @end is picked. */
static inline u64 time_ranges__overlap(const struct time_ranges *ranges, u64 start, u64 end)
{
	return time_ranges__given(ranges) ? __time_ranges__overlap(ranges, start, end) :
					    end - start;
}

/* Whether any of a span is picked, or its instant if it has no length. */
static inline bool time_ranges__touch(const struct time_ranges *ranges, u64 start, u64 end)
{
	return start == end ? time_ranges__has(ranges, start) :
			      time_ranges__overlap(ranges, start, end);
}

/* Whether all of a span is picked. */
static inline bool time_ranges__cover(const struct time_ranges *ranges, u64 start, u64 end)
{
	return start == end ? time_ranges__has(ranges, start) :
			      time_ranges__overlap(ranges, start, end) == end - start;
}

/* From the first time of @whole that is picked to the last. */
struct extent time_ranges__narrow(const struct time_ranges *ranges, struct extent whole);

void time_ranges__exit(struct time_ranges *ranges);

#endif /* XTOP_BASE_TIME_RANGES_H */
