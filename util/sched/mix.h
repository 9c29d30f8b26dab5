/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_MIX_H
#define XTOP_SCHED_MIX_H

#include "util/sched/span.h"

/*
 * What a thread did lately while it was traced, from which time that was shed is estimated.
 * It keeps the heaviest few states and stacks. A zeroed one is empty. One thread at a time.
 */
#define MIX_PARTS 16

/* A state, and where the thread was in it. */
struct mix_place {
	u64 stack;
	u8 state;
	u8 detail;
};

struct mix {
	struct mix_part {
		struct mix_place place;
		float ns;
		float waits;
		float lent_ns; /* to spans whose stacks were shed */
		bool is_long;
	} parts[MIX_PARTS];
	float ns;
};

/* What /proc has told of the same time. That counts for more than the mix. */
struct shed_hint {
	bool has_shares;
	bool is_awake;		 /* it did not block at all */
	float running, runnable; /* the rest was blocked */
	float waits_per_ns;
	u32 nr_waits; /* unless 0 its waits are long, and it was found in these */
	struct mix_place waits[2];
};

void mix__add(struct mix *mix, const struct thread_span *span);
void mix__merge(struct mix *mix, const struct mix *other);

/* Has it give way to what is traced next. */
void mix__age(struct mix *mix);

/* A place for @span, whose own was shed, such that each gets its share; or NULL. */
const struct mix_place *mix__lend(struct mix *mix, const struct thread_span *span);

#define MIX_PIECES_MAX (MIX_PARTS + 6)

/* Divides the span @shed into @pieces that lie end to end. Returns how many. */
unsigned int mix__estimate(const struct mix *mix, const struct shed_hint *hint,
			   const struct thread_span *shed,
			   struct thread_span pieces[MIX_PIECES_MAX]);

/* Replaces each stack by what @fn returns. Returns 0, or what that returned if it is negative. */
int mix__move_stacks(struct mix *mix, s64 (*fn)(void *context, u64 stack), void *context);

#endif /* XTOP_SCHED_MIX_H */
