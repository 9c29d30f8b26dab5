// SPDX-License-Identifier: GPL-2.0
/*
 * An owner is a claim on some of the bytes of the node that it owns. Owners take
 * those bytes by descending importance, equals share them, and what is left stays
 * with the owned node. So each node gets two fractions: the part that is left of
 * it by its owners and by those of its ancestors, and the part that it wins of
 * what it owns. A leaf's effective size is its size times both.
 */
#include "util/memory/sizes.h"

#include <linux/kernel.h>

/* Just below 2^64, for a double that is to become a u64. */
#define LARGEST_SIZE 1.8e19

struct owner_list {
	ARRAY(struct tree_node *) nodes;
};

static bool tree_node__is_within(const struct tree_node *node, const struct tree_node *ancestor)
{
	while (node->depth > ancestor->depth)
		node = node->parent;
	return node == ancestor;
}

/* The bytes of @node that are not also counted elsewhere below @top. */
static u64 tree_node__bytes_within(const struct tree_node *node, const struct tree_node *top)
{
	u64 sum = node->unspecified;

	if (node->owns && tree_node__is_within(node->owns, top))
		return 0;
	tree_node__for_each_child(child, node)
		sum += tree_node__bytes_within(child, top);
	return sum;
}

/* A node's unspecified bytes are those that none of its children accounts for. */
static void tree_node__add_up(struct tree_node *node)
{
	u64 children = 0;

	for (const struct tree_node *owner = node->owners; owner; owner = owner->co_owner) {
		node->has_size |= owner->has_size;
		node->largest_owner = max(node->largest_owner, owner->size);
	}
	tree_node__for_each_child(child, node) {
		node->has_size |= child->has_size;
		children += tree_node__bytes_within(child, node);
		node->not_owning += child->owns ? 0 : child->not_owning;
		node->not_owned += child->owners ? child->size - child->largest_owner :
						   child->not_owned;
	}
	node->size = max(node->size, node->largest_owner);
	node->size = max(node->size, children);
	node->unspecified = node->size - children;
	node->not_owning += node->unspecified;
	node->not_owned += node->unspecified;
}

static int compare_owners(const void *a, const void *b)
{
	const struct tree_node *const *x = a, *const *y = b;

	return compare_values((*y)->importance, (*x)->importance) ?:
		       compare_values((*x)->not_owning, (*y)->not_owning);
}

/* Shares out among @nr equals, smallest first, the bytes beyond @taken. Returns the new @taken. */
static u64 share_among_equals(struct tree_node **owners, size_t nr, u64 taken)
{
	double won = 0;

	for (size_t i = 0; i < nr; i++) {
		u64 claim = owners[i]->not_owning;

		if (claim > taken) {
			won += (double)(claim - taken) / (double)(nr - i);
			taken = claim;
		}
		owners[i]->owning_share = claim ? won / (double)claim : 0;
	}
	return taken;
}

static int tree_node__share_out(struct tree_node *node, struct owner_list *list)
{
	struct tree_node **owners;
	u64 taken = 0;

	node->owned_share = 1;
	if (!node->owners)
		return 0;
	list->nodes.nr = 0;
	for (struct tree_node *owner = node->owners; owner; owner = owner->co_owner)
		if (array__push(&list->nodes, owner))
			return -ENOMEM;
	array__sort(&list->nodes, compare_owners);

	owners = list->nodes.items;
	for (size_t first = 0, next = 0; first < list->nodes.nr; first = next) {
		while (next < list->nodes.nr &&
		       owners[next]->importance == owners[first]->importance)
			next++;
		taken = share_among_equals(owners + first, next - first, taken);
	}
	node->owned_share = 0;
	if (node->not_owned > taken)
		node->owned_share = (double)(node->not_owned - taken) / (double)node->not_owned;
	return 0;
}

static void tree_node__inherit_shares(struct tree_node *node)
{
	if (node->parent)
		node->owned_share *= node->parent->owned_share;
	if (node->owns)
		node->owning_share *= node->owns->owning_share;
	else
		node->owning_share = node->parent ? node->parent->owning_share : 1;
}

static void tree_node__charge(struct tree_node *node)
{
	double bytes = (double)node->unspecified * node->owning_share * node->owned_share;

	tree_node__for_each_child(child, node)
		bytes += child->exact_effective_size;
	node->exact_effective_size = bytes;
	node->effective_size = min(bytes + 0.5, LARGEST_SIZE);
}

int memory_tree__measure(struct memory_tree *tree)
{
	struct owner_list list = {};
	int ret = 0;

	array__for_each(node, &tree->order) {
		tree_node__add_up(*node);
		ret = ret ?: tree_node__share_out(*node, &list);
	}
	array__exit(&list.nodes);
	for (size_t i = tree->order.nr; i--;)
		tree_node__inherit_shares(tree->order.items[i]);
	array__for_each(node, &tree->order)
		tree_node__charge(*node);
	return ret;
}
