// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/unwind.h"

#include "util/symbol/cfi.h"

enum step {
	STEP_CALLER,
	STEP_INTERRUPTED, /* to a frame whose pc is exact */
	STEP_END,
	STEP_LOST,
};

struct walk {
	const struct unwind_arch *arch;
	struct stack_copy stack;
	struct registers regs; /* whose pc and sp are always known */
	bool caller;	       /* the pc is a return address */
	bool by_frame_pointer; /* how this frame was reached */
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

static enum step walk__by_rule(struct walk *walk, const struct rule *rule)
{
	const struct unwind_arch *arch = walk->arch;
	u64 cfa, pc, sp = walk->regs.values[arch->sp], lost = 0;
	u64 values[NR_UNWIND_REGS];

	if (!walk__cfa(walk, rule, &cfa))
		return STEP_LOST;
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
		return STEP_LOST;
	registers__set(&walk->regs, arch->pc, pc & arch->address_mask);
	walk->by_frame_pointer = false;
	if (rule->kind == RULE_SIGNAL)
		return STEP_INTERRUPTED;
	/* Only a function that has called none can be without a frame. */
	if (walk->regs.values[arch->sp] < sp + walk->caller)
		return STEP_LOST;
	return pc ? STEP_CALLER : STEP_END;
}

static enum step walk__by_frame_pointer(struct walk *walk)
{
	const struct unwind_arch *arch = walk->arch;
	u64 fp, next_fp, pc;

	if (!registers__get(&walk->regs, arch->fp, &fp))
		return STEP_LOST;
	/* A zero ends a chain of frame pointers, but says nothing in code that keeps none. */
	if (!fp)
		return walk->by_frame_pointer ? STEP_END : STEP_LOST;
	if (fp < walk->regs.values[arch->sp] || fp % sizeof(u64) ||
	    !stack_copy__read(&walk->stack, fp, &next_fp) ||
	    !stack_copy__read(&walk->stack, fp + sizeof(u64), &pc))
		return STEP_LOST;
	if (!pc)
		return next_fp ? STEP_LOST : STEP_END;
	walk->regs.known = 0;
	registers__set(&walk->regs, arch->fp, next_fp);
	registers__set(&walk->regs, arch->sp, fp + 2 * sizeof(u64));
	registers__set(&walk->regs, arch->pc, pc & arch->address_mask);
	walk->by_frame_pointer = true;
	return STEP_CALLER;
}

static enum step walk__step(struct walk *walk, const struct rule *rule)
{
	if (!rule || rule->kind == RULE_NONE)
		return walk__by_frame_pointer(walk);
	if (rule->kind == RULE_LATE)
		return STEP_LOST;
	return rule->kind == RULE_OUTERMOST ? STEP_END : walk__by_rule(walk, rule);
}

u32 unwind__stack(const struct unwind_sample *sample, u64 *ips, u32 max, bool *whole)
{
	struct walk walk = { .arch = unwind_arch__find(sample->machine) };
	struct unwind_map map = {};
	enum step step = STEP_LOST;
	u32 nr = 0;

	*whole = false;
	if (!walk.arch || !walk__start(&walk, sample))
		return 0;
	while (nr < max) {
		u64 pc = walk.regs.values[walk.arch->pc], ip = pc - walk.caller;
		const struct rule *rule = NULL;

		if (ip - map.start < map.end - map.start ||
		    sample->find_map(sample->context, ip, &map))
			rule = dso__rule(map.dso, walk.arch, ip - map.bias, walk.caller);
		else if (walk.caller)
			break; /* It was no return address after all. */
		/* Nothing calls the signal trampoline: a handler returns to its first byte. */
		ips[nr++] = rule && rule->kind == RULE_SIGNAL ? pc : ip;
		step = walk__step(&walk, rule);
		if (step == STEP_END || step == STEP_LOST)
			break;
		walk.caller = step == STEP_CALLER;
	}
	*whole = step == STEP_END;
	return nr;
}

bool unwind__first_ip(const struct unwind_sample *sample, u64 *ip)
{
	struct walk walk = { .arch = unwind_arch__find(sample->machine) };

	return walk.arch && walk__start(&walk, sample) &&
	       registers__get(&walk.regs, walk.arch->pc, ip);
}
