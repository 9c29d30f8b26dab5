/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_WHY_H
#define XTOP_SESSION_WHY_H

#include "util/sched/why/why.h"
#include "util/session/session.h"

/*
 * The options of a session that gives all of its run to @why, as its history takes it in.
 * They point to @waits, which this fills. @sampling is what the user chose.
 */
struct session_options session_options__for_why(struct why *why, struct wait_options *waits,
						const struct sampling_options *sampling);

/* Finishes the @why of such a session, once that has stopped or has read its recording. */
int session__finish_why(struct session *session, struct why *why, struct error *err);

/*
 * Answers @question from the recent past that @session has synced, or from its Go trace. If
 * @last_ns is not 0, the range begins so long before its end. A range of which nothing is
 * kept fails with -ERANGE. Returns a finished why, or NULL. Any thread may call it.
 */
struct why *session__why(struct session *session, const struct why_options *question, u64 last_ns,
			 struct error *err);

#endif /* XTOP_SESSION_WHY_H */
