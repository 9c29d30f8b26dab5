/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_STRIP_H
#define XTOP_UI_STRIP_H

#include "util/base/text.h"
#include "util/session/history/load.h"
#include "util/ui/pen.h"

/* The load over time: a line of bars for each state, above an axis that marks the range. */

/* How many buckets a strip has room for in a window of @width; at least 1. */
u32 strip__columns(int width);

/*
 * Takes its lines off the foot of @area, if that can spare them. @asked is the range
 * that the user chose and @shown what that was widened to; both are zeroed for none.
 */
void strip__draw(const struct load *load, const struct extent *asked, const struct extent *shown,
		 struct area *area);

/* @ns as seconds, with the decimals that it takes to tell times @apart_ns apart. */
struct quantity strip__seconds(u64 ns, u64 apart_ns);

#endif /* XTOP_UI_STRIP_H */
