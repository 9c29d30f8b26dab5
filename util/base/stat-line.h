/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_STAT_LINE_H
#define XTOP_BASE_STAT_LINE_H

#include <linux/types.h>
#include <stdbool.h>

/* Numbered as in proc(5). */
enum stat_field {
	STAT_STATE = 3,
	STAT_PPID = 4,
	STAT_GROUP = 5,
	STAT_FLAGS = 9,
	STAT_USER_TICKS = 14,
	STAT_SYSTEM_TICKS = 15,
	STAT_CHILDREN_USER_TICKS = 16,
	STAT_CHILDREN_SYSTEM_TICKS = 17,
	STAT_NR_THREADS = 20,
	STAT_START = 22,
	STAT_IGNORED_SIGNALS = 33,
	NR_STAT_FIELDS,
};

/* What /proc/PID/stat says. A plain value that borrows the text. */
struct stat_line {
	const char *comm; /* without a NUL */
	int comm_len;
	char state;
	u64 fields[NR_STAT_FIELDS]; /* from STAT_PPID on */
};

/* Parses @text up to the field @last. Returns false if it does not get that far. */
bool stat_line__parse(struct stat_line *line, const char *text, enum stat_field last);

#endif /* XTOP_BASE_STAT_LINE_H */
