/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_HIERARCHY_H
#define XTOP_PROFILE_HIERARCHY_H

#include "util/profile/hists.h"

/*
 * The rows of a histogram as a tree, with a level for each sort key. As in perf
 * only a row's own samples count, so each level adds up to the one above. It
 * borrows the rows. Any thread may read it.
 */
struct hierarchy;

struct hierarchy_node {
	u64 id; /* the same keys always have the same id; a leaf has its row's */
	const struct hists_row *row; /* one of those below; NULL at the root */
	u64 samples;
	u64 period;
	u32 level; /* the index of its sort key */
	u32 nr_children;
	struct hierarchy_node **children; /* heaviest first, or as the sort order has times */
};

/* Returns NULL without memory. */
struct hierarchy *hierarchy__new(const struct sort_order *sort, const struct hists_row *rows,
				 size_t nr);
void hierarchy__delete(struct hierarchy *hierarchy);

const struct hierarchy_node *hierarchy__root(const struct hierarchy *hierarchy);

/* The node with @id, or NULL. */
const struct hierarchy_node *hierarchy__find(const struct hierarchy *hierarchy, u64 id);

/* perf's mark before the cell of @key: "[k] " or "[.] " for a symbol, and otherwise "". */
const char *hierarchy__mark(const struct hists_row *row, enum sort_key key);

#endif /* XTOP_PROFILE_HIERARCHY_H */
