// SPDX-License-Identifier: GPL-2.0
#include "util/machine/callchain.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/machine/unwinding.h"
#include "util/python/python.h"
#include "util/symbol/dsos.h"
#include "util/symbol/script.h"

/* The words that a chain may use, leaving room for the markers that follow. */
#define CALLCHAIN_ROOM (CALLCHAIN_MAX - 4)

static u64 context_of(u8 cpumode)
{
	switch (cpumode) {
	case PERF_RECORD_MISC_KERNEL:
		return PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_USER:
		return PERF_CONTEXT_USER;
	default:
		return PERF_CONTEXT_HV; /* or a guest's, or unknown: nothing that we have maps of */
	}
}

/* Whether the kernel stopped at its limit, which counts addresses and not markers. */
static bool reached_kernel_limit(const struct perf_sample *sample)
{
	u64 limit = sample->evsel->attr.sample_max_stack ?: PERF_MAX_STACK_DEPTH, addresses = 0;

	if (likely(sample->nr_callchain < limit))
		return false;
	for (u64 i = 0; i < sample->nr_callchain; i++)
		addresses += !callchain__is_marker(sample->callchain[i]);
	return addresses == limit;
}

/* Appends the chain that the kernel walked, without its user part if that is to be unwound. */
static u32 append_walked(u64 *words, u32 nr, const struct perf_sample *sample, bool unwinding)
{
	const u64 *chain = sample->callchain;
	u64 left = sample->nr_callchain;
	bool truncated;

	if (!left)
		return nr;
	if (unwinding)
		for (left = 0; left < sample->nr_callchain && chain[left] != PERF_CONTEXT_USER;)
			left++;
	/* Its first address is the sample's ip, or with precise events just beside it. */
	if (left >= 2 && chain[0] == words[0]) {
		chain += 2;
		left -= 2;
	} else if (left && chain[0] == sample->ip) {
		chain++;
		left--;
	}
	truncated = left > CALLCHAIN_ROOM - nr || (!unwinding && reached_kernel_limit(sample));
	left = min_t(u64, left, CALLCHAIN_ROOM - nr);
	memcpy(words + nr, chain, left * sizeof(*chain));
	nr += left;
	if (truncated)
		words[nr++] = CALLCHAIN_TRUNCATED;
	return nr;
}

struct address_space {
	struct machine *machine;
	struct thread *thread;
};

static bool find_unwind_map(void *context, u64 ip, struct unwind_map *found)
{
	const struct address_space *space = context;
	const struct map *map = machine__find_map(space->machine, space->thread, ip, false);

	if (map)
		*found = map__for_unwinding(map);
	return map;
}

static bool has_stack_copy(const struct perf_sample *sample)
{
	return sample->user_regs && sample->user_regs_abi != PERF_SAMPLE_REGS_ABI_NONE &&
	       (sample->evsel->attr.sample_type & PERF_SAMPLE_STACK_USER);
}

static struct unwind_sample stack_copy_of(const struct perf_sample *sample,
					  struct address_space *space)
{
	return (struct unwind_sample){
		.machine = dsos__machine(machine__dsos(space->machine)),
		.regs_mask = sample->evsel->attr.sample_regs_user,
		.regs = sample->user_regs,
		.stack = sample->user_stack,
		.stack_size = sample->user_stack_size,
		.find_map = find_unwind_map,
		.context = space,
	};
}

/* Gives @copy the user's part of the kernel's chain, if the sample has one. */
static void add_chain(struct unwind_sample *copy, const struct perf_sample *sample,
		      struct process *process)
{
	u64 user = 0;

	while (user < sample->nr_callchain && sample->callchain[user] != (u64)PERF_CONTEXT_USER)
		user++;
	if (user + 2 > sample->nr_callchain)
		return;
	copy->chain = sample->callchain + user + 2;
	copy->nr_chain = sample->nr_callchain - user - 2;
	copy->chain_is_cut = reached_kernel_limit(sample);
	if (process->roots_incarnation != process->incarnation)
		process->roots = (struct unwind_roots){};
	process->roots_incarnation = process->incarnation;
	copy->roots = &process->roots;
}

static void count_need(struct copy_sizes *sizes, u32 need, u64 copied)
{
	int size = 0;

	/* A copy also ends at the top of the stack, and then a larger one is no help. */
	if (need == UNWIND_NEEDS_MORE) {
		need = copied;
		for (int i = 0; i < NR_COPY_SIZES; i++)
			need += copied == sizes->bytes[i];
	}
	while (size < NR_COPY_SIZES - 1 && need > sizes->bytes[size])
		size++;
	sizes->needed[size]++;
}

/* What reads the Python frames of this address space, or NULL if it has none. */
static struct python *python_of(const struct address_space *space)
{
	struct python *python = machine__python(space->machine);

	return unlikely(python) && maps__search(space->thread->process->maps, SCRIPT_START) ?
		       python :
		       NULL;
}

static noinline void count_python(struct machine *machine, const u64 *words, u32 nr)
{
	bool has_python = false, has_mark = false;

	for (u32 i = 0; i < nr; i++) {
		has_python |= script__has(words[i]);
		has_mark |= script__function(words[i]) == SCRIPT_UNCONFIRMED;
	}
	if (has_python)
		machine__count_python_stack(machine, !has_mark);
}

