/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_UNWINDING_H
#define XTOP_MACHINE_UNWINDING_H

#include "util/machine/thread.h"

/*
 * The walk of one sample's stack, done on another thread before the sample's turn. It has a
 * snapshot of all that the walk depends on. Its result is used only if the snapshot still holds
 * at that turn, so no result depends on how far ahead, or whether, anything was unwound.
 */
struct unwinding {
	struct unwind_sample copy;
	struct maps *maps; /* counted */
	struct unwind_roots roots_before, roots_after;

	bool is_done; /* and what follows is valid */
	u32 depth;
	const u64 *ips;
	struct unwind_result result;
};

/* What the machine holds of the record whose turn it is. */
struct unwinding_turn {
	const struct unwinding *offered; /* or NULL */
	bool wanted;			 /* somebody has asked for its stack to be unwound */
};

/* @copy, of a sample of @process, must stay valid. Both are for the processing thread. */
void unwinding__init(struct unwinding *unwinding, const struct unwind_sample *copy,
		     struct process *process);
void unwinding__exit(struct unwinding *unwinding);

/* Any thread may call. It borrows @ips, as unwind__stack() fills them, and returns how many. */
u32 unwinding__run(struct unwinding *unwinding, u64 *ips, u32 max);

/* Says that it will be run soon. */
void unwinding__prefetch(const struct unwinding *unwinding);

/* As unwind__stack() for a @copy of a sample of @process, by what is offered if that fits. */
u32 unwinding_turn__unwind(const struct unwinding_turn *turn, const struct unwind_sample *copy,
			   const struct process *process, u64 *ips, u32 max,
			   struct unwind_result *result);

static inline struct unwind_map map__for_unwinding(const struct map *map)
{
	return (struct unwind_map){
		.dso = map->dso,
		.start = map->start,
		.end = map->end,
		.bias = map->start - map->offset,
	};
}

#endif /* XTOP_MACHINE_UNWINDING_H */
