// SPDX-License-Identifier: GPL-2.0
/* The governor on simulated loads, and the states of threads while their events are shed. */
#include <math.h>
#include <string.h>

#include "tests/lib/harness.h"
#include "util/sched/times.h"
#include "util/session/live/governor.h"

#define MS ((u64)NSEC_PER_MSEC)
#define SHARE 0.05

/* What tracing in full would cost a target that uses one CPU. */
struct load {
	double syscalls, stacks, rest;
};

struct outcome {
	double cost;
	double at[SHED_ALL + 1]; /* shares of the time */
	u64 first_change;
};

static struct governor new_governor(void)
{
	return (struct governor){ .share = SHARE,
				  .busy_cpus = 1,
				  .sheds_syscalls = true,
				  .sheds_stacks = true,
				  .sheds_all = true,
				  .now = 1000 * MS };
}

static struct outcome simulate(struct governor *governor, struct load load, u64 ms)
{
	struct outcome outcome = {};

	for (u64 i = 0; i < ms; i++) {
		enum shed_level level = governor->level, next;
		double stacks = level == SHED_STACKS ? load.stacks / SHED_STACKS_PERIOD :
						       load.stacks;
		struct wait_costs costs = {};

		if (level != SHED_ALL)
			costs = (struct wait_costs){ .ns = { level ? 0 : load.syscalls * MS,
							     stacks * MS, load.rest * MS } };
		outcome.cost += (double)wait_costs__sum(&costs) / (ms * MS);
		outcome.at[level] += 1.0 / ms;
		governor__spend(governor, &costs, governor->now + MS);
		next = governor__choose(governor);
		if (next == level)
			continue;
		governor__enter(governor, next);
		outcome.first_change = outcome.first_change ?: i + 1;
	}
	return outcome;
}

TEST(as_much_is_shed_as_must_be_and_in_order)
{
	static const struct {
		struct load load;
		enum shed_level level;
	} cases[] = {
		{ { 0.02, 0.01, 0.005 }, SHED_NOTHING },
		{ { 0.7, 0.02, 0.01 }, SHED_SYSCALLS },
		{ { 0.1, 0.05, 0.02 }, SHED_STACKS },
		{ { 0.3, 0.2, 0.2 }, SHED_ALL },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		struct governor governor = new_governor();
		struct outcome outcome = simulate(&governor, cases[i].load, 30000);

		EXPECT_GT((int)(100 * outcome.at[cases[i].level]), 90);
		EXPECT_LT((int)(100 * outcome.at[SHED_ALL]), 99);
		EXPECT_TRUE(outcome.cost < SHARE);
	}
}

TEST(any_load_keeps_the_budget_and_all_comes_back_after_it)
{
	for (unsigned int seed = 1; seed <= 100; seed++) {
		struct governor governor = new_governor();
		unsigned int state = seed;
		double parts[3];

		for (int i = 0; i < 3; i++)
			parts[i] = 0.3 / (1 << rand_r(&state) % 8);
		ASSERT_TRUE(
			simulate(&governor, (struct load){ parts[0], parts[1], parts[2] }, 20000)
				.cost < SHARE);
		simulate(&governor, (struct load){ 0.001, 0.001, 0.001 }, 10000);
		ASSERT_EQ(SHED_NOTHING, governor.level);
	}
}

TEST(flood_is_met_within_100_ms_and_a_short_burst_is_traced_whole)
{
	const struct load flood = { 0.1, 0.05, 0.05 };
	struct governor governor = new_governor();
	u64 reaction;

	EXPECT_EQ(0, simulate(&governor, flood, 40).first_change);
	EXPECT_EQ(0, simulate(&governor, (struct load){}, 5000).first_change);
	reaction = simulate(&governor, flood, 1000).first_change;
	EXPECT_GT(reaction, 0);
	EXPECT_LT(reaction, 100);
}

static void spend_for(struct governor *governor, struct wait_costs costs, u64 ms)
{
	while (ms--)
		governor__spend(governor, &costs, governor->now + MS);
}

