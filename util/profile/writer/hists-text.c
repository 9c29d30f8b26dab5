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
#include "util/profile/hierarchy.h"
#include "util/profile/writer/hierarchy-text.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12
#define GAP "  "
/* A longer cell pushes the rest of its own row along, not every row. */
#define COLUMN_WIDTH_MAX 60

struct table {
	struct grid grid;
	const struct hists_view *view; /* of the event that orders the rows, and has the trees */
	const struct hists_style *style;
	FILE *out;
	struct column_list columns;
	int widths[NR_COLUMNS]; /* of one cell; a column of weights has one for each event */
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

static void column_list__add_all(struct column_list *list, const enum sort_key *keys, u32 nr)
{
	for (u32 i = 0; i < nr; i++)
		column_list__add(list, keys[i]);
}

/* In perf's order. */
static void table__choose_columns(struct table *table)
{
	const struct hists_style *style = table->style;
	const struct columns *given = &style->columns;
	struct column_list all = {};

	if (given->strict)
		all = given->fields;
	else
		column_list__add_all(&all, (enum sort_key[]){ SORT_CHILDREN, SORT_OVERHEAD }, 2);
	if (style->show_modes)
		column_list__add_all(&all, (enum sort_key[]){ SORT_OVERHEAD_SYS, SORT_OVERHEAD_US },
				     2);
	if (style->show_samples)
		column_list__add(&all, SORT_SAMPLES);
	if (style->show_period)
		column_list__add(&all, SORT_PERIOD);
	column_list__add_all(&all, given->fields.keys, given->fields.nr);
	column_list__add_all(&all, given->sorted.keys, given->sorted.nr);
	column_list__add_all(&all, table->view->sort.keys, table->view->sort.nr);
	for (u32 i = 0; i < all.nr; i++)
		column_list__add(&table->columns,
				 all.keys[i] != SORT_CHILDREN || table->view->has_children ?
					 all.keys[i] :
					 SORT_OVERHEAD);
}

static const char *table__heading(const struct table *table, enum sort_key key)
{
	if (key == SORT_OVERHEAD && table->view->has_children)
		return "Self";
	return sort_order__heading(&table->view->sort, key);
}

static int table__measure(const struct table *table, enum sort_key key)
{
	int width = text__width(table__heading(table, key));
	struct hists_cell cell;

	if (key >= NR_SORT_KEYS)
		return key == SORT_SAMPLES || key == SORT_PERIOD ? COUNT_WIDTH : PERCENT_WIDTH;
	for (size_t i = 0; i < table->grid.lines.nr && width < COLUMN_WIDTH_MAX; i++) {
		const struct hists_row *row = table->grid.lines.items[i].any;
		int needed = strlen(hierarchy__mark(row, key)) +
			     text__width(hists_row__cell(row, key, &cell));

		width = max(width, needed);
	}
	return min(width, COLUMN_WIDTH_MAX);
}

static size_t table__nr_cells(const struct table *table, u32 column)
{
	return table->columns.keys[column] < NR_SORT_KEYS ? 1 : table->grid.nr_events;
}

/* The width of all its cells, with the gaps between them. */
static int table__span(const struct table *table, u32 column)
{
	return table__nr_cells(table, column) * (table->widths[column] + strlen(GAP)) - strlen(GAP);
}

static void table__begin_cell(const struct table *table, bool first)
{
	if (!table->style->separator || !first)
		fputs(table->style->separator ?: GAP, table->out);
}

/* As in perf, a separator within a name becomes a dot. */
static void table__print_separated(const struct table *table, const char *text)
{
	const char *separator = table->style->separator;

	for (const char *at; (at = strstr(text, separator)); text = at + strlen(separator)) {
		text__write(table->out, text, at - text);
		fputc('.', table->out);
	}
	text__print(table->out, text, 0);
}

static void table__print_text(const struct table *table, u32 column, const char *mark,
			      const char *text)
{
	int width = max(table->widths[column] - (int)strlen(mark), 0);
	char fitted[1024];

	fputs(mark, table->out);
	if (table->style->separator) {
		table__print_separated(table, text);
		return;
	}
	if (table->style->widths[column]) {
		text__fit(fitted, sizeof(fitted), text, width);
		text = fitted;
	}
	text__print(table->out, text, column + 1 < table->columns.nr ? width : 0);
}

static void table__print_headings(const struct table *table)
{
	FILE *out = table->out;

	fputs("# ", out);
	for (u32 column = 0; column < table->columns.nr; column++) {
		enum sort_key key = table->columns.keys[column];
		size_t nr = table->style->separator ? table__nr_cells(table, column) : 1;

		for (size_t i = 0; i < nr; i++) {
			if (column || i)
				table__begin_cell(table, false);
			if (key < NR_SORT_KEYS || table->style->separator)
				table__print_text(table, column, "", table__heading(table, key));
			else
				fprintf(out, "%*s", table__span(table, column),
					table__heading(table, key));
		}
	}
	fputc('\n', out);
	if (table->style->separator)
		return;
	for (u32 column = 0; column < table->columns.nr; column++) {
		fputs(column ? GAP : "# ", out);
		for (int nr = table__span(table, column); nr; nr--)
			fputc('.', out);
	}
	fputs("\n#\n", out);
}

static void table__print_weight(const struct table *table, u32 column, const struct grid_line *line,
				size_t event)
{
	enum sort_key key = table->columns.keys[column];
	int width = table->style->separator ? 0 : table->widths[column];
	u64 weight = grid__weight(&table->grid, line, event, key);

	if (key == SORT_SAMPLES)
		fprintf(table->out, "%*" PRIu64, width, weight);
	else if (key == SORT_PERIOD)
		fprintf(table->out, "%*s", width,
			text__decimal(weight, table->grid.events[event].view->decimals).text);
	else
		fprintf(table->out, "%*.2f%%", max(width - 1, 0),
			percent__of(weight, table->grid.events[event].view->period));
}

static void table__print_line(const struct table *table, const struct grid_line *line)
{
	struct hists_cell cell;

	for (u32 column = 0; column < table->columns.nr; column++) {
		enum sort_key key = table->columns.keys[column];

		for (size_t event = 0; event < table__nr_cells(table, column); event++) {
			table__begin_cell(table, !column && !event);
			if (key >= NR_SORT_KEYS)
				table__print_weight(table, column, line, event);
			else
				table__print_text(table, column, hierarchy__mark(line->any, key),
						  hists_row__cell(line->any, key, &cell));
		}
	}
	fputc('\n', table->out);
}

/* The rows that can have a branch above the limit come first, as they are sorted by its weight. */
static int table__build_trees(const struct table *table, struct hists *hists,
			      struct calltree **trees)
{
	const struct hists_style *style = table->style;
	const struct hists_view *view = table->view;
	double limit = style->tree.layout == CALLTREE_FRACTAL ? 0 : style->tree.limit;
	const struct hists_style heavy = {
		.percent_limit = style->hierarchy ? limit : max(limit, style->percent_limit),
		.entries = style->hierarchy ? 0 : style->entries,
	};
	bool callees = style->trees == TREES_AUTO ? view->has_children : style->trees == TREES_DOWN;
	const struct hists_trees which = {
		.event = table->grid.events[table->grid.first].event,
		.direction = callees ? CALLTREE_CALLEES : CALLTREE_CALLERS,
		.self_only = !view->has_children,
		.own_whole = calltree_style__lists_paths(&style->tree),
		.key = style->tree.key,
		.bounded = true,
		.min_value = view->period * limit / 100,
	};

