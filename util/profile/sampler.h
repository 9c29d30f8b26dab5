/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_SAMPLER_H
#define XTOP_PROFILE_SAMPLER_H

#include <stdbool.h>

#include "util/event/analysis.h"
#include "util/profile/sort.h"
#include "util/profile/tally.h"
#include "util/machine/machine.h"

/*
 * The analysis behind top and report: it counts samples into a tally, and hands
 * the tally on when it is full or when asked. Only the processing thread may
 * call, except where a comment says otherwise.
 */
struct sampler;

struct sampler_options {
	u32 max_stack;	  /* frames to keep from the leaf; 1 ignores call chains, 0 keeps all */
	bool hide_kernel; /* ignore the samples taken in the kernel */
	bool hide_user;
	bool branches; /* where a sample has a branch stack, count its branches instead */
	struct notes *notes;
};

/* It tells threads, CPUs and cgroups apart only as far as @sort does. */
struct sampler *sampler__new(struct machine *machine, const struct evlist *evlist,
			     const struct sampler_options *options, const struct sort_order *sort,
			     struct tally_sink *sink);
void sampler__delete(struct sampler *sampler);
struct analysis *sampler__analysis(struct sampler *sampler);

/* Hands on the samples so far. */
int sampler__cut(struct sampler *sampler, struct error *err);

/* The samples counted since the start. Any thread may call. */
u64 sampler__samples(const struct sampler *sampler);

#endif /* XTOP_PROFILE_SAMPLER_H */
