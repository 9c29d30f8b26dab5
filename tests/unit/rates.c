// SPDX-License-Identifier: GPL-2.0
/* The rate of samples on machines that are large, short of locked memory, or too busy. */
#include "tests/lib/harness.h"

#include <linux/time64.h>

#include "util/perf/live/pacer.h"
#include "util/perf/live/rings.h"
#include "util/perf/live/sampling.h"

#define KIB 1024
#define BOUND 1000

static u64 fitted(u32 copy, int nr_cpus, u64 ring_size)
{
	struct perf_event_attr attr = { .freq = 1,
					.sample_freq = 4000,
					.sample_type = PERF_SAMPLE_CALLCHAIN,
					.sample_stack_user = copy };

	sampling__fit_frequency(&attr, nr_cpus, ring_size);
	return attr.sample_freq;
}

TEST(the_default_rate_follows_the_cpus_and_the_rings)
{
	EXPECT_EQ(4000, fitted(0, 64, 512 * KIB));
	EXPECT_EQ(1000, fitted(0, 256, 512 * KIB));
	EXPECT_EQ(4000, fitted(SAMPLING_LARGEST_STACK_SIZE, 16, 1024 * KIB));
	EXPECT_EQ(250, fitted(SAMPLING_LARGEST_STACK_SIZE, 256, 1024 * KIB));
	EXPECT_EQ(500, fitted(8192, 2, 128 * KIB));
	EXPECT_EQ(62, fitted(8192, 8192, 128 * KIB));
}

/* Runs a queue that @capacity samples a second leave. Returns the most that it has held. */
static u64 run_queue(struct pacer *pacer, u64 *now, u64 capacity, u32 *one_in)
{
	s64 queued = 0, most = 0;

	for (int ms = 0; ms < 300000; ms += 10) {
		*now += 10 * NSEC_PER_MSEC;
		*one_in = pacer__choose(pacer, 4000, queued, BOUND, *now);
		queued += 4000 / 100 / (s64)*one_in - (s64)capacity / 100;
		queued = queued < 0 ? 0 : queued;
		most = queued > most ? queued : most;
	}
	return most;
}

TEST(a_queue_that_grows_is_kept_from_its_bound_and_the_rate_comes_back)
{
	struct pacer pacer = {};
	u64 now = NSEC_PER_SEC;
	u32 one_in;

	EXPECT_EQ(0, run_queue(&pacer, &now, 4000, &one_in));
	EXPECT_EQ(1, one_in);
	EXPECT_GT(BOUND, run_queue(&pacer, &now, 700, &one_in));
	EXPECT_LE(4, one_in);
	run_queue(&pacer, &now, 4000, &one_in);
	EXPECT_EQ(1, one_in);
}

TEST(a_rate_that_the_user_has_fixed_is_not_thinned)
{
	EXPECT_EQ(1, pacer__choose(&(struct pacer){}, 0, BOUND, BOUND, NSEC_PER_SEC));
}

struct record {
	struct perf_event_header header;
	u64 period, filler;
};

TEST(thinning_keeps_the_sum_of_the_periods_and_every_other_record)
{
	static struct {
		struct perf_event_mmap_page control;
		u64 words[512];
	} memory = { .control.data_offset = sizeof(struct perf_event_mmap_page) };
	struct cpu_rings cpu = { .ring[RING_SAMPLES].control = &memory.control };
	struct rings rings = { .size[RING_SAMPLES] = sizeof(memory.words),
			       .kinds = 1U << RING_SAMPLES,
			       .cpus = &cpu,
			       .nr = 1,
			       .thinning.period_at = offsetof(struct record, period) };
	struct record_queue queue = {};
	const struct record *record;
	u64 written = 0, sum = 0, samples = 0, others = 0;
	size_t offset = 0;

	for (u32 round = 0; round < 10; round++) {
		for (u32 i = 0; i < 101; i++) {
			struct record next = { { i ? PERF_RECORD_SAMPLE : PERF_RECORD_LOST, 0,
						 sizeof(next) },
					       i };

			for (size_t word = 0; word < 3;
			     word++, memory.control.data_head += sizeof(u64))
				memory.words[memory.control.data_head / sizeof(u64) % 512] =
					((u64 *)&next)[word];
			written += i;
		}
		rings.thinning.one_in = round < 9 ? 8 : 1;
		ASSERT_EQ(0, rings__drain(&rings, RING_SAMPLES, &queue));
	}
	while ((record = (void *)record_queue__next(&queue, &offset))) {
		sum += record->period;
		samples += record->header.type == PERF_RECORD_SAMPLE;
		others += record->header.type == PERF_RECORD_LOST;
	}
	EXPECT_EQ(written, sum);
	EXPECT_EQ(900 / 8 + 100, samples);
	EXPECT_EQ(1000 - samples, rings.thinning.nr_skipped);
	EXPECT_EQ(10, others);
	record_queue__exit(&queue);
}

TEST_HARNESS_MAIN
