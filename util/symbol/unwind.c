// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/unwind.h"

#include <limits.h>
#include <linux/kernel.h>

#include "util/symbol/cfi.h"
#include "util/symbol/internal.h"
#include "util/symbol/runtime.h"
#include "util/symbol/x86-code.h"

#define RECORD_SIZE (2 * sizeof(u64))
/* How much code without tables may have pushed, and how far into it the pc may be. */
#define BARE_WORDS_MAX 16
#define BARE_CODE_MAX 16384
/* glibc calls main() and a thread's function from frames that hold a buffer for cancellation. */
#define GLIBC_ROOT_FRAME_MIN 128

enum step {
	STEP_CALLER,
	STEP_INTERRUPTED, /* to a frame whose pc is exact */
	STEP_END,
	STEP_LOST,
	STEP_SHORT, /* lost for want of more of the stack */
};

struct walk {
	const struct unwind_sample *sample;
	const struct unwind_arch *arch;
	struct stack_copy stack;
	struct registers regs; /* whose pc is always known, and whose sp is unless @beyond */
	struct unwind_map map; /* of the pc */
	bool caller;	       /* the pc is a return address */
	bool by_frame_pointer; /* how this frame was reached */
	bool beyond;	       /* it has left the copy, and the frame pointer is that of @link */
	bool skipped;	       /* the last step went past a frame */
	u64 link;	       /* an index in the kernel's chain */
	u64 link_fp;	       /* the record in which the kernel found that return address */
	u64 need;
};

static bool walk__start(struct walk *walk, const struct unwind_sample *sample)
{
	const struct unwind_arch *arch = walk->arch;

	for (int reg = 0; reg <= arch->pc; reg++) {
		u64 bit = 1ULL << arch->perf_regs[reg];

		if (sample->regs_mask & bit)
			registers__set(
				&walk->regs, reg,
				sample->regs[__builtin_popcountll(sample->regs_mask & (bit - 1))]);
	}
	walk->stack = (struct stack_copy){ .size = sample->stack_size, .bytes = sample->stack };
	walk->link_fp = walk->regs.values[arch->fp];
	return registers__get(&walk->regs, arch->sp, &walk->stack.start) &&
	       walk->regs.known >> arch->pc & 1;
}

static bool walk__restore(const struct walk *walk, const struct saved_register *saved, u64 cfa,
			  u64 *value)
{
	u64 addr = cfa + saved->offset;

	if (saved->expression.nr &&
	    !expression__evaluate(&saved->expression, &walk->regs, &walk->stack, cfa, &addr))
		return false;
	if (saved->is_value) {
		*value = addr;
		return true;
	}
	/* An epilogue has popped the register already, and its CFI need not say so. */
	if (!walk->caller && addr < walk->regs.values[walk->arch->sp])
		return saved->reg != walk->arch->pc &&
		       registers__get(&walk->regs, saved->reg, value);
	return stack_copy__read(&walk->stack, addr, value);
}

static bool walk__cfa(const struct walk *walk, const struct rule *rule, u64 *cfa)
{
	if (rule->cfa.nr)
		return expression__evaluate(&rule->cfa, &walk->regs, &walk->stack, 0, cfa);
	if (!registers__get(&walk->regs, rule->cfa_reg, cfa))
		return false;
	*cfa += rule->cfa_offset;
	return true;
}

static void walk__use_copy(struct walk *walk)
{
	u64 used = walk->regs.values[walk->arch->sp] - walk->stack.start;

	walk->need = max(walk->need, min(used, walk->stack.size));
}

static enum step walk__by_rule(struct walk *walk, const struct rule *rule)
{
	const struct unwind_arch *arch = walk->arch;
	u64 cfa, pc, sp = walk->regs.values[arch->sp], lost = 0;
	u64 values[NR_UNWIND_REGS];

	if (walk->beyond)
		return STEP_SHORT;
	if (!walk__cfa(walk, rule, &cfa))
		return rule->cfa.nr ? STEP_SHORT : STEP_LOST;
	/* Every rule reads the registers as they were. */
	for (int i = 0; i < rule->nr_saved; i++) {
		values[i] = 0;
		if (!walk__restore(walk, &rule->saved[i], cfa, &values[i]))
			lost |= 1ULL << rule->saved[i].reg;
	}
	registers__set(&walk->regs, arch->sp, cfa);
	for (int i = 0; i < rule->nr_saved; i++)
		registers__set(&walk->regs, rule->saved[i].reg, values[i]);
	walk->regs.known &= ~lost;
	if (!registers__get(&walk->regs, rule->ra, &pc) || lost >> arch->sp & 1)
		return cfa - walk->stack.start <= USHRT_MAX ? STEP_SHORT : STEP_LOST;
	registers__set(&walk->regs, arch->pc, pc & arch->address_mask);
	walk->by_frame_pointer = rule->framed;
	if (rule->kind == RULE_SIGNAL)
		return STEP_INTERRUPTED;
	/* Only a function that has called none can be without a frame. */
	if (walk->regs.values[arch->sp] < sp + walk->caller)
		return STEP_LOST;
	return pc ? STEP_CALLER : STEP_END;
}

