/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_TREE_H
#define XTOP_MEMORY_TREE_H

#include "util/memory/dumps.h"

/* What follows this many slashes in a node's name is one component. */
#define MEMORY_TREE_DEPTH_MAX 32

struct tree_node {
	const char *name; /* the last component */
	struct tree_node *parent;
	struct tree_node *children; /* the largest first, linked by @sibling */
	struct tree_node *sibling;
	u32 depth; /* 0 for a root */
	bool has_size;
	u64 size;	    /* at least that of its children together, and of any owner */
	u64 effective_size; /* its share, with each byte of the dump charged once */

	/* The rest is private to util/memory. */
	u32 id;
	bool is_dumped; /* it is not just the parent of something that is */
	bool is_strong;
	bool is_removed;
	struct tree_node *owns;
	s32 importance;
	struct tree_node *owners; /* linked by @co_owner */
	struct tree_node *co_owner;
	u32 waits_for; /* the children and owners that are not yet in order */
	u64 unspecified;
	u64 largest_owner;
	u64 not_owning;
	u64 not_owned;
	double owning_share;
	double owned_share;
	double exact_effective_size;
};

/*
 * The allocators of a composed dump as trees, the way that chrome://tracing shows
 * them: with missing parents filled in, and without weak nodes. Ownership crosses
 * processes, so all are worked out together. It takes nothing from the dump.
 */
struct memory_tree {
	/* A nameless root for each process, in the dump's order, and last one for what they share. */
	ARRAY(struct tree_node *) roots;

	/* The rest is private. */
	struct intern nodes;
	ARRAY(struct tree_node *) order; /* children and owners before what they add up to */
};

/* Returns 0 or -ENOMEM. Call memory_tree__exit() either way. @notes hears of bad edges. */
int memory_tree__init(struct memory_tree *tree, const struct global_dump *dump,
		      struct notes *notes);
void memory_tree__exit(struct memory_tree *tree);

#define tree_node__for_each_child(child, node) \
	for (struct tree_node *child = (node)->children; child; child = child->sibling)

#endif /* XTOP_MEMORY_TREE_H */
