// SPDX-License-Identifier: GPL-2.0
/*
 * What the analyses of a replay see does not depend on the number of threads.
 * builds: asan tsan
 */
#include <linux/kernel.h>
#include <unistd.h>

#include "tests/lib/harness.h"
#include "tests/lib/perf-gen.h"
#include "tests/lib/support.h"
#include "util/base/pool.h"
#include "util/machine/callchain.h"
#include "util/machine/unwinding.h"
#include "util/session/replay.h"
#include "util/symbol/options.h"

#define NR_RECORDS 6000
#define NR_PIDS 5
#define CODE 0x10000
#define PAGE 0x1000
#define NR_PAGES 24
#define STACK 0x7000000
#define DEPTH 12
#define X86_BP_SP_IP 0x1c0

static const struct symbol_options symbols;
static const unsigned int some_jobs[] = { 2, 3, 16 };

struct bytes {
	char *data;
	size_t size;
};

/* The chain of frame pointers in it ends at the first return address that is not mapped. */
static void add_sample(struct perf_gen *gen, struct perf_gen_at at, u64 *seed)
{
	u64 stack[2 * DEPTH], regs[] = { STACK, STACK, CODE + 1 };

	for (u64 i = 0; i < DEPTH; i++) {
		stack[2 * i] = i + 1 < DEPTH ? STACK + 16 * (i + 1) : 0;
		stack[2 * i + 1] = CODE + 1 + random__below(seed, (u64)NR_PAGES * PAGE);
	}
	perf_gen__sample(gen, at,
			 &(struct perf_gen_sample){ .ip = regs[2],
						    .regs = regs,
						    .stack = stack,
						    .stack_size = sizeof(stack) });
}

/* Processes map pages, call exec and start anew, between samples that are a little out of order. */
static struct bytes generate(struct perf_gen_options format, u64 seed, u64 change_one_in)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = X86_BP_SP_IP,
		.sample_stack_user = 512,
		.sample_id_all = 1,
	};
	struct bytes bytes;
	FILE *file = open_memstream(&bytes.data, &bytes.size);
	struct perf_gen *gen;

	format.pipe = true;
	gen = perf_gen__new(file, &format);
	perf_gen__event(gen, &attr, "cpu-clock");
	for (u32 pid = 1; pid <= NR_PIDS; pid++)
		perf_gen__mmap(gen, (struct perf_gen_at){ .pid = pid, .tid = pid }, CODE,
			       (u64)NR_PAGES * PAGE * 3 / 4, 0, "//anon");
	for (u64 i = 0; i < NR_RECORDS; i++) {
		u32 pid = 1 + random__below(&seed, NR_PIDS);
		struct perf_gen_at at = { 0, pid, pid, 0, 100 + 10 * i + random__below(&seed, 90) };
		u64 change = random__below(&seed, 8 * change_one_in);

		if (!random__below(&seed, 200))
			perf_gen__round(gen);
		if (change == 0)
			perf_gen__comm(gen, at, "new", true);
		else if (change == 1)
			perf_gen__task(gen, at, PERF_RECORD_FORK, pid % NR_PIDS + 1,
				       pid % NR_PIDS + 1);
		else if (change == 2)
			perf_gen__comm(gen, (struct perf_gen_at){ .pid = pid, .tid = pid },
				       "timeless", false);
		else if (change < 8)
			perf_gen__mmap(gen, at, CODE + PAGE * random__below(&seed, NR_PAGES / 2),
				       PAGE * (1 + random__below(&seed, NR_PAGES / 2)), 0,
				       "//anon");
		else
			add_sample(gen, at, &seed);
	}
	perf_gen__finish(gen);
	fclose(file);
	return bytes;
}

struct witness {
	struct analysis analysis;
	struct machine *machine;
	bool ignores_stacks;
	bool awaits_pool; /* it dawdles until a stack has been unwound ahead */
	u64 fail_at;

	int status;
	struct health health;
	u64 digest; /* of all records and stacks, in their order */
	u64 nr_records, nr_frames, nr_offered, nr_ahead;
};

