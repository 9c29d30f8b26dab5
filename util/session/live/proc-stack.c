// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/proc-stack.h"

#include <linux/perf_event.h>
#include <string.h>

u32 proc_stack__split(char *text, const char *functions[PROC_STACK_MAX],
		      u64 offsets[PROC_STACK_MAX])
{
	u32 nr = 0;

	for (char *frame; nr < PROC_STACK_MAX && (frame = strsep(&text, " ")) && *frame; nr++) {
		functions[nr] = strsep(&frame, "+");
		offsets[nr] = frame ? strtoull(frame, NULL, 16) : 0;
	}
	return nr;
}

/* Returns 0 if it is not known. */
static u64 proc_stacks__start(struct proc_stacks *stacks, struct dsos *dsos, const char *function)
{
	s64 id = intern__find(&stacks->starts, function, strlen(function));
	u64 *start;

	if (id >= 0)
		return *(u64 *)intern__value(&stacks->starts, id);
	if (!intern__nr(&stacks->starts))
		stacks->starts = INTERN_INIT(u64);
	start = intern__get(&stacks->starts, function, strlen(function));
	return start ? *start = dsos__running_address(dsos, function) : 0;
}

u32 proc_stacks__chain(struct proc_stacks *stacks, struct dsos *dsos, const char *const *functions,
		       const u64 *offsets, u32 nr, u64 chain[1 + PROC_STACK_MAX])
{
	u32 filled = 1;

	chain[0] = PERF_CONTEXT_KERNEL;
	for (u32 i = 0; i < nr; i++) {
		u64 start = offsets[i] ? proc_stacks__start(stacks, dsos, functions[i]) : 0;

		/* These are all return addresses, while the first of a chain is exact. */
		if (start)
			chain[filled] = start + offsets[i] - (filled == 1);
		filled += !!start;
	}
	return filled > 1 ? filled : 0;
}

void proc_stacks__exit(struct proc_stacks *stacks)
{
	intern__exit(&stacks->starts);
}
