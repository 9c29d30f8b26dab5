/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_TRACING_METER_H
#define XTOP_SESSION_LIVE_TRACING_METER_H

#include "util/base/health.h"
#include "util/sched/times.h"

/* Adds to a health how much of the time was traced, and at what cost. One thread at a time. */
struct tracing_meter {
	/* The owner sets these, and zeroes the rest. What they point to is borrowed. */
	struct health *health;
	const struct thread_times *times;
	bool wants_syscalls, wants_stacks;

	double busy_cpus; /* what the target has lately used, apart from the cost */
	double cost_cpus;
	enum shed_level level;
	u64 counted_until;
	u64 cost_ns; /* so far */

	/* As of the last look at the threads. */
	u64 looked_at;
	u64 cpu_time;
	u64 cost_by_look;
};

/* The level holds from @time on. */
void tracing_meter__enter(struct tracing_meter *meter, enum shed_level level, u64 time);

/* Counts all up to @time, by when tracing has cost @cost_ns in all. */
void tracing_meter__advance(struct tracing_meter *meter, u64 time, u64 cost_ns);

#endif /* XTOP_SESSION_LIVE_TRACING_METER_H */
