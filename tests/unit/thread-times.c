// SPDX-License-Identifier: GPL-2.0
/* The states of threads, against a simulated scheduler and against nonsense. */
#include <string.h>

#include "tests/lib/harness.h"
#include "util/sched/summary.h"
#include "util/sched/times.h"

#define THREADS 9
#define CPUS 3
#define STEPS 20000

struct world {
	struct thread_times *times;
	u64 now;
	s32 on_cpu[CPUS];
	enum thread_state state[THREADS + 1];
	u64 truth[THREADS + 1][NR_THREAD_STATES];
	unsigned int seed;
};

/* What the spans add up to, by tid. */
struct sums {
	u64 ns[THREADS + 1][NR_THREAD_TIMES];
	u64 end[THREADS + 1];
	bool overlapped;
};

static struct sums seen;

static int count_span(void *context, const struct thread_facts *thread,
		      const struct thread_span *span)
{
	struct sums *sums = context;
	s32 tid = thread->id.tid;

	sums->ns[tid][span__sure_state(span->state, span->flags)] += span->end - span->start;
	sums->overlapped |= span->end < span->start;
	if (span->state != THREAD_SYSCALL && span->end > span->start) {
		sums->overlapped |= span->start < sums->end[tid];
		sums->end[tid] = span->end;
	}
	return 0;
}

static struct thread_times *new_times(void)
{
	memset(&seen, 0, sizeof(seen));
	return thread_times__new(&(struct thread_observer){ .span = count_span, .context = &seen },
				 0);
}

static void world__emit(struct world *world, struct sched_event event, s32 tid)
{
	event.time = world->now;
	event.thread = (struct thread_id){ .pid = 1, .tid = tid };
	if (thread_times__event(world->times, &event))
		abort();
}

static void world__init(struct world *world, unsigned int seed)
{
	*world = (struct world){ .now = 1, .seed = seed };
	world->times = new_times();
	thread_times__coverage(world->times)->wakeups = true;
	for (s32 tid = 1; tid <= THREADS; tid++) {
		world->state[tid] = THREAD_RUNNABLE;
		world__emit(world, (struct sched_event){ .kind = SCHED_FORK, .cpu = -1 }, tid);
	}
}

static void world__step(struct world *world)
{
	static const u8 clues[NR_THREAD_STATES] = { [THREAD_LOCK] = DETAIL_MUTEX,
						    [THREAD_DISK] = DETAIL_SYNC,
						    [THREAD_NET] = DETAIL_SOCKET,
						    [THREAD_SLEEP] = DETAIL_SLEEP };
	s32 tid = 1 + rand_r(&world->seed) % THREADS, cpu = rand_r(&world->seed) % CPUS;
	enum thread_state left = THREAD_RUNNABLE + rand_r(&world->seed) % 6;
	u64 passed = rand_r(&world->seed) % 1000;
	s32 prev = world->on_cpu[cpu];

	world->now += passed;
	for (s32 i = 1; i <= THREADS; i++)
		world->truth[i][world->state[i]] += passed;
	if (thread_state__is_blocked(world->state[tid])) {
		world__emit(world, (struct sched_event){ .kind = SCHED_WAKING, .cpu = cpu }, tid);
		world->state[tid] = THREAD_RUNNABLE;
		return;
	}
	if (world->state[tid] == THREAD_RUNNING)
		tid = 0;
	world__emit(world,
		    (struct sched_event){ .kind = SCHED_SWITCH_OUT,
					  .cpu = cpu,
					  .how = left == THREAD_RUNNABLE ? SCHED_PREEMPTED :
									   SCHED_BLOCKED,
					  .clue = clues[left] },
		    prev);
	world__emit(world, (struct sched_event){ .kind = SCHED_SWITCH_IN, .cpu = cpu }, tid);
	world->state[prev] = left;
	world->state[tid] = THREAD_RUNNING;
	world->on_cpu[cpu] = tid;
}

