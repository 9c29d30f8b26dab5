/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_TASK_FILTER_H
#define XTOP_PERF_LIVE_TASK_FILTER_H

#include <sys/types.h>

#include "util/base/idmap.h"
#include "util/event/sample.h"

/*
 * Picks a target's records out of those of whole CPUs, as if each of its threads had events
 * of its own. It follows births and exits, so it must see the records in order of time.
 * A zeroed struct has no threads. One thread at a time.
 */
struct task_filter {
	bool inherits;		/* new threads and children join */
	struct idmap threads;	/* tid -> struct member */
	struct idmap processes; /* pid -> how many of those it has */
};

/* Adds a thread. Unless it is @sampled, only its maps, names and children are of interest. */
int task_filter__add(struct task_filter *filter, pid_t pid, pid_t tid, bool sampled);

/* Returns 1 if @record is the target's, 0 if not, or -ENOMEM. */
int task_filter__admits(struct task_filter *filter, const union perf_event *record,
			const struct perf_sample *sample);

void task_filter__exit(struct task_filter *filter);

#endif /* XTOP_PERF_LIVE_TASK_FILTER_H */
