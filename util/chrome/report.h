/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_REPORT_H
#define XTOP_CHROME_REPORT_H

#include "util/profile/profile.h"
#include "util/chrome/filter.h"

#define SLICE_UNNAMED "[unnamed]"

/* The slices of one name and category. */
struct slice_row {
	const char *name;
	const char *category;
	u64 count;
	u64 total_ns; /* a slice inside another of the same row adds nothing */
	u64 self_ns;  /* what no child covers; 0 for async slices */
	u64 max_ns;
};

struct slice_rows {
	ARRAY(struct slice_row) rows;
};

struct timeline_row {
	const struct timeline_thread *thread;
	u64 slices;
	u64 self_ns;
};

/*
 * What the wanted slices of a finished timeline add up to. A slice's parent is
 * the latest one that contains it, wanted or not, and its times are cut to the
 * window. The report borrows from the timeline and the filter.
 */
struct timeline_report {
	const struct timeline *timeline;
	const struct timeline_filter *filter;
	u64 nr_slices;
	ARRAY(struct timeline_row) threads; /* in the timeline's order */
	struct slice_rows by_total;
	struct slice_rows by_self; /* the same rows */
	struct slice_rows async;   /* by total */
};

/*
 * Fills @report, and @stacks unless that is NULL, with the self time of each
 * wanted slice under all its callers. Returns 0 or -ENOMEM. Call
 * timeline_report__exit() either way.
 */
int timeline_report__init(struct timeline_report *report, const struct timeline *timeline,
			  const struct timeline_filter *filter, struct profile *stacks);
void timeline_report__exit(struct timeline_report *report);

/* A profile for timeline_report__init() to fill, or NULL. */
struct profile *timeline_report__new_stacks(void);

#endif /* XTOP_CHROME_REPORT_H */