static int witness__event(struct analysis *analysis, const union perf_event *record,
			  const struct perf_sample *sample, struct error *err)
{
	struct witness *witness = container_of(analysis, struct witness, analysis);
	const struct unwinding *offered = machine__turn(witness->machine)->offered;
	u64 words[CALLCHAIN_MAX];
	u32 nr = 0;

	if (record->header.type == PERF_RECORD_SAMPLE && !witness->ignores_stacks)
		nr = callchain__read(words, witness->machine,
				     machine__thread(witness->machine, sample->pid, sample->tid),
				     sample, 0);
	witness->digest = hash__u64(witness->digest) + hash__bytes(record, record->header.size) +
			  hash__bytes(words, nr * sizeof(*words));
	witness->nr_frames += nr;
	witness->nr_offered += !!offered;
	witness->nr_ahead += offered && offered->is_done;
	if (witness->awaits_pool && offered && !witness->nr_ahead)
		usleep(1000);
	return ++witness->nr_records == witness->fail_at ? error__set(err, -EDOM, "enough") : 0;
}

static struct witness replay(struct bytes bytes, unsigned int jobs, struct witness witness)
{
	struct input *in = input__from_bytes(bytes.data, bytes.size);
	struct pool *pool = pool__new(jobs);
	struct error err = {};
	struct replay *replay = replay__open(in, NULL, &err);
	struct pipeline pipeline;

	witness.status = err.code;
	if (replay) {
		witness.analysis.event = witness__event;
		witness.machine = machine__new(replay__evlist(replay), &symbols, NULL);
		pipeline__init(&pipeline, replay__evlist(replay), witness.machine, NULL);
		pipeline.pool = pool;
		pipeline__add(&pipeline, &witness.analysis);
		witness.status = replay__run(replay, &pipeline, &err);
		witness.health = pipeline.health;
		pipeline__exit(&pipeline);
		machine__delete(witness.machine);
	}
	replay__close(replay);
	input__close(in);
	pool__delete(pool);
	return witness;
}

static bool witness__agrees(struct witness a, struct witness b)
{
	return a.status == b.status && a.nr_records == b.nr_records && a.digest == b.digest &&
	       a.health.late == b.health.late && a.health.truncated == b.health.truncated;
}

TEST(records_and_stacks_are_the_same_with_any_number_of_threads)
{
	static const struct perf_gen_options formats[] = {
		{},
		{ .swap = true },
		{ .compress = PERF_RECORD_COMPRESSED, .piece_size = 97 },
		{ .compress = PERF_GEN_COMPRESSED2 },
	};

	for (u64 seed = 0; seed < 2 * ARRAY_SIZE(formats); seed++) {
		bool calm = seed % 2;
		struct bytes bytes = generate(formats[seed / 2], seed, calm ? 400 : 20);
		struct witness alone = replay(bytes, 1, (struct witness){});

		EXPECT_EQ(0, alone.status);
		EXPECT_EQ(NR_RECORDS + NR_PIDS, alone.nr_records);
		EXPECT_LT(3 * NR_RECORDS, alone.nr_frames);
		EXPECT_EQ(0, alone.nr_offered);
		for (size_t i = 0; i < ARRAY_SIZE(some_jobs); i++) {
			struct witness pooled = replay(bytes, some_jobs[i],
						       (struct witness){ .awaits_pool = calm });

			EXPECT_TRUE(witness__agrees(alone, pooled));
			EXPECT_LT(0, calm ? pooled.nr_ahead : pooled.nr_offered);
		}
		free(bytes.data);
	}
}

TEST(stacks_that_nobody_asks_for_are_not_unwound)
{
	struct bytes bytes = generate((struct perf_gen_options){}, 1, 400);
	struct witness witness = replay(bytes, 4, (struct witness){ .ignores_stacks = true });

	EXPECT_EQ(NR_RECORDS + NR_PIDS, witness.nr_records);
	EXPECT_EQ(0, witness.nr_offered);
	free(bytes.data);
}

