/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_SLICE_H
#define XTOP_SESSION_HISTORY_SLICE_H

#include <stdatomic.h>

#include "util/session/history/weights.h"

/*
 * The moments that ended after one time and by another. A fine slice has each of them.
 * A coarse one has their weights, and keeps apart only those that began before it did,
 * so that a long wait counts in every slice that it overlaps. It never changes, it is
 * counted, and any thread may read it. Its ids are those of one lexicon.
 */
struct time_slice {
	atomic_uint refs;
	bool fine;
	u64 start;
	u64 end;
	u64 earliest; /* no moment begins before this */
	size_t nr_weights;
	size_t nr_moments;
	struct weight *weights;
	struct moment moments[];
};

/* What a slice is made of. */
struct slice_parts {
	bool fine;
	u64 start;
	u64 end;
	const struct weight *weights;
	size_t nr_weights;
	const struct moment *moments;
	size_t nr_moments;
};

/* These return a new slice, or NULL without memory. The parts are copied. */
struct time_slice *time_slice__new(const struct slice_parts *parts);

/* A copy of a fine slice that has only its instants. */
struct time_slice *time_slice__without_spans(const struct time_slice *slice);

/* One coarse slice for @nr that follow each other. */
struct time_slice *time_slice__merge(struct time_slice *const *slices, size_t nr);

/* A copy in which @change has been applied to each key. That returns 0 or -ENOMEM. */
struct time_slice *time_slice__rewrite(const struct time_slice *slice,
				       int (*change)(void *context, struct weight_key *key),
				       void *context);

struct time_slice *time_slice__get(struct time_slice *slice);
void time_slice__put(struct time_slice *slice);
size_t time_slice__memory(const struct time_slice *slice);

#endif /* XTOP_SESSION_HISTORY_SLICE_H */
