// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <string.h>

#include "tests/lib/harness.h"
#include "util/process/adb-listing.h"
#include "util/process/names.h"
#include "util/process/stop.h"

/* A stat file from after the name: parent 1, one thread, started at 777, SIGINT ignored. */
#define STAT_TAIL " S 1 9 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 777 0 0 0 0 0 0 0 0 0 0 2 0 0"

/* Whether a process with this name, executable and command line answers to @name. */
static bool answers(const char *comm, const char *exe, const char *line, const char *name)
{
	char args[256];
	struct process process = { .exe = (char *)exe, .args = args };

	strcpy(process.stat.comm, comm);
	process.args_size = snprintf(args, sizeof(args), "%s", line) + 1;
	for (char *rest = args; rest;)
		strsep(&rest, " ");
	return process__may_be_named(&process, name, false) &&
	       process__is_named(&process, name, false);
}

TEST(a_script_is_an_interpreters_first_operand)
{
	EXPECT_TRUE(answers("python3", "/bin/python3.11", "python3 -u -W error /x/a.py b", "a.py"));
	EXPECT_TRUE(answers("python3.12", NULL, "python3.12 -Xdev a.py", "a.py"));
	EXPECT_TRUE(answers("MainThread", "/bin/node", "node --require b --jitless a.js", "a.js"));
	EXPECT_TRUE(answers("perl", NULL, "perl -Mfeature -I lib -- a.pl", "a.pl"));
	EXPECT_TRUE(answers("bash", NULL, "bash +x /x/a.sh", "/x/a.sh"));
}

TEST(other_arguments_are_no_names)
{
	EXPECT_FALSE(answers("python3", NULL, "python3 a.py prof", "prof"));
	EXPECT_FALSE(answers("python3", NULL, "python3 -W prof a.py", "prof"));
	EXPECT_FALSE(answers("python3", NULL, "python3 -m pdb prof", "prof"));
	EXPECT_FALSE(answers("python3", NULL, "python3 - prof", "prof"));
	EXPECT_FALSE(answers("node", NULL, "node --require prof a.js", "prof"));
	EXPECT_FALSE(answers("node", NULL, "node --eval=1 prof", "prof"));
	EXPECT_FALSE(answers("sh", "/bin/dash", "sh -ec prof", "prof"));
	EXPECT_FALSE(answers("less", "/bin/less", "less prof", "prof"));
	EXPECT_FALSE(answers("fifteen-letters", NULL, "fifteen-letters fifteen-letters-a",
			     "fifteen-letters-a"));
}

TEST(a_script_does_not_answer_to_its_interpreter)
{
	EXPECT_TRUE(answers("a.sh", "/bin/bash", "/bin/bash ./a.sh", "a.sh"));
	EXPECT_FALSE(answers("a.sh", "/bin/bash", "/bin/bash ./a.sh", "bash"));
}

TEST(a_program_is_found_behind_its_loader)
{
	const char *comm = "ld-linux-x86-64", *exe = "/lib/ld-linux-x86-64.so.2";

	EXPECT_TRUE(answers("ld.so", exe, "ld.so --library-path lib /x/prof a", "prof"));
	EXPECT_TRUE(answers("title", exe, "ld.so --inhibit-cache /x/prof", "/x/prof"));
	EXPECT_TRUE(answers(comm, NULL, "ld-linux-x86-64.so.2 /bin/python3 -u a.py", "a.py"));
	EXPECT_FALSE(answers("ld.so", exe, "ld.so --library-path lib /x/prof a", "lib"));
	EXPECT_FALSE(answers("ld.so", exe, "ld.so /bin/less prof", "prof"));
	EXPECT_FALSE(answers("ld", "/bin/ld.bfd", "ld prof", "prof"));
}

TEST(a_cut_name_is_made_whole_from_the_executable)
{
	EXPECT_TRUE(answers("fifteen-letters", "/fifteen-letters-a", "title", "fifteen-letters-a"));
	EXPECT_FALSE(answers("fifteen-letters", "/fifteen-letters-a", "title", "fifteen-letters"));
}

TEST(android_apps_and_kernel_threads_have_their_own_names)
{
	EXPECT_TRUE(
		answers("xample.profiler", NULL, "com.example.profiler", "com.example.profiler"));
	EXPECT_FALSE(answers("xample.profiler", NULL, "com.example.profiler", "xample.profiler"));
	EXPECT_TRUE(answers("ksoftirqd/0", NULL, "", "ksoftirqd/0"));
	EXPECT_FALSE(answers("ksoftirqd/0", NULL, "", "0"));
}

TEST(stat_is_read_past_brackets_in_the_name)
{
	struct process_stat stat;

	ASSERT_TRUE(process_stat__parse(&stat, "9 (a) Z 5 (b)" STAT_TAIL));
	EXPECT_STREQ("a) Z 5 (b", stat.comm);
	EXPECT_EQ('S', stat.state);
	EXPECT_EQ(1, stat.ppid);
	EXPECT_EQ(777, stat.start);
	EXPECT_EQ(2, stat.ignored_signals);
	EXPECT_FALSE(process_stat__parse(&stat, "9 (a) S 1 9"));
	EXPECT_FALSE(process_stat__parse(&stat, "-1 (a)" STAT_TAIL));
}

TEST(a_newline_in_a_name_forges_no_process_in_a_listing)
{
	char text[] = "/proc/10/stat:10 (x\n/proc/10/stat:/proc/2/stat:)" STAT_TAIL "\n"
		      "/proc/3/stat:4 (liar)" STAT_TAIL "\n/proc/9/stat:9 (b)" STAT_TAIL "\n";
	struct processes processes = {};

	ASSERT_EQ(0, adb_listing__add_stats(&processes, text));
	ASSERT_EQ(2, processes.all.nr);
	EXPECT_STREQ("b", processes.all.items[0].stat.comm);
	EXPECT_STREQ("x\n/proc/2/stat:", processes.all.items[1].stat.comm);
	processes__exit(&processes);
}

TEST(signals_go_by_name_or_number)
{
	static const char *const bad[] = {
		"",	"0",	   "-9",     "65",	 "9x",	    "SIG",
		"SIG9", "RTMIN-1", "RTMIN+", "RTMIN+99", "RTMAX+1", "99999999999999999999"
	};

	EXPECT_EQ(SIGINT, signal__parse("INT"));
	EXPECT_EQ(SIGTERM, signal__parse("sigterm"));
	EXPECT_EQ(SIGKILL, signal__parse("9"));
	EXPECT_EQ(SIGRTMIN, signal__parse("RTMIN"));
	EXPECT_EQ(SIGRTMIN + 2, signal__parse("SIGRTMIN+2"));
	EXPECT_EQ(SIGRTMAX - 1, signal__parse("RTMAX-1"));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, signal__parse(bad[i]));
}

TEST_HARNESS_MAIN
