/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_READER_READER_H
#define XTOP_GO_READER_READER_H

#include "util/base/health.h"
#include "util/base/input.h"
#include "util/base/notes.h"
#include "util/go/event.h"

/*
 * Reads the execution traces of Go 1.22 to 1.26, a generation at a time. It owns
 * the strings and stacks of the events, so it must outlive whatever keeps them.
 * One thread at a time.
 */
struct go_reader;

struct go_sink {
	/* Returns 0 or -ENOMEM. */
	int (*event)(void *context, const struct go_event *event);
	void *context;
};

/* Reads the header of @in, which only go_reader__run() uses again. Returns NULL on failure. */
struct go_reader *go_reader__new(struct input *in, struct error *err);
void go_reader__delete(struct go_reader *reader);

/*
 * Gives @sink every event. Damage is no failure: the sink gets the generations
 * before it and nothing of the others, @notes say where it is, and @health is
 * marked truncated.
 */
int go_reader__run(struct go_reader *reader, const struct go_sink *sink, struct health *health,
		   struct notes *notes, struct error *err);

#endif /* XTOP_GO_READER_READER_H */
