// SPDX-License-Identifier: GPL-2.0
/* Critical paths and stalls, on generated schedules. */
#include <linux/kernel.h>
#include <string.h>

#include "tests/lib/harness.h"
#include "util/sched/why/why.h"

#define US NSEC_PER_USEC
#define MS NSEC_PER_MSEC
#define START NSEC_PER_SEC
#define THREADS_MAX 1000
#define SEEDS 40
#define TINY_MEMORY 2048

/* Thread N has the tid N and is called tN. Its spans lie end to end from START on. */
struct world {
	struct why *why;
	int nr;
	struct lane *lanes[THREADS_MAX + 1];
	u64 until[THREADS_MAX + 1];
};

static struct world world;

static void must(bool holds)
{
	if (!holds)
		abort();
}

static void begin(int nr, struct why_options options)
{
	why__delete(world.why);
	world = (struct world){ .why = why__new(&options), .nr = nr };
	for (int tid = 1; tid <= nr; tid++) {
		struct thread_facts facts = { .key = tid, .born = START, .id = { tid, tid } };

		snprintf(facts.id.name, sizeof(facts.id.name), "t%d", tid);
		world.lanes[tid] = lanes__lane(&world.why->lanes, &facts);
		world.until[tid] = START;
	}
}

static const struct why *finish(void)
{
	struct error err = {};

	must(!why__finish(world.why, &err));
	return world.why;
}

/* Each letter is a function, the leaf first; '~' says that the rest is cut off. */
static u32 stack(const char *letters)
{
	u32 frames[8], depth = 0;

	for (; letters[depth]; depth++)
		frames[depth] =
			frames__add(world.why->lanes.frames,
				    &(struct frame){ .function = (char[]){ letters[depth], 0 },
						     .flags = letters[depth] == '~' ? FRAME_MARKER :
										      0 });
	return lanes__add_stack(&world.why->lanes, frames, depth);
}

static u32 waker(int tid)
{
	return lanes__add_waker(&world.why->lanes, &(struct thread_id){ tid, tid });
}

static void add(int tid, u64 end, struct lane_span span, bool open)
{
	span.start = world.until[tid];
	span.end = end;
	must(!lanes__add_span(&world.why->lanes, world.lanes[tid], &span, open));
	if (!open)
		world.until[tid] = end;
}

#define spend_until(tid, end, ...) add(tid, end, (struct lane_span){ .state = __VA_ARGS__ }, false)
#define spend(tid, ns, ...) spend_until(tid, world.until[tid] + (ns), __VA_ARGS__)

/* The time of @tid's own causes in @state. A tid of 0 is any thread. */
static u64 blamed(const struct cause_list *list, int tid, enum thread_state state)
{
	u64 ns = 0;

	array__for_each(cause, &list->all)
		if ((!tid || cause->key.lane == world.lanes[tid]->index) &&
		    cause->key.state == state)
			ns += cause->ns;
	return ns;
}

static bool adds_up(const struct cause_list *list, u64 total)
{
	u64 ns = 0;

	for (int state = 0; state < NR_THREAD_STATES; state++)
		ns += blamed(list, 0, state);
	return ns == total && list->total_ns == total;
}

static bool stalls_add_up(const struct why *why)
{
	array__for_each(stall, &why->stalls.all)
		if (!adds_up(&stall->causes, stall->end - stall->start))
			return false;
	return true;
}

/* A random schedule that could have happened, fed in batches. Returns its length. */
static u64 simulate(u64 seed, struct why_options options)
{
	u8 states[THREADS_MAX + 1] = {};
	u64 now = START;

	begin(2 + random__below(&seed, 12), options);
	for (int step = 1; step <= 3000; step++) {
		int tid = 1 + random__below(&seed, world.nr),
		    by = 1 + random__below(&seed, world.nr);
		u8 state = states[tid];

		now += 1 + random__below(&seed, random__below(&seed, 200) ? 100 * US : 50 * MS);
		if (state == THREAD_RUNNING)
			must(!lanes__add_sample(&world.why->lanes, world.lanes[tid],
						&(struct lane_sample){
							now, 1 + step % 7,
							stack(step % 3 ? "f" : "g") }));
		spend_until(tid, now, state, .stack = stack(step % 5 ? "w" : "x"), .cpu = -1,
			    .waker = states[by] == THREAD_RUNNING ? waker(by) : 0);
		states[tid] = state == THREAD_RUNNABLE ? THREAD_RUNNING :
			      state == THREAD_RUNNING  ? 1 + random__below(&seed, THREAD_UNKNOWN) :
							 THREAD_RUNNABLE;
		if (step % 20)
			continue;
		now++;
		for (tid = 1; tid <= world.nr; tid++)
			add(tid, now, (struct lane_span){ .state = states[tid], .cpu = -1 }, true);
		must(!why__end_batch(world.why));
		if (step < 3000)
			lanes__drop_open(&world.why->lanes);
	}
	return now - START;
}

