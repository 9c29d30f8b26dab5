/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_SORT_H
#define XTOP_PROFILE_SORT_H

#include <linux/time64.h>
#include <linux/types.h>
#include <stdbool.h>

#include "util/base/error.h"

#define SORT_FIELDS_MAX 8
#define SORT_FIELD_NAME_SIZE 96

/* The words of --sort and --fields. */
enum sort_key {
	/* These tell one row of a histogram from another. */
	SORT_COMM,
	SORT_PID,
	SORT_TID,
	SORT_CPU,
	SORT_CGROUP,
	SORT_DSO,
	SORT_SYM,
	SORT_SRCLINE,
	SORT_TIME,
	SORT_SRCFILE,
	SORT_SYMOFF,
	SORT_PARENT,
	SORT_FIELD, /* the first of the fields of tracepoints that the order names */
	NR_SORT_KEYS = SORT_FIELD + SORT_FIELDS_MAX,
	/* These weigh a row, and are only ever columns. */
	SORT_CHILDREN = NR_SORT_KEYS,
	SORT_OVERHEAD,
	SORT_OVERHEAD_SYS,
	SORT_OVERHEAD_US,
	SORT_SAMPLES,
	SORT_PERIOD,
	NR_COLUMNS,
};

#define SORT_DEFAULT "comm,dso,sym"
#define SORT_QUANTUM_NS (100 * NSEC_PER_MSEC)
/* perf's default for --parent. */
#define SORT_PARENT_PATTERN "^sys_|^do_page_fault"
/* The code of the error for a word that is no sort key. */
#define SORT_NO_KEY (-ENOKEY)

/* The keys in the order of their columns. A plain value. */
struct sort_order {
	enum sort_key keys[NR_SORT_KEYS];
	u32 nr;
	bool oldest_first; /* "time,overhead": a text table is in order of time */
	u32 nr_fields;
	char fields[SORT_FIELDS_MAX][SORT_FIELD_NAME_SIZE]; /* as given: [EVENT.]FIELD[/raw] */
};

struct column_list {
	enum sort_key keys[NR_COLUMNS];
	u32 nr;
};

/* What --sort and --fields say of a text table, beyond its keys. A zeroed struct says nothing. */
struct columns {
	struct column_list fields; /* they come before the keys that they do not name */
	struct column_list sorted; /* the words of --sort */
	struct column_list rank;   /* what orders the rows, before their weight does */
	bool strict;		   /* the usual columns of shares are left out */
};

/*
 * Parses a list such as "comm,dso,sym", or "+cpu" for the default and more. An unknown word
 * is taken for the field of a tracepoint, which only the events can tell.
 */
int sort_order__parse(struct sort_order *order, const char *list, struct error *err);

/* The same for --sort and --fields together. Either may be NULL. */
int sort_order__parse_columns(struct sort_order *order, struct columns *columns, const char *sort,
			      const char *fields, struct error *err);

bool sort_order__has(const struct sort_order *order, enum sort_key key);
void sort_order__add(struct sort_order *order, enum sort_key key);

/* Fails with SORT_NO_KEY because of @word, and lists the keys that there are. */
int sort_order__refuse(const char *word, struct error *err);

/* The key's name in options and JSON, and the heading of its column. They may point into @order. */
const char *sort_order__name(const struct sort_order *order, enum sort_key key);
const char *sort_order__heading(const struct sort_order *order, enum sort_key key);

bool column_list__has(const struct column_list *list, enum sort_key key);

/* Appends @key, unless it is there. */
void column_list__add(struct column_list *list, enum sort_key key);

/* Whether @key depends on the code that a sample fell in, and on nothing else. */
static inline bool sort_key__is_of_code(enum sort_key key)
{
	return key == SORT_DSO || key == SORT_SYM || key == SORT_SRCLINE || key == SORT_SRCFILE ||
	       key == SORT_SYMOFF;
}

#endif /* XTOP_PROFILE_SORT_H */
