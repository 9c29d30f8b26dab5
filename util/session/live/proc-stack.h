/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_PROC_STACK_H
#define XTOP_SESSION_LIVE_PROC_STACK_H

#include "util/base/intern.h"
#include "util/symbol/dsos.h"

#define PROC_STACK_MAX 32

/*
 * Gives the kernel stacks of /proc, which have only names, their addresses back, so that
 * they equal those of switches. Start with a zeroed one. One thread at a time.
 */
struct proc_stacks {
	struct intern starts; /* of functions, by name */
};

/* Splits @text, the functions of a struct task_state, in place. Returns how many. */
u32 proc_stack__split(char *text, const char *functions[PROC_STACK_MAX],
		      u64 offsets[PROC_STACK_MAX]);

/* Fills @chain with a marker and the addresses. Returns how many: 0 if none are known. */
u32 proc_stacks__chain(struct proc_stacks *stacks, struct dsos *dsos, const char *const *functions,
		       const u64 *offsets, u32 nr, u64 chain[1 + PROC_STACK_MAX]);

void proc_stacks__exit(struct proc_stacks *stacks);

#endif /* XTOP_SESSION_LIVE_PROC_STACK_H */
