/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_FILTER_H
#define XTOP_CHROME_FILTER_H

#include "util/chrome/timeline.h"

/*
 * Which slices of a timeline are wanted. The lists are separated by commas and
 * borrowed, and NULL takes everything, as does a zeroed struct.
 */
struct timeline_filter {
	const char *processes; /* pids, names, "browser" or "gpu" */
	const char *threads;   /* tids or names */
	const char *categories;
};

bool timeline_filter__takes_process(const struct timeline_filter *filter,
				    const struct timeline *timeline,
				    const struct timeline_process *process);
bool timeline_filter__takes_thread(const struct timeline_filter *filter,
				   const struct timeline *timeline,
				   const struct timeline_thread *thread);

/* Whether any of the comma-separated @categories of a slice is wanted. */
bool timeline_filter__takes_category(const struct timeline_filter *filter, const char *categories);

#endif /* XTOP_CHROME_FILTER_H */
