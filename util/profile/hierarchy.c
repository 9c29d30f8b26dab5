// SPDX-License-Identifier: GPL-2.0
#include "util/profile/hierarchy.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/base/hash.h"
#include "util/base/intern.h"

struct branch {
	struct hierarchy_node node;
	struct hierarchy_node *parent;
	u64 time;   /* where it is that which orders the siblings, and otherwise 0 */
	u32 serial; /* in order of arrival, which breaks ties as the rows do */
};

struct hierarchy {
	struct hierarchy_node root;
	struct intern branches;		/* id -> struct branch */
	struct hierarchy_node **sorted; /* siblings together */
};

static u64 node_id(const struct sort_order *sort, u32 level, const struct hierarchy_node *parent,
		   const struct hists_row *row)
{
	struct hists_cell cell;
	const char *text, *mark;

	if (level == sort->nr - 1)
		return row->id;
	text = hists_row__cell(row, sort->keys[level], &cell);
	mark = hierarchy__mark(row, sort->keys[level]);
	return hash__u64(parent->id * HASH_ODD_A + hash__bytes(mark, strlen(mark)) * HASH_ODD_B +
			 hash__bytes(text, strlen(text)) + 1);
}

static int hierarchy__add(struct hierarchy *hierarchy, const struct sort_order *sort,
			  const struct hists_row *row)
{
	struct hierarchy_node *node = &hierarchy->root;

	node->samples += row->samples;
	node->period += row->period;
	for (u32 level = 0; level < sort->nr; level++) {
		u64 id = node_id(sort, level, node, row);
		struct branch *branch = intern__get(&hierarchy->branches, &id, sizeof(id));

		if (!branch)
			return -ENOMEM;
		if (!branch->parent) {
			*branch = (struct branch){
				.node = { .id = id, .row = row, .level = level },
				.parent = node,
				.time = sort->oldest_first && !level ? row->origin.time : 0,
				.serial = intern__nr(&hierarchy->branches),
			};
			node->nr_children++;
		}
		node = &branch->node;
		node->samples += row->samples;
		node->period += row->period;
	}
	return 0;
}

static const struct branch *branch_at(const void *slot)
{
	return container_of(*(struct hierarchy_node *const *)slot, struct branch, node);
}

static int compare_branches(const void *left, const void *right)
{
	const struct branch *a = branch_at(left), *b = branch_at(right);

	if (a->parent != b->parent)
		return compare_values((uintptr_t)a->parent, (uintptr_t)b->parent);
	return compare_values(a->time, b->time)			      ?:
		       compare_values(b->node.period, a->node.period) ?:
		       compare_values(a->serial, b->serial);
}

static int hierarchy__link(struct hierarchy *hierarchy)
{
	u32 nr = intern__nr(&hierarchy->branches);

	hierarchy->sorted = calloc(nr + 1, sizeof(*hierarchy->sorted));
	if (!hierarchy->sorted)
		return -ENOMEM;
	for (u32 i = 0; i < nr; i++)
		hierarchy->sorted[i] = intern__value(&hierarchy->branches, i);
	qsort(hierarchy->sorted, nr, sizeof(*hierarchy->sorted), compare_branches);
	for (u32 i = 0; i < nr;) {
		struct hierarchy_node *parent = branch_at(&hierarchy->sorted[i])->parent;

		parent->children = &hierarchy->sorted[i];
		i += parent->nr_children;
	}
	return 0;
}

struct hierarchy *hierarchy__new(const struct sort_order *sort, const struct hists_row *rows,
				 size_t nr)
{
	struct hierarchy *hierarchy = calloc(1, sizeof(*hierarchy));
	int ret = 0;

	if (!hierarchy)
		return NULL;
	hierarchy->branches = INTERN_INIT(struct branch);
	for (size_t i = 0; i < nr && !ret; i++)
		if (rows[i].samples || rows[i].period)
			ret = hierarchy__add(hierarchy, sort, &rows[i]);
	if (ret || hierarchy__link(hierarchy)) {
		hierarchy__delete(hierarchy);
		return NULL;
	}
	return hierarchy;
}

void hierarchy__delete(struct hierarchy *hierarchy)
{
	if (!hierarchy)
		return;
	intern__exit(&hierarchy->branches);
	free(hierarchy->sorted);
	free(hierarchy);
}

const struct hierarchy_node *hierarchy__root(const struct hierarchy *hierarchy)
{
	return &hierarchy->root;
}

const struct hierarchy_node *hierarchy__find(const struct hierarchy *hierarchy, u64 id)
{
	s64 index = intern__find(&hierarchy->branches, &id, sizeof(id));

	return index < 0 ? NULL : intern__value(&hierarchy->branches, index);
}

const char *hierarchy__mark(const struct hists_row *row, enum sort_key key)
{
	if (key != SORT_SYM && key != SORT_SYMOFF)
		return "";
	return row->frame && row->frame->flags & FRAME_KERNEL ? "[k] " : "[.] ";
}
