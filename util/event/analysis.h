/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_ANALYSIS_H
#define XTOP_EVENT_ANALYSIS_H

#include "util/base/error.h"
#include "util/event/sample.h"

/*
 * A streaming consumer of perf records, embedded in the object that does the
 * work. A pipeline gives it every record, oldest first and after the machine has
 * seen it, on the processing thread. The record is gone once the call returns.
 */
struct analysis {
	int (*event)(struct analysis *analysis, const union perf_event *record,
		     const struct perf_sample *sample, struct error *err);
	/* After the last record; may be NULL. */
	int (*finish)(struct analysis *analysis, struct error *err);
	struct analysis *next;
};

#endif /* XTOP_EVENT_ANALYSIS_H */
