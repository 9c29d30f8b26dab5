/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_TEXT_SCREEN_H
#define XTOP_UI_TEXT_SCREEN_H

#include "util/base/notes.h"
#include "util/ui/screen.h"

/* Pages of wrapped text. All return NULL without memory. */

/* The help for the keys of a screen and of the frame around it. */
struct screen *text_screen__of_keys(const struct screen_ops *screen,
				    const struct screen_ops *frame);

/* The notes so far, in full. */
struct screen *text_screen__of_notes(struct notes *notes);

/* The cause and the fix of @err. It borrows both that and @title. */
struct screen *text_screen__of_error(const char *title, const struct error *err);

/*
 * What @write prints, or else its error. It is called once, on the worker. The page borrows
 * @title, and frees @arg, even if it cannot be made.
 */
struct screen *text_screen__of_answer(const char *title,
				      int (*write)(void *arg, FILE *out, struct error *err),
				      void *arg);

#endif /* XTOP_UI_TEXT_SCREEN_H */
