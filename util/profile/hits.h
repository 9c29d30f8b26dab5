/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_HITS_H
#define XTOP_PROFILE_HITS_H

#include <linux/types.h>

#include "util/profile/hists.h"
#include "util/base/intern.h"
#include "util/machine/stack-table.h"

/*
 * The weight of each sampled instruction, for annotation. It holds references to
 * their objects. Start with hits__init(). One thread at a time.
 */
struct hits {
	struct intern instructions; /* -> struct hit */
	struct intern functions;    /* name and object -> 1 + the id of its latest instruction */
};

void hits__init(struct hits *hits);

/* Forgets everything, and leaves it ready for use. */
void hits__exit(struct hits *hits);

/* Counts an instruction of @frame's function. Both return 0 or -ENOMEM. */
int hits__add(struct hits *hits, const struct frame *frame, const struct location *location,
	      u64 samples, u64 period);
int hits__decay(struct hits *hits);

/*
 * Where several objects share the names, it gives the hits of the one with the hottest
 * instruction, leaving out the @skipped.
 */
struct hists_hits *hits__of_function(const struct hits *hits, const struct frame *frame,
				     struct dso *const *skipped, size_t nr_skipped);

#endif /* XTOP_PROFILE_HITS_H */
