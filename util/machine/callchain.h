/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_CALLCHAIN_H
#define XTOP_MACHINE_CALLCHAIN_H

#include <linux/types.h>

#include "util/machine/machine.h"

struct unwinding;

/*
 * A sample's stack as bare addresses in the kernel's own call chain format: leaf
 * first, with a PERF_CONTEXT_* marker before each run. The first address of a
 * run is exact, and the others are return addresses.
 */

/* Deeper stacks are cut, and marked so. */
#define CALLCHAIN_MAX 1024

/* A marker of our own, in the kernel's reserved range: the callers from here on are missing. */
#define CALLCHAIN_TRUNCATED ((u64)PERF_CONTEXT_MAX + 1)

/* What stands for that mark at the end of a chain in a recording of ours. */
#define CALLCHAIN_RECORDED_TRUNCATED ((u64)PERF_CONTEXT_HV)

static inline bool callchain__is_marker(u64 word)
{
	return word >= (u64)PERF_CONTEXT_MAX;
}

/*
 * Fills @words, which has room for CALLCHAIN_MAX, and returns how many. They
 * start with a marker and the sample's ip. A copy of the user stack is unwound.
 * A chain that is final, having come from here before, is only copied.
 * With @max_stack other than 0, it keeps no more addresses than that.
 */
u32 callchain__read(u64 *words, struct machine *machine, struct thread *thread,
		    const struct perf_sample *sample, u32 max_stack);

/* Fills @unwinding for a @sample whose turn has yet to come. Returns false if there is no such work. */
bool callchain__prepare(struct unwinding *unwinding, struct machine *machine,
			const struct perf_sample *sample);

/* Whether the user's part of the stack of @sample is what frame pointers gave, and no more. */
static inline bool callchain__is_unmended(const struct perf_sample *sample)
{
	return sample->nr_callchain && !sample->user_regs && !sample->evsel->is_unwound &&
	       !sample->evsel->attr.exclude_callchain_user &&
	       !(sample->evsel->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

/* Makes @sample one of the place where user code entered the kernel, if it tells that. */
void callchain__leave_kernel(struct perf_sample *sample, struct machine *machine);

#endif /* XTOP_MACHINE_CALLCHAIN_H */
