/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_POLLER_H
#define XTOP_SESSION_LIVE_POLLER_H

#include "util/sched/perf-feed.h"
#include "util/session/pipeline.h"

/*
 * Stands in for events that are shed. It reads from /proc how long each thread has run, and the
 * stacks of long waits while they last, and tells the threads' states behind a feed. The more
 * threads there are, the less often it does. Only the processing thread may call.
 */
struct poller;

/* It needs a round this often while tracing is shed, and while it is busy. */
#define POLLER_TICK_NS (20 * NSEC_PER_MSEC)

/* Joins @pipeline, and borrows both. Returns NULL without memory. */
struct poller *poller__new(struct pipeline *pipeline, struct perf_feed *feed);

/* Both accept NULL. */
void poller__delete(struct poller *poller);
bool poller__is_busy(const struct poller *poller);

#endif /* XTOP_SESSION_LIVE_POLLER_H */
