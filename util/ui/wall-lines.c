// SPDX-License-Identifier: GPL-2.0
#include "util/ui/wall-lines.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <math.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/sched/summary-writer.h"

#define SIGN_WIDTH 2
#define ID_WIDTH 7
#define NAME_WIDTH (THREAD_NAME_SIZE - 1)
#define TIME_WIDTH 9
#define PERCENT_WIDTH 8
#define NAME_COLUMN (SIGN_WIDTH + ID_WIDTH + 1)
#define BAR_COLUMN (NAME_COLUMN + NAME_WIDTH + TIME_WIDTH + 1 + PERCENT_WIDTH + 2)
#define NARROWEST_BAR 10
/* The low bits of a line's id are its state plus one, or 0 for a whole row. */
#define STATE_MASK 0xfULL

/* Bars are drawn in these with colours too, so that they read the same when copied. */
static const char *const marks[NR_THREAD_STATES] = {
	[THREAD_RUNNING] = "#", [THREAD_RUNNABLE] = "+", [THREAD_LOCK] = "L",
	[THREAD_DISK] = "D",	[THREAD_NET] = "N",	 [THREAD_SLEEP] = ".",
	[THREAD_OTHER] = "o",	[THREAD_UNKNOWN] = "?",
};

static int compare_rows(const void *left, const void *right, void *order)
{
	const struct thread_row *a = *(void *const *)left, *b = *(void *const *)right;
	enum thread_state state = *(enum thread_state *)order;

	return compare_values(b->ns[state], a->ns[state]) ?: compare_values(a->key, b->key);
}

struct thread_summary *wall_choice__rows(const struct wall_choice *choice,
					 const struct thread_summary *summary)
{
	struct thread_summary *rows = thread_summary__group(summary, choice->grouping);
	enum thread_state order = choice->order;

	if (rows && rows->rows.nr)
		qsort_r(rows->rows.items, rows->rows.nr, sizeof(*rows->rows.items), compare_rows,
			&order);
	return rows;
}

static void lay_out_row(struct outline *outline, const struct thread_row *row)
{
	u64 id = hash__u64(row->key) & ~STATE_MASK;
	struct outline_line line = outline__add_row(outline, NULL, id, row, true);

	for (int state = 0; line.fold.open && state < NR_THREAD_TIMES; state++)
		if (row->ns[state])
			outline__add_row(outline, &line, id + state + 1, row, false);
}

int wall_view__lay_out(struct wall_view *view)
{
	char buf[THREAD_NAME_SIZE];

	outline__begin(&view->outline);
	for (size_t i = 0; view->rows && i < view->rows->rows.nr; i++) {
		const struct thread_row *row = view->rows->rows.items[i];

		if (strcasestr(thread_id__label(&row->id, buf), view->choice.text))
			lay_out_row(&view->outline, row);
	}
	return outline__end(&view->outline);
}

void wall_view__exit(struct wall_view *view)
{
	thread_summary__delete(view->rows);
	outline__exit(&view->outline);
	*view = (struct wall_view){};
}

int wall_line__state(const struct outline_line *line)
{
	return (int)(line->id & STATE_MASK) - 1;
}

void wall_view__draw_legend(struct pen *pen)
{
	pen->x += SIGN_WIDTH;
	for (int state = 0; state < NR_THREAD_STATES; state++) {
		pen__text(pen, STYLE_STATE_FIRST + state, marks[state]);
		pen__printf(pen, STYLE_PLAIN, " %s", thread_state__name(state));
		pen->x += 2;
	}
}

void wall_view__draw_headings(const struct wall_view *view, struct pen *pen)
{
	static const char *const keys[][2] = {
		[THREADS_APART] = { "Tid", "Thread" },
		[THREADS_BY_NAME] = { "Threads", "Name" },
		[THREADS_BY_PROCESS] = { "Pid", "Process" },
	};
	const char *const *key = keys[view->choice.grouping];

	pen__printf(pen, STYLE_HEADING, "%*s %-*s%*s %*s  Share of wall time", NAME_COLUMN - 1,
		    key[0], NAME_WIDTH, key[1], TIME_WIDTH, "Wall", PERCENT_WIDTH,
		    thread_state__name(view->choice.order));
}

/* Draws the states from @first to @last at their places in the row's bar. */
static void draw_bar(const struct thread_row *row, int first, int last, int width, struct pen *pen)
{
	double columns_per_ns = (double)width / (thread_row__total(row) ?: 1);
	struct pen brush = *pen;
	u64 before = 0;

	brush.selected &= !styles__have_colour();
	/* Edges are rounded, not widths, so that every bar has the same length. */
	for (int state = 0; state <= last; state++) {
		int left = lround(before * columns_per_ns);

		before += row->ns[state];
		brush.x = pen->x + left;
		if (state >= first)
			pen__repeat(&brush, STYLE_STATE_FIRST + state, marks[state],
				    lround(before * columns_per_ns) - left);
	}
}

static void draw_time(const struct thread_row *row, u64 ns, int state, struct pen *pen)
{
	pen__printf(pen, STYLE_PLAIN, "%*s %*.1f%%", TIME_WIDTH, text__duration(ns).text,
		    PERCENT_WIDTH - 1, percent__of(row->ns[state], thread_row__total(row)));
	pen->x += 2;
}

static void draw_state(const struct thread_row *row, int state, int width, struct pen *pen)
{
	pen->x += 2;
	pen__cell(pen, STYLE_ACCENT, thread_state__name(state), NAME_WIDTH - 2);
	draw_time(row, row->ns[state], state, pen);
	if (state == THREAD_SYSCALL)
		pen__text(pen, STYLE_FAINT, "overlaps the states above");
	else
		draw_bar(row, state, state, width, pen);
}

static void draw_row(const struct wall_view *view, const struct thread_row *row, int width,
		     struct pen *pen)
{
	s32 id = row->id.tid >= 0 ? row->id.tid : row->id.pid;
	enum style style = row->exited ? STYLE_FAINT : STYLE_PLAIN;
	char buf[THREAD_NAME_SIZE];

	if (view->choice.grouping == THREADS_BY_NAME)
		id = row->nr_threads;
	if (id >= 0)
		pen__printf(pen, style, "%*d ", ID_WIDTH, id);
	else
		pen->x += ID_WIDTH + 1;
	pen__cell(pen, style, thread_id__label(&row->id, buf), NAME_WIDTH);
	draw_time(row, thread_row__total(row), view->choice.order, pen);
	draw_bar(row, 0, NR_THREAD_STATES - 1, width, pen);
}

void wall_view__draw_line(const struct wall_view *view, const struct outline_line *line, int width,
			  struct pen *pen)
{
	int state = wall_line__state(line), bar_width = max(width - BAR_COLUMN - 1, NARROWEST_BAR);

	if (state >= 0) {
		pen->x += NAME_COLUMN;
		draw_state(line->row, state, bar_width, pen);
	} else {
		outline_line__draw(line, pen);
		draw_row(view, line->row, bar_width, pen);
	}
}
