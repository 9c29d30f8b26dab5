/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_HISTOGRAM_H
#define XTOP_PROFILE_HISTOGRAM_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/profile/hits.h"
#include "util/profile/row-keys.h"

/* The rows, stacks and hits of one event. It is a part of struct hists, which owns it. */
struct histogram {
	struct row_keys *keys;
	bool children;
	bool relative;
	bool has_callchains;
	u32 kin;
	u32 leader;
	const char *unmeasured;
	struct intern rows;	    /* row id -> struct row */
	ARRAY(struct row *) recent; /* by place: the row that it last counted in */
	u64 stamp;		    /* numbers the stacks, so that each counts once in a row */
	u64 decay_stamp;	    /* the stamp as of the last decay */
	u64 hidden_samples;	    /* what the filters left out, and rows that have faded */
	u64 hidden_period;
	u64 hidden_kernel_period;
	struct profile *profile;
	struct hits hits;
};

struct histogram *histogram__new(struct row_keys *keys, const struct hists_options *options);
void histogram__delete(struct histogram *histogram);

/*
 * Counts a stack of @owner's, whose frames must have been placed. Returns 1 if a
 * row took it, 0 if it was filtered out, or -ENOMEM.
 */
int histogram__add(struct histogram *histogram, u32 owner, const struct profile_sample *sample);

/* Counts samples that no row will take, in the totals alone. */
void histogram__add_hidden(struct histogram *histogram, u64 count, u64 value, bool kernel);

int histogram__decay(struct histogram *histogram);
void histogram__clear(struct histogram *histogram);
struct hists_view *histogram__view(const struct histogram *histogram);

#endif /* XTOP_PROFILE_HISTOGRAM_H */
