/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_ATTACH_H
#define XTOP_PERF_LIVE_ATTACH_H

#include "util/perf/live/counters.h"
#include "util/perf/live/task-filter.h"

/*
 * Decides where counters must be open to cover a target, at first and as the
 * machine changes. The kernel passes a thread's counters on to its descendants,
 * and keeps them while a CPU is offline. What it leaves to us is a CPU's own
 * counters, which die with it, and a user's processes that others start.
 *
 * One thread at a time. The counters are borrowed.
 */
struct attachment {
	struct counters *counters;  /* the one member to set in a zeroed struct */
	unsigned int kinds;	    /* of ring, as bits: the events that a pass opens */
	const struct target *added; /* during attachment__add() */
	unsigned int on_cpus;	    /* those that are opened for whole CPUs */
	struct task_filter filter;  /* what must pick from their records, for a target of tasks */
	ARRAY(u64) incarnations;    /* of each CPU, when its counters were opened */
	struct idmap known;	    /* the user's processes, at the last look */
	struct idmap covered;	    /* those of them that have counters */
	bool has_twins;		    /* records must pass twins__check() */
};

/*
 * Opens the events of @kinds, as bits, on all of @target, and settles them. That is
 * the counters' own target, or what target__shadow() has made of it. Unless it is
 * a set of tasks, they must be @on_cpus.
 */
int attachment__add(struct attachment *attachment, unsigned int kinds, bool on_cpus,
		    const struct target *target, struct error *err);

/* Says that the events of @kinds have been closed. */
void attachment__remove(struct attachment *attachment, unsigned int kinds);
void attachment__exit(struct attachment *attachment);

/* Whether records must pass the filter. */
static inline bool attachment__filters(const struct attachment *attachment)
{
	return attachment->on_cpus && target__has_tasks(attachment->counters->target);
}

/* Adds to the filter the threads whose births it cannot have seen, as tracking was off or lost. */
int attachment__find_threads(struct attachment *attachment, struct error *err);

/* Attaches @pid, whose events the kernel has ended, and its descendants. They go to @added, which is empty. */
int attachment__regain(struct attachment *attachment, pid_t pid, struct pid_list *added,
		       struct error *err);

/* Whether the target needs attachment__refresh() now and then. */
bool attachment__needs_refresh(const struct attachment *attachment);

/* Catches up, and appends the processes that it newly attached to @added. Failures become notes. */
void attachment__refresh(struct attachment *attachment, struct pid_list *added);

#endif /* XTOP_PERF_LIVE_ATTACH_H */
