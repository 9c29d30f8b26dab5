/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_READER_IMPORTER_H
#define XTOP_CHROME_READER_IMPORTER_H

#include "util/base/error.h"
#include "util/base/health.h"
#include "util/base/input.h"
#include "util/base/notes.h"
#include "util/chrome/event.h"

/* Who takes the events of a Chrome trace. To be embedded in that object. */
struct chrome_sink {
	/* Gets every element of the event array, in the file's order. Returns 0 or -ENOMEM. */
	int (*event)(struct chrome_sink *sink, const struct chrome_event *event);
	/* Where the texts of memory pieces go. With NULL, their content is passed over. */
	struct intern *dump_strings;
};

/*
 * Reads trace-event JSON from @in, holding one event at a time. An event with a
 * field of the wrong type is marked as malformed, and counted in @health as
 * dropped. Broken JSON ends the reading and sets health->truncated. Both leave
 * a note, and neither is a failure.
 */
int chrome_importer__read(struct input *in, struct chrome_sink *sink, struct health *health,
			  struct notes *notes, struct error *err);

#endif /* XTOP_CHROME_READER_IMPORTER_H */
