/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_SCOPE_H
#define XTOP_UI_SCOPE_H

#include "util/profile/hists.h"
#include "util/session/history/excerpt.h"
#include "util/ui/display.h"

/*
 * What the user has narrowed the browser down to. A plain value that borrows its
 * strings from the histograms. A zeroed one is all of the first event.
 */
struct scope {
	u32 event;
	bool by_thread;
	struct origin thread; /* told by its tid, or else its pid, or else its name */
	const char *dso;
	bool kernel;
	char text[ANSWER_MAX]; /* must be part of the symbol, or without one of any cell */
};

/* Whether @origin tells threads apart at all. */
bool origin__is_thread(const struct origin *origin);

/* The threads that the zoom admits. */
struct thread_choice scope__threads(const struct scope *scope);
bool scope__admits_thread(const struct scope *scope, const struct origin *origin);

/* Whether the zooms admit a sample from @origin in @frame, which may be NULL. */
bool scope__admits(const struct scope *scope, const struct origin *origin,
		   const struct frame *frame);

/* Whether the zooms and the text admit @row. */
bool scope__admits_row(const struct scope *scope, const struct hists_row *row,
		       const struct sort_order *sort);

/* Undoes the narrowest zoom or the text. Returns false if there was none. */
bool scope__widen(struct scope *scope);

/* Writes a few words for each zoom. */
void scope__draw(const struct scope *scope, struct pen *pen);

#endif /* XTOP_UI_SCOPE_H */
