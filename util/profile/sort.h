/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_SORT_H
#define XTOP_PROFILE_SORT_H

#include <linux/time64.h>
#include <linux/types.h>
#include <stdbool.h>

#include "util/base/error.h"

/* The keys of --sort: what tells one row of a histogram from another. */
enum sort_key {
	SORT_COMM,
	SORT_PID,
	SORT_TID,
	SORT_CPU,
	SORT_CGROUP,
	SORT_DSO,
	SORT_SYM,
	SORT_SRCLINE,
	SORT_TIME,
	NR_SORT_KEYS,
};

#define SORT_DEFAULT "comm,dso,sym"
#define SORT_QUANTUM_NS (100 * NSEC_PER_MSEC)

/* The keys in the order of their columns. A plain value. */
struct sort_order {
	enum sort_key keys[NR_SORT_KEYS];
	u32 nr;
	bool oldest_first; /* "time,overhead": a text table is in order of time */
};

/* Parses a list such as "comm,dso,sym". */
int sort_order__parse(struct sort_order *order, const char *list, struct error *err);
bool sort_order__has(const struct sort_order *order, enum sort_key key);

/* The key's name in options and JSON, and the heading of its column. */
const char *sort_key__name(enum sort_key key);
const char *sort_key__heading(enum sort_key key);

#endif /* XTOP_PROFILE_SORT_H */