TEST(a_failure_ends_the_replay_at_the_same_record)
{
	const struct perf_gen_options format = { .compress = PERF_GEN_COMPRESSED2,
						 .piece_size = 999 };
	struct bytes bytes = generate(format, 2, 400);

	for (u64 at = 1000; at <= NR_RECORDS; at += 1000) {
		struct witness witness = replay(bytes, 3, (struct witness){ .fail_at = at });

		EXPECT_EQ(-EDOM, witness.status);
		EXPECT_EQ(at, witness.nr_records);
	}
	free(bytes.data);
}

TEST(damage_to_compressed_data_ends_it_at_the_same_record)
{
	const struct perf_gen_options format = { .compress = PERF_GEN_COMPRESSED2,
						 .piece_size = 999 };
	struct bytes bytes = generate(format, 3, 400);
	int nr_truncated = 0;
	u64 seed = 3;

	for (int i = 0; i < 12; i++) {
		struct bytes damaged = { malloc(bytes.size), bytes.size };
		size_t at = bytes.size / 8 + random__below(&seed, bytes.size * 3 / 4);
		struct witness alone;

		memcpy(damaged.data, bytes.data, bytes.size);
		if (i % 3)
			memset(damaged.data + at, 0xff, 64);
		else
			damaged.size = at;
		alone = replay(damaged, 1, (struct witness){});
		nr_truncated += alone.health.truncated;
		EXPECT_TRUE(witness__agrees(alone, replay(damaged, 3, (struct witness){})));
		free(damaged.data);
	}
	EXPECT_LT(4, nr_truncated);
	free(bytes.data);
}

static void map_page(struct machine *machine, u64 start)
{
	union perf_event record = { .mmap = { .header = { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
							  64 },
					      .pid = 1,
					      .tid = 1,
					      .start = start,
					      .len = PAGE,
					      .filename = "//anon" } };

	machine__process(machine, &record, &PERF_SAMPLE_EMPTY);
}

TEST(a_walk_from_before_a_change_of_the_maps_is_not_used)
{
	const u64 stack[] = { 0, CODE + PAGE + 8 }, regs[] = { STACK, STACK, CODE };
	const struct evsel evsel = { .attr = { .sample_type = PERF_SAMPLE_STACK_USER,
					       .sample_regs_user = X86_BP_SP_IP } };
	const struct perf_sample sample = {
		.evsel = &evsel,
		.pid = 1,
		.tid = 1,
		.ip = CODE,
		.cpumode = PERF_RECORD_MISC_USER,
		.user_regs_abi = PERF_SAMPLE_REGS_ABI_64,
		.user_regs = regs,
		.user_stack = stack,
		.user_stack_size = sizeof(stack),
	};
	struct evlist *evlist = evlist__new();
	u64 words[CALLCHAIN_MAX], ips[CALLCHAIN_MAX];
	struct unwinding unwinding;
	struct machine *machine;
	struct thread *thread;

	evlist->env.arch = strdup("x86_64");
	machine = machine__new(evlist, &symbols, NULL);
	map_page(machine, CODE);
	thread = machine__find_thread(machine, 1);
	ASSERT_EQ(3, callchain__read(words, machine, thread, &sample, 0));
	EXPECT_EQ(CALLCHAIN_TRUNCATED, words[2]);

	ASSERT_TRUE(callchain__prepare(&unwinding, machine, &sample));
	map_page(machine, CODE + PAGE);
	EXPECT_EQ(1, unwinding__run(&unwinding, ips, CALLCHAIN_MAX));
	EXPECT_TRUE(unwinding.is_done);
	machine__turn(machine)->offered = &unwinding;
	EXPECT_EQ(3, callchain__read(words, machine, thread, &sample, 0));
	EXPECT_EQ(stack[1], words[2]);
	unwinding__exit(&unwinding);
	machine__delete(machine);
	evlist__delete(evlist);
}

TEST_HARNESS_MAIN
