/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_HEALTH_H
#define XTOP_BASE_HEALTH_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>

/* What a live run knows of its own tracing of waits, each in nanoseconds. Recordings have none. */
enum tracing_time {
	TRACING_WATCHED,     /* the wall time in which waits were wanted */
	TRACING_SHED,	     /* of that, with no tracing at all */
	TRACING_NO_STACKS,   /* of that, without the stacks that were wanted */
	TRACING_NO_SYSCALLS, /* of that, without the syscalls that were wanted */
	TRACING_COST,	     /* the CPU time that it took from the target, as estimated */
	TRACING_BASE,	     /* what that is a share of: the target's own CPU time, or a floor */
	NR_TRACING_TIMES,
};

/* A target that uses fewer CPUs than this is taken to use so many, so that a quiet one is traced. */
#define TRACING_LEAST_CPUS 0.5

/* How complete a result is. A plain value: each stage keeps its own, and they are added up. */
struct health {
	u64 lost;	 /* events that the kernel lost */
	u64 dropped;	 /* events that xtop threw away */
	u64 late;	 /* events delivered out of order */
	bool truncated;	 /* the input was damaged, and only its good part was read */
	bool open_ended; /* the threads were watched for an unknown time around their events */
	u64 python_stacks;
	u64 unconfirmed; /* those of them with a mark in the place of some frames */
	u64 tracing[NR_TRACING_TIMES];
};

static inline void health__add(struct health *sum, const struct health *part)
{
	sum->lost += part->lost;
	sum->dropped += part->dropped;
	sum->late += part->late;
	sum->python_stacks += part->python_stacks;
	sum->unconfirmed += part->unconfirmed;
	sum->truncated |= part->truncated;
	sum->open_ended |= part->open_ended;
	for (int i = 0; i < NR_TRACING_TIMES; i++)
		sum->tracing[i] += part->tracing[i];
}

/* What happened between the reading @before and the reading @now. */
static inline struct health health__since(const struct health *now, const struct health *before)
{
	struct health since = {
		.lost = now->lost - before->lost,
		.dropped = now->dropped - before->dropped,
		.late = now->late - before->late,
		.python_stacks = now->python_stacks - before->python_stacks,
		.unconfirmed = now->unconfirmed - before->unconfirmed,
		.truncated = now->truncated,
		.open_ended = now->open_ended,
	};

	for (int i = 0; i < NR_TRACING_TIMES; i++)
		since.tracing[i] = now->tracing[i] - before->tracing[i];
	return since;
}

/* Whether waits were traced, so that the next two mean something. */
static inline bool health__has_tracing(const struct health *health)
{
	return health->tracing[TRACING_WATCHED];
}

/* The share of the time that was not @lacking: TRACING_SHED, or one of the two after it. */
static inline double health__coverage(const struct health *health, enum tracing_time lacking)
{
	return 1 - (double)health->tracing[lacking] / (health->tracing[TRACING_WATCHED] ?: 1);
}

/* What tracing cost the target, as a share of its CPU time. */
static inline double health__overhead(const struct health *health)
{
	return (double)health->tracing[TRACING_COST] / (health->tracing[TRACING_BASE] ?: 1);
}

/* Whether some waits, or their stacks, are only estimated. */
static inline bool health__lacks_waits(const struct health *health)
{
	return health->tracing[TRACING_SHED] || health->tracing[TRACING_NO_STACKS];
}

/* Whether anything was left out to keep a budget. */
static inline bool health__has_shed(const struct health *health)
{
	return health__lacks_waits(health) || health->tracing[TRACING_NO_SYSCALLS];
}

struct shedding_text {
	char text[256];
};

/* One sentence on what was left out and what that means, in plain ASCII; empty if nothing was. */
struct shedding_text health__shedding(const struct health *health);

/* Prints that on a line of its own after @prefix, unless it is empty. */
void health__print_shedding(const struct health *health, const char *prefix, FILE *out);

#endif /* XTOP_BASE_HEALTH_H */