TEST(events_stay_open_for_cloned_threads_that_hand_the_cpu_to_each_other)
{
	const struct wait_costs ping_pong = { .ns = { MS / 3, MS / 5, MS / 5 },
					      .handover_ns = MS / 2 };
	const struct wait_costs forks = { .birth_ns = MS / 5, .handover_ns = MS / 50 };
	struct governor governor = new_governor();

	spend_for(&governor, ping_pong, 100);
	EXPECT_FALSE(governor__keeps_open(&governor));
	spend_for(&governor, forks, 1);
	spend_for(&governor, ping_pong, 100);
	EXPECT_TRUE(governor__keeps_open(&governor));
	governor__enter(&governor, SHED_SYSCALLS);
	spend_for(&governor, (struct wait_costs){}, 500);
	EXPECT_TRUE(governor__keeps_open(&governor));
	spend_for(&governor, forks, 300);
	EXPECT_FALSE(governor__keeps_open(&governor));
}

#define TID 7
#define STACKS 4

static struct {
	u64 measured[NR_THREAD_TIMES], estimated[NR_THREAD_TIMES];
	u64 blocked[STACKS]; /* by stack, measured or not */
	u64 stack_shed, awake, waits, longest, end;
	u64 turns; /* by the last reading */
	bool has_hole;
} seen;

static int count_span(void *context, const struct thread_facts *thread,
		      const struct thread_span *span)
{
	bool is_shed = span->flags & SPAN_SHED;
	u64 ns = span->end - span->start;

	(is_shed ? seen.estimated : seen.measured)[span->state] += ns;
	if (span->state == THREAD_SYSCALL)
		return 0;
	seen.has_hole |= seen.end && span->start != seen.end;
	seen.end = span->end;
	seen.awake += span->flags & SPAN_AWAKE ? ns : 0;
	if (!thread_state__is_blocked(span->state))
		return 0;
	seen.blocked[span->stack] += ns;
	seen.stack_shed += span->flags & SPAN_STACK_SHED ? ns : 0;
	seen.waits += is_shed ? span->nr_waits : !!(span->flags & SPAN_COUNTS);
	if (!is_shed && ns > seen.longest)
		seen.longest = ns;
	return 0;
}

static void check(int ret)
{
	if (ret)
		abort();
}

static void feed(struct thread_times *times, struct sched_event event, u64 time)
{
	event.time = time;
	event.thread = (struct thread_id){ .pid = TID, .tid = TID };
	check(thread_times__event(times, &event));
}

/* It has one thread, which starts to run at 1 ms. */
static struct thread_times *new_times(void)
{
	struct thread_times *times =
		thread_times__new(&(struct thread_observer){ .span = count_span }, 0);

	memset(&seen, 0, sizeof(seen));
	*thread_times__coverage(times) = (struct sched_coverage){ .scope = SCHED_SCOPE_TASKS,
								  .switch_records = true,
								  .all_wakeups = true,
								  .syscall_exits = true,
								  .all_known = true };
	check(thread_times__allow_shedding(times));
	feed(times, (struct sched_event){ .kind = SCHED_FORK }, MS);
	feed(times, (struct sched_event){ .kind = SCHED_SWITCH_IN }, MS);
	return times;
}

/* Without a @stack, only a switch record tells of it. */
static void block(struct thread_times *times, u64 stack, u64 time)
{
	feed(times,
	     (struct sched_event){ .kind = SCHED_SWITCH_OUT,
				   .how = SCHED_BLOCKED,
				   .stack = stack,
				   .echo = !stack },
	     time);
}

static void wake(struct thread_times *times, u64 time)
{
	feed(times, (struct sched_event){ .kind = SCHED_WAKING }, time);
	feed(times, (struct sched_event){ .kind = SCHED_SWITCH_IN }, time);
}

/* It is found asleep at @stack, unless that is 0. */
static void read_thread(struct thread_times *times, u64 time, struct sched_counts counts, u64 stack)
{
	const struct sched_event found = { .kind = SCHED_FOUND,
					   .how = SCHED_BLOCKED,
					   .stack = stack };

	check(thread_times__read(times, &(struct sched_reading){
						.tid = TID,
						.time = time,
						.has_counts = true,
						.counts = counts,
						.has_not_run = stack && counts.turns == seen.turns,
						.found = stack ? &found : NULL }));
	seen.turns = counts.turns;
}

static void finish(struct thread_times *times, u64 time)
{
	check(thread_times__advance(times, time));
	thread_times__delete(times);
}

static bool is_near(double got, double want)
{
	return fabs(got - want) <= 0.03 * want;
}

