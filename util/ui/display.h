/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_DISPLAY_H
#define XTOP_UI_DISPLAY_H

#include <linux/compiler.h>
#include <poll.h>
#include <stdbool.h>

#include "util/base/error.h"
#include "util/ui/screen.h"

/*
 * A stack of screens on the terminal, with their worker and a last line for
 * hints, messages and questions. Only the thread that opened it may call.
 *
 * The @frame is around whichever screen is on top: it draws first, gets the keys
 * that the screen does not take, and each result that it publishes makes every
 * screen stale. Of the keys left after that, q and Esc go back, ? shows the help,
 * P saves, and Ctrl-C quits.
 */
struct display;

/* The most descriptors that a caller may have watched. */
#define DISPLAY_WATCH_MAX 4

/* It borrows @frame. @shared says that others write to the terminal too. */
struct display *display__open(struct screen *frame, bool shared, struct error *err);

/* Restores the terminal at once, then waits for the worker and deletes the screens. */
void display__close(struct display *display);

/*
 * Draws, and waits up to @timeout_ms, or for ever if that is negative, for one
 * round of events, among them those of @watch. Returns 1 to go on, 0 once the
 * user has left, or a negative errno.
 */
int display__step(struct display *display, struct pollfd *watch, int nr, int timeout_ms,
		  struct error *err);

/* Puts @screen on top and owns it. Returns 1, as for a key that was taken; -ENOMEM for NULL. */
int display__push(struct display *display, struct screen *screen);

/* Closes the top screen, which may be deleted at once. */
void display__pop(struct display *display);

/* Closes @screen, which is on the stack, and all above it. */
void display__pop_through(struct display *display, const struct screen *screen);

/* The highest screen with @ops, or NULL. */
struct screen *display__find(const struct display *display, const struct screen_ops *ops);

struct screen *display__frame(const struct display *display);

/* Acts as if @key had been pressed. Returns 1 or a negative errno. */
int display__press(struct display *display, int key);

/* Makes every screen stale. */
void display__invalidate(struct display *display);

/* Whether the page still shows what it made before it was last invalidated. */
bool display__page_is_behind(const struct display *display);

/* Shows a message until the next key. Returns 1, as for a key that was taken. */
int display__say(struct display *display, const char *fmt, ...) __printf(2, 3);

#define ANSWER_MAX 128

/*
 * Asks for a line of text on behalf of the top screen. @changed gets it after
 * each edit, and @old if the user cancels. Returns 1.
 */
int display__ask(struct display *display, const char *question, const char *old,
		 void (*changed)(struct screen *screen, const char *answer));

#endif /* XTOP_UI_DISPLAY_H */
