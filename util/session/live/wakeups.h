/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_WAKEUPS_H
#define XTOP_SESSION_LIVE_WAKEUPS_H

#include "util/sched/perf-feed.h"
#include "util/session/live/live.h"
#include "util/session/pipeline.h"

/*
 * What tells blocked time from runnable time in a live run. A thread's own perf
 * events do not see it being woken, so its wake-ups come from a private ftrace
 * instance, as a second source of the session. Only the processing thread may
 * call, once that runs.
 */
struct wakeups;

/*
 * Adds them to @live and to @pipeline, and borrows all that it is given. Where ftrace
 * cannot be had, it adds a note, leaves @started NULL, and succeeds.
 */
int wakeups__start(struct wakeups **started, struct live *live, const struct target *target,
		   struct pipeline *pipeline, struct perf_feed *feed, struct error *err);

/* Stops them at once. This one is for the reader thread, under the lock of the live source. */
void wakeups__pause(struct wakeups *wakeups);

/* After that: makes them cost nothing, and brings them back for the threads of @target. */
int wakeups__rest(struct wakeups *wakeups, struct error *err);
int wakeups__resume(struct wakeups *wakeups, const struct target *target, struct error *err);

/* Takes them away again, and removes the instance. */
void wakeups__delete(struct wakeups *wakeups);

#endif /* XTOP_SESSION_LIVE_WAKEUPS_H */
