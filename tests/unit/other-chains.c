// SPDX-License-Identifier: GPL-2.0
/* Callers that a recording holds elsewhere than in the sample's call chain. */
#include <linux/kernel.h>

#include "tests/lib/harness.h"
#include "tests/lib/perf-gen.h"
#include "tests/lib/replayed.h"
#include "util/event/off-cpu.h"
#include "util/machine/callchain.h"

#define PLAIN (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define AT(thread, when) ((struct perf_gen_at){ .pid = 7, .tid = (thread), .time = (when) })
#define WORDS(...)                                     \
	((struct words){ (const u64[]){ __VA_ARGS__ }, \
			 sizeof((const u64[]){ __VA_ARGS__ }) / sizeof(u64) })
#define KERNEL ((u64)PERF_CONTEXT_KERNEL)
#define USER ((u64)PERF_CONTEXT_USER)
#define DEFERRED ((u64)(-640))
#define CALLERS 22

struct words {
	const u64 *at;
	size_t nr;
};

static FILE *file;
static u8 bytes[1 << 16];
static struct replayed got;

static struct perf_gen *start(struct perf_event_attr attr, const char *name, bool swap)
{
	struct perf_gen *gen;

	file = tmpfile();
	gen = perf_gen__new(file, &(struct perf_gen_options){ .swap = swap });
	attr.sample_id_all = 1;
	perf_gen__event(gen, &attr, name);
	return gen;
}

static int replay(struct perf_gen *gen)
{
	size_t size;

	perf_gen__finish(gen);
	rewind(file);
	size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	return replayed__init(&got, bytes, size);
}

static void add_sample(struct perf_gen *gen, struct perf_gen_at at, struct words chain)
{
	perf_gen__sample(gen, at,
			 &(struct perf_gen_sample){ .kernel = chain.at[0] == KERNEL,
						    .ip = chain.at[1],
						    .callchain = chain.at,
						    .nr_callchain = chain.nr });
}

static void add_callers(struct perf_gen *gen, struct perf_gen_at at, struct words body)
{
	perf_gen__record(gen, at, CALLERS, 0, body.at, body.nr);
}

static bool has_chain(size_t index, struct words chain)
{
	const struct perf_sample *sample = &got.samples.items[index].sample;

	return sample->nr_callchain == chain.nr &&
	       !memcmp(sample->callchain, chain.at, chain.nr * sizeof(u64));
}

TEST(deferred_callers_are_joined_by_their_cookie_and_the_order_is_kept)
{
	for (int swap = 0; swap < 2; swap++) {
		struct perf_gen *gen =
			start((struct perf_event_attr){ .sample_type = PLAIN |
								       PERF_SAMPLE_CALLCHAIN },
			      "cycles", swap);

		add_sample(gen, AT(8, 1), WORDS(KERNEL, 0xa, DEFERRED, 50));
		add_sample(gen, AT(9, 2), WORDS(KERNEL, 0xb, DEFERRED, 60));
		add_sample(gen, AT(8, 3), WORDS(KERNEL, 0xc, 0xd, DEFERRED, 50));
		add_callers(gen, AT(9, 4), WORDS(60, 1, 0x900));
		add_sample(gen, AT(9, 5), WORDS(KERNEL, 0xe, DEFERRED, 60));
		add_sample(gen, AT(9, 6), WORDS(KERNEL, 0xf, DEFERRED, 61));
		add_callers(gen, AT(9, 7), WORDS(62, 1, 0x999));
		add_callers(gen, AT(8, 8), WORDS(50, 2, 0x800, 0x801));
		add_sample(gen, AT(8, 9), WORDS(KERNEL, 0x1, DEFERRED, 51));
		add_callers(gen, AT(8, 10), WORDS(51, 1000, 0x800));
		ASSERT_EQ(0, replay(gen));
		ASSERT_EQ(6, got.samples.nr);
		EXPECT_TRUE(has_chain(0, WORDS(KERNEL, 0xa, USER, 0x800, 0x801)));
		EXPECT_TRUE(has_chain(1, WORDS(KERNEL, 0xb, USER, 0x900)));
		EXPECT_TRUE(has_chain(2, WORDS(KERNEL, 0xc, 0xd, USER, 0x800, 0x801)));
		EXPECT_TRUE(has_chain(3, WORDS(KERNEL, 0xe, USER, 0x900)));
		EXPECT_TRUE(has_chain(4, WORDS(KERNEL, 0xf, CALLCHAIN_TRUNCATED)));
		EXPECT_TRUE(has_chain(5, WORDS(KERNEL, 0x1, CALLCHAIN_TRUNCATED)));
		EXPECT_TRUE(replayed__has_note(&got, "callers of 2 samples are missing"));
		EXPECT_EQ(1, got.health.dropped);
		replayed__exit(&got);
	}
}

