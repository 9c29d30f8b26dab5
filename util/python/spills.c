// SPDX-License-Identifier: GPL-2.0
#include "util/python/spills.h"

#include "util/base/cursor.h"

#define REX_W 0x48
#define REX_R 0x04
#define OPCODE_STORE 0x89
#define OPCODE_LOAD 0x8b
#define RM_SIB 4
#define RM_RBP 5
#define SIB_RSP 0x24

/* If @c is at such a move between a register and the frame, returns that register, and else -1. */
static int decode_move(struct cursor c, u8 opcode, struct spill *spill)
{
	static const u8 dwarf_numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	u8 rex = cursor__u8(&c), modrm, mod;

	if ((rex & ~REX_R) != REX_W || cursor__u8(&c) != opcode)
		return -1;
	modrm = cursor__u8(&c);
	mod = modrm >> 6;
	if (mod < 3 && (modrm & 7) == RM_SIB && cursor__u8(&c) == SIB_RSP)
		spill->base = X86_64_SP;
	else if (mod && mod < 3 && (modrm & 7) == RM_RBP)
		spill->base = X86_64_FP;
	else
		return -1;
	spill->offset = mod == 2 ? (s32)cursor__u32(&c) : mod ? (s8)cursor__u8(&c) : 0;
	return cursor__overrun(&c) ? -1 : dwarf_numbers[(rex & REX_R) << 1 | (modrm >> 3 & 7)];
}

/* Nothing tells where instructions begin, so every byte is tried, and the two moves must agree. */
void spills__find(struct spills *spills, const u8 code[2 * SPILL_REACH])
{
	struct spills stored = {};
	struct spill spill;
	int reg;

	*spills = stored;
	for (int at = 0; at < SPILL_REACH; at++) {
		reg = decode_move(cursor__of(code + at, SPILL_REACH - at), OPCODE_STORE, &spill);
		if (reg >= 0)
			stored.of[reg] = spill;
	}
	for (int at = SPILL_REACH; at < 2 * SPILL_REACH; at++) {
		reg = decode_move(cursor__of(code + at, 2 * SPILL_REACH - at), OPCODE_LOAD, &spill);
		if (reg < 0)
			continue;
		if (stored.of[reg].base == spill.base && stored.of[reg].offset == spill.offset)
			spills->of[reg] = spill;
		stored.of[reg].base = 0;
	}
}

u64 spills__value(const struct spills *spills, int reg, const struct registers *regs,
		  const struct stack_copy *stack)
{
	const struct spill *spill = &spills->of[reg];
	u64 base, value;

	return spill->base && registers__get(regs, spill->base, &base) &&
			       stack_copy__read(stack, base + spill->offset, &value) ?
		       value :
		       0;
}
