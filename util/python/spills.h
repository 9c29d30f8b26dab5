/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_SPILLS_H
#define XTOP_PYTHON_SPILLS_H

#include "util/symbol/registers.h"

/*
 * x86-64: the registers that a caller itself saves across one call. Unwind tables do not tell of
 * them, and in builds such as Debian's the interpreter's instruction pointer is one of them.
 */

/* How much code is looked at, on either side of the return address. */
#define SPILL_REACH 80

struct spills {
	struct spill {
		u8 base; /* X86_64_SP or X86_64_FP; 0 if the register is not saved */
		s32 offset;
	} of[X86_64_PC];
};

/* Finds the registers that @code stores before its middle, and loads from there after it. */
void spills__find(struct spills *spills, const u8 code[2 * SPILL_REACH]);

/* The value of @reg in the frame that has @regs, or 0. */
u64 spills__value(const struct spills *spills, int reg, const struct registers *regs,
		  const struct stack_copy *stack);

#endif /* XTOP_PYTHON_SPILLS_H */
