/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_WHY_FEED_H
#define XTOP_SESSION_HISTORY_WHY_FEED_H

#include "util/sched/why/why.h"
#include "util/session/history/past.h"

/*
 * Gives @why, as one batch, the moments of @past that are later than @since, and its open
 * spans. Only the fine slices have moments. Returns 0 or -ENOMEM.
 */
int past__feed_why(const struct past *past, u64 since, struct why *why);

#endif /* XTOP_SESSION_HISTORY_WHY_FEED_H */
