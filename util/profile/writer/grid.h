/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_GRID_H
#define XTOP_PROFILE_WRITER_GRID_H

#include "util/base/array.h"
#include "util/base/idmap.h"
#include "util/profile/writer/hists-writer.h"

/*
 * The lines of a text table, in the order that they are printed in. A line has the rows of
 * one or more events that share their keys. Set the fields above the gap, which it borrows,
 * and zero the rest.
 */
struct grid {
	const struct event_view *events;
	size_t nr_events;
	size_t first; /* the event whose weights count before the others' */

	ARRAY(struct grid_line {
		const struct hists_row *any; /* of the first event that has one */
		size_t serial;
	}) lines;
	struct idmap *rows; /* for each event: by id. NULL if there is one event. */
	const struct column_list *rank;
};

/* Picks the heaviest lines that @style shows, and orders them. Returns 0 or -ENOMEM. */
int grid__fill(struct grid *grid, const struct hists_style *style);
void grid__exit(struct grid *grid);

/* The row of the @event'th event in @line, or NULL. */
const struct hists_row *grid__row(const struct grid *grid, const struct grid_line *line,
				  size_t event);

/* What the column @key, which weighs rows, has for it. */
u64 grid__weight(const struct grid *grid, const struct grid_line *line, size_t event,
		 enum sort_key key);

#endif /* XTOP_PROFILE_WRITER_GRID_H */
