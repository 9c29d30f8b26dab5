/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_WAIT_COST_H
#define XTOP_SESSION_LIVE_WAIT_COST_H

#include "util/perf/live/record-queue.h"

/*
 * Estimates the CPU time that the events of waits take from the target, by counting their
 * records. It needs no evlist, so the reader can count. One thread at a time.
 */

/* What events cost while they are open but off, as a share of what they cost when on. */
#define COST_IDLE_SHARE 0.08

/* In the order in which they are shed. */
enum cost_part {
	COST_SYSCALLS,
	COST_STACKS, /* the samples at switches */
	COST_REST,
	NR_COST_PARTS,
};

struct wait_costs {
	u64 ns[NR_COST_PARTS];
	u64 birth_ns;	 /* apart from those: copying the events for new threads */
	u64 handover_ns; /* what switches within the target would cost without cloned contexts */
};

struct cost_model {
	double scale; /* of this machine's prices: see cost_model__measure() */
	bool syscalls;
	bool wakeups;
	bool samples;  /* of CPU time are taken too */
	u32 inherited; /* the tracepoint events that a new thread gets a copy of */
};

/* Times the kernel's writing of a record, against the machine that the prices were taken on. */
double cost_model__measure(void);

/* Add to @costs for the records of @queue from @offset on: those of waits, and those of tasks. */
void cost_model__count_waits(const struct cost_model *model, const struct record_queue *queue,
			     size_t offset, struct wait_costs *costs);
void cost_model__count_births(const struct cost_model *model, const struct record_queue *queue,
			      size_t offset, struct wait_costs *costs);

static inline u64 wait_costs__sum(const struct wait_costs *costs)
{
	return costs->ns[COST_SYSCALLS] + costs->ns[COST_STACKS] + costs->ns[COST_REST] +
	       costs->birth_ns;
}

#endif /* XTOP_SESSION_LIVE_WAIT_COST_H */
