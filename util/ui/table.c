// SPDX-License-Identifier: GPL-2.0
#include "util/ui/table.h"

#include <float.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/profile/hierarchy.h"
#include "util/base/percent.h"
#include "util/base/text.h"

/* The call trees of all open rows together have about this many tips at most. */
#define TREE_TIPS_MAX 8000
/* The longest flat table. Laying out one with every row open must not hold up the keys. */
#define ROWS_MAX 50000
/* Trees are made in batches. Between them new samples get in, and the work can be given up. */
#define BATCHES_MAX 16
#define BATCH_ROWS_MIN 16

/* The rows of a view that are in scope. */
struct selection {
	ARRAY(struct hists_row) rows;
	u64 period; /* of the whole view */
};

static float share_of(u64 period, const struct selection *selection)
{
	return percent__of(period, selection->period);
}

struct sort_order sort_order__merged(const struct sort_order *sort)
{
	struct sort_order merged = {};

	for (u32 i = 0; i < sort->nr; i++)
		if (sort_key__is_of_code(sort->keys[i]))
			merged.keys[merged.nr++] = sort->keys[i];
	return merged;
}

/* Each stack is one thread's, so Children adds up over threads as Self does. */
static int selection__merge(struct selection *selection)
{
	struct hists_row *rows = selection->rows.items;
	struct idmap by_id = {};
	size_t nr = 0;
	int ret = 0;

	for (size_t i = 0; !ret && i < selection->rows.nr; i++) {
		u64 id = hists_row__pooled_id(&rows[i]);
		struct hists_row *sum = idmap__get(&by_id, id);

		if (sum) {
			sum->samples += rows[i].samples;
			sum->period += rows[i].period;
			sum->children_period += rows[i].children_period;
			continue;
		}
		rows[nr] = rows[i];
		rows[nr].id = id;
		rows[nr].origin = ORIGIN_NAMED(NULL);
		ret = idmap__set(&by_id, id, &rows[nr++]);
	}
	selection->rows.nr = nr;
	idmap__exit(&by_id);
	return ret;
}

static int compare_by_self(const void *left, const void *right)
{
	const struct hists_row *a = left, *b = right;

	return compare_values(b->period, a->period)			      ?:
		       compare_values(b->children_period, a->children_period) ?:
		       compare_values(a->id, b->id);
}

static int compare_by_children(const void *left, const void *right)
{
	const struct hists_row *a = left, *b = right;

	return compare_values(b->children_period, a->children_period) ?: compare_by_self(a, b);
}

static int selection__fill(struct selection *selection, const struct hists_view *view,
			   const struct scope *scope, const struct table_settings *settings)
{
	selection->period = view->period;
	for (size_t i = 0; i < view->nr_rows; i++)
		if (scope__admits_row(scope, &view->rows[i], &view->sort) &&
		    array__push(&selection->rows, view->rows[i]))
			return -ENOMEM;
	if (settings->merged && selection__merge(selection))
		return -ENOMEM;
	if (settings->by_self)
		array__sort(&selection->rows, compare_by_self);
	else if (settings->merged)
		array__sort(&selection->rows, compare_by_children);
	return 0;
}

/* Leaves out an entry that is too small. */
static int table__add(struct table *table, const struct table_entry *entry)
{
	bool by_children = table->has_children && !table->settings.by_self;
	float now = by_children ? entry->children : entry->self;
	float then = by_children ? entry->base_children : entry->base_self;

	if (max(now, then) < table->settings.percent_limit)
		return 0;
	return array__push(&table->entries, *entry);
}

static size_t table__at_most(const struct table *table, size_t nr)
{
	size_t most = table->settings.entries;

	return most ? min(nr, most) : nr;
}

static struct table_entry entry_of_row(const struct hists_row *row, const struct selection *now)
{
	return (struct table_entry){
		.id = row->id,
		.row = *row,
		.self = share_of(row->period, now),
		.children = share_of(row->children_period, now),
	};
}

static struct table_entry entry_of_gone_row(const struct hists_row *row)
{
	struct table_entry entry = { .id = row->id, .row = *row };

	entry.row.samples = entry.row.period = entry.row.children_period = 0;
	return entry;
}

static int table__add_row(struct table *table, struct table_entry entry,
			  const struct hists_row *old, const struct selection *base)
{
	if (old) {
		entry.base_self = share_of(old->period, base);
		entry.base_children = share_of(old->children_period, base);
	}
	return table__add(table, &entry);
}

