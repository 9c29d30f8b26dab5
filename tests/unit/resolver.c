// SPDX-License-Identifier: GPL-2.0
/* Whatever is remembered on the way, a frame reads as if its address alone had been looked up. */
#include "tests/lib/harness.h"

#include <linux/kernel.h>

#include "tests/lib/model.h"
#include "util/profile/resolver.h"
#include "util/symbol/dso.h"

#define PID 10
#define USER_BASE 0x400000ULL
#define KERNEL_BASE 0xffffffffc0000000ULL
#define SPAN 0x4000
#define DEPTH_MAX 12
#define ROUNDS 40
#define STACKS_A_ROUND 100

struct expected {
	u64 id;
	u32 depth;
	struct frame frames[DEPTH_MAX];
};

FIXTURE(resolver)
{
	struct model m;
	struct thread *thread;
	struct stack_table *stacks;
	struct frames *frames;
	u64 seed;
};

FIXTURE_SETUP(resolver)
{
	model__init(&self->m, "sym", (struct hists_options){}, 0);
	self->thread = machine__thread(self->m.machine, PID, PID);
	self->stacks = stack_table__new();
	self->frames = frames__new();
	self->seed = 3;
}

FIXTURE_TEARDOWN(resolver)
{
	frames__put(self->frames);
	stack_table__delete(self->stacks);
	model__exit(&self->m);
}

/* The start of this program's file, and so of its first segment, as the linker defines it. */
extern const char __ehdr_start[];

/* Maps some of this program's code, at an address and an offset that fit no page. */
static int map_own_code(struct machine *machine, u64 *seed)
{
	union perf_event record = { .mmap = { .pid = PID, .tid = PID } };

	record.header = (struct perf_event_header){ PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
						    sizeof(record.mmap) };
	record.mmap.start = USER_BASE + random__below(seed, SPAN);
	record.mmap.len = 1 + random__below(seed, SPAN / 2);
	record.mmap.pgoff = (uintptr_t)map_own_code - (uintptr_t)__ehdr_start +
			    random__below(seed, SPAN);
	if (!realpath("/proc/self/exe", record.mmap.filename))
		return -errno;
	return machine__process(machine, &record, &(struct perf_sample){});
}

/* A module over all of the span, and then small programs that come and go inside it. */
static int map_kernel_code(struct machine *machine, u64 *seed, int round)
{
	union perf_event module = {
		.mmap = { .start = KERNEL_BASE, .len = SPAN, .filename = "[no_such_module]" }
	};
	union perf_event program = {};

	module.header = (struct perf_event_header){ PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
						    sizeof(module.mmap) };
	program.header = (struct perf_event_header){ PERF_RECORD_KSYMBOL, 0,
						     sizeof(program.ksymbol) };
	program.ksymbol.addr = KERNEL_BASE + random__below(seed, SPAN);
	program.ksymbol.len = 1 + random__below(seed, SPAN / 16);
	program.ksymbol.flags = round % 4 ? 0 : PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	sprintf(program.ksymbol.name, "bpf_prog_%d", round);
	return machine__process(machine, round ? &program : &module, &(struct perf_sample){});
}

static struct frame look_up(FIXTURE_DATA(resolver) * self, u64 ip, bool lines)
{
	const struct map *map = machine__find_map(self->m.machine, self->thread, ip,
						  ip >= KERNEL_BASE);
	struct frame frame = { .function = FRAME_NAME_UNKNOWN, .dso = FRAME_NAME_UNKNOWN };
	struct source_line line[64];
	struct symbol symbol;

	if (map) {
		frame.dso = dso__name(map->dso);
		if (dso__symbol(map->dso, map__dso_addr(map, ip), &symbol))
			frame.function = symbol.name;
		if (lines &&
		    dso__lines(map->dso, map__dso_addr(map, ip), line, ARRAY_SIZE(line)) > 0)
			frame.line = line->line;
	}
	frame.function = frames__string(self->frames, frame.function);
	frame.dso = frames__string(self->frames, frame.dso);
	return frame;
}

static struct expected add_random_stack(FIXTURE_DATA(resolver) * self, bool lines)
{
	struct expected stack = { .depth = 1 + random__below(&self->seed, DEPTH_MAX) };
	bool kernel = random__below(&self->seed, 3) == 0;
	u64 chain[1 + DEPTH_MAX] = { kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER };
	struct perf_sample sample = {
		.evsel = self->m.evlist->evsels.items[0],
		.cpumode = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.callchain = chain,
		.nr_callchain = 1 + stack.depth,
	};

	for (u32 i = 0; i < stack.depth; i++) {
		u64 ip = (kernel ? KERNEL_BASE : USER_BASE) + random__below(&self->seed, SPAN);

		chain[1 + i] = ip + (i > 0);
		stack.frames[i] = look_up(self, ip, lines);
	}
	sample.ip = chain[1];
	/* A stack at its limit is not checked for gaps, which random addresses are full of. */
	stack.id = stack_table__intern(self->stacks, self->m.machine, self->thread, &sample,
				       stack.depth);
	return stack;
}

static void check_random_stacks(struct __test_metadata *_metadata, FIXTURE_DATA(resolver) * self,
				enum resolver_lines lines)
{
	static struct expected stacks[ROUNDS * STACKS_A_ROUND];
	struct resolver resolver = { .stacks = self->stacks,
				     .frames = self->frames,
				     .lines = lines };
	size_t nr = 0, named = 0;

	for (int round = 0; round < ROUNDS; round++) {
		ASSERT_EQ(0, map_own_code(self->m.machine, &self->seed));
		ASSERT_EQ(0, map_kernel_code(self->m.machine, &self->seed, round));
		for (int i = 0; i < STACKS_A_ROUND; i++)
			stacks[nr++] = add_random_stack(self, lines);
	}
	for (const struct expected *stack = stacks; stack < stacks + nr; stack++) {
		u32 ids[PROFILE_DEPTH_MAX];

		ASSERT_EQ(stack->depth, resolver__stack(&resolver, stack->id, ids));
		for (u32 i = 0; i < stack->depth; i++) {
			const struct frame *frame = frames__at(self->frames, ids[i]);

			ASSERT_STREQ(stack->frames[i].function, frame->function);
			ASSERT_STREQ(stack->frames[i].dso, frame->dso);
			ASSERT_EQ(stack->frames[i].line, frame->line);
			named += !(frame->flags & FRAME_UNKNOWN);
		}
	}
	EXPECT_GT(named, 2 * nr);
	resolver__exit(&resolver);
}

TEST_F(resolver, functions_agree_with_a_lookup_of_each_address)
{
	check_random_stacks(_metadata, self, LINES_NONE);
}

TEST_F(resolver, lines_agree_with_a_lookup_of_each_address)
{
	check_random_stacks(_metadata, self, LINES_OF_INSTRUCTION);
}

TEST_HARNESS_MAIN
