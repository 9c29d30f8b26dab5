/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_FLAME_GRAPH_H
#define XTOP_PROFILE_WRITER_FLAME_GRAPH_H

#include <stdio.h>

#include "util/profile/profile.h"

/* Profiles as flame graphs in HTML. These return 0 or -ENOMEM, and write errors stay in @out. */

/* One side of a comparison. */
struct flame_side {
	const struct profile *profile;
	const char *label; /* untrusted text */
	double scale;	   /* multiplies its values, so that the sides can be compared */
};

/*
 * The page turns a whole graph around by itself. A large profile is pruned, and what
 * is made from a pruned graph lacks stacks, so the page is given these ready made.
 */
struct flame_shapes {
	bool inverted;
	const char *function; /* the callers and callees of this one; or NULL */
};

/* Whole pages. A comparison matches frames by function name, and has the unit of @new. */
int flame_graph__write(const struct profile *profile, FILE *out);
int flame_graph__write_diff(const struct flame_side *old, const struct flame_side *new, FILE *out);

/* Only the graph's data, for a page that the caller has begun with web_page__begin(). */
int flame_graph__write_data(const struct profile *profile, const struct flame_shapes *shapes,
			    FILE *out);
int flame_graph__write_diff_data(const struct flame_side *old, const struct flame_side *new,
				 const struct flame_shapes *shapes, FILE *out);

#endif /* XTOP_PROFILE_WRITER_FLAME_GRAPH_H */
