// SPDX-License-Identifier: GPL-2.0
/*
 * The tree is built top down. The stacks through a node are one slice of the
 * entries; moving each a frame on and grouping the slice by function gives the
 * slices of the node's children. A light child is never descended into.
 */
#include "util/profile/calltree.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/intern.h"

#define NO_FRAME (~0U)

struct calltree {
	struct arena arena;
	struct calltree_node root;
};

/* The stacks of one node that go on to the same function. */
struct group {
	struct calltree_node node;
	size_t first; /* of its slice */
	size_t nr;
};

struct function {
	u32 group_plus_1; /* in the node being split */
};

struct builder {
	const struct profile *profile;
	struct calltree *tree;
	enum calltree_direction direction;
	enum calltree_key key;
	u64 min_value;
	u32 levels_left;
	size_t nodes_left;
	struct calltree_entry *entries;
	struct calltree_entry *spare;
	u32 *group_of;		 /* by entry */
	struct intern functions; /* name and object -> struct function */
	struct {
		u32 frame_plus_1;
		struct function *function;
	} cache[1024];
	ARRAY(struct function *) touched;
	ARRAY(struct group) groups; /* a stack, with the groups of each open node */
};

static struct function *builder__function(struct builder *b, u32 id)
{
	typeof(&b->cache[0]) cached = &b->cache[id % ARRAY_SIZE(b->cache)];

	if (cached->frame_plus_1 != id + 1) {
		const struct frame *frame = frames__at(profile__frames(b->profile), id);
		const u64 key[] = {
			(uintptr_t)frame->function,
			(uintptr_t)frame->dso,
			b->key == CALLTREE_BY_LINE ? (uintptr_t)frame->srcline : 0,
			b->key == CALLTREE_BY_ADDRESS ? frame->address : 0,
		};

		cached->function = intern__get(&b->functions, key, sizeof(key));
		cached->frame_plus_1 = id + 1;
	}
	return cached->function;
}

/* Counts entry @i into the group of the frame that it stands on, and moves it on. */
static int builder__classify(struct builder *b, size_t i, struct calltree_node *node)
{
	struct calltree_entry *entry = &b->entries[i];
	struct profile_sample sample = profile__at(b->profile, entry->sample);
	struct function *function;
	struct group *group;
	u32 id;

	if (entry->frame >= sample.depth) {
		node->self += sample.value;
		node->self_count += sample.count;
		b->group_of[i] = NO_FRAME;
		return 0;
	}
	id = sample.frames[entry->frame];
	entry->frame += b->direction == CALLTREE_CALLERS ? 1 : -1;

	function = builder__function(b, id);
	if (!function)
		return -ENOMEM;
	if (!function->group_plus_1) {
		struct group fresh = { .node.frame = frames__at(profile__frames(b->profile), id) };

		if (array__push(&b->groups, fresh) || array__push(&b->touched, function))
			return -ENOMEM;
		function->group_plus_1 = b->groups.nr;
	}
	b->group_of[i] = function->group_plus_1 - 1;
	group = &b->groups.items[b->group_of[i]];
	group->node.count += sample.count;
	group->node.value += sample.value;
	group->nr++;
	return 0;
}

static int compare_groups(const void *a, const void *b)
{
	const struct calltree_node *x = &((const struct group *)a)->node,
				   *y = &((const struct group *)b)->node;

	return compare_values(y->value, x->value)		      ?:
		       strcmp(x->frame->function, y->frame->function) ?:
		       strcmp(x->frame->dso ?: "", y->frame->dso ?: "");
}

/* Pushes the heavy groups of a slice, heaviest first, and puts their entries together. */
static int builder__split(struct builder *b, struct calltree_node *node, size_t first, size_t nr)
{
	size_t base = b->groups.nr, end = first, kept = base;

	for (size_t i = first; i < first + nr; i++)
		if (builder__classify(b, i, node))
			return -ENOMEM;
	array__for_each(function, &b->touched)
		(*function)->group_plus_1 = 0;
	b->touched.nr = 0;

	for (size_t g = base; g < b->groups.nr; g++) {
		end += b->groups.items[g].nr;
		b->groups.items[g].first = end;
	}
	for (size_t i = first; i < first + nr; i++)
		if (b->group_of[i] != NO_FRAME)
			b->spare[--b->groups.items[b->group_of[i]].first] = b->entries[i];
	if (end > first)
		memcpy(b->entries + first, b->spare + first, (end - first) * sizeof(*b->entries));

	for (size_t g = base; g < b->groups.nr; g++)
		if (b->groups.items[g].node.value >= b->min_value)
			b->groups.items[kept++] = b->groups.items[g];
	b->groups.nr = kept;
	if (kept - base > 1)
		qsort(b->groups.items + base, kept - base, sizeof(struct group), compare_groups);
	return 0;
}

