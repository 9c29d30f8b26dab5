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
	/* In a live run, when all records up to @time have come; may be NULL. */
	int (*advance)(struct analysis *analysis, u64 time, struct error *err);
	/* After the last record; may be NULL. */
	int (*finish)(struct analysis *analysis, struct error *err);
	struct analysis *next;
};

/* Narrows a result to a part of its source. The machine still sees every record. */
struct gate {
	/* Whether the analyses get @record. */
	bool (*admits)(void *context, const union perf_event *record,
		       const struct perf_sample *sample);
	/* For a summary: whether the time of a thread counts. */
	bool (*shows)(void *context, s32 tid);
	void *context;
};

#endif /* XTOP_EVENT_ANALYSIS_H */
