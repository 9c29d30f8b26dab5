/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_WALL_LINES_H
#define XTOP_UI_WALL_LINES_H

#include "util/sched/summary.h"
#include "util/ui/display.h"
#include "util/ui/outline.h"

/*
 * The wall time of threads as lines of text, for the terminal and for files alike:
 * a stacked bar for each row, which opens into its states. It outlasts the screen
 * that shows it, so the user comes back to what they left. A zeroed one is empty.
 * One thread at a time.
 */
struct wall_view {
	struct wall_choice {
		enum thread_grouping grouping;
		enum thread_state order; /* those with most time in it come first */
		char text[ANSWER_MAX];	 /* must be part of a row's name */
	} choice;
	struct thread_summary *rows; /* grouped and in order; or NULL */
	struct outline outline;
};

/* The rows of @summary that a view with @choice lists, or NULL without memory. */
struct thread_summary *wall_choice__rows(const struct wall_choice *choice,
					 const struct thread_summary *summary);

/* Fills the outline. Returns 0 or -ENOMEM. */
int wall_view__lay_out(struct wall_view *view);
void wall_view__exit(struct wall_view *view);

/* The state on @line, or -1 if it is that of a whole row. */
int wall_line__state(const struct outline_line *line);

void wall_view__draw_legend(struct pen *pen);
void wall_view__draw_headings(const struct wall_view *view, struct pen *pen);
void wall_view__draw_line(const struct wall_view *view, const struct outline_line *line, int width,
			  struct pen *pen);

#endif /* XTOP_UI_WALL_LINES_H */
