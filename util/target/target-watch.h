/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_TARGET_WATCH_H
#define XTOP_TARGET_TARGET_WATCH_H

#include "util/target/target.h"

/* The part of a target that notices its end, behind target__fd() and target__ended(). */

int target__watch(struct target *target, struct error *err);
void target__unwatch(struct target *target);

#endif /* XTOP_TARGET_TARGET_WATCH_H */
