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

/*
 * The goroutines, the regions or the tasks of one name. Goroutines have only the latency's
 * count, and tasks have no times. Tasks that are older than the trace are called "".
 */
struct go_group {
	const char *name;
	const char *owner; /* the goroutines whose regions or tasks these are, or NULL for all */
	struct go_latency latency;
	struct go_times times;
	u64 regions; /* of tasks, as are the logs */
	u64 logs;
};

/* An ARRAY() whose type has a name. */
struct go_groups {
	struct go_group **items;
	size_t nr;
	size_t cap;
};

struct go_summary {
	struct extent extent;
	u64 duration_ns; /* less than the extent where several ranges were picked */
	struct health health;
	ARRAY(struct goroutine *) goroutines;	     /* by id */
	struct go_groups groups;		     /* the one that ran longest first */
	struct go_groups regions, tasks;	     /* the longest in total first */
	struct go_groups owned_regions, owned_tasks; /* the same, told apart by owner */
};

/* Frees the arrays, not what they point at. */
static inline void go_summary__exit(struct go_summary *summary)
{
	array__exit(&summary->goroutines);
	array__exit(&summary->groups);
	array__exit(&summary->regions);
	array__exit(&summary->tasks);
	array__exit(&summary->owned_regions);
	array__exit(&summary->owned_tasks);
}

#endif /* XTOP_GO_SUMMARY_H */