TEST(causes_add_up_to_a_thread_a_command_and_each_stall)
{
	size_t stalls = 0;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		u64 total = simulate(seed,
				     (struct why_options){ .thread = seed & 1 ? "t1" : NULL,
							   .command = 1,
							   .slower_than_ns = 10 * MS,
							   .memory = seed & 2 ? TINY_MEMORY : 0 });
		const struct why *why = finish();

		ASSERT_TRUE(adds_up(&why->subject, total) && stalls_add_up(why))
		TH_LOG("seed %llu", (unsigned long long)seed);
		stalls += why->stalls.all.nr;
	}
	EXPECT_GT(stalls, SEEDS);
}

TEST(a_command_has_the_same_path_in_little_memory)
{
	for (u64 seed = 0; seed < SEEDS / 4; seed++) {
		u64 ns[2][16][NR_THREAD_STATES] = {};

		for (int tiny = 0; tiny < 2; tiny++) {
			simulate(seed, (struct why_options){ .command = 1,
							     .memory = tiny * TINY_MEMORY });
			ASSERT_EQ(tiny, world.why->spine.saved > 0);
			finish();
			array__for_each(cause, &world.why->subject.all)
				ns[tiny][cause->key.lane][cause->key.state] += cause->ns;
		}
		ASSERT_EQ(0, memcmp(ns[0], ns[1], sizeof(ns[0])))
		TH_LOG("seed %llu", (unsigned long long)seed);
	}
}

/* Threads wake each other while blocked, at the same instants, and have gaps and overlaps. */
TEST(every_walk_ends_on_nonsense)
{
	for (u64 round = 0; round < 4 * SEEDS; round++) {
		u64 seed = round;

		begin(2 + random__below(&seed, 6),
		      (struct why_options){ .thread = round & 1 ? "t1" : NULL,
					    .command = 1,
					    .slower_than_ns = MS,
					    .memory = round & 2 ? TINY_MEMORY : 0 });
		for (int tid = 1; tid <= world.nr; tid++)
			world.lanes[tid]->facts.creator = random__below(&seed, world.nr + 1);
		for (int step = 0; step < 600; step++) {
			int tid = 1 + random__below(&seed, world.nr);

			if (tid > 1 && !random__below(&seed, 8))
				world.until[tid] += (random__below(&seed, 9) - 4) * MS;
			spend(tid, (!step + random__below(&seed, 4)) * MS,
			      random__below(&seed, NR_THREAD_STATES),
			      .waker = waker(random__below(&seed, world.nr + 2)),
			      .lock = random__below(&seed, 3), .cpu = random__below(&seed, 2));
			must(!why__end_batch(world.why));
		}
		finish();
		ASSERT_TRUE(adds_up(&world.why->subject,
				    (round & 1 ? world.until[1] : world.why->lanes.last) - START) &&
			    stalls_add_up(world.why))
		TH_LOG("seed %llu", (unsigned long long)round);
	}
}

/* Each did other work until it queued, and then held the lock for 1 ms. */
TEST(a_convoy_blames_its_holders)
{
	u64 queued = START + 10 * MS;

	begin(THREADS_MAX, (struct why_options){ .thread = "t1000" });
	spend_until(1, queued + MS, THREAD_RUNNING);
	for (int tid = 2; tid <= world.nr; tid++) {
		spend_until(tid, tid < world.nr ? queued + (tid - 2) * MS : queued, THREAD_SLEEP);
		spend_until(tid, queued + (tid - 1) * MS, THREAD_LOCK, .detail = DETAIL_MUTEX,
			    .lock = 1, .waker = waker(tid - 1));
		spend(tid, MS, THREAD_RUNNING);
	}
	finish();
	for (int tid = 1; tid <= world.nr; tid++)
		ASSERT_EQ(MS, blamed(&world.why->subject, tid, THREAD_RUNNING));
	EXPECT_EQ(10 * MS, blamed(&world.why->subject, 0, THREAD_SLEEP));
}