/* A round of 0.5 ms: it runs for 0.1, and waits for 0.3 at stack 1 and for 0.1 at stack 2. */
static u64 go_round(struct thread_times *times, u64 time, u64 *nr_switches, u64 period)
{
	block(times, ++*nr_switches % period ? 0 : 1, time + MS / 10);
	wake(times, time + 4 * MS / 10);
	block(times, ++*nr_switches % period ? 0 : 2, time + 4 * MS / 10);
	wake(times, time + MS / 2);
	return time + MS / 2;
}

TEST(short_waits_in_a_gap_are_scaled_from_those_before_it)
{
	struct thread_times *times = new_times();
	u64 time = MS, nr = 0;

	while (time < 11 * MS)
		time = go_round(times, time, &nr, 1);
	check(thread_times__shed(times, SHED_ALL, time));
	/* An event that was slow to stop. */
	block(times, 3, time + 1);
	for (u64 i = 1; i <= 50; i++)
		read_thread(times, time + i * 20 * MS,
			    (struct sched_counts){ .running = i * 4 * MS, .turns = i * 80 }, 0);
	finish(times, 1011 * MS);
	EXPECT_FALSE(seen.has_hole);
	EXPECT_EQ(1011 * MS, seen.end);
	EXPECT_EQ(8 * MS, seen.measured[THREAD_OTHER]);
	EXPECT_TRUE(is_near(seen.estimated[THREAD_RUNNING], 200 * MS));
	EXPECT_TRUE(is_near(seen.blocked[1], 606 * MS));
	EXPECT_TRUE(is_near(seen.blocked[2], 202 * MS));
	EXPECT_EQ(0, seen.blocked[3]);
	EXPECT_TRUE(is_near(seen.waits, 4040));
}

TEST(long_gap_without_readings_is_not_guessed_from_a_moment)
{
	struct thread_times *times = new_times();
	u64 nr = 0;

	check(thread_times__shed(times, SHED_ALL, go_round(times, MS, &nr, 1)));
	finish(times, 1001 * MS + MS / 2);
	EXPECT_EQ(1000 * MS, seen.estimated[THREAD_UNKNOWN]);
}

TEST(only_time_between_two_readings_is_known_to_be_awake)
{
	struct thread_times *times = new_times();
	struct sched_reading reading = { .tid = TID, .has_counts = true };
	u64 nr = 0;

	check(thread_times__shed(times, SHED_ALL, go_round(times, MS, &nr, 1)));
	for (u64 i = 1; i <= 6; i++) {
		reading.time = i * 20 * MS;
		reading.counts.running = i * 5 * MS;
		reading.has_not_blocked = i > 1;
		check(thread_times__read(times, &reading));
	}
	check(thread_times__advance(times, 120 * MS));
	/* The rest is the time until the first reading. */
	EXPECT_GE(seen.estimated[THREAD_RUNNABLE], 75 * MS - 10);
	finish(times, 130 * MS);
	EXPECT_EQ(100 * MS, seen.awake);
}

TEST(thread_that_is_first_read_in_a_gap_is_estimated_from_the_start)
{
	struct thread_times *times = new_times();

	thread_times__coverage(times)->all_known = false;
	feed(times, (struct sched_event){ .kind = SCHED_EXIT }, MS);
	check(thread_times__shed(times, SHED_ALL, 301 * MS));
	check(thread_times__event(times, &(struct sched_event){ .kind = SCHED_FOUND,
								.how = SCHED_BLOCKED,
								.thread = { 8, 8 } }));
	check(thread_times__read(times, &(struct sched_reading){ .tid = 8,
								 .time = 401 * MS,
								 .found = &(struct sched_event){
									 .how = SCHED_BLOCKED,
									 .stack = 2 } }));
	finish(times, 401 * MS);
	EXPECT_EQ(400 * MS, seen.blocked[2]);
}

TEST(wait_that_outlasts_gaps_is_one_measured_wait)
{
	const struct sched_counts counts = { .turns = 1 };
	struct thread_times *times = new_times();

	block(times, 1, 2 * MS);
	for (u64 start = 100 * MS; start < 1000 * MS; start += 300 * MS) {
		check(thread_times__shed(times, SHED_ALL, start));
		read_thread(times, start + 20 * MS, counts, 1);
		check(thread_times__shed(times, SHED_SYSCALLS, start + 200 * MS));
		read_thread(times, start + 220 * MS, counts, 1);
	}
	wake(times, 1120 * MS);
	finish(times, 1120 * MS);
	/* Until the first reading, nothing tells whether it has run. */
	EXPECT_EQ(20 * MS, seen.estimated[THREAD_OTHER]);
	EXPECT_EQ(1000 * MS, seen.longest);
	EXPECT_EQ(1118 * MS, seen.blocked[1]);
	EXPECT_FALSE(seen.has_hole);
}