/* Whether the kernel's chain runs through the record that the frame pointer points to. */
static bool walk__is_on_chain(struct walk *walk)
{
	u64 fp, nr = walk->sample->nr_chain;

	if (walk->beyond)
		return walk->link < nr;
	if (!nr || !registers__get(&walk->regs, walk->arch->fp, &fp))
		return false;
	while (walk->link < nr && walk->link_fp != fp &&
	       stack_copy__read(&walk->stack, walk->link_fp, &walk->link_fp))
		walk->link++;
	return walk->link < nr && walk->link_fp == fp;
}

static bool walk__has_record(const struct walk *walk)
{
	u64 fp = walk->regs.values[walk->arch->fp], word;

	return !walk->beyond && stack_copy__read(&walk->stack, fp, &word) &&
	       stack_copy__read(&walk->stack, fp + sizeof(u64), &word);
}

static enum step walk__by_chain(struct walk *walk)
{
	u64 pc = walk->sample->chain[walk->link++];

	walk->regs.known = 0;
	registers__set(&walk->regs, walk->arch->pc, pc & walk->arch->address_mask);
	walk->beyond = walk->by_frame_pointer = true;
	return STEP_CALLER;
}

static enum step walk__by_frame_pointer(struct walk *walk)
{
	const struct unwind_arch *arch = walk->arch;
	bool on_chain = walk__is_on_chain(walk);
	u64 fp, next_fp, pc;

	if (walk->beyond)
		return on_chain ? walk__by_chain(walk) : STEP_SHORT;
	if (!registers__get(&walk->regs, arch->fp, &fp))
		return STEP_LOST;
	/* A zero ends a chain of frame pointers, but says nothing in code that keeps none. */
	if (!fp)
		return walk->by_frame_pointer ? STEP_END : STEP_LOST;
	if (fp < walk->regs.values[arch->sp] || fp % sizeof(u64))
		return STEP_LOST;
	if (!stack_copy__read(&walk->stack, fp, &next_fp) ||
	    !stack_copy__read(&walk->stack, fp + sizeof(u64), &pc)) {
		if (on_chain)
			return walk__by_chain(walk);
		return fp - walk->stack.start <= USHRT_MAX ? STEP_SHORT : STEP_LOST;
	}
	if (!pc)
		return next_fp ? STEP_LOST : STEP_END;
	walk->regs.known = 0;
	registers__set(&walk->regs, arch->fp, next_fp);
	registers__set(&walk->regs, arch->sp, fp + RECORD_SIZE);
	registers__set(&walk->regs, arch->pc, pc & arch->address_mask);
	walk->by_frame_pointer = true;
	if (!on_chain)
		walk__use_copy(walk);
	return STEP_CALLER;
}

/* Whether @word follows a call, whose @target is 0 if it is computed. */
static bool walk__is_return_address(const struct walk *walk, u64 word, u64 *target)
{
	const struct unwind_sample *sample = walk->sample;
	u8 code[CODE_WINDOW_SIZE];
	struct unwind_map map;

	if (!sample->find_map(sample->context, word - 1, &map) ||
	    dso__rule(map.dso, walk->arch, word - 1 - map.bias, true)->kind == RULE_LATE)
		return false;
	return dso__code_window(map.dso, word - X86_CALL_MAX - map.bias, code) &&
	       x86_code__ends_in_call(code, word, target);
}

/*
 * Assembly without tables seldom sets a frame pointer, and following that would skip its
 * caller. The return address is then near the top of the stack, after a call to this code.
 */
