// SPDX-License-Identifier: GPL-2.0
/*
 * The pool of threads, and the pace that widens it in a live run.
 * builds: asan tsan
 */
#include "util/base/pool.h"

#include <linux/kernel.h>
#include <linux/time64.h>
#include <pthread.h>

#include "tests/lib/harness.h"
#include "tests/lib/support.h"
#include "util/session/live/pace.h"

#define MIB (1 << 20)

struct task {
	struct job job;
	pthread_barrier_t *barrier; /* or NULL */
	pthread_t ran_on;
	int runs;
};

static void task__run(struct job *job)
{
	struct task *task = container_of(job, struct task, job);

	if (task->barrier)
		pthread_barrier_wait(task->barrier);
	task->ran_on = pthread_self();
	task->runs++;
}

TEST(without_threads_a_job_runs_where_it_is_waited_for)
{
	struct task waited = { .job.run = task__run }, withdrawn = waited;
	struct pool *pool = pool__new(1);

	pool__set_width(pool, 5);
	EXPECT_EQ(0, pool__width(pool));
	pool__submit(pool, &withdrawn.job);
	pool__submit(pool, &waited.job);
	EXPECT_FALSE(job__is_idle(&waited.job));
	pool__wait(pool, &waited.job);
	EXPECT_TRUE(pthread_equal(pthread_self(), waited.ran_on));
	EXPECT_TRUE(pool__withdraw(pool, &withdrawn.job));
	EXPECT_FALSE(pool__withdraw(pool, &waited.job));
	EXPECT_EQ(1, waited.runs);
	EXPECT_EQ(0, withdrawn.runs);
	pool__delete(pool);
}

TEST(as_many_jobs_run_at_once_as_it_is_wide)
{
	struct pool *pool = pool__new(5);
	pthread_barrier_t barrier;
	struct task tasks[4];

	pthread_barrier_init(&barrier, NULL, ARRAY_SIZE(tasks) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++) {
		tasks[i] = (struct task){ .job.run = task__run, .barrier = &barrier };
		pool__submit(pool, &tasks[i].job);
	}
	pthread_barrier_wait(&barrier);
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++) {
		pool__wait(pool, &tasks[i].job);
		EXPECT_EQ(1, tasks[i].runs);
	}
	pool__delete(pool);
}

TEST(each_job_runs_once_unless_it_is_withdrawn)
{
	struct pool *pool = pool__new(4);
	struct task tasks[16] = {};
	int expected[16] = {};
	u64 seed = 1;

	for (int i = 0; i < 20000; i++) {
		u64 n = random__below(&seed, ARRAY_SIZE(tasks));

		if (!random__below(&seed, 100))
			pool__set_width(pool, random__below(&seed, 5));
		if (random__below(&seed, 4) || !pool__withdraw(pool, &tasks[n].job))
			pool__wait(pool, &tasks[n].job);
		else
			expected[n]--;
		ASSERT_EQ(expected[n], tasks[n].runs);
		tasks[n].job.run = task__run;
		pool__submit(pool, &tasks[n].job);
		expected[n]++;
	}
	for (size_t n = 0; n < ARRAY_SIZE(tasks); n++)
		pool__cancel(pool, &tasks[n].job);
	pool__delete(pool);
}

/* The width after @ms of rounds that come every 10 ms, and take @percent of that. */
static unsigned int width_after(unsigned int width, int ms, int percent, size_t round_bytes)
{
	struct pace pace = {};

	for (u64 time = 1; time < ms * NSEC_PER_MSEC; time += 10 * NSEC_PER_MSEC)
		width = pace__width(&pace, width, time, time + percent * NSEC_PER_MSEC / 10,
				    round_bytes);
	return width;
}

TEST(the_width_follows_how_busy_the_processing_thread_is)
{
	EXPECT_EQ(0, width_after(0, 5000, 60, MIB));
	EXPECT_EQ(0, width_after(0, 90, 100, MIB));
	EXPECT_EQ(1, width_after(0, 150, 100, MIB));
	EXPECT_EQ(7, width_after(0, 350, 90, MIB));
	EXPECT_EQ(7, width_after(7, 5000, 50, MIB));
	EXPECT_EQ(0, width_after(7, 500, 10, MIB));
}

TEST(a_thread_that_waits_for_a_file_gets_no_help)
{
	EXPECT_EQ(0, width_after(0, 5000, 100, 4096));
}

TEST_HARNESS_MAIN
