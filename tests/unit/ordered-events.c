// SPDX-License-Identifier: GPL-2.0
#include "util/order/ordered-events.h"

#include <linux/kernel.h>

#include "tests/lib/harness.h"
#include "tests/lib/order-driver.h"

struct sink {
	struct ordered_events oe;
	u64 nr;
	u64 out_of_order;
	u64 corrupt;
	u64 latest;
	u64 fail_at; /* the time of an event to refuse */
};

static int sink__deliver(struct ordered_events *oe, struct ordered_event *event)
{
	const __u64 *words = event->event->sample.array;
	struct sink *sink = oe->data;

	if (event->timestamp == sink->fail_at)
		return -EPIPE;
	sink->nr++;
	sink->out_of_order += event->timestamp < sink->latest;
	sink->corrupt += words[0] != event->timestamp ||
			 words[event->event->header.size / sizeof(u64) - 2] != event->timestamp;
	sink->latest = event->timestamp;
	return 0;
}

static void sink__init(struct sink *sink)
{
	*sink = (struct sink){};
	ordered_events__init(&sink->oe, sink__deliver, sink);
	ordered_events__set_copy_on_queue(&sink->oe, true);
}

/* Queues a record of @nr_words that holds its time at both ends, from a buffer that is reused. */
static int sink__queue_sized(struct sink *sink, u64 time, size_t nr_words)
{
	static u64 words[UINT16_MAX / sizeof(u64)];
	union perf_event *event = (void *)words;

	event->header.size = nr_words * sizeof(u64);
	words[1] = words[nr_words - 1] = time;
	return ordered_events__queue(&sink->oe, event, time, 0, NULL);
}

static int sink__queue(struct sink *sink, u64 time)
{
	return sink__queue_sized(sink, time, 4);
}

TEST(behaves_as_the_kernels_own_queue)
{
	for (u64 seed = 0; seed < 150; seed++) {
		order_log ours = {}, theirs = {};

		xtop_order_driver.exercise(seed, &ours);
		kernel_order_driver.exercise(seed, &theirs);
		ASSERT_GT(theirs.nr, 1000);
		for (size_t i = 0; i < min(ours.nr, theirs.nr); i++) {
			ASSERT_EQ(theirs.items[i], ours.items[i])
			{
				TH_LOG("seed %llu, entry %zu", (unsigned long long)seed, i);
			}
		}
		ASSERT_EQ(theirs.nr, ours.nr);
		array__exit(&ours);
		array__exit(&theirs);
	}
}

TEST(top_flush_keeps_events_past_the_horizon)
{
	struct sink sink;

	sink__init(&sink);
	sink__queue(&sink, 30);
	sink__queue(&sink, 10);
	sink__queue(&sink, 20);
	ordered_events__set_horizon(&sink.oe, 20);
	ASSERT_EQ(0, ordered_events__flush(&sink.oe, OE_FLUSH__TOP));
	EXPECT_EQ(2, sink.nr);
	EXPECT_EQ(30, ordered_events__first_time(&sink.oe));

	sink__queue(&sink, 25);
	ASSERT_EQ(0, ordered_events__flush(&sink.oe, OE_FLUSH__FINAL));
	EXPECT_EQ(4, sink.nr);
	EXPECT_EQ(0, sink.out_of_order + sink.oe.nr_unordered_events);
	ordered_events__free(&sink.oe);
}

TEST(late_event_is_counted_and_delivered)
{
	struct sink sink;

	sink__init(&sink);
	sink__queue(&sink, 20);
	ordered_events__set_horizon(&sink.oe, 20);
	ordered_events__flush(&sink.oe, OE_FLUSH__TOP);
	sink__queue(&sink, 20);
	sink__queue(&sink, 19);
	ordered_events__flush(&sink.oe, OE_FLUSH__TOP);
	EXPECT_EQ(3, sink.nr);
	EXPECT_EQ(1, sink.oe.nr_unordered_events);
	ordered_events__free(&sink.oe);
}

#define NR_CPUS 24
#define ROTATION_NS 100000

/* A ring whose events show only @skew after their time. */
struct cpu {
	u64 next;
	u64 gap;
	u64 skew;
	u64 burst_left;
};

static u64 cpu__drain(struct cpu *cpu, struct sink *sink, u64 now, u64 *random)
{
	u64 nr = 0;

	for (; cpu->next + cpu->skew <= now; nr++) {
		sink__queue(sink, cpu->next);
		if (!cpu->burst_left && !random__below(random, 300))
			cpu->burst_left = random__below(random, 500);
		cpu->next += random__below(random, cpu->burst_left ? 3 : cpu->gap);
		cpu->burst_left -= !!cpu->burst_left;
	}
	return nr;
}