TEST(the_calls_in_lbr_take_the_place_of_the_users_chain)
{
	const struct perf_branch_entry calls[32] = { { .from = 0x200, .to = 0x100 },
						     { .from = 0x300, .to = 0x1f0 } };
	struct perf_gen *gen = start(
		(struct perf_event_attr){ .sample_type = PLAIN | PERF_SAMPLE_CALLCHAIN |
							 PERF_SAMPLE_BRANCH_STACK,
					  .branch_sample_type = PERF_SAMPLE_BRANCH_USER |
								PERF_SAMPLE_BRANCH_CALL_STACK |
								PERF_SAMPLE_BRANCH_HW_INDEX },
		"cycles", false);
	struct perf_gen_sample sample = { .ip = 0x108,
					  .callchain = (const u64[]){ USER, 0x108, 0xbad },
					  .nr_callchain = 3,
					  .branches = calls,
					  .nr_branches = 2 };

	perf_gen__sample(gen, AT(8, 1), &sample);
	sample.kernel = true;
	sample.ip = 0xa;
	sample.callchain = (const u64[]){ KERNEL, 0xa, USER, 0x110 };
	sample.nr_callchain = 4;
	perf_gen__sample(gen, AT(8, 2), &sample);
	sample.nr_callchain = 2;
	sample.nr_branches = ARRAY_SIZE(calls);
	perf_gen__sample(gen, AT(8, 3), &sample);
	ASSERT_EQ(0, replay(gen));
	ASSERT_EQ(3, got.samples.nr);
	EXPECT_TRUE(has_chain(0, WORDS(USER, 0x108, 0x201, 0x301)));
	EXPECT_TRUE(has_chain(1, WORDS(KERNEL, 0xa, USER, 0x110, 0x201, 0x301)));
	EXPECT_TRUE(
		has_chain(2, WORDS(KERNEL, 0xa, USER, 0x100, 0x201, 0x301, CALLCHAIN_TRUNCATED)));
	replayed__exit(&got);
}

TEST(an_off_cpu_sample_is_that_of_its_payload)
{
	struct {
		u32 pid, tid;
		u64 ns, nr, chain[3], cgroup;
	} wait = { 40, 41, 700000000, 3, { USER, 0x100, 0x200 }, 5 };
	struct perf_gen *gen =
		start((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						.config = PERF_COUNT_SW_BPF_OUTPUT,
						.sample_type = PLAIN | PERF_SAMPLE_PERIOD |
							       PERF_SAMPLE_RAW },
		      "offcpu-time", false);
	const struct perf_gen_sample sample = { .kernel = true,
						.period = 1,
						.raw = &wait,
						.raw_size = sizeof(wait) };

	perf_gen__sample(gen, AT(0, 9), &sample);
	perf_gen__sample(gen, AT(0, OFF_CPU_TOTALS_TIME), &sample);
	wait.nr = 5;
	perf_gen__sample(gen, AT(0, 10), &sample);
	ASSERT_EQ(0, replay(gen));
	ASSERT_EQ(2, got.samples.nr);
	for (size_t i = 0; i < got.samples.nr; i++) {
		const struct perf_sample *read = &got.samples.items[i].sample;

		EXPECT_TRUE(read->pid == 40 && read->tid == 41 && read->cgroup == 5);
		EXPECT_TRUE(read->ip == 0x100 && read->cpumode == PERF_RECORD_MISC_USER);
		EXPECT_EQ(700000000, read->period);
		EXPECT_EQ(9, read->time);
		EXPECT_TRUE(has_chain(i, WORDS(USER, 0x100, 0x200)));
	}
	EXPECT_EQ(1, got.health.dropped);
	replayed__exit(&got);
}

TEST_HARNESS_MAIN
