/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_TRACE_TEXT_H
#define XTOP_FTRACE_TRACE_TEXT_H

#include "util/event/ftrace/printer.h"
#include "util/output/format.h"
#include "util/ftrace/trace-chrome.h"

/*
 * Streams ftrace records as text laid out like trace-cmd's, as JSON lines, or as
 * trace-event JSON. Write errors stay in the stream. One thread at a time.
 */
struct trace_writer {
	FILE *out;
	enum format format;
	struct trace_printer *printer;
	const char *tick_clock; /* NULL if times are nanoseconds */
	struct trace_chrome chrome;
};

/* @printer and @tick_clock are borrowed. */
void trace_writer__begin(struct trace_writer *writer, FILE *out, enum format format,
			 struct trace_catalog *catalog, struct trace_printer *printer,
			 const char *tick_clock);

/* Returns 0 or -ENOMEM. */
int trace_writer__record(struct trace_writer *writer, const struct trace_record *record);

/* Ends the document and frees what the writer holds. It does nothing to a zeroed struct. */
void trace_writer__end(struct trace_writer *writer, const struct health *health);

#endif /* XTOP_FTRACE_TRACE_TEXT_H */
