/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_TIME_RANGES_H
#define XTOP_BASE_TIME_RANGES_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/array.h"
#include "util/base/error.h"

/*
 * Parts of a recording's time, in the syntax of perf report's --time: "START,STOP"
 * in seconds, several with spaces between; or "10%/2" and "0%-10%", several with
 * commas between. A zeroed struct has none. One thread at a time.
 */
struct time_ranges {
	ARRAY(struct time_range) all;
	bool relative; /* they were given as percentages, and need time_ranges__anchor() */
};

struct time_range {
	u64 first, last; /* both are inside */
	double from, to; /* of a relative one, as shares of the whole */
};

/* Replaces @ranges with those in @text. */
int time_ranges__parse(struct time_ranges *ranges, const char *text, struct error *err);

/* Gives relative ranges their times, from those of the @first and the @last sample. */
void time_ranges__anchor(struct time_ranges *ranges, u64 first, u64 last);

/* Puts anchored ranges in order, and joins those that overlap. */
void time_ranges__normalise(struct time_ranges *ranges);

/* Where a span that fills @range ends. One of "1,2" lasts a second, as do two shares that meet. */
static inline u64 time_range__end(const struct time_range *range)
{
	return range->last + (range->to && range->to < 1);
}

bool time_ranges__has(const struct time_ranges *ranges, u64 time);
void time_ranges__exit(struct time_ranges *ranges);

#endif /* XTOP_BASE_TIME_RANGES_H */
