/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_SAMPLE_FILTER_H
#define XTOP_SESSION_SAMPLE_FILTER_H

#include "util/base/notes.h"
#include "util/event/analysis.h"
#include "util/profile/hists.h"
#include "util/sched/span.h"
#include "util/base/time-ranges.h"
#include "util/target/cpus.h"
#include "util/target/pid-list.h"

/*
 * Picks samples of a recording as perf report does. Those of other CPUs and times
 * do not count at all, and those of other tasks count in the totals alone. Of the
 * spans of threads it picks the parts that lie in those times.
 *
 * The order is: zero it, fill in the first five fields, of which an empty one keeps
 * all; begin; replay; conclude; exit, once the histograms have gone. One thread.
 */
struct sample_filter {
	struct cpus cpus;
	struct time_ranges times;
	struct pid_list pids, tids;
	const char *comms; /* for spans; as in struct hists_options */

	struct gate gate;
	struct idmap pid_set, tid_set;
	u64 needed;		     /* PERF_SAMPLE_* */
	const struct evsel *lacking; /* an event whose samples lack some of that */
	bool matched;
};

bool sample_filter__is_empty(const struct sample_filter *filter);

/* Narrows @hists. The times must have been anchored. */
int sample_filter__begin(struct sample_filter *filter, struct hists_options *hists,
			 struct error *err);

/* What picks the samples, or NULL if all are wanted. */
const struct gate *sample_filter__gate(const struct sample_filter *filter);

/* Gives @fn each part of @span that is picked, and returns its first failure. */
int sample_filter__clip(const struct sample_filter *filter, const struct thread_facts *thread,
			const struct thread_span *span, thread_span_fn fn, void *context);

/* Whether what happens to @thread on @cpu is picked, at the times that are. */
bool sample_filter__has_place(const struct sample_filter *filter, const struct thread_id *thread,
			      s32 cpu);

/* Whether the exit of @thread is picked. */
bool sample_filter__has_exit(const struct sample_filter *filter, const struct thread_facts *thread);

/* Narrows @extent to the first and the last time that is picked, and returns the time left out between. */
u64 sample_filter__narrow(const struct sample_filter *filter, struct extent *extent);

/* Fails if samples lacked what it picks by, and warns if it picked none. */
int sample_filter__conclude(const struct sample_filter *filter, const char *name,
			    struct notes *notes, struct error *err);

void sample_filter__exit(struct sample_filter *filter);

#endif /* XTOP_SESSION_SAMPLE_FILTER_H */
