/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_MEMBERS_H
#define XTOP_TARGET_MEMBERS_H

#include "util/target/target.h"

/* Targets as lists of threads, the only kind of target that ftrace knows. */

/* As target__list_threads(), but a cgroup gives its own threads and those of its descendants. */
int target__list_members(const struct target *target, struct pid_list *threads, struct error *err);

#endif /* XTOP_TARGET_MEMBERS_H */
