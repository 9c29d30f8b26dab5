// SPDX-License-Identifier: GPL-2.0
/* Picking a target's records out of those of whole CPUs. */
#include "tests/lib/harness.h"

#include "util/perf/live/task-filter.h"

#define LEADER 100
#define WORKER 101
#define OUTSIDER 7

static int admits(struct task_filter *filter, union perf_event record, pid_t pid, pid_t tid)
{
	return task_filter__admits(filter, &record,
				   &(struct perf_sample){ .pid = pid, .tid = tid });
}

static int samples(struct task_filter *filter, pid_t pid, pid_t tid)
{
	return admits(filter, (union perf_event){ .header.type = PERF_RECORD_SAMPLE }, pid, tid);
}

static int exits(struct task_filter *filter, pid_t pid, pid_t tid)
{
	return admits(filter, (union perf_event){ .header.type = PERF_RECORD_EXIT }, pid, tid);
}

static int forks(struct task_filter *filter, pid_t parent, pid_t child)
{
	const union perf_event record = {
		.fork = { .header.type = PERF_RECORD_FORK, .pid = child, .tid = child }
	};

	return admits(filter, record, parent, parent);
}

static int execs(struct task_filter *filter, pid_t pid)
{
	const union perf_event record = {
		.comm = { { PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 0 }, pid, pid, "" }
	};

	return admits(filter, record, pid, pid);
}

TEST(children_join_and_the_next_owner_of_an_id_does_not)
{
	struct task_filter filter = { .inherits = true };

	ASSERT_EQ(0, task_filter__add(&filter, LEADER, LEADER, true));
	EXPECT_EQ(1, forks(&filter, LEADER, 200));
	EXPECT_EQ(1, samples(&filter, 200, 200));
	EXPECT_EQ(0, samples(&filter, OUTSIDER, OUTSIDER));
	EXPECT_EQ(0, forks(&filter, OUTSIDER, 200));
	EXPECT_EQ(0, samples(&filter, 200, 200));
	task_filter__exit(&filter);
}

TEST(a_thread_that_calls_exec_stays_what_it_was_and_leaves_nothing_behind)
{
	for (int sampled = 0; sampled < 2; sampled++) {
		struct task_filter filter = { .inherits = true };

		ASSERT_EQ(0, task_filter__add(&filter, LEADER, LEADER, !sampled));
		ASSERT_EQ(0, task_filter__add(&filter, LEADER, WORKER, sampled));
		EXPECT_EQ(1, exits(&filter, LEADER, LEADER));
		EXPECT_EQ(1, execs(&filter, LEADER));
		EXPECT_EQ(sampled, samples(&filter, LEADER, LEADER));
		EXPECT_EQ(1, exits(&filter, LEADER, LEADER));

		EXPECT_EQ(0, forks(&filter, OUTSIDER, LEADER));
		EXPECT_EQ(0, execs(&filter, LEADER));
		EXPECT_EQ(0, samples(&filter, LEADER, LEADER));
		task_filter__exit(&filter);
	}
}

TEST_HARNESS_MAIN
