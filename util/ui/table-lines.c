// SPDX-License-Identifier: GPL-2.0
#include "util/ui/table-lines.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <math.h>

#include "util/base/text.h"
#include "util/profile/hierarchy.h"

#define SIGN_WIDTH 2
#define NUMBER_WIDTH 8
#define PERIOD_WIDTH 13
#define GAP 2
/* What the other columns leave for the last, if they can without getting narrower than this. */
#define LAST_COLUMN_WIDTH 26
#define NARROWEST_COLUMN 7
/* In percentage points: changes that round to nothing, and those worth a colour. */
#define NO_CHANGE 0.005
#define NOTABLE_CHANGE 0.5

/* Returns whether there was anything to list. */
static bool lay_out_tree(struct outline *outline, const struct outline_line *parent,
			 const char *label, const struct calltree *tree, double percent)
{
	const struct table_entry *entry = parent->row;
	const struct calltree_node *top = tree ? calltree__root(tree) : NULL;
	struct outline_line line;

	/* The row names its function already. */
	if (top && top->nr_children == 1 && entry->row.sym)
		top = top->children;
	if (!top || top->value - top->self <= top->value * OUTLINE_MIN_SHARE)
		return false;
	line = outline__add_label(outline, parent, label, true);
	if (line.fold.open)
		outline__add_tree(outline, &line, top, percent);
	return true;
}

static void lay_out_trees(const struct table *table, struct outline *outline,
			  const struct outline_line *line)
{
	const struct table_entry *entry = line->row;
	double percent = table->has_children ? entry->children : entry->self;
	bool any;

	if (!entry->has_trees) {
		outline__add_label(outline, line, "reading the stacks...", false);
		return;
	}
	any = lay_out_tree(outline, line, "callees", entry->trees[CALLTREE_CALLEES], percent);
	any |= lay_out_tree(outline, line, "callers", entry->trees[CALLTREE_CALLERS], percent);
	if (!any)
		outline__add_label(outline, line, "no callers were recorded", false);
}

int table__lay_out(const struct table *table, struct outline *outline)
{
	struct outline_line path[NR_SORT_KEYS];
	bool incomplete = false;

	outline__begin(outline);
	for (size_t i = 0; i < table->entries.nr; i++) {
		const struct table_entry *entry = &table->entries.items[i];
		struct outline_line *line = &path[entry->level];
		bool leaf = table__is_leaf(table, entry);

		*line = outline__add_row(outline, entry->level ? line - 1 : NULL, entry->id, entry,
					 leaf ? table->has_callchains : entry->nr_below);
		if (!line->fold.open) {
			i += entry->nr_below;
		} else if (leaf) {
			lay_out_trees(table, outline, line);
			incomplete |= !entry->has_trees;
		}
	}
	return outline__end(outline) ?: incomplete;
}

static int numbers_width(const struct table *table)
{
	int nr = (1 + table->has_children) * (1 + table->has_baseline);

	return SIGN_WIDTH + (nr + table->settings.show_samples) * (NUMBER_WIDTH + 1) +
	       table->settings.show_period * (PERIOD_WIDTH + 1);
}

struct table_columns table__columns(const struct table *table, int width)
{
	struct table_columns columns = { .table = table };
	int last = (int)table->sort.nr - 1, excess = numbers_width(table) + 1 - width;

	for (int i = 0; i < last; i++) {
		columns.widths[i] = table->widths[i];
		excess += table->widths[i] + GAP;
	}
	if (last > 0)
		excess += min(table->widths[last], LAST_COLUMN_WIDTH);
	for (; last > 0 && excess > 0; excess--) {
		int *widest = columns.widths;

		for (int i = 1; i < last; i++)
			if (columns.widths[i] > *widest)
				widest = &columns.widths[i];
		if (*widest <= NARROWEST_COLUMN)
			break;
		--*widest;
	}
	return columns;
}

static void draw_key(const struct table_columns *columns, u32 index, enum style style,
		     const char *mark, const char *text, struct pen *pen)
{
	const struct table *table = columns->table;
	int end = pen->x + columns->widths[index];

	pen__text(pen, STYLE_FAINT, mark);
	if (table->settings.hierarchy || index == table->sort.nr - 1) {
		pen__text(pen, style, text);
	} else {
		pen__cell(pen, style, text, end - pen->x);
		pen->x = end + GAP;
	}
}

static void draw_number_heading(const char *heading, bool with_change, struct pen *pen)
{
	pen__printf(pen, STYLE_HEADING, "%*s ", NUMBER_WIDTH, heading);
	if (with_change)
		pen__printf(pen, STYLE_HEADING, "%*s ", NUMBER_WIDTH, "Change");
}

void table_columns__draw_headings(const struct table_columns *columns, struct pen *pen)
{
	const struct table *table = columns->table;
	const char *self = table->settings.by_self ? "by Self" : "Self";

	pen->x += SIGN_WIDTH;
	if (table->has_children)
		draw_number_heading("Children", table->has_baseline, pen);
	draw_number_heading(table->has_children ? self : "Overhead", table->has_baseline, pen);
	if (table->settings.show_samples)
		draw_number_heading("Samples", false, pen);
	if (table->settings.show_period)
		pen__printf(pen, STYLE_HEADING, "%*s ", PERIOD_WIDTH, "Period");
	pen->x++;
	for (u32 i = 0; i < table->sort.nr; i++)
		draw_key(columns, i, STYLE_HEADING, i && table->settings.hierarchy ? " / " : "",
			 sort_order__heading(&table->sort, table->sort.keys[i]), pen);
}

static void draw_share(const struct table *table, float now, float then, struct pen *pen)
{
	enum style style = now > then ? STYLE_HOT : STYLE_WARM;
	float change = now - then;

	pen__printf(pen, style__of_percent(now), "%*.2f%% ", NUMBER_WIDTH - 1, now);
	if (!table->has_baseline)
		return;
	if (fabsf(change) < NO_CHANGE)
		pen__printf(pen, STYLE_FAINT, "%*s ", NUMBER_WIDTH, "=");
	else
		pen__printf(pen, fabsf(change) < NOTABLE_CHANGE ? STYLE_PLAIN : style, "%+*.2f%% ",
			    NUMBER_WIDTH - 1, change);
}

void table_columns__draw_line(const struct table_columns *columns, const struct outline_line *line,
			      struct pen *pen)
{
	const struct table *table = columns->table;
	const struct table_entry *entry = line->row;

	outline_line__draw(line, pen);
	if (line->kind != OUTLINE_ROW)
		return;
	if (table->has_children)
		draw_share(table, entry->children, entry->base_children, pen);
	draw_share(table, entry->self, entry->base_self, pen);
	if (table->settings.show_samples)
		pen__printf(pen, STYLE_PLAIN, "%*" PRIu64 " ", NUMBER_WIDTH, entry->row.samples);
	if (table->settings.show_period)
		pen__printf(pen, STYLE_PLAIN, "%*s ", PERIOD_WIDTH,
			    text__decimal(entry->row.period, table->decimals).text);
	pen->x++;
	for (u32 i = 0; i < table->sort.nr; i++) {
		enum sort_key key = table->sort.keys[i];
		struct hists_cell cell;

		if (!table->settings.hierarchy || i == entry->level)
			draw_key(columns, i, STYLE_PLAIN, hierarchy__mark(&entry->row, key),
				 hists_row__cell(&entry->row, key, &cell), pen);
	}
}
