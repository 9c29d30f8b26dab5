/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_MESSAGES_H
#define XTOP_OUTPUT_MESSAGES_H

#include <stdio.h>

#include "util/base/error.h"
#include "util/base/health.h"
#include "util/base/notes.h"

/* How a run ends, in words and as a status, whether it is a command or a hook in perf script. */

enum status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_DAMAGED = 2,
	STATUS_GROWN = 3, /* diff --fail-above */
	STATUS_USAGE = 129,
};

/* Writes the cause, and the fix on a line of its own. */
void error__print(const struct error *err, FILE *out);

/* Writes the notes from the @first on, and returns the index after the last. */
size_t notes__print(struct notes *notes, size_t first, FILE *out);

/* Adds a note if events were lost or dropped. */
void health__note_loss(const struct health *health, struct notes *notes);

#endif /* XTOP_OUTPUT_MESSAGES_H */
