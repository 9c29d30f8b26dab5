/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_WAKEUPS_H
#define XTOP_SESSION_LIVE_WAKEUPS_H

#include "util/sched/tracepoints.h"
#include "util/session/live/live.h"
#include "util/session/pipeline.h"

/*
 * What tells blocked time from runnable time in a live run. A thread's own perf
 * events do not see it being woken, so its wake-ups come from a private ftrace
 * instance, as a second source of the session. Where that cannot be had, the
 * kernel's count of each thread's wait for CPUs is read every few milliseconds.
 */
struct wakeups;

/*
 * Adds itself to @live, which has not started, and to @pipeline. It borrows all it
 * is given. Unless @may_trace, it does not try ftrace. Returns NULL on failure.
 */
struct wakeups *wakeups__new(struct live *live, const struct target *target,
			     struct pipeline *pipeline, struct sched_decoder *decoder,
			     bool may_trace, struct error *err);

/* Call these once the session has stopped. The first removes the instance. */
void wakeups__stop(struct wakeups *wakeups);
void wakeups__delete(struct wakeups *wakeups);

/* Reads the counts now, if it goes by them, to settle all up to @time. For the processing thread. */
int wakeups__settle(struct wakeups *wakeups, u64 time);

#endif /* XTOP_SESSION_LIVE_WAKEUPS_H */
