/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_FTRACE_ADDRESSES_H
#define XTOP_EVENT_FTRACE_ADDRESSES_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/array.h"

/*
 * Kernel addresses with a text each, from lines laid out as in /proc/kallsyms or
 * in printk_formats. Most traces never need them, so the lines are parsed at the
 * first look-up. A zeroed struct is an empty table. One thread at a time.
 */
struct address_entry {
	u64 address;
	const char *text;
};

struct address_table {
	char *path; /* of a file to read in place of the text; owned */
	char *text;
	/* Unless it is NULL, it answers in place of the lines. */
	const struct address_entry *(*find)(void *context, u64 address);
	void *context;
	bool parsed;
	ARRAY(struct address_entry) entries;
};

/* Replaces the table's content with a copy of @text. Returns 0 or -ENOMEM. */
int address_table__set(struct address_table *table, const char *text, size_t size);

/* The last entry at or below @address, or NULL. */
const struct address_entry *address_table__find(struct address_table *table, u64 address);

void address_table__exit(struct address_table *table);

/* Decodes the inside of a C string literal in place, up to a NUL. Returns its new length. */
size_t unescape_literal(char *text);

#endif /* XTOP_EVENT_FTRACE_ADDRESSES_H */
