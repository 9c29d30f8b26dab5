/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_CALLTREE_H
#define XTOP_PROFILE_CALLTREE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/profile/profile.h"

/*
 * A profile's stacks merged into a tree, by function and object. A finished tree
 * points to nothing but frames, so any thread may read it while the frames' table
 * lives, however the profile changes.
 */
struct calltree;

struct calltree_node {
	const struct frame *frame; /* NULL at the root */
	u64 count;		   /* of the stacks through this node */
	u64 value;
	u64 self; /* the value of those that end here */
	u64 self_count;
	u32 nr_children;
	bool cut;			      /* it has children, which lie too deep */
	const struct calltree_node *children; /* heaviest first */
};

enum calltree_direction {
	CALLTREE_CALLEES, /* towards the leaves, as in a flame graph */
	CALLTREE_CALLERS,
};

/* What tells the frames of one object's function apart. */
enum calltree_key {
	CALLTREE_BY_FUNCTION, /* nothing */
	CALLTREE_BY_LINE,
	CALLTREE_BY_ADDRESS,
};

/* Where a stack enters a tree: an index in the profile, and one in that sample's frames. */
struct calltree_entry {
	u32 sample;
	u32 frame;
};

/*
 * The tree of @entries, which it reorders. Nodes worth less than @min_value are
 * left out, and so cost nothing, as are those below @levels unless that is 0.
 * Returns NULL without memory.
 */
struct calltree *calltree__new(const struct profile *profile, struct calltree_entry *entries,
			       size_t nr, enum calltree_direction direction, u64 min_value,
			       u32 levels, enum calltree_key key);

/*
 * Returns -E2BIG as soon as the flame graph of @entries proves to have more than
 * @max_nodes below its root, or else 0 or -ENOMEM. It uses up the entries.
 */
int calltree__check_size(const struct profile *profile, struct calltree_entry *entries, size_t nr,
			 u64 min_value, size_t max_nodes);

/*
 * The flame graph of the samples that @keep accepts, or of all if it is NULL.
 * Nodes worth less than @min_share of the root are left out.
 */
struct calltree *calltree__of_profile(const struct profile *profile, double min_share,
				      bool (*keep)(const struct profile *,
						   const struct profile_sample *, void *),
				      void *arg);

const struct calltree_node *calltree__root(const struct calltree *tree);
void calltree__delete(struct calltree *tree);

#endif /* XTOP_PROFILE_CALLTREE_H */