static bool walk__leave_bare_code(struct walk *walk)
{
	const struct unwind_arch *arch = walk->arch;
	const struct unwind_map *map = &walk->map;
	u64 pc = walk->regs.values[arch->pc], sp = walk->regs.values[arch->sp], word, target;

	for (u64 slot = sp; slot - sp < BARE_WORDS_MAX * sizeof(u64); slot += sizeof(u64)) {
		u8 code[CODE_WINDOW_SIZE];

		if (slot == walk->regs.values[arch->fp] ||
		    !stack_copy__read(&walk->stack, slot, &word))
			break;
		if (word - map->start >= map->end - map->start ||
		    !walk__is_return_address(walk, word, &target) || target < map->start ||
		    pc - target >= BARE_CODE_MAX ||
		    dso__rule(map->dso, arch, target - map->bias, false)->kind != RULE_NONE)
			continue;
		if (!dso__code_window(map->dso, target - map->bias, code) ||
		    x86_code__sets_frame_pointer(code))
			break;
		registers__set(&walk->regs, arch->sp, slot + sizeof(u64));
		registers__set(&walk->regs, arch->pc, word);
		walk__use_copy(walk);
		return true;
	}
	return false;
}

static bool walk__is_in_python(const struct walk *walk, u64 ip)
{
	const struct runtime *runtime = NULL;
	struct unwind_map map;

	if (walk->sample->find_map(walk->sample->context, ip, &map))
		runtime = runtime__of_file(map.dso->path);
	return runtime && runtime->is_python;
}

/*
 * The trampolines of python -X perf have no tables. Each pushes one word, which from 3.13 on
 * may be the frame pointer, calls, and changes no other register.
 */
static bool walk__leave_trampoline(struct walk *walk)
{
	const struct unwind_arch *arch = walk->arch;
	u64 sp = walk->regs.values[arch->sp], fp, word, target;

	if (walk->beyond || !dso__is_python_jit(walk->map.dso))
		return false;
	for (u64 slot = sp + walk->caller * sizeof(u64); slot < sp + RECORD_SIZE;
	     slot += sizeof(u64)) {
		if (!stack_copy__read(&walk->stack, slot, &word) ||
		    !walk__is_return_address(walk, word, &target) ||
		    !walk__is_in_python(walk, word))
			continue;
		/* Inside it, the word that it has made room for may be an old return address. */
		if (target && !walk->caller)
			continue;
		if (registers__get(&walk->regs, arch->fp, &fp) && fp == sp)
			stack_copy__read(&walk->stack, sp, &walk->regs.values[arch->fp]);
		registers__set(&walk->regs, arch->sp, slot + sizeof(u64));
		registers__set(&walk->regs, arch->pc, word);
		walk__use_copy(walk);
		return true;
	}
	return false;
}

/* /proc gives no frame pointer. The prologue tells how far above the stack pointer it is. */
static void walk__recover_frame_pointer(struct walk *walk, const struct rule *rule)
{
	const struct unwind_arch *arch = walk->arch;
	const struct unwind_map *map = &walk->map;
	u64 addr = walk->regs.values[arch->pc] - walk->caller - map->bias, setup, word, target;
	u64 fp = walk->regs.values[arch->sp];
	s64 lowest = rule->record_offset; /* of the registers that it has pushed */
	u8 code[CODE_WINDOW_SIZE];

	if (!dso__frame_setup(map->dso, arch, addr, &setup) ||
	    !dso__code_window(map->dso, setup, code))
		return;
	for (int i = 0; i < rule->nr_saved; i++)
		lowest = min(lowest, rule->saved[i].offset);
	fp += rule->record_offset - lowest +
	      x86_code__locals_size(code, min_t(u64, addr - setup, CODE_WINDOW_SIZE));
	if (fp % RECORD_SIZE == 0 && stack_copy__read(&walk->stack, fp + sizeof(u64), &word) &&
	    walk__is_return_address(walk, word, &target))
		registers__set(&walk->regs, arch->fp, fp);
}

/* Whether the frame pointer is this frame's own. A prologue may have yet to set it. */
static bool walk__is_framed(const struct walk *walk, const struct rule *rule)
{
	u64 cfa;

	return rule->framed &&
	       (walk->beyond || (walk__cfa(walk, rule, &cfa) &&
				 walk->regs.values[walk->arch->fp] == cfa + rule->record_offset));
}

static enum step walk__step(struct walk *walk, const struct rule *rule)
{
	const struct unwind_arch *arch = walk->arch;
	bool x86 = arch->machine == EM_X86_64, on_chain;
	enum step step;

	if (!rule || rule->kind == RULE_NONE) {
		if (rule && x86 && walk__leave_trampoline(walk))
			return STEP_CALLER;
		if (rule && x86 && !walk->caller && walk__leave_bare_code(walk))
			return STEP_CALLER;
		return walk__by_frame_pointer(walk);
	}
	if (rule->kind == RULE_LATE)
		return STEP_LOST;
	if (rule->kind == RULE_OUTERMOST)
		return STEP_END;
	walk->skipped = rule->hides_caller && (rule->framed || walk->beyond);
	if (walk->skipped && walk->beyond)
		return walk__by_frame_pointer(walk);
	if (rule->framed && x86 && !walk->beyond && !(walk->regs.known >> arch->fp & 1))
		walk__recover_frame_pointer(walk, rule);

