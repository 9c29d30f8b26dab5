// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/hists-text.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/array.h"
#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/profile/writer/calltree-text.h"
#include "util/profile/writer/hierarchy-text.h"

#define PERCENT_WIDTH 8
#define SAMPLES_WIDTH 12
#define GAP "  "
#define SYMBOL_MARK_WIDTH 4
/* A longer cell pushes the rest of its own row along, not every row. */
#define COLUMN_WIDTH_MAX 60

struct table {
	const struct hists_view *view;
	const struct hists_style *style;
	FILE *out;
	size_t nr_rows;
	int widths[NR_SORT_KEYS];
};

void hists_text__print_run(const struct hists_run *run, FILE *out)
{
	fputs("# ", out);
	text__print(out, run->source, 0);
	fprintf(out, ": %" PRIu64 " samples", run->samples);
	if (run->elapsed_ns)
		fprintf(out, " in %s (%.0f/s)", text__duration(run->elapsed_ns).text,
			(double)run->samples * NSEC_PER_SEC / run->elapsed_ns);
	fprintf(out, ", lost %" PRIu64 ", dropped %" PRIu64 ", late %" PRIu64 "%s\n",
		run->health.lost, run->health.dropped, run->health.late,
		run->health.truncated ? ", input damaged" : "");
	extent__print(&run->extent, out);
}

static void table__measure(struct table *table)
{
	const struct sort_order *sort = &table->view->sort;
	struct hists_cell cell;

	for (u32 column = 0; column < sort->nr; column++) {
		enum sort_key key = sort->keys[column];
		int mark = key == SORT_SYM ? SYMBOL_MARK_WIDTH : 0,
		    width = strlen(sort_key__heading(key));

		for (size_t i = 0; i < table->nr_rows && width < COLUMN_WIDTH_MAX; i++) {
			int needed = mark + text__width(hists_row__cell(&table->view->rows[i], key,
									&cell));

			width = max(width, needed);
		}
		table->widths[column] = min(width, COLUMN_WIDTH_MAX);
	}
}

/* The last column is not padded. */
static int table__padding(const struct table *table, u32 column)
{
	return column + 1 < table->view->sort.nr ? table->widths[column] : 0;
}

static void print_dots(FILE *out, const char *before, int nr)
{
	fputs(before, out);
	while (nr--)
		fputc('.', out);
}

static void table__print_headings(const struct table *table)
{
	const struct hists_view *view = table->view;
	FILE *out = table->out;

	fputs(view->has_children ? "# Children      Self" : "# Overhead", out);
	if (table->style->show_samples)
		fprintf(out, GAP "%*s", SAMPLES_WIDTH, "Samples");
	for (u32 column = 0; column < view->sort.nr; column++)
		fprintf(out, GAP "%-*s", table__padding(table, column),
			sort_key__heading(view->sort.keys[column]));

	print_dots(out, "\n# ", PERCENT_WIDTH);
	if (view->has_children)
		print_dots(out, GAP, PERCENT_WIDTH);
	if (table->style->show_samples)
		print_dots(out, GAP, SAMPLES_WIDTH);
	for (u32 column = 0; column < view->sort.nr; column++)
		print_dots(out, GAP, table->widths[column]);
	fputs("\n#\n", out);
}

static void table__print_percent(const struct table *table, u64 period)
{
	fprintf(table->out, GAP "%*.2f%%", PERCENT_WIDTH - 1,
		percent__of(period, table->view->period));
}

static void table__print_row(const struct table *table, const struct hists_row *row)
{
	const struct sort_order *sort = &table->view->sort;
	struct hists_cell cell;

	if (table->view->has_children)
		table__print_percent(table, row->children_period);
	table__print_percent(table, row->period);
	if (table->style->show_samples)
		fprintf(table->out, GAP "%*" PRIu64, SAMPLES_WIDTH, row->samples);
	for (u32 column = 0; column < sort->nr; column++) {
		int padding = table__padding(table, column);

		fputs(GAP, table->out);
		if (sort->keys[column] == SORT_SYM) {
			fputs(row->frame->flags & FRAME_KERNEL ? "[k] " : "[.] ", table->out);
			padding -= SYMBOL_MARK_WIDTH;
		}
		text__print(table->out, hists_row__cell(row, sort->keys[column], &cell), padding);
	}
	fputc('\n', table->out);
}

/* The rows that can have a branch above the limit come first, as they are sorted by its weight. */
static int table__build_trees(const struct table *table, struct hists *hists, u32 event,
			      struct calltree **trees)
{
	const struct hists_view *view = table->view;
	const struct hists_style heavy = { .percent_limit = table->style->tree_limit,
					   .entries = table->nr_rows };
	bool callees = table->style->trees == TREES_AUTO ? view->has_children :
							   table->style->trees == TREES_DOWN;
	const struct hists_trees which = {
		.event = event,
		.direction = callees ? CALLTREE_CALLEES : CALLTREE_CALLERS,
		.self_only = !view->has_children,
		.bounded = true,
		.min_value = view->period * table->style->tree_limit / 100,
	};

	if (table->style->trees == TREES_NONE || !view->has_callchains || !table->nr_rows)
		return 0;
	return hists__calltrees(hists, &which, view->rows, hists_style__nr_rows(&heavy, view),
				trees);
}

static int compare_times(const void *left, const void *right)
{
	const struct hists_row *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(a->origin.time, b->origin.time) ?:
		       compare_values((uintptr_t)a, (uintptr_t)b);
}

/* The rows in the order that they are printed in, to free(). NULL without memory. */
static const struct hists_row **table__order_rows(const struct table *table)
{
	const struct hists_row **rows = calloc(table->nr_rows + 1, sizeof(*rows));

	for (size_t i = 0; rows && i < table->nr_rows; i++)
		rows[i] = &table->view->rows[i];
	if (rows && table->view->sort.oldest_first)
		qsort(rows, table->nr_rows, sizeof(*rows), compare_times);
	return rows;
}

static int table__print(struct table *table, struct calltree *const *trees)
{
	const struct hists_row **rows = table__order_rows(table);
	const struct hists_view *view = table->view;

	if (!rows)
		return -ENOMEM;
	table__measure(table);
	if (!table->style->rows_only)
		table__print_headings(table);
	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct calltree *tree = trees[rows[i] - view->rows];

		table__print_row(table, rows[i]);
		if (tree)
			calltree__print(tree, view->period, table->style->tree_branches,
					table->out);
	}
	fputc('\n', table->out);
	free(rows);
	return 0;
}

int hists_text__print_event(struct hists *hists, u32 event, const struct hists_view *view,
			    const struct hists_style *style, FILE *out)
{
	struct table table = { .view = view,
			       .style = style,
			       .out = out,
			       .nr_rows = style->hierarchy ? view->nr_rows :
							     hists_style__nr_rows(style, view) };
	struct calltree **trees;
	int ret;

	if (!style->rows_only) {
		fprintf(out, "#\n# Samples: %" PRIu64 " of event '", view->samples);
		text__print(out, view->name, 0);
		fprintf(out, "'\n# Event count (approx.): %s\n#\n",
			text__decimal(view->period, view->decimals).text);
	}
	trees = calloc(table.nr_rows + 1, sizeof(*trees));
	if (!trees)
		return -ENOMEM;
	ret = table__build_trees(&table, hists, event, trees);
	if (!ret)
		ret = style->hierarchy ? hierarchy_text__print(view, style, trees, out) :
					 table__print(&table, trees);
	for (size_t i = 0; i < table.nr_rows; i++)
		calltree__delete(trees[i]);
	free(trees);
	return ret;
}
