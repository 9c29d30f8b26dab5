/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_TRACE_TEXT_H
#define XTOP_FTRACE_TRACE_TEXT_H

#include "util/event/ftrace/printer.h"
#include "util/output/format.h"
#include "util/ftrace/calls.h"
#include "util/ftrace/trace-chrome.h"
#include "util/ftrace/stack-format.h"

#define TRACE_HEAD_BYTES 1024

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
	struct trace_catalog *catalog;
	struct stack_format stacks[2];
	bool name_returns; /* the owner may set it; else only those without their entry are named */
	u64 first_time;

	/* An entry waits for the next record, to share a line if that is its return. */
	struct trace_call held; /* it has no function if there is none */
	size_t head_len;
	char head[TRACE_HEAD_BYTES];
};

/* @printer and @tick_clock are borrowed. */
void trace_writer__begin(struct trace_writer *writer, FILE *out, enum format format,
			 struct trace_catalog *catalog, struct trace_printer *printer,
			 const char *tick_clock);

/* Returns 0 or -ENOMEM. */
int trace_writer__record(struct trace_writer *writer, const struct trace_record *record);

/* Writes what it has held back. */
void trace_writer__flush(struct trace_writer *writer);

/* Ends the document and frees what the writer holds. It does nothing to a zeroed struct. */
void trace_writer__end(struct trace_writer *writer, const struct health *health);

#endif /* XTOP_FTRACE_TRACE_TEXT_H */
