// SPDX-License-Identifier: GPL-2.0
/*
 * A live session whose waits come and go.
 *
 * builds: asan tsan
 */
#include <string.h>
#include <unistd.h>

#include "tests/lib/harness.h"
#include "util/session/session.h"
#include "util/target/target.h"

static void use_plugins_of_this_build(void)
{
	char path[PATH_MAX] = "";

	if (readlink("/proc/self/exe", path, sizeof(path) / 2) < 0)
		abort();
	memcpy(strrchr(path, '/'), "/../../plugins", sizeof("/../../plugins"));
	setenv("XTOP_PLUGIN_PATH", path, 1);
}

/* Fills @excerpt with all since @from, once the one thread has been seen asleep for a while. */
static struct thread_summary *watch_sleep(struct session *session, u64 from,
					  struct excerpt *excerpt)
{
	struct history_query query = { .from = from };
	struct error err;

	for (int i = 0;; i++) {
		struct thread_summary *table;

		if (session__sync(session, NULL, &err) ||
		    session__query(session, &query, excerpt, &err))
			abort();
		table = excerpt__table(excerpt, &(struct thread_choice){}, 0);
		if (i == 1000 ||
		    (table->rows.nr && table->rows.items[0]->ns[THREAD_SLEEP] > 50000000))
			return table;
		thread_summary__delete(table);
		excerpt__exit(excerpt);
		usleep(20000);
	}
}

static u64 time_in_stacks(const struct excerpt *excerpt, enum thread_state state)
{
	struct profile *profile = excerpt__wait_profile(excerpt, 1U << state, "",
							&(struct profile_request){});
	u64 ns = 0;

	for (u32 i = 0; i < profile__nr(profile); i++)
		ns += profile__at(profile, i).depth > 1 ? profile__at(profile, i).value : 0;
	profile__delete(profile);
	return ns;
}

TEST(waits_attach_to_a_profiled_command_before_and_after_its_start)
{
	const struct wait_options waits = { .stacks = ~0U };
	const struct session_options options = { .samples = SAMPLES_IN_HISTORY,
						 .waits = &waits,
						 .history.recent_memory = HISTORY_RECENT_MEMORY };
	const struct target_options command = { .argv = (const char *[]){ "sleep", "100", NULL } };
	struct session *session;
	struct target *target;
	struct error err;
	u64 from = 0;

	if (geteuid())
		SKIP(return, "needs root");
	use_plugins_of_this_build();
	target = target__new(&command, &err);
	ASSERT_NE(NULL, target);
	session = session__new(target, &options, &err);
	ASSERT_NE(NULL, session);
	ASSERT_EQ(0, session__start(session, &err));

	for (int late = 0; late < 3; late++) {
		struct thread_summary *table;
		const struct thread_row *row;
		struct excerpt excerpt;

		ASSERT_EQ(0, session__watch_waits(session, &waits, &err));
		table = watch_sleep(session, from, &excerpt);
		ASSERT_EQ(0, session__unwatch_waits(session, &err));
		ASSERT_EQ(0, session__mark(session, &from, &err));
		ASSERT_EQ(1, table->rows.nr);
		row = table->rows.items[0];
		EXPECT_STREQ("sleep", row->id.name);
		EXPECT_GT(row->ns[THREAD_SLEEP], 0);
		EXPECT_EQ(!!late, !row->ns[THREAD_RUNNING]);
		EXPECT_EQ(row->end_ns - row->start_ns, thread_row__total(row));
		EXPECT_EQ(row->ns[THREAD_SLEEP], time_in_stacks(&excerpt, THREAD_SLEEP));
		EXPECT_LE(row->ns[THREAD_SLEEP], time_in_stacks(&excerpt, THREAD_SYSCALL));
		thread_summary__delete(table);
		excerpt__exit(&excerpt);
	}
	EXPECT_FALSE(procfs__process_has_gone(target->ids.items[0]));
	session__delete(session);
	target__delete(target);
}

TEST_HARNESS_MAIN