/* Drains the CPUs one after another and flushes, again and again. Returns the events queued. */
static u64 rotate(struct sink *sink, u64 random, bool with_horizon)
{
	u64 now = 10 * ROTATION_NS, queued = 0;
	struct cpu cpus[NR_CPUS];

	/* From dozens of events in a rotation to one in a hundred rotations. */
	for (int i = 0; i < NR_CPUS; i++)
		cpus[i] = (struct cpu){ .next = now,
					.gap = ROTATION_NS / 32 << random__below(&random, 13),
					.skew = random__below(&random, 3 * ROTATION_NS) };
	for (int rotation = 0; rotation < 100; rotation++) {
		u64 horizon = ~0ULL;

		now += random__below(&random, 2 * ROTATION_NS);
		for (int i = 0; i < NR_CPUS; i++) {
			now += random__below(&random, 1000);
			queued += cpu__drain(&cpus[i], sink, now, &random);
			horizon = min(horizon, now - cpus[i].skew);
		}
		if (with_horizon)
			ordered_events__set_horizon(&sink->oe, horizon);
		ordered_events__flush(&sink->oe, OE_FLUSH__TOP);
		/* An idle CPU must hold nothing back. */
		if (sink->oe.nr_events && ordered_events__first_time(&sink->oe) <= horizon)
			return 0;
	}
	ordered_events__flush(&sink->oe, OE_FLUSH__FINAL);
	return queued;
}

TEST(order_holds_across_rotations_of_skewed_bursty_and_idle_cpus)
{
	for (u64 seed = 0; seed < 30; seed++) {
		struct sink sink;
		u64 queued;

		sink__init(&sink);
		queued = rotate(&sink, seed, true);
		ASSERT_GT(queued, 0);
		ASSERT_EQ(queued, sink.nr);
		ASSERT_EQ(0, sink.out_of_order + sink.corrupt + sink.oe.nr_unordered_events);
		ordered_events__free(&sink.oe);
	}
}

TEST(the_same_rotations_break_order_without_a_horizon)
{
	struct sink sink;
	u64 queued;

	sink__init(&sink);
	queued = rotate(&sink, 0, false);
	EXPECT_EQ(queued, sink.nr);
	EXPECT_GT(sink.out_of_order, 0);
	EXPECT_GE(sink.oe.nr_unordered_events, sink.out_of_order);
	ordered_events__free(&sink.oe);
}

TEST(allocation_limit_flushes_the_older_half_and_loses_nothing)
{
	const u64 limit = 4 << 20, nr = 20000;
	struct sink sink;
	u64 random = 1;

	sink__init(&sink);
	ordered_events__set_alloc_size(&sink.oe, limit);
	for (u64 i = 0; i < nr; i++) {
		size_t nr_words = i % 100 ? 2 + random__below(&random, 200) : UINT16_MAX / 8;

		ASSERT_EQ(0,
			  sink__queue_sized(&sink, 1 + i + random__below(&random, 50), nr_words));
		ASSERT_LE(sink.oe.cur_alloc_size, limit);
	}
	EXPECT_EQ(OE_FLUSH__HALF, sink.oe.last_flush_type);
	ordered_events__flush(&sink.oe, OE_FLUSH__FINAL);
	EXPECT_EQ(nr, sink.nr);
	EXPECT_EQ(0, sink.out_of_order + sink.corrupt);
	ordered_events__free(&sink.oe);
}

TEST(events_far_in_the_future_cannot_pin_memory_past_the_limit)
{
	const u64 limit = 1 << 20, nr = 100000;
	struct sink sink;

	sink__init(&sink);
	ordered_events__set_alloc_size(&sink.oe, limit);
	for (u64 i = 1; i <= nr; i++) {
		ASSERT_EQ(0, sink__queue(&sink, i % 500 ? i : i << 40));
		ASSERT_LE(sink.oe.cur_alloc_size, limit);
	}
	ordered_events__flush(&sink.oe, OE_FLUSH__FINAL);
	EXPECT_EQ(nr, sink.nr);
	ordered_events__free(&sink.oe);
}

TEST(steady_rounds_take_no_more_memory)
{
	size_t cap = 0;
	struct sink sink;

	sink__init(&sink);
	for (u64 round = 0; round < 300; round++) {
		for (u64 i = 0; i < 1000; i++)
			sink__queue(&sink, 1 + round * 1000 + i * 7 % 1000);
		ordered_events__flush(&sink.oe, OE_FLUSH__ROUND);
		ASSERT_LT(sink.oe.cur_alloc_size, 512 << 10);
		if (round == 100)
			cap = sink.oe.keys.cap;
	}
	EXPECT_EQ(cap, sink.oe.keys.cap);
	ordered_events__free(&sink.oe);
}

TEST(refused_event_stays_queued_until_freed)
{
	struct sink sink;

	sink__init(&sink);
	for (u64 time = 5; time; time--)
		sink__queue(&sink, time);
	sink.fail_at = 3;
	EXPECT_EQ(-EPIPE, ordered_events__flush(&sink.oe, OE_FLUSH__FINAL));
	EXPECT_EQ(3, sink.oe.nr_events);
	EXPECT_EQ(3, ordered_events__first_time(&sink.oe));

	ordered_events__free(&sink.oe);
	EXPECT_EQ(0, ordered_events__first_time(&sink.oe));
	sink__queue(&sink, 9);
	EXPECT_EQ(0, ordered_events__flush(&sink.oe, OE_FLUSH__FINAL));
	EXPECT_EQ(3, sink.nr);
	ordered_events__free(&sink.oe);
}

TEST_HARNESS_MAIN
