/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_SUMMARIZER_INTERNAL_H
#define XTOP_SESSION_SUMMARIZER_INTERNAL_H

#include <pthread.h>

#include "util/sched/perf-feed.h"
#include "util/session/pipeline.h"
#include "util/session/summarizer.h"
#include "util/symbol/options.h"

struct summarizer {
	struct summarizer_options options;
	struct symbol_options symbols;
	struct machine *machine;
	struct namer *namer;
	struct thread_times *times;
	struct wait_tally waits;
	struct perf_feed feed;
	struct pipeline pipeline;

	pthread_mutex_t snapshot_lock;
	struct health drained; /* at the last drain */

	struct replay *replay;	  /* for a perf.data */
	struct evlist *no_events; /* for a trace.dat, as is the next */
	struct trace_stacks *trace_stacks;

	struct live *live;
	const struct target *target;
	struct target *shadow; /* the target, if it is joined */
	struct wakeups *wakeups;
};

struct summarizer *summarizer__alloc(const struct summarizer_options *options, struct error *err);

/* Builds the pipeline for the records of @evlist, which must outlive it. */
int summarizer__connect(struct summarizer *summarizer, const struct evlist *evlist,
			struct error *err);

#endif /* XTOP_SESSION_SUMMARIZER_INTERNAL_H */