TEST(ended_and_open_spans_add_up_to_what_the_scheduler_did)
{
	struct world world;

	world__init(&world, 1);
	for (int step = 1; step <= STEPS; step++) {
		struct sums all;

		world__step(&world);
		if (step % 500)
			continue;
		all = seen;
		ASSERT_EQ(0, thread_times__peek(world.times, world.now, count_span, &all));
		for (s32 tid = 1; tid <= THREADS; tid++)
			for (int state = 0; state < NR_THREAD_STATES; state++)
				ASSERT_EQ(world.truth[tid][state], all.ns[tid][state]);
	}
	EXPECT_FALSE(seen.overlapped);
	thread_times__delete(world.times);
}

static struct sched_event any_event(unsigned int *seed)
{
	return (struct sched_event){
		.kind = rand_r(seed) % (SCHED_BLIND + 1),
		.how = rand_r(seed) % (SCHED_UNTOLD + 1),
		.clue = rand_r(seed) % NR_WAIT_DETAILS,
		.hearsay = rand_r(seed) % 2,
		.echo = rand_r(seed) % 8 == 0,
		.cpu = rand_r(seed) % CPUS - 1,
		.ns = rand_r(seed) % 3000,
	};
}

TEST(no_order_of_events_makes_time_up)
{
	for (unsigned int seed = 0; seed < 300; seed++) {
		struct extent extent;
		struct world world;

		world__init(&world, seed);
		*thread_times__coverage(world.times) =
			(struct sched_coverage){ .scope = seed % 3,
						 .switch_records = seed & 4,
						 .wakeups = seed & 8,
						 .syscall_exits = true };
		for (int step = 1; step < 300; step++) {
			world.now = 5000 + step * 1000 - rand_r(&world.seed) % 5000;
			world__emit(&world, any_event(&world.seed),
				    rand_r(&world.seed) % (THREADS + 1));
		}
		ASSERT_EQ(0, thread_times__advance(world.times, 0));
		extent = thread_times__extent(world.times);
		for (s32 tid = 1; tid <= THREADS; tid++) {
			u64 total = 0;

			for (int state = 0; state < NR_THREAD_STATES; state++)
				total += seen.ns[tid][state];
			ASSERT_LE(seen.ns[tid][THREAD_SYSCALL], total);
			ASSERT_LE(total, extent__duration(&extent));
		}
		ASSERT_FALSE(seen.overlapped);
		thread_times__delete(world.times);
	}
}

static bool waited_30(void *context, pid_t tid, u64 *ns)
{
	*ns = 30;
	return true;
}

static bool only_7_sleeps(void *context, pid_t tid)
{
	return tid == 7;
}

static const struct thread_probe probe = { .run_delay = waited_30, .sleeps = only_7_sleeps };

static void feed(struct thread_times *times, enum sched_event_kind kind, u64 time, s32 cpu, s32 tid)
{
	const struct sched_event event = { .kind = kind,
					   .time = time,
					   .cpu = cpu,
					   .thread.tid = tid,
					   .how = SCHED_BLOCKED };

	if (thread_times__event(times, &event))
		abort();
}

TEST(wait_that_ends_in_an_exit_is_settled_while_the_thread_sleeps)
{
	struct thread_times *times = new_times();

	thread_times__coverage(times)->switch_records = true;
	thread_times__coverage(times)->settles = true;
	for (s32 tid = 7; tid <= 8; tid++) {
		feed(times, SCHED_FORK, 1, -1, tid);
		feed(times, SCHED_SWITCH_IN, 1, tid, tid);
		feed(times, SCHED_SWITCH_OUT, 1, tid, tid);
	}
	ASSERT_EQ(0, thread_times__settle(times, &probe, 1 + 5000000));
	for (s32 tid = 7; tid <= 8; tid++) {
		feed(times, SCHED_SWITCH_IN, 1 + 5000100, tid, tid);
		feed(times, SCHED_EXIT, 1 + 5000100, tid, tid);
	}
	ASSERT_EQ(0, thread_times__advance(times, 0));
	EXPECT_EQ(5000000 - 30, seen.ns[7][THREAD_OTHER]);
	EXPECT_EQ(100, seen.ns[7][THREAD_UNKNOWN]);
	EXPECT_EQ(5000100, seen.ns[8][THREAD_UNKNOWN]);
	thread_times__delete(times);
}

