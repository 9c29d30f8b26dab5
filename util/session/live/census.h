/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_CENSUS_H
#define XTOP_SESSION_LIVE_CENSUS_H

#include "util/sched/perf-feed.h"
#include "util/session/live/live.h"

/*
 * Tells the threads' states behind @feed, from /proc, what each thread of @target is
 * doing, with its reason and stack, so that a wait that is older than the run counts too.
 * Call it once @live has started: no thread can then change its state unseen.
 */
int census__take(struct live *live, const struct target *target, struct perf_feed *feed,
		 struct error *err);

#endif /* XTOP_SESSION_LIVE_CENSUS_H */
