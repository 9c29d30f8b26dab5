// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/governor.h"

#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/base/health.h"

/* The parts of the budget that are used. The rest is for errors, and for starting and stopping. */
#define STEADY_AIM 0.8
#define GAP_AIM 0.4
/* A level is taken up only with this much to spare, so that it is not left again at once. */
#define ROOMY 0.7
/* The credit is the budget for so long. */
#define CREDIT_NS (250 * NSEC_PER_MSEC)
/* In credits. A reader that was kept waiting must not end all tracing for long. */
#define SPENT_MAX 3
#define RATE_MEMORY_NS (100 * NSEC_PER_MSEC)
#define BIRTH_MEMORY_NS NSEC_PER_SEC
/* The rates at SHED_STACKS come from few samples at first. */
#define SETTLING_NS NSEC_PER_SEC
#define PATIENCE_MIN_NS (2 * NSEC_PER_SEC)
#define PATIENCE_MAX_NS (8 * NSEC_PER_SEC)

static double governor__budget(const struct governor *governor)
{
	return governor->share * max(governor->busy_cpus, TRACING_LEAST_CPUS);
}

static double governor__credit(const struct governor *governor)
{
	return governor->share * max(governor->busy_cpus, 1.0) * CREDIT_NS;
}

/* How much of @part is traced at @level. */
static double share_traced(enum cost_part part, enum shed_level level)
{
	if (level == SHED_ALL || (part == COST_SYSCALLS && level))
		return 0;
	return part == COST_STACKS && level == SHED_STACKS ? 1.0 / SHED_STACKS_PERIOD : 1;
}

double governor__rate_at(const struct governor *governor, enum shed_level level)
{
	double rate = 0;

	for (int part = 0; part < NR_COST_PARTS; part++)
		rate += share_traced(part, level) * governor->rates[part];
	return rate;
}

static bool governor__fits(const struct governor *governor, enum shed_level level, double margin)
{
	return governor__rate_at(governor, level) <=
	       margin * STEADY_AIM * governor__budget(governor);
}

void governor__charge(struct governor *governor, double ns)
{
	governor->spent = clamp(governor->spent + ns, 0.0, SPENT_MAX * governor__credit(governor));
}

static void follow(double *rate, double cost, double ns, double memory)
{
	*rate = (*rate * memory + cost) / (memory + ns);
}

void governor__spend(struct governor *governor, const struct wait_costs *costs, u64 now)
{
	double ns = governor->now && now > governor->now ? now - governor->now : 0;
	bool in_gap = governor->level == SHED_ALL;
	double inflow = (in_gap ? GAP_AIM : STEADY_AIM) * governor__budget(governor);

	governor->now = max(governor->now, now);
	/* After a long quiet, what was spent may all have been spent at the very end. */
	governor->spent = max(governor->spent - inflow * ns, -inflow * min(ns, (double)CREDIT_NS));
	/* No gap makes births cheaper while their events stay open, so they must not prolong it. */
	governor__charge(governor, wait_costs__sum(costs) - (in_gap ? costs->birth_ns : 0));
	for (int part = 0; part < NR_COST_PARTS; part++) {
		double traced = share_traced(part, governor->level);
		u64 cost = costs->ns[part] + (part == COST_REST ? costs->birth_ns : 0);

		if (traced > 0)
			follow(&governor->rates[part], cost / traced, ns, RATE_MEMORY_NS);
	}
	if (!in_gap)
		follow(&governor->handover_rate, costs->handover_ns, ns, RATE_MEMORY_NS);
	if (!governor->level)
		governor->handovers_with_syscalls = governor->handover_rate;
	follow(&governor->birth_rate, costs->birth_ns, ns, BIRTH_MEMORY_NS);
	governor->has_clones |= costs->birth_ns > 0;
}

bool governor__keeps_open(const struct governor *governor)
{
	double idle = COST_IDLE_SHARE * governor->rates[COST_SYSCALLS];

	/* A lull is no reason to close them, so each cost is held against the handovers of its time. */
	return governor->has_clones &&
	       max(governor->handover_rate, governor->handovers_with_syscalls) > idle &&
	       governor->birth_rate <
		       max(governor->handover_rate, GAP_AIM * governor__budget(governor));
}

/* The level that has all stacks, and as little else as may be. */
static enum shed_level governor__lean_level(const struct governor *governor)
{
	return governor->sheds_syscalls ? SHED_SYSCALLS : SHED_NOTHING;
}

static enum shed_level governor__tighter(const struct governor *governor)
{
	enum shed_level lean = governor__lean_level(governor);

	if (governor->level < lean && (governor__fits(governor, lean, 1) || !governor->sheds_all))
		return lean;
	return governor->sheds_all ? SHED_ALL : governor->level;
}

static enum shed_level governor__after_gap(const struct governor *governor)
{
	enum shed_level lean = governor__lean_level(governor);

	if (governor->spent > governor__credit(governor))
		return SHED_ALL;
	if (governor__fits(governor, lean, 1))
		return lean;
	/* That level takes new events. */
	if (governor->sheds_stacks && !governor__keeps_open(governor) &&
	    governor__fits(governor, SHED_STACKS, ROOMY))
		return SHED_STACKS;
	return governor->spent > 0 ? SHED_ALL : lean;
}

static bool governor__may_try_syscalls(const struct governor *governor)
{
	u64 away = governor->now - governor->syscalls_changed;

	/* Opening them might part the clones, and at such a load they would hardly fit. */
	if (governor->has_clones && governor->handover_rate > governor__budget(governor))
		return false;
	return away >= governor->patience || (away >= PATIENCE_MIN_NS / 2 &&
					      governor->busy_cpus < governor->busy_at_shedding / 4);
}

enum shed_level governor__choose(const struct governor *governor)
{
	enum shed_level level = governor->level;
	double credit = governor__credit(governor);

	if (level == SHED_ALL)
		return governor__after_gap(governor);
	if (governor->spent > credit && !governor__fits(governor, level, 1))
		return governor__tighter(governor);
	if (!level || governor->spent > credit / 8 ||
	    governor->now < governor->entered + SETTLING_NS)
		return level;
	if (level == SHED_STACKS)
		return governor__fits(governor, SHED_SYSCALLS, ROOMY) ? SHED_ALL : level;
	return governor__may_try_syscalls(governor) ? SHED_NOTHING : level;
}

void governor__enter(struct governor *governor, enum shed_level level)
{
	if (!governor->level && level) {
		bool lasted = governor->now - governor->syscalls_changed > PATIENCE_MAX_NS;

		governor->patience = clamp(lasted ? 0 : 2 * governor->patience,
					   (u64)PATIENCE_MIN_NS, (u64)PATIENCE_MAX_NS);
		governor->busy_at_shedding = governor->busy_cpus;
	}
	if (!governor->level != !level)
		governor->syscalls_changed = governor->now;
	/* Patience pays for a trial of syscalls. Its debt must not cost a target its other events. */
	if (level != SHED_ALL)
		governor->spent = min(governor->spent, governor__credit(governor) / 2);
	governor->level = level;
	governor->entered = governor->now;
}