TEST(time_behind_a_full_ring_is_unknown_before_the_loss_is_told)
{
	const struct sched_event full = { .kind = SCHED_BLIND, .time = 11, .ns = 100 };
	struct thread_times *times = new_times();

	thread_times__coverage(times)->switch_records = true;
	for (s32 tid = 1; tid <= 4; tid++)
		feed(times, SCHED_FORK, 1, -1, tid);
	feed(times, SCHED_SWITCH_IN, 1, 0, 1);
	feed(times, SCHED_SWITCH_IN, 1, 1, 2);
	feed(times, SCHED_RAN, 11, 0, 1);
	ASSERT_EQ(0, thread_times__event(times, &full));
	feed(times, SCHED_WAKING, 21, -1, 3);
	feed(times, SCHED_WAKING, 21, -1, 4);
	feed(times, SCHED_EXIT, 51, 0, 1);
	feed(times, SCHED_SWITCH_IN, 61, 2, 3);
	feed(times, SCHED_RAN, 201, 1, 2);
	ASSERT_EQ(0, thread_times__advance(times, 0));
	EXPECT_EQ(10, seen.ns[1][THREAD_RUNNING]);
	EXPECT_EQ(40, seen.ns[1][THREAD_UNKNOWN]);
	EXPECT_EQ(200, seen.ns[2][THREAD_RUNNING]);
	EXPECT_EQ(50, seen.ns[3][THREAD_UNKNOWN]);
	EXPECT_EQ(140, seen.ns[3][THREAD_RUNNING]);
	EXPECT_EQ(190, seen.ns[4][THREAD_UNKNOWN]);
	thread_times__delete(times);
}

TEST(wait_across_a_loss_has_the_reason_that_ends_it_or_none)
{
	const struct sched_event loss = { .kind = SCHED_LOSS, .time = 101, .cpu = -1 };
	const struct sched_event wake = { .kind = SCHED_WAKING,
					  .clue = DETAIL_FUTEX,
					  .time = 301,
					  .thread.tid = 1 };
	struct thread_times *times = new_times();

	feed(times, SCHED_FORK, 1, -1, 1);
	feed(times, SCHED_FORK, 1, -1, 2);
	ASSERT_EQ(0, thread_times__event(times, &(struct sched_event){ .kind = SCHED_LOSS,
								       .time = 51,
								       .cpu = -1 }));
	ASSERT_EQ(0, thread_times__event(times, &loss));
	ASSERT_EQ(0, thread_times__event(times, &wake));
	feed(times, SCHED_WAKING, 301, 0, 2);
	EXPECT_EQ(100, seen.ns[1][THREAD_UNKNOWN]);
	EXPECT_EQ(200, seen.ns[1][THREAD_LOCK]);
	EXPECT_EQ(300, seen.ns[2][THREAD_UNKNOWN]);
	thread_times__delete(times);
}

TEST(a_thread_whose_birth_was_hearsay_has_no_time_before_it)
{
	const struct sched_event birth = { .kind = SCHED_FORK,
					   .time = 500,
					   .cpu = -1,
					   .hearsay = true,
					   .thread.tid = 2 };
	struct thread_times *times = new_times();

	*thread_times__coverage(times) = (struct sched_coverage){ .scope = SCHED_SCOPE_TASKS,
								  .switch_records = true,
								  .all_wakeups = true };
	feed(times, SCHED_SWITCH_IN, 1, 0, 1);
	ASSERT_EQ(0, thread_times__event(times, &birth));
	feed(times, SCHED_SWITCH_IN, 510, 1, 2);
	ASSERT_EQ(0, thread_times__advance(times, 600));
	EXPECT_EQ(90, seen.ns[2][THREAD_RUNNING]);
	EXPECT_EQ(0, seen.ns[2][THREAD_RUNNABLE] + seen.ns[2][THREAD_UNKNOWN]);
	thread_times__delete(times);
}