	on_chain = walk__is_framed(walk, rule) && walk__is_on_chain(walk);
	if (on_chain && !walk__has_record(walk))
		return walk__by_chain(walk);
	step = walk__by_rule(walk, rule);
	if (!on_chain || walk->sample->frames)
		walk__use_copy(walk);
	return step;
}

/* The function whose frame was skipped is the one that this frame calls. It is 0 unless directly. */
static u64 walk__find_skipped(const struct walk *walk)
{
	u64 ip;

	if (!walk__is_return_address(walk, walk->regs.values[walk->arch->pc], &ip))
		return 0;
	return ip - walk->map.start < walk->map.end - walk->map.start ? ip : 0;
}

bool unwind_roots__equal(const struct unwind_roots *a, const struct unwind_roots *b)
{
	for (int i = 0; i < UNWIND_ROOTS_MAX; i++)
		if (a->roots[i].nr != b->roots[i].nr ||
		    memcmp(a->roots[i].ips, b->roots[i].ips, sizeof(a->roots[i].ips)) != 0)
			return false;
	return a->next == b->next;
}

static const struct unwind_root *unwind_roots__find(const struct unwind_roots *roots, u64 ip)
{
	for (int i = 0; i < UNWIND_ROOTS_MAX; i++)
		if (roots->roots[i].nr && roots->roots[i].ips[0] == ip)
			return &roots->roots[i];
	return NULL;
}

/*
 * @ips are the last @nr frames of a whole stack. They can have no other callers if they are
 * a thread's entry and what that calls, or a program's entry and two frames of one library.
 */
static void walk__remember_root(const struct walk *walk, const u64 *ips, u32 nr)
{
	const struct unwind_sample *sample = walk->sample;
	struct unwind_root *root;
	struct unwind_map map;

	if (nr < 2 || nr > ARRAY_SIZE(root->ips) ||
	    !sample->find_map(sample->context, ips[0], &map) ||
	    ips[1] - map.start >= map.end - map.start || (nr == 3 && map.dso == walk->map.dso))
		return;
	root = &sample->roots->roots[sample->roots->next++ % UNWIND_ROOTS_MAX];
	root->nr = nr;
	memcpy(root->ips, ips, nr * sizeof(*ips));
}

/*
 * Where every caller up to the thread's root keeps a frame pointer, the kernel's chain is the rest
 * of the stack, and no register need be restored. Returns how many @ips that fills, or else 0.
 */
static u32 walk__take_chain(const struct walk *walk, u64 *ips, u32 max)
{
	const struct unwind_sample *sample = walk->sample;
	const u64 *chain = sample->chain + walk->link;
	u64 left = min_t(u64, sample->nr_chain - walk->link, max);
	struct unwind_map map = walk->map;

	for (u32 nr = 0; nr < left; nr++) {
		u64 ip = (chain[nr] & walk->arch->address_mask) - 1;
		const struct unwind_root *root;
		const struct rule *rule;

		if (ip - map.start >= map.end - map.start &&
		    !sample->find_map(sample->context, ip, &map))
			break;
		rule = dso__rule(map.dso, walk->arch, ip - map.bias, true);
		ips[nr] = ip;
		if (likely(rule->framed && !rule->hides_caller))
			continue;
		if (rule->kind == RULE_OUTERMOST)
			return nr + 1;
		root = sample->roots ? unwind_roots__find(sample->roots, ip) : NULL;
		if (!root || nr + root->nr > max)
			break;
		memcpy(ips + nr, root->ips, root->nr * sizeof(*ips));
		return nr + root->nr;
	}
	return 0;
}

u32 unwind__stack(const struct unwind_sample *sample, u64 *ips, u32 max,
		  struct unwind_result *result)
{
	struct walk walk = { .sample = sample, .arch = unwind_arch__find(sample->machine) };
	struct unwind_map *map = &walk.map;
	enum step step = STEP_LOST;
	bool tried_chain = sample->frames;
	u32 nr = 0, unframed = 0; /* the last frame at which a run of frame pointers ended */

