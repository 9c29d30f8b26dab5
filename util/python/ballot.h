/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_BALLOT_H
#define XTOP_PYTHON_BALLOT_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/symbol/registers.h"

/*
 * Which register or stack slot holds a variable of the interpreter is up to the compiler, and others
 * hold stale values of it. A ballot finds that place: it is the one that makes sense most often.
 */

#define SLOTS_MAX 128
#define NR_PLACES (NR_UNWIND_REGS + SLOTS_MAX)

/* The values in one C frame: its registers, and then its slots. What is not known is 0. */
struct places {
	u64 values[NR_PLACES];
};

/* It starts zeroed. */
struct ballot {
	u32 votes[NR_PLACES];
	u32 winner;
	u32 nr_asked;
};

/* What a value means, or 0 if it makes no sense as the variable. */
typedef u64 (*ballot_judge)(void *context, u64 value);

/*
 * The variable's value among the first @nr of @places, or 0. Until a place has won, all that make
 * sense must mean the same.
 */
u64 ballot__pick(struct ballot *ballot, const struct places *places, u32 nr, ballot_judge judge,
		 void *context);

/* The value in the place that has won, whatever it is; or 0. */
u64 ballot__value(const struct ballot *ballot, const struct places *places);

/*
 * How the other places have done where the winner told which function ran. One that keeps stale
 * values is caught out there. It starts zeroed.
 */
struct witnesses {
	u32 nr_cases;
	u16 right[NR_PLACES];
	u16 wrong[NR_PLACES];
};

/* Counts a case, and says whether to test them on it. */
bool witnesses__are_due(struct witnesses *witnesses);
void witnesses__note(struct witnesses *witnesses, u32 place, bool is_right);
bool witnesses__trust(const struct witnesses *witnesses, u32 place);

#endif /* XTOP_PYTHON_BALLOT_H */
