/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_NOTES_H
#define XTOP_BASE_NOTES_H

#include <linux/compiler.h>
#include <stddef.h>

/*
 * Warnings for the user that do not stop the work. Library code adds them, and
 * builtin/ or a view shows them. A repeated text is kept once, and the list
 * stops growing at NOTES_MAX. Any thread may call, and a NULL list discards.
 */
struct notes;

#define NOTES_MAX 64

struct notes *notes__new(void);
void notes__delete(struct notes *notes);

/* Keeps the list, for a thread that may outlast its owner, until one more notes__delete(). */
struct notes *notes__hold(struct notes *notes);

void notes__add(struct notes *notes, const char *fmt, ...) __printf(2, 3);

/* The @index'th note, valid until the list is deleted, or NULL past the end. */
const char *notes__get(struct notes *notes, size_t index);

#endif /* XTOP_BASE_NOTES_H */
