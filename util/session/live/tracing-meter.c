// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/tracing-meter.h"

#include <linux/kernel.h>
#include <linux/time64.h>

/* A look at the threads' CPU time visits them all. */
#define PAUSE_MIN_NS (20 * NSEC_PER_MSEC)
#define PAUSE_PER_THREAD_NS (50 * NSEC_PER_USEC)
#define BUSY_MEMORY_NS (300 * NSEC_PER_MSEC)
/* However high the estimate of the cost, this part of the target's CPU time is its own. */
#define OWN_SHARE_MIN 0.1

static void tracing_meter__count(struct tracing_meter *meter, u64 time)
{
	u64 *tracing = meter->health->tracing, ns;

	if (!thread_times__has_begun(meter->times))
		return;
	if (!meter->counted_until)
		meter->counted_until = meter->looked_at =
			thread_times__extent(meter->times).start_ns;
	ns = time - min(meter->counted_until, time);
	meter->counted_until += ns;
	tracing[TRACING_WATCHED] += ns;
	tracing[TRACING_SHED] += meter->level == SHED_ALL ? ns : 0;
	tracing[TRACING_NO_STACKS] += meter->wants_stacks && meter->level >= SHED_STACKS ? ns : 0;
	tracing[TRACING_NO_SYSCALLS] += meter->wants_syscalls && meter->level ? ns : 0;
	tracing[TRACING_BASE] += ns *
				 max(meter->busy_cpus, max(TRACING_LEAST_CPUS - meter->cost_cpus,
							   OWN_SHARE_MIN * TRACING_LEAST_CPUS));
}

void tracing_meter__enter(struct tracing_meter *meter, enum shed_level level, u64 time)
{
	tracing_meter__count(meter, time);
	meter->level = level;
}

static void tracing_meter__look(struct tracing_meter *meter, u64 time)
{
	u64 cpu_time = max(thread_times__cpu_time(meter->times, time), meter->cpu_time);
	double ns = time - meter->looked_at, all = cpu_time - meter->cpu_time;
	double own = max(all - (meter->cost_ns - meter->cost_by_look), OWN_SHARE_MIN * all);
	double memory = min_t(u64, meter->looked_at - thread_times__extent(meter->times).start_ns,
			      BUSY_MEMORY_NS);

	meter->busy_cpus = (meter->busy_cpus * memory + own) / (memory + ns);
	meter->cost_cpus = (meter->cost_cpus * memory + all - own) / (memory + ns);
	meter->looked_at = time;
	meter->cpu_time = cpu_time;
	meter->cost_by_look = meter->cost_ns;
}

void tracing_meter__advance(struct tracing_meter *meter, u64 time, u64 cost_ns)
{
	u64 pause = PAUSE_MIN_NS + thread_times__nr_threads(meter->times) * PAUSE_PER_THREAD_NS;

	meter->health->tracing[TRACING_COST] += cost_ns - meter->cost_ns;
	meter->cost_ns = cost_ns;
	tracing_meter__count(meter, 0);
	if (meter->counted_until && time >= meter->looked_at + pause)
		tracing_meter__look(meter, time);
	tracing_meter__count(meter, time);
}
