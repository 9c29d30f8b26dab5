// SPDX-License-Identifier: GPL-2.0
#include "util/sched/latency.h"

#include <linux/kernel.h>

#define STEPS (1U << LATENCY_STEP_BITS)

static u64 bucket_middle(unsigned int bucket)
{
	unsigned int shift = bucket < STEPS ? 0 : bucket / STEPS - 1;

	return ((u64)(bucket - shift * STEPS) << shift) + (1ULL << shift) / 2;
}

void latency__add(struct latency *latency, u64 count, u64 longest)
{
	latency->count += count;
	latency->max = max(latency->max, longest);
	latency->buckets[latency__bucket(longest)] += count;
}

u64 latency__percentile(const struct latency *latency, unsigned int percent)
{
	u64 rank = DIV_ROUND_UP(latency->count * percent, 100), seen = 0;

	for (unsigned int i = 0; rank < latency->count && i < LATENCY_BUCKETS; i++) {
		seen += latency->buckets[i];
		if (seen && seen >= rank)
			return min(bucket_middle(i), latency->max);
	}
	return latency->max;
}

u64 latency__octave(const struct latency *latency, unsigned int power)
{
	unsigned int end = power < 63 ? latency__bucket(2ULL << power) : LATENCY_BUCKETS;
	u64 count = 0;

	for (unsigned int i = power ? latency__bucket(1ULL << power) : 0; i < end; i++)
		count += latency->buckets[i];
	return count;
}

void sched_delays__add(struct sched_delays *delays, const struct sched_delay *delay)
{
	struct sched_delay *worst = delays->worst;
	u32 at = 0;

	/* It takes the place of its thread's own, or else a free one, or else the last. */
	while (at < delays->nr && at < SCHED_DELAYS_MAX - 1 && worst[at].key != delay->key)
		at++;
	if (delay->ns <= worst[at].ns)
		return;
	delays->nr += at == delays->nr;
	for (; at && worst[at - 1].ns < delay->ns; at--)
		worst[at] = worst[at - 1];
	worst[at] = *delay;
}
