/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_LOAD_H
#define XTOP_SESSION_HISTORY_LOAD_H

#include "util/session/history/excerpt.h"

/* @nr buckets of @step_ns each, neither 0, from @from on. They may reach beyond the run. */
struct load_request {
	u64 from;
	u64 step_ns;
	u32 nr;
	u32 event;	   /* whose samples to count */
	bool samples_only; /* leave out the spans, as for a recording that lacks switches */
	struct thread_choice threads;
};

struct load_bucket {
	/*
	 * Summed over the threads. Where waits were not watched there is only running
	 * time, which is that of the samples, and is 0 unless their event is a clock.
	 */
	u64 ns[NR_THREAD_STATES];
	u64 period;	/* of the samples */
	u64 covered_ns; /* how much of the bucket lies in the run */
	bool has_waits; /* they were watched in some of it */
	bool spread;	/* it has an even share of a coarse slice, and not what happened in it */
};

/* How busy threads were over time, by state. A copy, which any thread may keep. */
struct load {
	struct extent run;
	u64 from;
	u64 step_ns;
	u32 nr;
	bool is_clock; /* the samples' periods are CPU time */
	struct load_bucket buckets[];
};

/* Returns a load to free(), or NULL without memory. */
struct load *load__new(const struct past *past, const struct load_request *request);

#endif /* XTOP_SESSION_HISTORY_LOAD_H */
