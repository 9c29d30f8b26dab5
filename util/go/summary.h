/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_SUMMARY_H
#define XTOP_GO_SUMMARY_H

#include "util/go/times.h"
#include "util/base/extent.h"
#include "util/base/health.h"

/* What the summarizers make of a Go trace. It is a view: they own all that it points at. */

struct goroutine {
	u64 id;
	const char *name; /* the function that it started in, or "" */
	u64 regions;
	bool is_picked; /* some of its life lies in the times that were asked for */
	struct go_times times;
};

/* The goroutines, or the regions, of one name. Goroutines have only the latency's count. */
struct go_group {
	const char *name;
	struct go_latency latency;
	struct go_times times;
};

/* The tasks of one name, which is "" for those that are older than the trace. */
struct go_task_group {
	const char *name;
	struct go_latency latency;
	u64 regions;
	u64 logs;
};

struct go_summary {
	struct extent extent;
	u64 duration_ns; /* less than the extent where several ranges were picked */
	struct health health;
	ARRAY(struct goroutine *) goroutines; /* by id */
	ARRAY(struct go_group *) groups;      /* the one that ran longest first */
	ARRAY(struct go_group *) regions;     /* the longest in total first, as are tasks */
	ARRAY(struct go_task_group *) tasks;
};

/* Frees the arrays, not what they point at. */
static inline void go_summary__exit(struct go_summary *summary)
{
	array__exit(&summary->goroutines);
	array__exit(&summary->groups);
	array__exit(&summary->regions);
	array__exit(&summary->tasks);
}

#endif /* XTOP_GO_SUMMARY_H */
