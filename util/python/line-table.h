/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_LINE_TABLE_H
#define XTOP_PYTHON_LINE_TABLE_H

#include <linux/types.h>
#include <stddef.h>

#include "util/base/array.h"

/* The lines of one code object. A zeroed struct is empty. */
struct line_table {
	ARRAY(struct line_run {
		u32 end; /* in code units, which are two bytes */
		u32 line;
	}) runs;
};

/* Decodes the untrusted table of Python 3.@minor, as far as it is whole. Returns 0 or -ENOMEM. */
int line_table__decode(struct line_table *table, u32 minor, u32 first_line, const u8 *data,
		       size_t size);

/* The line of the code unit @unit, or 0. */
u32 line_table__find(const struct line_table *table, u32 unit);

#endif /* XTOP_PYTHON_LINE_TABLE_H */
