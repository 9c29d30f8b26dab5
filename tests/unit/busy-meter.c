// SPDX-License-Identifier: GPL-2.0
/* alone: it compares CPU time with wall time */
#include "tests/lib/harness.h"

#include <sys/wait.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/target/busy-meter.h"

#define BURN_NS (200 * NSEC_PER_MSEC)
/* A process's user and system times are each rounded down to a tick. */
#define SLACK_PERCENT 8

static void burn(void)
{
	u64 end = clock__read(CLOCK_THREAD_CPUTIME_ID) + BURN_NS;

	while (clock__read(CLOCK_THREAD_CPUTIME_ID) < end)
		;
}

TEST(a_process_is_as_busy_as_it_and_its_reaped_children_were)
{
	pid_t self = getpid(), child;
	const struct target target = { .kind = TARGET_PROCESSES, .ids = { &self, 1, 1 } };
	struct busy_meter meter = {};
	int expected;
	u64 start;

	busy_meter__update(&meter, &target);
	EXPECT_EQ(0, meter.off_percent);
	start = meter.time;
	child = fork();
	burn();
	if (!child)
		_exit(0);
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	while (meter.time == start) {
		usleep(50000);
		busy_meter__update(&meter, &target);
	}
	expected = 100 - 100 * 2 * BURN_NS / (meter.time - start);
	EXPECT_GE(SLACK_PERCENT, abs(meter.off_percent - expected));
}

TEST_HARNESS_MAIN
