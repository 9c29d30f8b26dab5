/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_GOVERNOR_H
#define XTOP_SESSION_LIVE_GOVERNOR_H

#include <stdbool.h>

#include "util/event/private-records.h"
#include "util/session/live/wait-cost.h"

/*
 * Decides how much of the tracing of waits to shed. Credit flows in at the rate that the
 * budget allows, and each event spends some, so a short burst is traced whole. When it runs
 * out, as much goes as must for the rest to fit. If nothing fits, all goes until the credit is
 * back, so a busy target is traced in bursts. What is shed cannot be measured, so syscalls come
 * back as a trial, which is repeated less and less often.
 *
 * It only does sums, on the times that it is given. One thread at a time.
 */
struct governor {
	/* The owner sets these, and zeroes the rest. */
	double share;	     /* of the target's CPU time */
	double busy_cpus;    /* of the target; it may change at any time */
	bool sheds_syscalls; /* they are traced, and the rest is of use without them */
	bool sheds_stacks;
	bool sheds_all;

	enum shed_level level;
	double spent;		     /* of the credit, in nanoseconds */
	double rates[NR_COST_PARTS]; /* in CPUs if traced in full, as of when each was last seen */
	double birth_rate, handover_rate; /* likewise */
	double handovers_with_syscalls;	  /* that rate, as of when syscalls were last seen */
	bool has_clones; /* threads have been born since the owner last closed events, and cleared this */
	u64 now;
	u64 entered;	      /* the level */
	u64 syscalls_changed; /* when they last went or came back */
	u64 patience;	      /* how long they stay away */
	double busy_at_shedding;
};

/* Takes in what tracing has cost since the last call. */
void governor__spend(struct governor *governor, const struct wait_costs *costs, u64 now);

/* Takes in a cost that is no sign of the target's load. */
void governor__charge(struct governor *governor, double ns);

/*
 * The level that should hold now. Only syscalls can go or come back on their own, so any other
 * change goes through SHED_ALL.
 */
enum shed_level governor__choose(const struct governor *governor);

/*
 * Whether events that are shed had better stay open. The kernel switches between two threads
 * that have inherited the same events without stopping those. Closing or opening one ends that
 * for good, which can cost far more than events that are off.
 */
bool governor__keeps_open(const struct governor *governor);

/* Tells it that @level is in force. */
void governor__enter(struct governor *governor, enum shed_level level);

/* What tracing at @level would cost, in CPUs. */
double governor__rate_at(const struct governor *governor, enum shed_level level);

#endif /* XTOP_SESSION_LIVE_GOVERNOR_H */
