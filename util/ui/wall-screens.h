/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_WALL_SCREENS_H
#define XTOP_UI_WALL_SCREENS_H

#include "util/ui/feed.h"
#include "util/ui/wall-lines.h"

/* The screens of wall time. They borrow what they are given, and return NULL without memory. */

/* A bar for each thread. */
struct screen *wall_screen__new(const struct feed *feed, struct wall_view *view);

/* That screen, if it is anywhere on the stack, or else NULL. */
struct screen *wall_screen__find(const struct display *display);

/* The wakers and the stacks of @row, which it does not keep, in one @state. */
struct screen *waits_screen__new(const struct feed *feed, enum thread_grouping grouping,
				 const struct thread_row *row, enum thread_state state);

#endif /* XTOP_UI_WALL_SCREENS_H */