/* Rows that have gone since the baseline come last: that they went is news. */
static int table__add_flat(struct table *table, const struct selection *now,
			   const struct selection *base)
{
	struct idmap old = {};
	int ret = 0;

	array__for_each(row, &base->rows)
		ret = ret ?: idmap__set(&old, row->id, row);
	for (size_t i = 0; i < now->rows.nr && i < ROWS_MAX && !ret; i++) {
		const struct hists_row *row = &now->rows.items[i];

		ret = table__add_row(table, entry_of_row(row, now), idmap__remove(&old, row->id),
				     base);
	}
	for (size_t i = 0; i < base->rows.nr && now->rows.nr < ROWS_MAX && !ret; i++) {
		const struct hists_row *row = &base->rows.items[i];

		if (idmap__get(&old, row->id))
			ret = table__add_row(table, entry_of_gone_row(row), row, base);
	}
	idmap__exit(&old);
	table->entries.nr = table__at_most(table, min(table->entries.nr, (size_t)ROWS_MAX));
	return ret;
}

struct comparison {
	const struct selection *now;
	const struct selection *base;
	struct hierarchy *tree;
	struct hierarchy *base_tree;
};

static int table__add_level(struct table *table, const struct comparison *cmp,
			    const struct hierarchy_node *parent, const struct hierarchy_node *old);

/* Either node may be NULL, but not both. */
static int table__add_node(struct table *table, const struct comparison *cmp,
			   const struct hierarchy_node *node, const struct hierarchy_node *old)
{
	const struct hierarchy_node *either = node ?: old;
	struct table_entry entry = entry_of_gone_row(either->row);
	size_t index = table->entries.nr;
	int ret;

	entry.id = either->id;
	entry.level = either->level;
	if (node) {
		entry.row.samples = node->samples;
		entry.row.period = node->period;
		entry.self = share_of(node->period, cmp->now);
	}
	if (old)
		entry.base_self = share_of(old->period, cmp->base);
	ret = table__add(table, &entry);
	if (ret || table->entries.nr == index)
		return ret;
	ret = table__add_level(table, cmp, node, old);
	table->entries.items[index].nr_below = table->entries.nr - index - 1;
	return ret;
}

static int table__add_level(struct table *table, const struct comparison *cmp,
			    const struct hierarchy_node *parent, const struct hierarchy_node *old)
{
	int ret = 0;

	for (u32 i = 0; parent && i < table__at_most(table, parent->nr_children) && !ret; i++)
		ret = table__add_node(table, cmp, parent->children[i],
				      hierarchy__find(cmp->base_tree, parent->children[i]->id));
	for (u32 i = 0; old && i < table__at_most(table, old->nr_children) && !ret; i++)
		if (!hierarchy__find(cmp->tree, old->children[i]->id))
			ret = table__add_node(table, cmp, NULL, old->children[i]);
	return ret;
}

static int table__add_hierarchy(struct table *table, const struct selection *now,
				const struct selection *base)
{
	struct comparison cmp = {
		.now = now,
		.base = base,
		.tree = hierarchy__new(&table->sort, now->rows.items, now->rows.nr),
		.base_tree = hierarchy__new(&table->sort, base->rows.items, base->rows.nr),
	};
	int ret = -ENOMEM;

	if (cmp.tree && cmp.base_tree)
		ret = table__add_level(table, &cmp, hierarchy__root(cmp.tree),
				       hierarchy__root(cmp.base_tree));
	hierarchy__delete(cmp.tree);
	hierarchy__delete(cmp.base_tree);
	return ret;
}

static void table__measure(struct table *table)
{
	for (u32 i = 0; i < table->sort.nr; i++) {
		enum sort_key key = table->sort.keys[i];
		int width = strlen(sort_order__heading(&table->sort, key));
		struct hists_cell cell;

		array__for_each(entry, &table->entries) {
			int mark = strlen(hierarchy__mark(&entry->row, key));

			width = max(width,
				    mark + text__width(hists_row__cell(&entry->row, key, &cell)));
		}
		table->widths[i] = width;
	}
}

/* The rows whose trees are wanted. */
struct open_rows {
	ARRAY(struct hists_row) rows;
	ARRAY(struct table_entry *) entries;
};

static int open_rows__find(struct open_rows *open, struct table *table, const struct folds *folds)
{
	struct fold path[NR_SORT_KEYS];

	for (size_t i = 0; i < table->entries.nr; i++) {
		struct table_entry *entry = &table->entries.items[i];
		u32 level = entry->level;

		path[level] = folds__get(folds, entry->id, level ? &path[level - 1] : NULL, false);
		if (!path[level].open)
			i += entry->nr_below;
		else if (table__is_leaf(table, entry) && (array__push(&open->rows, entry->row) ||
							  array__push(&open->entries, entry)))
			return -ENOMEM;
	}
	return 0;
}