TEST(lost_time_ends_a_path_as_unknown)
{
	begin(3, (struct why_options){ .thread = "t1" });
	spend(1, 100 * MS, THREAD_OTHER, .waker = waker(2));
	spend(2, 70 * MS, THREAD_UNKNOWN, .waker = waker(3));
	spend(2, 30 * MS, THREAD_RUNNING);
	spend(3, 100 * MS, THREAD_RUNNING);
	EXPECT_EQ(70 * MS, blamed(&finish()->subject, 2, THREAD_UNKNOWN));
	EXPECT_EQ(30 * MS, blamed(&world.why->subject, 0, THREAD_RUNNING));
}

TEST(memory_stays_bounded_beside_a_thread_that_never_wakes)
{
	const size_t memory = 64 << 10;

	begin(2, (struct why_options){ .memory = memory });
	for (int i = 0; i < 100000; i++) {
		lanes__drop_open(&world.why->lanes);
		spend(1, i < 100 ? NSEC_PER_SEC : US, i & 1 ? THREAD_RUNNING : THREAD_SLEEP);
		add(2, world.until[1], (struct lane_span){ .state = THREAD_SLEEP }, true);
		must(!why__end_batch(world.why));
		ASSERT_LE(world.why->lanes.bytes, memory);
	}
}

static void take_turns(int tid, int nr, u64 wait_ns, const char *place, u64 work_ns)
{
	while (nr--) {
		spend(tid, wait_ns, THREAD_OTHER, .stack = stack(place));
		spend(tid, work_ns, THREAD_RUNNING);
	}
}

TEST(a_quick_thread_stalls_when_blocked_starved_or_busy)
{
	static const u8 states[] = { THREAD_RUNNING, THREAD_RUNNABLE, THREAD_LOCK,
				     THREAD_DISK,    THREAD_NET,      THREAD_SLEEP };
	size_t nr = ARRAY_SIZE(states);

	begin(1, (struct why_options){});
	for (size_t i = 0; i < nr; i++) {
		take_turns(1, 100, 10 * MS, "pm", MS);
		spend(1, (100 - i) * MS, states[i], .stack = stack("rhm"));
	}
	take_turns(1, 1, MS, "pm", MS);
	ASSERT_EQ(nr, finish()->stalls.all.nr);
	for (size_t i = 0; i < nr; i++) {
		EXPECT_EQ((101 - i) * MS, world.why->stalls.all.items[i].causes.total_ns);
		EXPECT_EQ(states[i], world.why->stalls.all.items[i].causes.all.items->key.state);
	}
}

TEST(a_hang_is_a_stall_though_it_takes_most_of_the_run)
{
	begin(1, (struct why_options){});
	take_turns(1, 20, MS, "pm", MS);
	add(1, START + 9000 * MS, (struct lane_span){ .state = THREAD_NET, .stack = stack("rhm") },
	    true);
	ASSERT_EQ(1, finish()->stalls.all.nr);
	EXPECT_TRUE(world.why->stalls.all.items->ongoing);
}

TEST(a_stall_between_gaps_is_partial_and_no_wait_at_home_is_one)
{
	begin(1, (struct why_options){});
	take_turns(1, 5, MS, "pm", 4 * MS);
	spend(1, MS, THREAD_OTHER, .stack = stack("pm"));
	/* The ends of turns must not pass for quick ones. */
	for (int i = 0; i < 20; i++) {
		spend(1, 20 * MS, THREAD_UNKNOWN, .is_shed = true);
		spend(1, US, THREAD_RUNNING);
	}
	spend(1, 900 * MS, THREAD_UNKNOWN, .is_shed = true);
	spend(1, 300 * MS, THREAD_LOCK, .detail = DETAIL_MUTEX, .stack = stack("lhm"));
	spend(1, 20 * MS, THREAD_UNKNOWN, .is_shed = true);
	spend(1, 500 * MS, THREAD_OTHER, .stack = stack("pqm"));
	spend(1, 20 * MS, THREAD_UNKNOWN, .is_shed = true);
	spend(1, 200 * MS, THREAD_RUNNING, .is_shed = true);
	add(1, world.until[1] + 10 * MS,
	    (struct lane_span){ .state = THREAD_UNKNOWN, .is_shed = true }, true);
	ASSERT_EQ(2, finish()->stalls.all.nr);
	for (size_t i = 0; i < 2; i++) {
		const struct stall *stall = &world.why->stalls.all.items[i];

		EXPECT_EQ((300 - 100 * i) * MS, stall->end - stall->start);
		EXPECT_EQ(4 * MS, stall->usual_ns);
		EXPECT_TRUE(stall->partial);
		EXPECT_EQ(i, stall->ongoing);
	}
}

