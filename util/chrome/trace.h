/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_TRACE_H
#define XTOP_CHROME_TRACE_H

#include "util/memory/dumps.h"
#include "util/chrome/timeline.h"
#include "util/base/health.h"
#include "util/base/input.h"

enum chrome_trace_part {
	CHROME_TRACE_TIMELINE = 1 << 0,
	CHROME_TRACE_DUMPS = 1 << 1,
};

/* A Chrome trace that has been read. It does not change, so any number of threads may use it. */
struct chrome_trace {
	struct timeline *timeline;  /* finished; may be NULL unless asked for */
	struct memory_dumps *dumps; /* composed; NULL unless asked for */
	struct health health;
};

/*
 * Reads the @parts of @in in one pass, and keeps what lies in @times, which it anchors and
 * borrows, and which may be NULL. Call chrome_trace__exit() even if it fails.
 */
int chrome_trace__load(struct chrome_trace *trace, struct input *in, unsigned int parts,
		       struct time_ranges *times, struct notes *notes, struct error *err);
void chrome_trace__exit(struct chrome_trace *trace);

/* The last step of loading with @times. The trace, called @name, must have its timeline. */
int chrome_trace__pick(struct chrome_trace *trace, struct time_ranges *times, const char *name,
		       struct error *err);

#endif /* XTOP_CHROME_TRACE_H */
