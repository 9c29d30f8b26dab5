/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_FTRACE_PRINTER_H
#define XTOP_EVENT_FTRACE_PRINTER_H

#include "util/event/ftrace/catalog.h"

/*
 * Turns an event's fields into the text of its print format, which is compiled
 * when its first event comes. An argument that is not understood is "?", and its fields
 * follow as "name=value" unless another shows them. Where nothing is understood or the format
 * does not fit the record, the text is that for each field. One thread at a time.
 */
struct trace_printer;

#define TRACE_TEXT_MAX (256U << 10)

/* @catalog must outlive the printer. Returns NULL without memory. */
struct trace_printer *trace_printer__new(struct trace_catalog *catalog);
void trace_printer__delete(struct trace_printer *printer);

/* Returns the text, untrusted and without a final newline. It lasts until the next call. */
const char *trace_printer__print(struct trace_printer *printer, const struct trace_record *record,
				 size_t *len);

/* Whether the event's fields only point at its message, as those of trace_printk() do. */
bool trace_format__is_message(const struct trace_format *format);

#endif /* XTOP_EVENT_FTRACE_PRINTER_H */
