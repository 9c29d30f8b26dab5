// SPDX-License-Identifier: GPL-2.0
/* Processes by pid and lifetime, their command lines, their tree, and the family of a target. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/lib/harness.h"
#include "util/base/clock.h"
#include "util/sched/summary-order.h"
#include "util/session/lineage.h"
#include "util/session/live/cmdlines.h"
#include "util/target/target.h"

static void add_row(struct thread_summary *table, s32 pid, u64 start, u64 end)
{
	const struct thread_row row = { .key = table->rows.nr + 1,
					.id = { .pid = pid, .tid = pid, .name = "sh" },
					.start_ns = start,
					.end_ns = end,
					.ns[THREAD_RUNNING] = end - start };

	if (thread_summary__add_row(table, &row))
		abort();
}

TEST(each_holder_of_a_pid_has_its_own_parent_until_it_is_forgotten)
{
	struct lineage *lineage = lineage__new(2, NULL);
	struct thread_summary *table = thread_summary__new();

	for (int i = 1; i <= 4; i++) {
		lineage__fork(lineage, 7, 100 + i, 10 * i);
		add_row(table, 7, 10 * i, 10 * i + 10);
	}
	ASSERT_EQ(0, lineage__describe(lineage, table));
	for (int i = 1; i <= 4; i++)
		EXPECT_EQ(i > 1 ? 100 + i : 0, table->rows.items[i - 1]->process.ppid);
	thread_summary__delete(table);
	lineage__delete(lineage);
}

TEST(a_long_circle_of_parents_makes_a_chain_with_all_the_time)
{
	struct lineage *lineage = lineage__new(1, NULL);
	struct thread_summary *table = thread_summary__new(), *tree;
	const int nr = 100000;

	for (int pid = 1; pid <= nr; pid++) {
		lineage__fork(lineage, pid, pid % nr + 1, 0);
		add_row(table, pid, 5, 6);
	}
	ASSERT_EQ(0, lineage__describe(lineage, table));
	tree = thread_summary__tree(table, &(struct row_order){});
	ASSERT_EQ(nr, tree->rows.nr);
	for (int i = 0; i < nr; i++) {
		ASSERT_EQ(i, tree->rows.items[i]->branch.depth);
		ASSERT_EQ(nr - i, tree->rows.items[i]->ns[THREAD_RUNNING]);
	}
	thread_summary__delete(tree);
	thread_summary__delete(table);
	lineage__delete(lineage);
}

static bool has_line(struct lineage *lineage, u64 end)
{
	struct thread_summary *table = thread_summary__new();
	bool has;

	add_row(table, getpid(), 1, end);
	has = !lineage__describe(lineage, table) && table->rows.items[0]->process.cmdline;
	thread_summary__delete(table);
	return has;
}

static void tell_of_exec(struct lineage *lineage, u64 time)
{
	const union perf_event record = { .comm = {
						  .header = { .type = PERF_RECORD_COMM,
							      .misc = PERF_RECORD_MISC_COMM_EXEC },
						  .pid = getpid() } };

	lineage__event(lineage, &record, &(struct perf_sample){ .time = time });
}

TEST(a_line_belongs_to_one_exec)
{
	struct error err;
	struct cmdlines *cmdlines = cmdlines__new(&err);
	struct lineage *lineage = lineage__new(1, cmdlines);

	tell_of_exec(lineage, 100);
	cmdlines__ask(cmdlines, getpid());
	for (; !has_line(lineage, 200); usleep(1000))
		lineage__advance(lineage, clock__now());
	EXPECT_FALSE(has_line(lineage, 99));

	/* Neither the line that it has, nor one that is on its way, outlasts the next exec. */
	cmdlines__ask(cmdlines, getpid());
	usleep(50000);
	tell_of_exec(lineage, clock__now());
	lineage__advance(lineage, clock__now());
	EXPECT_FALSE(has_line(lineage, clock__now()));
	cmdlines__delete(cmdlines);
	lineage__delete(lineage);
}

static pid_t start_child(void)
{
	pid_t pid = fork();

	if (!pid) {
		sleep(10);
		_exit(0);
	}
	return pid;
}

static bool shadow_has(const struct target *target, bool inherits, pid_t pid)
{
	struct pid_list pids = {};
	struct error err;
	struct target *shadow = target__shadow(target, inherits, &err);
	bool has = !target__list_processes(shadow, &pids) && pid_list__has(&pids, pid);

	array__exit(&pids);
	target__delete(shadow);
	return has;
}

TEST(a_late_watch_covers_the_children_that_the_run_covers)
{
	pid_t old = start_child(), young;
	struct target *alone, *tree;
	struct error err;
	char self[16];

	snprintf(self, sizeof(self), "%d", getpid());
	alone = target__new(&(struct target_options){ .pids = self }, &err);
	tree = target__new(&(struct target_options){ .pids = self, .tree = true }, &err);
	young = start_child();
	ASSERT_TRUE(old > 0 && young > 0);
	EXPECT_TRUE(shadow_has(alone, true, young));
	EXPECT_FALSE(shadow_has(alone, false, young));
	EXPECT_FALSE(shadow_has(alone, true, old));
	EXPECT_TRUE(shadow_has(tree, true, old));
	kill(old, SIGKILL);
	kill(young, SIGKILL);
	waitpid(old, NULL, 0);
	waitpid(young, NULL, 0);
	target__delete(alone);
	target__delete(tree);
}

TEST_HARNESS_MAIN
