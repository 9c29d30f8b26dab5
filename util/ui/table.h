/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_TABLE_H
#define XTOP_UI_TABLE_H

#include <stdatomic.h>

#include "util/ui/feed.h"
#include "util/ui/outline.h"
#include "util/ui/scope.h"

struct table_settings {
	double percent_limit;
	u32 entries; /* the most to list, in a hierarchy under each parent; 0 is all */
	bool hierarchy;
	bool show_samples;
	bool show_period;
	bool by_self; /* in order of Self even where there are Children */
	bool merged;  /* one row for each piece of code, whichever threads ran it */
};

struct table_entry {
	u64 id;
	struct hists_row row; /* in a hierarchy: with the weights of all below */
	float self;	      /* these four are percentages of the event */
	float children;
	float base_self;
	float base_children;
	u32 level;
	u32 nr_below; /* the entries that follow and belong to it */
	bool has_trees;
	struct calltree *trees[2]; /* by direction */
};

/*
 * One picture of the histogram, narrowed and ordered for display, with the call
 * trees of the rows that are open. The worker makes it; then any thread may read it.
 */
struct table {
	ARRAY(struct table_entry) entries;
	struct table_settings settings;
	struct sort_order sort;
	int widths[NR_SORT_KEYS]; /* that each column would like */
	bool has_samples;	  /* in the event, whatever the scope */
	bool has_callchains;
	bool has_children;
	u8 decimals; /* of the periods */
	bool has_baseline;
};

struct table_request {
	struct scope scope;
	struct table_settings settings;
	const struct folds *folds;
	const atomic_bool *unwanted; /* once it is set, the remaining trees are left out */
};

/* The keys of @sort that are left when threads are merged; perhaps none. */
struct sort_order sort_order__merged(const struct sort_order *sort);

/* Returns NULL without memory. */
struct table *table__new(const struct feed *feed, const struct table_request *request);
void table__delete(struct table *table);

/* Whether @entry is a whole row, and not a group of them. */
static inline bool table__is_leaf(const struct table *table, const struct table_entry *entry)
{
	return !table->settings.hierarchy || entry->level == table->sort.nr - 1;
}

#endif /* XTOP_UI_TABLE_H */
