// SPDX-License-Identifier: GPL-2.0
/*
 * The ids of counters that close while a run goes on.
 *
 * builds: asan tsan
 */
#include "tests/lib/harness.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "util/session/live/live.h"
#include "util/session/pipeline.h"
#include "util/symbol/options.h"

/* With the test's pid added, this is a user that has no other process. */
#define UID_BASE 1900000000
#define NR_CHILDREN 4

static pid_t start_as(uid_t uid)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	if (!setresuid(uid, uid, uid) && !prctl(PR_SET_DUMPABLE, 1) &&
	    !prctl(PR_SET_PDEATHSIG, SIGKILL))
		pause();
	_exit(1);
}

static void end(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static int count_ids(void *live)
{
	return live__evlist(live)->ids.nr;
}

static bool comes_to_have_ids(struct live *live, int nr)
{
	for (int i = 0; i < 1000; i++) {
		if (live__call(live, count_ids, live) == nr)
			return true;
		usleep(20000);
	}
	return false;
}

TEST(the_ids_of_a_users_processes_are_freed_once_those_have_gone)
{
	const struct symbol_options symbols = {};
	struct sampling_options sampling = { .nr_events = 1 };
	uid_t uid = UID_BASE + getpid();
	pid_t first, children[NR_CHILDREN];
	struct pipeline pipeline;
	struct machine *machine;
	struct target *target;
	struct live *live;
	struct error err;
	char user[16];
	int each;

	if (geteuid())
		SKIP(return, "needs root");
	snprintf(user, sizeof(user), "%u", uid);
	sampling.events[0].spec = "cpu-clock";
	target = target__new(&(struct target_options){ .user = user }, &err);
	ASSERT_NE(NULL, target);
	live = live__new(target, 0, NULL, &err);
	ASSERT_NE(NULL, live);
	ASSERT_EQ(0, live__attach(live, RING_SAMPLES, target, &sampling, &err));
	machine = machine__new(live__evlist(live), &symbols, NULL);
	pipeline__init(&pipeline, live__evlist(live), machine, NULL);
	ASSERT_EQ(0, live__start(live, &pipeline, &err));
	ASSERT_TRUE(comes_to_have_ids(live, 0));

	first = start_as(uid);
	ASSERT_LT(0, first);
	while (!(each = live__call(live, count_ids, live)))
		usleep(20000);
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < NR_CHILDREN; i++) {
			children[i] = start_as(uid);
			ASSERT_LT(0, children[i]);
		}
		EXPECT_TRUE(comes_to_have_ids(live, (1 + NR_CHILDREN) * each));
		for (int i = 0; i < NR_CHILDREN; i++)
			end(children[i]);
		ASSERT_TRUE(comes_to_have_ids(live, each));
	}
	end(first);
	EXPECT_TRUE(comes_to_have_ids(live, 0));
	EXPECT_EQ(0, live__stop(live, &err));
	EXPECT_EQ(0, live__stats(live).health.dropped);
	pipeline__exit(&pipeline);
	machine__delete(machine);
	live__delete(live);
	target__delete(target);
}

static int detach_waits(void *live)
{
	live__detach(live, RING_WAITS);
	return 0;
}

TEST(the_ids_of_detached_events_are_freed)
{
	const struct sampling_options sampling = { .events[0].spec = "cpu-clock:u",
						   .nr_events = 1 };
	const struct target_options command = { .argv = (const char *[]){ "sleep", "100", NULL } };
	const struct symbol_options symbols = {};
	struct pipeline pipeline;
	struct machine *machine;
	struct target *target;
	struct live *live;
	struct error err;
	int before;

	if (geteuid())
		SKIP(return, "needs root");
	target = target__new(&command, &err);
	ASSERT_NE(NULL, target);
	live = live__new(target, 0, NULL, &err);
	ASSERT_NE(NULL, live);
	ASSERT_EQ(0, live__attach(live, RING_SAMPLES, target, &sampling, &err));
	before = count_ids(live);
	ASSERT_EQ(0, live__attach(live, RING_WAITS, target, &sampling, &err));
	ASSERT_LT(before, count_ids(live));
	machine = machine__new(live__evlist(live), &symbols, NULL);
	pipeline__init(&pipeline, live__evlist(live), machine, NULL);
	live__set_tick(live, 20000000);
	ASSERT_EQ(0, live__start(live, &pipeline, &err));
	live__call(live, detach_waits, live);
	EXPECT_TRUE(comes_to_have_ids(live, before));
	EXPECT_EQ(0, live__stop(live, &err));
	pipeline__exit(&pipeline);
	machine__delete(machine);
	live__delete(live);
	target__delete(target);
}

TEST_HARNESS_MAIN
