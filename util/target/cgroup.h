/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_CGROUP_H
#define XTOP_TARGET_CGROUP_H

#include <linux/types.h>

#include "util/base/error.h"

/* The cgroup hierarchy that perf events belong to: version 1's perf_event, or else version 2. */

/* Opens a cgroup, named from the root of the hierarchy or by its full path. Returns a descriptor. */
int cgroup__open(const char *name, struct error *err);

typedef int cgroup_fn(u64 id, const char *name, void *ctx);

/* Calls @fn for each cgroup, named from the root, until it returns other than 0. */
int cgroup__for_each(cgroup_fn *fn, void *ctx);

#endif /* XTOP_TARGET_CGROUP_H */
