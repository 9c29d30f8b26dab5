/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_TIME_AXIS_H
#define XTOP_UI_TIME_AXIS_H

#include "util/session/history/load.h"

/*
 * Where in the run the user is: the range that the screens show, and the part of the
 * run that the strip shows. A plain value. A zeroed one has chosen neither.
 */
struct time_axis {
	struct extent range;
	struct extent zoom;
};

static inline bool time_axis__has_range(const struct time_axis *axis)
{
	return axis->range.end_ns;
}

/* Sets the buckets of @request, at most @columns of a round length, for the strip of @run. */
void time_axis__divide(const struct time_axis *axis, const struct extent *run, u32 columns,
		       struct load_request *request);

/* Acts on one of [ ] { }, in the steps of @load, which is on view. */
void time_axis__step(struct time_axis *axis, const struct load *load, int key);

/* Takes "START,END" in seconds into @run; either may be left out. Returns whether it is in there. */
bool time_axis__parse(struct time_axis *axis, const struct extent *run, const char *text);

#endif /* XTOP_UI_TIME_AXIS_H */