TEST(stack_after_a_switch_gives_its_reason_and_any_other_is_ignored)
{
	struct sched_event stack = { .kind = SCHED_LEFT, .clue = DETAIL_DISK, .thread.tid = 1 };
	struct thread_times *times = new_times();

	feed(times, SCHED_SWITCH_IN, 1, 0, 1);
	ASSERT_EQ(0, thread_times__event(times, &stack));
	feed(times, SCHED_SWITCH_OUT, 11, 0, 1);
	stack.clue = DETAIL_SOCKET;
	ASSERT_EQ(0, thread_times__event(times, &stack));
	stack.clue = DETAIL_FUTEX;
	ASSERT_EQ(0, thread_times__event(times, &stack));
	feed(times, SCHED_WAKING, 111, 0, 1);
	ASSERT_EQ(0, thread_times__advance(times, 0));
	EXPECT_EQ(10, seen.ns[1][THREAD_RUNNING]);
	EXPECT_EQ(100, seen.ns[1][THREAD_NET]);
	thread_times__delete(times);
}

TEST(schedstat_divides_time_off_the_cpu)
{
	static const struct sched_event events[] = {
		{ .kind = SCHED_FORK, .time = 1, .thread.tid = 7 },
		{ .kind = SCHED_SWITCH_IN, .time = 11, .thread.tid = 7 },
		{ .kind = SCHED_SWITCH_OUT,
		  .time = 16,
		  .thread.tid = 7,
		  .how = SCHED_BLOCKED,
		  .clue = DETAIL_SOCKET },
		{ .kind = SCHED_SWITCH_IN, .time = 116, .thread.tid = 7 },
	};
	struct thread_times *times = new_times();

	thread_times__coverage(times)->settles = true;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		ASSERT_EQ(0, thread_times__event(times, &events[i]));
	ASSERT_EQ(0, thread_times__settle(times, &probe, 0));
	ASSERT_EQ(0, thread_times__advance(times, 0));
	EXPECT_EQ(30, seen.ns[7][THREAD_RUNNABLE]);
	EXPECT_EQ(80, seen.ns[7][THREAD_NET]);
	EXPECT_EQ(0, seen.ns[7][THREAD_UNKNOWN]);
	thread_times__delete(times);
}

TEST(wakers_past_the_limit_keep_their_total)
{
	struct thread_row row = {};
	u64 count = 0;

	for (s32 tid = 1; tid <= 1000; tid++)
		ASSERT_EQ(0, thread_row__add_waker(&row, &(struct thread_waker){ .who.tid = tid,
										 .count = 1 }));
	array__for_each(waker, &row.wakers)
		count += waker->count;
	EXPECT_EQ(THREAD_WAKERS_MAX + 1, row.wakers.nr);
	EXPECT_EQ(1000, count);
	array__exit(&row.wakers);
}

TEST(percentiles_are_within_two_percent)
{
	struct latency latency = {};

	for (u64 ns = 1; ns <= 100000; ns++)
		latency__add(&latency, 1, ns);
	EXPECT_LE(llabs((s64)latency__percentile(&latency, 50) - 50000), 1000);
	EXPECT_LE(llabs((s64)latency__percentile(&latency, 99) - 99000), 1980);
	EXPECT_EQ(1024, latency__octave(&latency, 10));
	latency__add(&latency, 1, ~0ULL);
	EXPECT_EQ(1, latency__octave(&latency, 63));
}

TEST_HARNESS_MAIN
