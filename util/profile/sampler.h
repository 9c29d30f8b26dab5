/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_SAMPLER_H
#define XTOP_PROFILE_SAMPLER_H

#include <stdbool.h>

#include "util/event/analysis.h"
#include "util/profile/sort.h"
#include "util/profile/tally.h"
#include "util/machine/machine.h"

/*
 * The analysis behind every CPU profile: it finds the stack and the thread of each
 * sample, and counts it in a tally. Only the processing thread may call, except where
 * a comment says otherwise.
 */
struct sampler;

struct sampler_options {
	u32 max_stack;	  /* frames to keep from the leaf; 1 ignores call chains, 0 keeps all */
	bool hide_kernel; /* ignore the samples taken in the kernel */
	bool hide_user;
	bool branches;	    /* where a sample has a branch stack, count its branches instead */
	bool only_cpu_time; /* ignore the events that do not say where running time went */
	bool by_thread;	    /* tell threads apart, whatever the sort keys */
	bool raw_fields;    /* the fields of tracepoints are plain values, and not as printed */
	u64 quantum_ns;	    /* the length of a row of SORT_TIME; 0 is SORT_QUANTUM_NS */
	const struct gate *gate; /* picks the samples; or NULL */
	struct notes *notes;
};

/* Where the samples go. Its owner changes the tally whenever it hands one on. */
struct sample_sink {
	struct tally *tally;
	/* Takes a sample in place of the tally's sums, unless it is NULL. Returns 0 or -ENOMEM. */
	int (*take)(struct sample_sink *sink, const struct tally_key *key, u64 stack,
		    const struct perf_sample *sample);
	/* Is called every few samples, to hand on a tally that is full. */
	int (*check)(struct sample_sink *sink, struct error *err);
};

/* It tells threads, CPUs, cgroups, times and fields apart only as far as @sort does. */
struct sampler *sampler__new(struct machine *machine, const struct evlist *evlist,
			     const struct sampler_options *options, const struct sort_order *sort,
			     struct sample_sink *sink);
void sampler__delete(struct sampler *sampler);
struct analysis *sampler__analysis(struct sampler *sampler);

/* Tells the tally of its events, before it is handed on. Returns 0 or -ENOMEM. */
int sampler__close_tally(struct sampler *sampler);

/* From the first sample to the latest, whether they were counted or hidden. */
struct extent sampler__extent(const struct sampler *sampler);

/* The samples counted since the start. Any thread may call. */
u64 sampler__samples(const struct sampler *sampler);

/* How many were in the user code of a process that has no maps at all. */
u64 sampler__unmapped(const struct sampler *sampler);

#endif /* XTOP_PROFILE_SAMPLER_H */
