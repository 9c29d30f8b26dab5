/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_RENAMING_H
#define XTOP_SESSION_HISTORY_RENAMING_H

#include "util/profile/resolver.h"
#include "util/session/history/past.h"

/*
 * Names the placeholders in @past, which is not published, of those objects in @late
 * that have been read since. Returns 0 or -ENOMEM.
 */
int past__rename(struct past *past, struct late_objects *late);

#endif /* XTOP_SESSION_HISTORY_RENAMING_H */
