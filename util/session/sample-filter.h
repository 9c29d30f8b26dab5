/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_SAMPLE_FILTER_H
#define XTOP_SESSION_SAMPLE_FILTER_H

#include "util/profile/hists.h"
#include "util/session/pipeline.h"
#include "util/session/time-ranges.h"
#include "util/target/cpus.h"
#include "util/target/pid-list.h"

/*
 * Picks samples of a recording as perf report does. Those of other CPUs and times
 * do not count at all, and those of other tasks count in the totals alone.
 *
 * The order is: zero it, fill in the first four fields, of which an empty one keeps
 * all; begin; replay; conclude; exit, once the histograms have gone. One thread.
 */
struct sample_filter {
	struct cpus cpus;
	struct time_ranges times;
	struct pid_list pids, tids;

	struct gate gate;
	struct idmap pid_set, tid_set;
	u64 needed;		     /* PERF_SAMPLE_* */
	const struct evsel *lacking; /* an event whose samples lack some of that */
	u64 first_time, last_time;   /* of all samples */
	bool matched;
};

/* Narrows @pipeline and @hists, unless there is nothing to pick by. @name is the recording's. */
int sample_filter__begin(struct sample_filter *filter, const char *name, struct pipeline *pipeline,
			 struct hists_options *hists, struct error *err);

/* Fails if samples lacked what it picks by, and warns if it picked none. */
int sample_filter__conclude(const struct sample_filter *filter, const char *name,
			    struct notes *notes, struct error *err);

void sample_filter__exit(struct sample_filter *filter);

#endif /* XTOP_SESSION_SAMPLE_FILTER_H */
