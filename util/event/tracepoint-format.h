/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_TRACEPOINT_FORMAT_H
#define XTOP_EVENT_TRACEPOINT_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <traceevent/event-parse.h>

/*
 * The guard between untrusted "format" files and libtraceevent, whose parser
 * trusts its input and evaluates the print format as it reads it. The library
 * gets a checked and rewritten text that holds the fields alone, so its events
 * cannot be printed with tep_print_event(). That parser has global state: one
 * thread at a time in the whole process.
 */

#define TRACEPOINT_FORMATS_MAX 16384
#define TRACEPOINT_FIELDS_MAX 512

/* An empty set of formats for a machine of that kind, or NULL. Free it with tep_free(). */
struct tep_handle *tracepoint_formats__new(bool big_endian, int long_size);

/*
 * Adds the format in @text. Returns NULL if it is damaged, past a limit, or has
 * the id of an earlier one.
 */
struct tep_event *tracepoint_formats__add(struct tep_handle *tep, const char *system,
					  const char *text, size_t size);

/* The text that @event was added from. */
const char *tracepoint_format__text(const struct tep_event *event);

/* Finds what follows "print fmt:" in @text, and its length. Returns NULL if there is none. */
const char *tracepoint_format__print_text(const char *text, size_t size, size_t *len);

/* Finds the offset and size of the field @name in a @text that is laid out like header_page. */
bool tracepoint_format__find_field(const char *text, size_t size, const char *name,
				   unsigned int *offset, unsigned int *field_size);

#endif /* XTOP_EVENT_TRACEPOINT_FORMAT_H */
