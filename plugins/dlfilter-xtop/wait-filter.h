/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_DLFILTER_WAIT_FILTER_H
#define XTOP_DLFILTER_WAIT_FILTER_H

#include "plugins/dlfilter-xtop/tap.h"
#include "util/sched/tracepoints.h"

/*
 * Tells which scheduler events end a long wait, as they come. A wait starts when a
 * thread leaves its CPU. Its wake-up ends it, and so does the switch that gives it
 * a CPU again. Only perf's thread may call.
 */
struct wait_filter;

/* Takes the formats from the recording behind @tap, and fails if it lacks the events. */
struct wait_filter *wait_filter__new(const struct tap *tap, u64 min_ns, struct notes *notes,
				     struct error *err);
void wait_filter__delete(struct wait_filter *filter);

/* Takes a hit of the tracepoint @id. Returns 1 if it ends a long wait, else 0 or -ENOMEM. */
int wait_filter__feed(struct wait_filter *filter, u64 id, struct sched_hit hit);

#endif /* XTOP_DLFILTER_WAIT_FILTER_H */
