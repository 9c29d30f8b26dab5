// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/grid.h"

#include <string.h>

const struct hists_row *grid__row(const struct grid *grid, const struct grid_line *line,
				  size_t event)
{
	return grid->rows ? idmap__get(&grid->rows[event], line->any->id) : line->any;
}

u64 grid__weight(const struct grid *grid, const struct grid_line *line, size_t event,
		 enum sort_key key)
{
	const struct hists_row *row = grid__row(grid, line, event);

	if (!row)
		return 0;
	switch (key) {
	case SORT_CHILDREN:
		return hists_view__weight(grid->events[event].view, row);
	case SORT_OVERHEAD_SYS:
		return row->kernel_period;
	case SORT_OVERHEAD_US:
		return row->period - row->kernel_period;
	case SORT_SAMPLES:
		return row->samples;
	default:
		return row->period;
	}
}

/* The @turn'th event in the order in which their weights count. */
static size_t grid__event_in_turn(const struct grid *grid, size_t turn)
{
	return turn ? turn - (turn <= grid->first) : grid->first;
}

static int grid__compare_weights(const struct grid *grid, const struct grid_line *a,
				 const struct grid_line *b, enum sort_key key)
{
	int order = 0;

	for (size_t turn = 0; !order && turn < grid->nr_events; turn++) {
		size_t event = grid__event_in_turn(grid, turn);

		order = compare_values(grid__weight(grid, b, event, key),
				       grid__weight(grid, a, event, key));
	}
	return order;
}

static int compare_cells(const struct hists_row *a, const struct hists_row *b, enum sort_key key)
{
	bool has_numbers = key >= SORT_FIELD || key == SORT_PID || key == SORT_TID ||
			   key == SORT_SRCLINE;
	struct hists_cell left, right;

	if (key == SORT_TIME)
		return compare_values(a->origin.time, b->origin.time);
	return (has_numbers ? strverscmp : strcmp)(hists_row__cell(a, key, &left),
						   hists_row__cell(b, key, &right));
}

static int compare_lines(const void *left, const void *right, void *arg)
{
	const struct grid_line *a = left, *b = right;
	const struct grid *grid = arg;
	int order = 0;

	for (u32 i = 0; !order && i < grid->rank->nr; i++) {
		enum sort_key key = grid->rank->keys[i];

		order = key < NR_SORT_KEYS ? compare_cells(a->any, b->any, key) :
					     grid__compare_weights(grid, a, b, key);
	}
	return order ?: compare_values(a->serial, b->serial);
}

static int grid__add(struct grid *grid, const struct hists_row *row)
{
	return array__push(&grid->lines, (struct grid_line){ row, grid->lines.nr });
}

/* As in perf, a row that the first event lacks is hidden by any percent limit. */
static int grid__add_others(struct grid *grid, const struct hists_style *style)
{
	grid->rows = calloc(grid->nr_events, sizeof(*grid->rows));
	if (!grid->rows)
		return -ENOMEM;
	for (size_t turn = 0; turn < grid->nr_events; turn++) {
		size_t event = grid__event_in_turn(grid, turn);
		struct hists_view *view = grid->events[event].view;

		for (struct hists_row *row = view->rows; row < view->rows + view->nr_rows; row++) {
			bool is_new = turn && !style->percent_limit &&
				      (!style->entries || grid->lines.nr < style->entries);

			for (size_t other = 0; is_new && other < grid->nr_events; other++)
				is_new = !idmap__get(&grid->rows[other], row->id);
			if (idmap__set(&grid->rows[event], row->id, row) ||
			    (is_new && grid__add(grid, row)))
				return -ENOMEM;
		}
	}
	return 0;
}

int grid__fill(struct grid *grid, const struct hists_style *style)
{
	static const struct column_list by_weight = { { SORT_CHILDREN, SORT_OVERHEAD }, 2 };
	const struct hists_view *view = grid->events[grid->first].view;
	size_t nr = hists_style__nr_rows(style, view);

	for (size_t i = 0; i < nr; i++)
		if (grid__add(grid, &view->rows[i]))
			return -ENOMEM;
	if (grid->nr_events > 1 && grid__add_others(grid, style))
		return -ENOMEM;
	grid->rank = style->columns.rank.nr ? &style->columns.rank : &by_weight;
	/* The rows of one event come heaviest first already. */
	if (grid->lines.nr && (grid->rows || style->columns.rank.nr))
		qsort_r(grid->lines.items, grid->lines.nr, sizeof(*grid->lines.items),
			compare_lines, grid);
	return 0;
}

void grid__exit(struct grid *grid)
{
	for (size_t i = 0; grid->rows && i < grid->nr_events; i++)
		idmap__exit(&grid->rows[i]);
	free(grid->rows);
	array__exit(&grid->lines);
}
