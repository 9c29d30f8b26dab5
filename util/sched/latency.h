/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_LATENCY_H
#define XTOP_SCHED_LATENCY_H

#include <linux/types.h>

#include "util/sched/states.h"

/* Each power of two has 32 buckets, so a percentile is within 2% of the truth. */
#define LATENCY_STEP_BITS 5
#define LATENCY_BUCKETS ((65 - LATENCY_STEP_BITS) << LATENCY_STEP_BITS)

/* A histogram of nanoseconds. A plain value, and a zeroed one is empty. */
struct latency {
	u64 count;
	u64 max;
	u64 buckets[LATENCY_BUCKETS];
};

static inline unsigned int latency__bucket(u64 ns)
{
	unsigned int shift = 63 - __builtin_clzll(ns | 1U << LATENCY_STEP_BITS) - LATENCY_STEP_BITS;

	return (shift << LATENCY_STEP_BITS) + (ns >> shift);
}

/* Adds @count values that share a bucket, the largest of which is @longest. */
void latency__add(struct latency *latency, u64 count, u64 longest);

/* 0 if it is empty. */
u64 latency__percentile(const struct latency *latency, unsigned int percent);

/* How many values lie in [2^@power, 2^(@power + 1)), for @power below 64. Power 0 includes 0. */
u64 latency__octave(const struct latency *latency, unsigned int power);

#define SCHED_DELAYS_MAX 10

/* One wait for a CPU. */
struct sched_delay {
	u64 key; /* of its thread */
	struct thread_id thread;
	u64 end;
	u64 ns;
};

/* The longest of each thread, longest first. A plain value, and a zeroed one is empty. */
struct sched_delays {
	u32 nr;
	struct sched_delay worst[SCHED_DELAYS_MAX];
};

void sched_delays__add(struct sched_delays *delays, const struct sched_delay *delay);

#endif /* XTOP_SCHED_LATENCY_H */
