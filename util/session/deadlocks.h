/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_DEADLOCKS_H
#define XTOP_SESSION_DEADLOCKS_H

#include "util/sched/why/why.h"
#include "util/session/session.h"

/*
 * Waits until a live run has come to its end or @stop_fd is readable, stops the session,
 * and gives its @why the deadlocks of the target.
 */
int session__run_for_deadlocks(struct session *session, int stop_fd, struct why *why,
			       struct error *err);

#endif /* XTOP_SESSION_DEADLOCKS_H */