TEST(one_long_wait_does_not_make_a_home)
{
	begin(1, (struct why_options){});
	for (int i = 0; i < 20; i++) {
		take_turns(1, 1, 2 * MS, "sm", 10 * US);
		take_turns(1, 1, i == 10 ? 9000 * MS : 100 * US, "rm", 10 * US);
	}
	EXPECT_EQ(1, finish()->stalls.all.nr);
}

TEST(a_starved_server_does_not_move_the_home_of_its_client)
{
	begin(2, (struct why_options){});
	for (int i = 0; i < 40; i++) {
		take_turns(1, 1, 2 * MS, "sm", 10 * US);
		spend_until(2, world.until[1], THREAD_OTHER, .stack = stack("pm"));
		spend(2, 6 * MS, THREAD_RUNNABLE, .cpu = -1);
		spend(2, i == 20 ? 120 * MS : 200 * US, THREAD_RUNNING);
		spend_until(1, world.until[2], THREAD_OTHER, .stack = stack("rm"),
			    .waker = waker(2));
		spend(1, 10 * US, THREAD_RUNNING);
	}
	ASSERT_EQ(2, finish()->stalls.all.nr);
	EXPECT_EQ(1, world.why->stalls.all.items->lane->facts.id.tid);
}

/* Thread 2 ends the waits of both 1 and 3, and is a child of 1 alone. */
TEST(a_thread_that_runs_jobs_is_at_home_in_a_wait_for_them)
{
	begin(3, (struct why_options){});
	world.lanes[2]->facts.creator = 1;
	spend(2, 2000 * MS, THREAD_RUNNING);
	for (int tid = 1; tid <= 3; tid += 2) {
		for (int i = 0; i < 20; i++) {
			spend(tid, 50 * MS, THREAD_OTHER, .stack = stack("pm"), .waker = waker(2));
			spend(tid, MS, THREAD_RUNNING);
		}
		spend(tid, 200 * MS, THREAD_OTHER, .detail = DETAIL_CHILD, .stack = stack("wm"));
	}
	ASSERT_EQ(1, finish()->stalls.all.nr);
	EXPECT_EQ(3, world.why->stalls.all.items->lane->facts.id.tid);
}

TEST(no_turn_lies_between_waits_that_adjoin)
{
	begin(1, (struct why_options){});
	for (int i = 0; i < 10; i++) {
		spend(1, 900 * MS, THREAD_OTHER);
		spend(1, MS, THREAD_UNKNOWN);
		spend(1, 10 * MS, THREAD_OTHER);
		spend(1, 80 * MS, THREAD_RUNNING);
	}
	EXPECT_EQ(0, finish()->stalls.all.nr);
}

TEST(idle_periodic_and_computing_threads_have_no_stalls)
{
	begin(6, (struct why_options){});
	for (int i = 0; i < 10; i++) {
		/* A worker between bursts. */
		take_turns(1, 20, 100 * US, "pm", MS);
		take_turns(1, 1, 900 * MS, "pm", MS);
		/* A periodic job. */
		take_turns(2, 1, 900 * MS, "sm", (80 + i) * MS);
		/* One that always computes. */
		spend(3, 900 * MS, THREAD_RUNNING);
		spend(3, 100 * MS, THREAD_RUNNABLE);
		/* A worker whose jobs have many short waits. */
		take_turns(4, 20, 5 * MS, "rhm", MS);
		take_turns(4, 1, 900 * MS, "pm", MS);
		/* One whose idle waits now and then lose some or all of their stack. */
		take_turns(5, 100, 10 * MS, "plm", MS);
		take_turns(5, 1, 200 * MS, i & 1 ? "p~" : "", MS);
		/* Turns on both sides of a loss are not one. */
		take_turns(6, 100, 10 * MS, "pm", MS);
		spend(6, 40 * MS, THREAD_RUNNING);
		spend(6, 200 * MS, THREAD_UNKNOWN);
		spend(6, 40 * MS, THREAD_RUNNING);
	}
	finish();
	array__for_each(stall, &world.why->stalls.all)
		EXPECT_EQ(0, stall->lane->facts.id.tid);
}

TEST_HARNESS_MAIN