TEST(wait_that_was_left_in_a_gap_is_not_carried_over_it)
{
	struct thread_times *times = new_times();

	block(times, 1, 2 * MS);
	check(thread_times__shed(times, SHED_ALL, 100 * MS));
	read_thread(times, 120 * MS, (struct sched_counts){ .turns = 1 }, 1);
	read_thread(times, 140 * MS, (struct sched_counts){ .turns = 2 }, 2);
	read_thread(times, 240 * MS, (struct sched_counts){ .turns = 2 }, 2);
	check(thread_times__shed(times, SHED_SYSCALLS, 250 * MS));
	wake(times, 260 * MS);
	finish(times, 260 * MS);
	EXPECT_EQ((98 + 100) * MS, seen.measured[THREAD_OTHER]);
	EXPECT_EQ(128 * MS, seen.blocked[1]);
	EXPECT_EQ(130 * MS, seen.blocked[2]);
	EXPECT_FALSE(seen.has_hole);
}

TEST(shed_stacks_are_lent_in_proportion_and_a_long_wait_gets_its_own)
{
	struct thread_times *times = new_times();
	struct sched_queries queries = {};
	u64 time = MS, nr = 0;

	check(thread_times__shed(times, SHED_STACKS, time));
	while (time < 1001 * MS)
		time = go_round(times, time, &nr, SHED_STACKS_PERIOD);
	block(times, 0, time);
	check(thread_times__tick(times, time + 20 * MS));
	check(thread_times__list_queries(times, &queries));
	EXPECT_EQ(1, queries.nr);
	free(queries.items);
	read_thread(times, time + 30 * MS, (struct sched_counts){}, 3);
	wake(times, time + 500 * MS);
	/* One that no reading finds is like that, and unlike the short ones. */
	block(times, 0, time + 500 * MS);
	wake(times, time + 515 * MS);
	finish(times, 0);
	EXPECT_TRUE(is_near(seen.blocked[1], 600 * MS));
	EXPECT_TRUE(is_near(seen.blocked[2], 200 * MS));
	EXPECT_EQ(515 * MS, seen.blocked[3]);
	EXPECT_TRUE(is_near(seen.stack_shed, 800.0 * MS * 16 / 17));
}

TEST(syscall_whose_return_is_shed_ends_there)
{
	struct thread_times *times = new_times();

	feed(times, (struct sched_event){ .kind = SCHED_SYSCALL_ENTER }, 2 * MS);
	check(thread_times__shed(times, SHED_SYSCALLS, 5 * MS));
	feed(times, (struct sched_event){ .kind = SCHED_SYSCALL_ENTER }, 6 * MS);
	check(thread_times__shed(times, SHED_NOTHING, 50 * MS));
	feed(times, (struct sched_event){ .kind = SCHED_SYSCALL_EXIT }, 60 * MS);
	finish(times, 0);
	EXPECT_EQ(3 * MS, seen.measured[THREAD_SYSCALL]);
}

TEST(spans_lie_end_to_end_whatever_is_shed_and_read)
{
	for (unsigned int seed = 1; seed <= 200; seed++) {
		struct thread_times *times = new_times();
		struct sched_counts counts = {};
		unsigned int state = seed;
		u64 time = MS;

		for (int step = 0; step < 300; step++) {
			int what = rand_r(&state) % 8, choice = rand_r(&state) % STACKS;

			time += rand_r(&state) % (20 * MS);
			counts.turns += what % 3 ? 0 : choice * choice;
			counts.running += what % 3 ? 0 : choice * 9 * MS;
			if (what < 2)
				block(times, choice, time);
			else if (what < 4)
				wake(times, time);
			else if (what < 7)
				read_thread(times, time - (what == 4) * MS, counts, choice);
			else
				check(thread_times__shed(times, choice, time));
		}
		finish(times, time);
		ASSERT_FALSE(seen.has_hole);
		ASSERT_EQ(time, seen.end);
	}
}

TEST_HARNESS_MAIN
