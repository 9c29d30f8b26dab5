/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_ANNOTATE_WEIGHTS_H
#define XTOP_PROFILE_ANNOTATE_WEIGHTS_H

#include "util/profile/annotate.h"

struct code_weight {
	u64 samples;
	u64 period;
};

/* How the samples of a function divide among its instructions and its source lines. */
struct annotation_weights {
	struct code_weight total;
	struct code_weight *instructions; /* one for each line of the annotation */
	/* Those with samples, heaviest first. */
	ARRAY(struct weighed_source {
		const struct annotation_line *line; /* with its place and text; borrowed */
		struct code_weight weight;
	}) sources;
};

/*
 * Fills a zeroed @weights with the @hits that @annotation covers, and takes those out of @hits.
 * Returns 0 or -ENOMEM. Call annotation_weights__exit() either way.
 */
int annotation_weights__take(struct annotation_weights *weights,
			     const struct annotation *annotation, struct hists_hits *hits);
void annotation_weights__exit(struct annotation_weights *weights);

#endif /* XTOP_PROFILE_ANNOTATE_WEIGHTS_H */