static u32 append_unwound(u64 *words, u32 nr, struct address_space *space,
			  const struct perf_sample *sample)
{
	struct unwind_sample copy = stack_copy_of(sample, space);
	struct unwinding_turn *turn = machine__turn(space->machine);
	struct python *python = python_of(space);
	struct unwind_result result;
	u32 first, depth, room;

	if (nr >= CALLCHAIN_ROOM)
		return nr;
	if (words[0] == PERF_CONTEXT_USER)
		nr = 0;
	words[nr] = PERF_CONTEXT_USER;
	first = nr + 1;
	add_chain(&copy, sample, space->thread->process);
	room = CALLCHAIN_ROOM + 1 - first;
	turn->wanted = true;
	if (unlikely(python))
		depth = python__unwind(python, sample, &copy, words + first, room, &result);
	else
		depth = unwinding_turn__unwind(turn, &copy, space->thread->process, words + first,
					       room, &result);
	if (sample->evsel->copy_sizes)
		count_need(sample->evsel->copy_sizes, result.need, copy.stack_size);
	if (!nr && !(python && depth)) {
		words[first] = sample->ip;
		depth = depth ?: 1;
	}
	for (u32 i = 1; i < depth; i++)
		words[first + i]++; /* from inside the call to a return address */
	nr = first + depth;
	if (unlikely(python))
		count_python(space->machine, words, nr);
	if (!result.whole)
		words[nr++] = CALLCHAIN_TRUNCATED;
	return nr;
}

/* On arm64 perf records the link register beside a chain, which skips the caller of most leaves. */
static noinline u32 insert_link_register(u64 *words, u32 nr, struct address_space *space,
					 const struct perf_sample *sample)
{
	const struct unwind_sample regs = stack_copy_of(sample, space);
	u32 after = 2;
	u64 caller;

	while (after <= nr && words[after - 2] != PERF_CONTEXT_USER)
		after++;
	if (after > nr || !unwind__link_register(&regs, words[after - 1], &caller))
		return nr;
	memmove(words + after + 1, words + after, (nr - after) * sizeof(*words));
	words[after] = caller;
	return nr + 1;
}

static u32 keep_addresses(const u64 *words, u32 nr, u32 wanted)
{
	u32 i = 0;

	for (; i < nr && wanted; i++)
		wanted -= !callchain__is_marker(words[i]);
	return i;
}

static noinline u32 append_final(u64 *words, const struct perf_sample *sample)
{
	u32 nr = min_t(u64, sample->nr_callchain, CALLCHAIN_MAX - 1);

	if (nr <= 2)
		return 2;
	memcpy(words + 2, sample->callchain + 2, (nr - 2) * sizeof(*words));
	if (words[nr - 1] == CALLCHAIN_RECORDED_TRUNCATED || nr < sample->nr_callchain)
		words[nr - 1] = CALLCHAIN_TRUNCATED;
	return nr;
}

u32 callchain__read(u64 *words, struct machine *machine, struct thread *thread,
		    const struct perf_sample *sample, u32 max_stack)
{
	bool unwinding = has_stack_copy(sample);
	struct address_space space = { .machine = machine, .thread = thread };
	u32 nr = 2;

	words[0] = context_of(sample->cpumode);
	words[1] = min_t(u64, sample->ip, (u64)PERF_CONTEXT_MAX - 1);
	if (max_stack == 1)
		return nr;
	if (unlikely(sample->has_final_chain || sample->evsel->has_final_chains)) {
		nr = append_final(words, sample);
		if (!sample->has_final_chain && machine__has_python(machine))
			count_python(machine, words, nr);
		return max_stack && nr > max_stack ? keep_addresses(words, nr, max_stack) : nr;
	}
	nr = append_walked(words, nr, sample, unwinding);
	if (unwinding)
		nr = append_unwound(words, nr, &space, sample);
	else if (sample->user_regs && sample->nr_callchain)
		nr = insert_link_register(words, nr, &space, sample);
	return max_stack && nr > max_stack ? keep_addresses(words, nr, max_stack) : nr;
}

bool callchain__prepare(struct unwinding *unwinding, struct machine *machine,
			const struct perf_sample *sample)
{
	struct address_space space = { machine, machine__find_thread(machine, sample->tid) };
	struct unwind_sample copy;

	/* Python's frames are found from the registers of each native one, which no unwinding keeps. */
	if (!space.thread || !has_stack_copy(sample) || python_of(&space))
		return false;
	copy = stack_copy_of(sample, &space);
	add_chain(&copy, sample, space.thread->process);
	unwinding__init(unwinding, &copy, space.thread->process);
	return true;
}

void callchain__leave_kernel(struct perf_sample *sample, struct machine *machine)
{
	struct address_space space = { .machine = machine };
	const struct unwind_sample copy = stack_copy_of(sample, &space);
	u64 user = 0;

	while (user < sample->nr_callchain && sample->callchain[user] != (u64)PERF_CONTEXT_USER)
		user++;
	if (user + 1 < sample->nr_callchain)
		sample->ip = sample->callchain[user + 1];
	else if (!has_stack_copy(sample) || !unwind__first_ip(&copy, &sample->ip))
		return;
	sample->cpumode = PERF_RECORD_MISC_USER;
	sample->nr_callchain -= user;
	if (user)
		sample->callchain += user;
}
