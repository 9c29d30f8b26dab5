// SPDX-License-Identifier: GPL-2.0
/*
 * A live summary that looks on beside a profiler.
 *
 * builds: asan tsan
 */
#include <string.h>
#include <unistd.h>

#include "tests/lib/harness.h"
#include "util/session/live/live.h"
#include "util/session/profiler.h"
#include "util/session/summarizer.h"
#include "util/symbol/options.h"

static const struct symbol_options symbols;

static void use_plugins_of_this_build(void)
{
	char path[PATH_MAX] = "";

	if (readlink("/proc/self/exe", path, sizeof(path) / 2) < 0)
		abort();
	memcpy(strrchr(path, '/'), "/../../plugins", sizeof("/../../plugins"));
	setenv("XTOP_PLUGIN_PATH", path, 1);
}

/* Adds up drained snapshots until the one thread has been seen asleep for a while. */
static struct thread_summary *watch_sleep(struct summarizer *summarizer)
{
	struct thread_summary *sum = thread_summary__new();
	struct error err;

	for (int i = 0; i < 1000; i++) {
		struct thread_summary *window = summarizer__snapshot(summarizer, SNAPSHOT_DRAIN,
								     &err);

		if (!window || thread_summary__add(sum, window))
			abort();
		thread_summary__delete(window);
		if (sum->rows.nr && sum->rows.items[0]->ns[THREAD_SLEEP] > 50000000)
			break;
		usleep(20000);
	}
	return sum;
}

static u64 time_in_stacks(const struct thread_summary *summary, enum thread_state state)
{
	struct profile *profile = thread_summary__stacks_of(summary, summary->rows.items[0], state);
	u64 ns = 0;

	for (u32 i = 0; i < profile__nr(profile); i++)
		ns += profile__at(profile, i).value;
	profile__delete(profile);
	return ns;
}

TEST(joins_a_profiled_command_before_and_after_its_start)
{
	const struct summarizer_options options = { .stacks = SUMMARIZER_ALL_STACKS,
						    .stacks_by_thread = true };
	const struct profiler_options cpu = { .hists.sort = { .keys = { SORT_COMM }, .nr = 1 },
					      .symbols = &symbols };
	const struct target_options command = { .argv = (const char *[]){ "sleep", "100", NULL } };
	struct summarizer *summarizer;
	struct profiler *profiler;
	struct target *target;
	struct live *live;
	struct error err;

	if (geteuid())
		SKIP(return, "needs root");
	use_plugins_of_this_build();
	target = target__new(&command, &err);
	ASSERT_NE(NULL, target);
	live = live__new(target, &(struct sampling_options){}, NULL, &err);
	ASSERT_NE(NULL, live);
	summarizer = summarizer__join(target, &options, &err);
	profiler = profiler__start(live, target, &cpu, &err);
	ASSERT_NE(NULL, profiler);

	for (int late = 0; late < 2; late++) {
		struct thread_summary *summary;

		summarizer = late ? summarizer__join(target, &options, &err) : summarizer;
		ASSERT_NE(NULL, summarizer);
		summary = watch_sleep(summarizer);
		summarizer__delete(summarizer);
		ASSERT_EQ(1, summary->rows.nr);
		EXPECT_STREQ("sleep", summary->rows.items[0]->id.name);
		EXPECT_GT(summary->rows.items[0]->ns[THREAD_SLEEP], 0);
		EXPECT_EQ(late, !summary->rows.items[0]->ns[THREAD_RUNNING]);
		EXPECT_EQ(summary->rows.items[0]->ns[THREAD_SLEEP],
			  time_in_stacks(summary, THREAD_SLEEP));
		EXPECT_EQ(summary->rows.items[0]->ns[THREAD_SYSCALL],
			  time_in_stacks(summary, THREAD_SYSCALL));
		thread_summary__delete(summary);
	}
	EXPECT_FALSE(procfs__process_has_gone(target->ids.items[0]));
	profiler__delete(profiler);
	live__delete(live);
	target__delete(target);
}

TEST_HARNESS_MAIN
