/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_CENSUS_H
#define XTOP_SESSION_LIVE_CENSUS_H

#include "util/sched/perf-feed.h"
#include "util/session/live/live.h"
#include "util/session/pipeline.h"

/*
 * Tells the threads' states behind @feed, from /proc, what each thread of @target is
 * doing, with its reason and stack, so that a wait that is older than the run counts too.
 * Call it once @live has started: no thread can then change its state unseen.
 */
int census__take(struct live *live, const struct target *target, struct perf_feed *feed,
		 struct error *err);

/*
 * Joins @pipeline, and does the same after each loss of events for the threads that have had
 * none since. It borrows both. Only the processing thread may call, once that runs.
 */
struct census *census__after_losses(struct pipeline *pipeline, struct perf_feed *feed);

/* Deals with what is left, after the last event. Both accept NULL. */
int census__finish(struct census *census);
void census__delete(struct census *census);

#endif /* XTOP_SESSION_LIVE_CENSUS_H */