	*result = (struct unwind_result){};
	if (!walk.arch || !walk__start(&walk, sample))
		return 0;
	while (nr < max) {
		u64 pc = walk.regs.values[walk.arch->pc], ip = pc - walk.caller;
		const struct rule *rule = NULL;

		if (ip - map->start < map->end - map->start ||
		    sample->find_map(sample->context, ip, map))
			rule = dso__rule(map->dso, walk.arch, ip - map->bias, walk.caller);
		else if (walk.caller)
			break; /* It was no return address after all. */
		if (unlikely(sample->frames))
			sample->frames[nr] = walk.regs;
		if (walk.by_frame_pointer && sample->roots && rule && rule->kind == RULE_CALL &&
		    !rule->framed) {
			const struct unwind_root *root = unwind_roots__find(sample->roots, ip);

			unframed = root ? 0 : nr;
			if (root && nr + root->nr <= max) {
				memcpy(ips + nr, root->ips, root->nr * sizeof(*ips));
				nr += root->nr;
				step = STEP_END;
				break;
			}
		}
		/* Nothing calls the signal trampoline: a handler returns to its first byte. */
		ips[nr++] = rule && rule->kind == RULE_SIGNAL ? pc : ip;
		if (!tried_chain && rule && !rule->hides_caller && walk__is_framed(&walk, rule) &&
		    walk__is_on_chain(&walk)) {
			u32 rest = walk__take_chain(&walk, ips + nr, max - nr);

			if (rest) {
				*result = (struct unwind_result){ .whole = true,
								  .need = walk.need };
				return nr + rest;
			}
			tried_chain = true;
		}
		step = walk__step(&walk, rule);
		if (step >= STEP_END)
			break;
		if (unlikely(walk.skipped) && nr < max) {
			if (sample->frames)
				sample->frames[nr].known = 0;
			ips[nr++] = walk__find_skipped(&walk);
		}
		walk.skipped = false;
		walk.caller = step == STEP_CALLER;
	}
	if (step == STEP_END && unframed)
		walk__remember_root(&walk, ips + unframed, nr - unframed);
	result->whole = step == STEP_END;
	result->need = step == STEP_SHORT ? UNWIND_NEEDS_MORE : walk.need;
	return nr;
}

bool unwind__first_ip(const struct unwind_sample *sample, u64 *ip)
{
	struct walk walk = { .arch = unwind_arch__find(sample->machine) };

	return walk.arch && walk__start(&walk, sample) &&
	       registers__get(&walk.regs, walk.arch->pc, ip);
}

/* Whether a frame without a frame pointer can be the C library's, in which every thread begins. */
static bool may_be_root(const struct dso *dso, const struct rule *rule)
{
	static const char *const glibc[] = { "libc.so.", "libc-", "libpthread" };
	const char *name = dso__name(dso);

	for (size_t i = 0; i < ARRAY_SIZE(glibc); i++)
		if (!strncmp(name, glibc[i], strlen(glibc[i])))
			return rule->cfa_offset >= GLIBC_ROOT_FRAME_MIN;
	return !strcmp(name, "libc.so") || !strncmp(name, "ld-musl", strlen("ld-musl"));
}

/* Such a function keeps the chain. A PLT stub has an expression too, and no frame. */
static bool realigns_stack(const struct rule *rule, const struct unwind_arch *arch)
{
	for (int i = 0; rule->cfa.nr && i < rule->nr_saved; i++)
		if (rule->saved[i].reg == arch->fp)
			return true;
	return false;
}

bool unwind__breaks_chain(struct dso *dso, u64 addr, enum chain_place place)
{
	const struct unwind_arch *arch;
	const struct rule *rule;

	/* It is the common case in such code, and looking up every address would double a replay. */
	if (place == CHAIN_ALONE && dso->omits_frame_pointers)
		return !dso__is_entry_code(dso, addr);
	arch = unwind_arch__find(dsos__machine(dso->dsos));
	rule = arch ? dso__rule(dso, arch, addr, place >= CHAIN_CALLER) : NULL;
	if (!rule || rule->kind != RULE_CALL)
		return false;
	if (rule->hides_caller)
		return true;
	if (rule->framed || realigns_stack(rule, arch) ||
	    (place == CHAIN_END && may_be_root(dso, rule)))
		return false;
	dso->omits_frame_pointers = true;
	return true;
}

bool unwind__link_register(const struct unwind_sample *sample, u64 ip, u64 *caller)
{
	struct walk walk = { .arch = unwind_arch__find(sample->machine) };
	const struct rule *rule;

	if (sample->machine != EM_AARCH64 || !sample->find_map(sample->context, ip, &walk.map))
		return false;
	walk__start(&walk, sample);
	rule = dso__rule(walk.map.dso, walk.arch, ip - walk.map.bias, false);
	for (int i = 0; i < rule->nr_saved; i++)
		if (rule->saved[i].reg == rule->ra)
			return false;
	if (rule->kind != RULE_CALL || !registers__get(&walk.regs, rule->ra, caller))
		return false;
	*caller &= walk.arch->address_mask;
	return true;
}
