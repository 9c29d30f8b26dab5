// SPDX-License-Identifier: GPL-2.0
#include "util/output/messages.h"

#include <inttypes.h>

#include "util/base/text.h"

static void print_line(FILE *out, const char *prefix, const char *text)
{
	fputs(prefix, out);
	text__print(out, text, 0);
	fputc('\n', out);
}

void error__print(const struct error *err, FILE *out)
{
	print_line(out, "perf xtop: ", err->cause);
	if (err->fix[0])
		print_line(out, "", err->fix);
}

size_t notes__print(struct notes *notes, size_t first, FILE *out)
{
	for (const char *text; (text = notes__get(notes, first)); first++)
		print_line(out, "perf xtop: warning: ", text);
	return first;
}

void health__note_loss(const struct health *health, struct notes *notes)
{
	if (health->lost)
		notes__add(notes, "the result lacks %" PRIu64 " events that the kernel lost",
			   health->lost);
	if (health->dropped)
		notes__add(notes, "the result lacks %" PRIu64 " events that xtop dropped",
			   health->dropped);
	/* A few are usual, and show in the stacks. */
	if (health->unconfirmed * 20 > health->python_stacks)
		notes__add(
			notes,
			"%" PRIu64 " of %" PRIu64
			" Python stacks have [unconfirmed] in the place of frames that came and went too fast to be read; a longer run confirms more, and python -X perf (3.12 and later) all",
			health->unconfirmed, health->python_stacks);
	if (health__has_shed(health))
		notes__add(notes, "%s", health__shedding(health).text);
}
