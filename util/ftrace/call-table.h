/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_CALL_TABLE_H
#define XTOP_FTRACE_CALL_TABLE_H

#include <stdio.h>

#include "util/base/array.h"
#include "util/base/error.h"
#include "util/output/format.h"
#include "util/profile/profile.h"

struct call_row {
	const char *name; /* untrusted; NULL in a row that stands for no function */
	u64 calls;
	u64 self_ns;
	u64 total_ns;
	u64 max_ns;
};

enum call_order {
	CALLS_BY_SELF,
	CALLS_BY_TOTAL,
	CALLS_BY_COUNT,
	CALLS_BY_MAX,
};

/* Kernel functions with their calls and times, as call-profile.h sums them. One thread at a time. */
struct call_table {
	ARRAY(struct call_row) rows;
	struct profile *stacks; /* the same by stack; it has the names, the extent and the health */
	u64 unfinished;		/* calls that were not seen to return */
	bool timed;		/* else there are only counts */
};

int call_order__parse(enum call_order *order, const char *name, struct error *err);

/* Sorts the rows, and writes them as text or JSON, or the stacks in one of their formats. */
int call_table__write(struct call_table *table, enum call_order order, enum format format,
		      FILE *out, struct error *err);

#endif /* XTOP_FTRACE_CALL_TABLE_H */