	if (style->trees == TREES_NONE || !view->has_callchains)
		return 0;
	return hists__calltrees(hists, &which, view->rows, hists_style__nr_rows(&heavy, view),
				trees);
}

static int table__print(struct table *table, struct calltree *const *trees)
{
	const struct hists_style *style = table->style;

	if (grid__fill(&table->grid, style))
		return -ENOMEM;
	table__choose_columns(table);
	for (u32 column = 0; column < table->columns.nr; column++)
		table->widths[column] = style->widths[column] ?:
						table__measure(table, table->columns.keys[column]);
	if (!style->rows_only)
		table__print_headings(table);
	array__for_each(line, &table->grid.lines) {
		const struct hists_row *row = grid__row(&table->grid, line, table->grid.first);
		const struct calltree *tree = row ? trees[row - table->view->rows] : NULL;

		table__print_line(table, line);
		if (tree && calltree__print(tree, table->view->period, table->view->decimals,
					    &style->tree, table->out))
			return -ENOMEM;
	}
	fputc('\n', table->out);
	return 0;
}

void hists_text__print_totals(const struct event_view *events, size_t nr, FILE *out)
{
	u64 samples = 0;

	for (size_t i = 0; i < nr; i++)
		samples += events[i].view->samples;
	fprintf(out, "#\n# Samples: %" PRIu64 " of event%s '", samples, nr > 1 ? "s" : "");
	for (size_t i = 0; i < nr; i++) {
		fputs(i ? ", " : "", out);
		text__print(out, events[i].view->name, 0);
	}
	fputs("'\n# Event count (approx.):", out);
	for (size_t i = 0; i < nr; i++)
		fprintf(out, "%s %s", i ? "," : "",
			text__decimal(events[i].view->period, events[i].view->decimals).text);
	fputs("\n#\n", out);
}

int hists_text__print_events(struct hists *hists, const struct event_view *events, size_t nr,
			     const struct hists_style *style, FILE *out)
{
	size_t first = style->group_order < nr ? style->group_order : 0;
	struct table table = { .grid = { .events = events, .nr_events = nr, .first = first },
			       .view = events[first].view,
			       .style = style,
			       .out = out };
	struct calltree **trees = calloc(table.view->nr_rows + 1, sizeof(*trees));
	int ret;

	if (!trees)
		return -ENOMEM;
	if (!style->rows_only)
		hists_text__print_totals(events, nr, out);
	ret = table__build_trees(&table, hists, trees);
	if (!ret)
		ret = style->hierarchy ? hierarchy_text__print(table.view, style, trees, out) :
					 table__print(&table, trees);
	for (size_t i = 0; i < table.view->nr_rows; i++)
		calltree__delete(trees[i]);
	free(trees);
	grid__exit(&table.grid);
	return ret;
}