/* It recurses no deeper than PROFILE_DEPTH_MAX. */
static int builder__grow(struct builder *b, struct calltree_node *node, size_t first, size_t nr)
{
	size_t base = b->groups.nr;
	struct calltree_node *children;

	if (builder__split(b, node, first, nr))
		return -ENOMEM;
	if (!b->levels_left) {
		node->cut = b->groups.nr > base;
		b->groups.nr = base;
	}
	node->nr_children = b->groups.nr - base;
	if (!node->nr_children)
		return 0;
	if (node->nr_children > b->nodes_left)
		return -E2BIG;
	b->nodes_left -= node->nr_children;
	children = arena__alloc(&b->tree->arena, node->nr_children * sizeof(*children));
	if (!children)
		return -ENOMEM;
	node->children = children;
	b->levels_left--;
	for (u32 i = 0; i < node->nr_children; i++) {
		struct group group = b->groups.items[base + i];
		int ret;

		children[i] = group.node;
		ret = builder__grow(b, &children[i], group.first, group.nr);
		if (ret)
			return ret;
	}
	b->levels_left++;
	b->groups.nr = base;
	return 0;
}

/* Makes b->tree of the first @nr entries, or leaves it NULL and fails. */
static int builder__build(struct builder *b, size_t nr)
{
	int ret = -ENOMEM;

	b->tree = calloc(1, sizeof(*b->tree));
	b->spare = reallocarray(NULL, nr + 1, sizeof(*b->spare));
	b->group_of = reallocarray(NULL, nr + 1, sizeof(*b->group_of));
	b->functions = (struct intern)INTERN_INIT(struct function);
	for (size_t i = 0; b->tree && i < nr; i++) {
		struct profile_sample sample = profile__at(b->profile, b->entries[i].sample);

		b->tree->root.count += sample.count;
		b->tree->root.value += sample.value;
	}
	if (b->tree && b->spare && b->group_of)
		ret = builder__grow(b, &b->tree->root, 0, nr);
	if (ret) {
		calltree__delete(b->tree);
		b->tree = NULL;
	}
	free(b->spare);
	free(b->group_of);
	intern__exit(&b->functions);
	array__exit(&b->touched);
	array__exit(&b->groups);
	return ret;
}

struct calltree *calltree__new(const struct profile *profile, struct calltree_entry *entries,
			       size_t nr, enum calltree_direction direction, u64 min_value,
			       u32 levels, enum calltree_key key)
{
	struct builder b = {
		.profile = profile,
		.direction = direction,
		.key = key,
		.min_value = min_value ?: 1,
		.levels_left = levels ?: PROFILE_DEPTH_MAX,
		.nodes_left = SIZE_MAX,
		.entries = entries,
	};

	builder__build(&b, nr);
	return b.tree;
}

int calltree__check_size(const struct profile *profile, struct calltree_entry *entries, size_t nr,
			 u64 min_value, size_t max_nodes)
{
	struct builder b = {
		.profile = profile,
		.direction = CALLTREE_CALLEES,
		.key = CALLTREE_BY_FUNCTION,
		.min_value = min_value ?: 1,
		.levels_left = PROFILE_DEPTH_MAX,
		.nodes_left = max_nodes,
		.entries = entries,
	};
	int ret = builder__build(&b, nr);

	calltree__delete(b.tree);
	return ret;
}

struct calltree *calltree__of_profile(const struct profile *profile, double min_share,
				      bool (*keep)(const struct profile *,
						   const struct profile_sample *, void *),
				      void *arg)
{
	struct calltree_entry *entries = reallocarray(NULL, profile__nr(profile) + 1,
						      sizeof(*entries));
	struct calltree *tree;
	size_t nr = 0;
	u64 total = 0;

	if (!entries)
		return NULL;
	for (u32 i = 0; i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);

		if (keep && !keep(profile, &sample, arg))
			continue;
		entries[nr++] = (struct calltree_entry){ .sample = i, .frame = sample.depth - 1 };
		total += sample.value;
	}
	tree = calltree__new(profile, entries, nr, CALLTREE_CALLEES, total * min_share, 0,
			     CALLTREE_BY_FUNCTION);
	free(entries);
	return tree;
}

const struct calltree_node *calltree__root(const struct calltree *tree)
{
	return &tree->root;
}

void calltree__delete(struct calltree *tree)
{
	if (tree)
		arena__exit(&tree->arena);
	free(tree);
}
