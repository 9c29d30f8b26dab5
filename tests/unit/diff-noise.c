// SPDX-License-Identifier: GPL-2.0
/* How often diff takes noise in the lengths of waits for a change, and how often it finds a real one. */
#include "tests/lib/harness.h"

#include <linux/kernel.h>
#include <math.h>

#include "tests/lib/support.h"
#include "util/profile/diff/diff.h"

#define PAIRS 300
#define FUNCTIONS 10

struct workload {
	double (*length)(u64 *seed);
	double waits;  /* of each function, on average */
	bool is_paced; /* it has exactly that many */
	bool hides_longest;
	double growth; /* of the first function's waits, in the new run */
};

static double uniform(u64 *seed)
{
	return (1 + random__below(seed, 1 << 30)) / 0x1p30;
}

static double steady(u64 *seed)
{
	return 1 + uniform(seed) / 10;
}

static double exponential(u64 *seed)
{
	return -log(uniform(seed));
}

static double lognormal(u64 *seed)
{
	double radius = sqrt(2 * exponential(seed));

	return exp(1.5 * radius * cos(2 * M_PI * uniform(seed)));
}

static double rarely_long(u64 *seed)
{
	return uniform(seed) < 0.1 ? 100 : 1;
}

static void add_run(struct diff *diff, enum diff_side side, const struct frames *frames,
		    const struct workload *work, u64 *seed)
{
	if (diff__begin_run(diff, side, "run", frames))
		abort();
	for (u32 id = 0; id < frames__nr(frames); id++) {
		struct profile_sample sample = { .frames = &id, .depth = 1 };
		double ns = 1e6 * (1 + (side == DIFF_NEW && !id ? work->growth : 0)), time = 0;

		while ((time += work->is_paced ? 1 : exponential(seed)) <= work->waits) {
			u64 length = ns * work->length(seed);

			sample.count++;
			sample.value += length;
			sample.longest = work->hides_longest ? 0 : max(sample.longest, length);
		}
		if (diff__add(diff, &sample, true))
			abort();
	}
	diff__end_run(diff, &(struct profile_info){ .kind = PROFILE_WAIT, .value_is_ns = true },
		      true);
}

/* The percentage of pairs of runs that have a significant row. */
static int alarms(struct workload work)
{
	struct frames *frames = frames__new();
	u64 seed = 1;
	int nr = 0;

	for (int i = 0; i < FUNCTIONS; i++) {
		const char name[] = { 'a' + i, '\0' };
		const struct frame frame = { .function = name };

		if (frames__add(frames, &frame) < 0)
			abort();
	}
	for (int pair = 0; pair < PAIRS; pair++) {
		struct diff diff = {};
		struct error err;
		bool any = false;

		add_run(&diff, DIFF_OLD, frames, &work, &seed);
		add_run(&diff, DIFF_NEW, frames, &work, &seed);
		if (diff__conclude(&diff, &err))
			abort();
		array__for_each(row, &diff.rows)
			any |= row->self.significant;
		nr += any;
		diff__exit(&diff);
	}
	frames__put(frames);
	return 100 * nr / PAIRS;
}

TEST(noise_in_waits_is_rarely_significant)
{
	double (*const lengths[])(u64 *) = { steady, exponential, lognormal, rarely_long };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		EXPECT_LE(alarms((struct workload){ lengths[i], 3, .is_paced = true }), 2);
		EXPECT_LE(alarms((struct workload){ lengths[i], 30, .is_paced = true }), 2);
		EXPECT_LE(alarms((struct workload){ lengths[i], 30 }), 2);
		EXPECT_LE(alarms((struct workload){ lengths[i], 300 }), 2);
	}
	EXPECT_LE(alarms((struct workload){ exponential, 300, .hides_longest = true }), 2);
}

TEST(waits_that_grew_are_found)
{
	EXPECT_GE(alarms((struct workload){ steady, 30, .is_paced = true, .growth = 0.33 }), 95);
	EXPECT_GE(alarms((struct workload){ steady, 10, .is_paced = true, .growth = 1 }), 95);
	EXPECT_GE(alarms((struct workload){ exponential, 600, .growth = 1 }), 80);
}

TEST_HARNESS_MAIN
