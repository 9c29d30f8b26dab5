/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_WAIT_EVENTS_H
#define XTOP_SESSION_LIVE_WAIT_EVENTS_H

#include "util/session/live/live.h"
#include "util/session/session.h"

/*
 * Attaches to @live the best events that the kernel lets us have for the waits of @target,
 * with the rings of @sampling. Returns 1 with tracepoints, 0 with switch records alone, or
 * a negative errno. What cannot be had goes to @notes.
 */
int wait_events__attach(struct live *live, const struct target *target,
			const struct wait_options *options, const struct sampling_options *sampling,
			struct notes *notes, struct error *err);

/* Whether this process may sample the kernel. If not, it may not have tracepoints either. */
bool wait_events__may_sample_kernel(void);

#endif /* XTOP_SESSION_LIVE_WAIT_EVENTS_H */
