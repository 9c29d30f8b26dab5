// SPDX-License-Identifier: GPL-2.0
#include "util/memory/diff.h"

#include <string.h>

#include "util/memory/tree.h"

/* A figure's key is this, followed by its name. */
struct figure_head {
	s64 pid;
	u32 depth;
	u16 kind;
	u16 is_overall;
};

/* Gathers the figures of one of the two dumps. */
struct gather {
	struct intern *figures;
	bool is_after;
	struct figure_head head;
	ARRAY(char) key;
};

/* Adds @bytes to the figure whose name is the first @kept bytes of the last one's, and @name. */
static int gather__add(struct gather *g, enum change_kind kind, size_t kept, const char *name,
		       s64 bytes)
{
	size_t start = sizeof(g->head) + kept, size = start + strlen(name);
	struct memory_change *change;
	s64 id;

	if (array__reserve(&g->key, size + 1))
		return -ENOMEM;
	g->head.kind = kind;
	memcpy(g->key.items, &g->head, sizeof(g->head));
	memcpy(g->key.items + start, name, size - start);
	id = intern__add(g->figures, g->key.items, size, NULL);
	if (id < 0)
		return id;

	change = intern__value(g->figures, id);
	change->kind = kind;
	change->is_overall = g->head.is_overall;
	change->pid = g->head.pid;
	change->depth = g->head.depth;
	change->name = (const char *)intern__key(g->figures, id) + sizeof(g->head);
	*(g->is_after ? &change->after : &change->before) += (u64)bytes;
	return 0;
}

static int gather__nodes(struct gather *g, const struct tree_node *parent, size_t kept)
{
	tree_node__for_each_child(node, parent) {
		size_t len = kept + strlen(node->name);

		g->head.depth = node->depth;
		if (gather__add(g, CHANGE_ALLOCATOR, kept, node->name, node->effective_size))
			return -ENOMEM;
		g->key.items[sizeof(g->head) + len] = '/';
		if (gather__nodes(g, node, len + 1))
			return -ENOMEM;
	}
	return 0;
}

static int gather__headlines(struct gather *g, const struct process_dump *process)
{
	int ret = 0;

	for (int i = 0; !ret && i < NR_MEMORY_TOTALS; i++)
		ret = gather__add(g, CHANGE_TOTAL, 0, memory_total_keys[i],
				  process->totals.bytes[i]);
	array__for_each(entry, &process->usage.entries)
		ret = ret ?: gather__add(g, CHANGE_USAGE, 0, entry->key, entry->bytes);
	return ret;
}

static int gather__process(struct gather *g, const struct process_dump *process,
			   const struct tree_node *root)
{
	int ret;

	g->head = (struct figure_head){ .is_overall = true };
	ret = gather__headlines(g, process);

	g->head = (struct figure_head){ .pid = process->pid };
	ret = ret ?: gather__headlines(g, process) ?: gather__nodes(g, root, 0);
	g->head.depth = 0;
	for (int i = MAP_ALL + 1; !ret && process->maps && i < NR_MAP_CLASSES; i++)
		ret = gather__add(g, CHANGE_MAPS, 0, map_classes[i].path,
				  process->maps->classes[i].stats[REGION_PSS]);
	return ret;
}

static int memory_diff__gather(struct memory_diff *diff, bool is_after, struct notes *notes)
{
	const struct global_dump *dump = is_after ? diff->after : diff->before;
	struct gather g = { .figures = &diff->figures, .is_after = is_after };
	struct memory_tree tree;
	int ret = memory_tree__init(&tree, dump, notes);

	for (size_t i = 0; !ret && i < dump->processes.nr; i++)
		ret = gather__process(&g, dump->processes.items[i], tree.roots.items[i]);
	memory_tree__exit(&tree);
	array__exit(&g.key);
	return ret;
}

static int compare_changes(const void *a, const void *b)
{
	const struct memory_change *x = a, *y = b;

	if (x->is_overall != y->is_overall)
		return x->is_overall ? -1 : 1;
	if (x->pid != y->pid)
		return compare_values(x->pid, y->pid);
	if (x->kind != y->kind)
		return compare_values(x->kind, y->kind);
	return compare_values(memory_change__growth(y), memory_change__growth(x)) ?:
		       strcmp(x->name, y->name);
}

int memory_diff__init(struct memory_diff *diff, const struct global_dump *before,
		      const struct global_dump *after, struct notes *notes)
{
	*diff = (struct memory_diff){ .before = before, .after = after };
	diff->figures = INTERN_INIT(struct memory_change);
	if (memory_diff__gather(diff, false, notes) || memory_diff__gather(diff, true, notes))
		return -ENOMEM;
	for (u32 i = 0; i < intern__nr(&diff->figures); i++) {
		const struct memory_change *change = intern__value(&diff->figures, i);

		if (change->before != change->after && array__push(&diff->changes, *change))
			return -ENOMEM;
	}
	array__sort(&diff->changes, compare_changes);
	return 0;
}

void memory_diff__exit(struct memory_diff *diff)
{
	array__exit(&diff->changes);
	intern__exit(&diff->figures);
}
