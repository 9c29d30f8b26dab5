// SPDX-License-Identifier: GPL-2.0
/*
 * The maps are a treap: a search tree by address, and a heap by a random rank, which keeps
 * it shallow in whatever order they come. Address spaces share subtrees, so that a change
 * after a fork copies two paths from the root and no more. An rbtree cannot be shared,
 * because its nodes point at their parents.
 */
#include "util/machine/maps.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "util/base/hash.h"
#include "util/symbol/dso.h"

struct map_node {
	struct map_node *below;
	struct map_node *above;
	struct map map;
	u32 refs;
	u32 rank;
};

struct maps {
	u32 refs;
	u64 generation;
	struct map_node *root;
	struct map *last_found;
};

static struct map_node *map_node__new(const struct map *map)
{
	struct map_node *node = malloc(sizeof(*node));

	if (!node)
		return NULL;
	*node = (struct map_node){ .map = *map,
				   .refs = 1,
				   .rank = hash__u64(hash__u64(map->start) ^ (uintptr_t)node) };
	dso__get(map->dso);
	return node;
}

static struct map_node *map_node__get(struct map_node *node)
{
	if (node)
		node->refs++;
	return node;
}

static void map_node__put(struct map_node *node)
{
	if (!node || --node->refs)
		return;
	map_node__put(node->below);
	map_node__put(node->above);
	dso__put(node->map.dso);
	free(node);
}

/*
 * Copies the shared nodes on the way to @address, so that they may be changed. Points
 * @before at the last map that starts below it, or at NULL. Returns 0 or -ENOMEM.
 */
static int tree__own_path(struct map_node **link, u64 address, struct map **before)
{
	*before = NULL;
	for (struct map_node *node; (node = *link);) {
		if (node->refs > 1) {
			struct map_node *copy = map_node__new(&node->map);

			if (!copy)
				return -ENOMEM;
			copy->rank = node->rank;
			copy->below = map_node__get(node->below);
			copy->above = map_node__get(node->above);
			node->refs--;
			*link = node = copy;
		}
		if (node->map.start < address)
			*before = &node->map;
		link = node->map.start < address ? &node->above : &node->below;
	}
	return 0;
}

/* Parts the maps that start below @address from the rest. It changes only the path to there. */
static void tree__split(struct map_node *node, u64 address, struct map_node **below,
			struct map_node **rest)
{
	while (node) {
		if (node->map.start < address) {
			*below = node;
			below = &node->above;
			node = node->above;
		} else {
			*rest = node;
			rest = &node->below;
			node = node->below;
		}
	}
	*below = *rest = NULL;
}

/* It changes only the edges that face each other, which a split has left unshared. */
static struct map_node *tree__join(struct map_node *below, struct map_node *above)
{
	struct map_node *root, **link = &root;

	while (below && above) {
		if (below->rank > above->rank) {
			*link = below;
			link = &below->above;
			below = below->above;
		} else {
			*link = above;
			link = &above->below;
			above = above->below;
		}
	}
	*link = below ?: above;
	return root;
}

static int tree__replace(struct map_node **root, const struct map *map)
{
	struct map_node *node = NULL, *tail = NULL, *below, *covered, *above;
	struct map *first, *last;

	if (tree__own_path(root, map->start, &first) || tree__own_path(root, map->end, &last))
		return -ENOMEM;
	if (map->dso) {
		node = map_node__new(map);
		if (!node)
			return -ENOMEM;
	}
	/* What the new map covers only in part lives on before and after it. */
	if (last && last->end > map->end) {
		tail = map_node__new(last);
		if (!tail) {
			map_node__put(node);
			return -ENOMEM;
		}
		tail->map.offset = map__dso_addr(last, map->end);
		tail->map.start = map->end;
	}
	if (first && first->end > map->start)
		first->end = map->start;

	tree__split(*root, map->start, &below, &above);
	tree__split(above, map->end, &covered, &above);
	map_node__put(covered);
	*root = tree__join(tree__join(below, node), tree__join(tail, above));
	return 0;
}

struct maps *maps__get(struct maps *maps)
{
	if (maps)
		maps->refs++;
	return maps;
}

void maps__put(struct maps *maps)
{
	if (!maps || --maps->refs)
		return;
	map_node__put(maps->root);
	free(maps);
}

int maps__replace(struct maps **owner, const struct map *map, u64 generation)
{
	struct maps *maps = *owner;

	if (map->start >= map->end)
		return 0;
	if (!maps || maps->refs > 1) {
		maps = maps__get(calloc(1, sizeof(*maps)));
		if (!maps)
			return -ENOMEM;
		maps->root = *owner ? map_node__get((*owner)->root) : NULL;
		maps__put(*owner);
		*owner = maps;
	}
	maps->generation = generation;
	maps->last_found = NULL;
	return tree__replace(&maps->root, map);
}

static struct map *tree__find(struct map_node *node, u64 ip)
{
	while (node) {
		if (ip < node->map.start)
			node = node->below;
		else if (ip >= node->map.end)
			node = node->above;
		else
			return &node->map;
	}
	return NULL;
}

struct map *maps__find(struct maps *maps, u64 ip)
{
	struct map *map;

	if (!maps)
		return NULL;
	if (maps->last_found && maps->last_found->start <= ip && ip < maps->last_found->end)
		return maps->last_found;
	map = tree__find(maps->root, ip);
	if (map)
		maps->last_found = map;
	return map;
}

const struct map *maps__search(const struct maps *maps, u64 ip)
{
	return maps ? tree__find(maps->root, ip) : NULL;
}

const struct map *maps__find_below(const struct maps *maps, u64 address)
{
	const struct map *found = NULL;

	for (const struct map_node *node = maps ? maps->root : NULL; node;) {
		found = node->map.start <= address ? &node->map : found;
		node = node->map.start <= address ? node->above : node->below;
	}
	return found;
}

/* The maps on both sides of a gap lie on the way to it. */
void maps__reach(const struct maps *maps, u64 ip, struct reach *reach)
{
	for (const struct map_node *node = maps ? maps->root : NULL; node;) {
		reach__stop_at(reach, ip, node->map.start);
		reach__stop_at(reach, ip, node->map.end);
		if (node->map.start <= ip && ip < node->map.end)
			return;
		node = ip < node->map.start ? node->below : node->above;
	}
}

u64 maps__generation(const struct maps *maps)
{
	return maps ? maps->generation : 0;
}