static u64 open_rows__min_value(const struct open_rows *open, bool children)
{
	double sum = 0, least = (double)DBL_MAX;

	array__for_each(row, &open->rows) {
		double weight = children ? row->children_period : row->period;

		sum += weight;
		least = min(least, weight);
	}
	return max(sum / TREE_TIPS_MAX, least * OUTLINE_MIN_SHARE);
}

static int open_rows__add_trees(struct open_rows *open, size_t first, size_t nr,
				struct hists *hists, const struct hists_trees *which)
{
	struct calltree **trees = calloc(nr, sizeof(*trees));
	int ret;

	if (!trees)
		return -ENOMEM;
	ret = hists__calltrees(hists, which, open->rows.items + first, nr, trees);
	for (size_t i = 0; !ret && i < nr; i++) {
		open->entries.items[first + i]->trees[which->direction] = trees[i];
		open->entries.items[first + i]->has_trees = true;
	}
	free(trees);
	return ret;
}

static bool is_in_scope(const struct origin *origin, const void *scope)
{
	return scope__admits_thread(scope, origin);
}

static int table__add_trees(struct table *table, struct hists *hists,
			    const struct table_request *request)
{
	struct hists_trees which = { .event = request->scope.event,
				     .self_only = !table->has_children,
				     .pools = table->settings.merged ? is_in_scope : NULL,
				     .context = &request->scope };
	struct open_rows open = {};
	int ret = open_rows__find(&open, table, request->folds);
	size_t batch = max(open.rows.nr / BATCHES_MAX + 1, (size_t)BATCH_ROWS_MIN);

	if (open.rows.nr)
		which.min_value = open_rows__min_value(&open, table->has_children);
	for (size_t i = 0; i < open.rows.nr && !ret && !atomic_load(request->unwanted);
	     i += batch) {
		size_t nr = min(batch, open.rows.nr - i);

		which.direction = CALLTREE_CALLERS;
		ret = open_rows__add_trees(&open, i, nr, hists, &which);
		which.direction = CALLTREE_CALLEES;
		if (!ret && table->has_children)
			ret = open_rows__add_trees(&open, i, nr, hists, &which);
	}
	array__exit(&open.rows);
	array__exit(&open.entries);
	return ret;
}

static int table__fill(struct table *table, const struct hists_view *view,
		       const struct hists_view *baseline, const struct scope *scope)
{
	bool hierarchy = table->settings.hierarchy;
	struct selection now = {}, base = {};
	int ret = selection__fill(&now, view, scope, &table->settings);

	table->sort = table->settings.merged ? sort_order__merged(&view->sort) : view->sort;
	table->has_samples = view->samples || view->period;
	table->has_callchains = view->has_callchains;
	table->decimals = view->decimals;
	table->has_children = view->has_children && !hierarchy;
	table->has_baseline = baseline;
	if (!ret && baseline)
		ret = selection__fill(&base, baseline, scope, &table->settings);
	if (!ret)
		ret = (hierarchy ? table__add_hierarchy : table__add_flat)(table, &now, &base);
	table__measure(table);
	array__exit(&now.rows);
	array__exit(&base.rows);
	return ret;
}

struct table *table__new(const struct feed *feed, const struct table_request *request)
{
	const struct scope *scope = &request->scope;
	const struct hists_view *view = feed__view(feed, scope->event);
	struct table *table = calloc(1, sizeof(*table));

	if (!table)
		return NULL;
	table->settings = request->settings;
	if (!view)
		return table;
	if (table__fill(table, view, feed__baseline(feed, scope->event), scope) ||
	    (table->has_callchains && table__add_trees(table, feed->hists, request))) {
		table__delete(table);
		return NULL;
	}
	if (!table->settings.hierarchy && table->entries.nr == ROWS_MAX)
		notes__add(
			feed->notes,
			"The browser lists only the %d heaviest rows. Filter or zoom to reach the others.",
			ROWS_MAX);
	return table;
}

void table__delete(struct table *table)
{
	if (!table)
		return;
	array__for_each(entry, &table->entries)
		for (size_t i = 0; i < ARRAY_SIZE(entry->trees); i++)
			if (entry->trees[i])
				calltree__delete(entry->trees[i]);
	array__exit(&table->entries);
	free(table);
}
