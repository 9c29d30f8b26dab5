/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_INTERNAL_H
#define XTOP_SESSION_INTERNAL_H

#include <pthread.h>

#include "util/chrome/trace.h"
#include "util/sched/perf-feed.h"
#include "util/session/pipeline.h"
#include "util/session/scribe.h"
#include "util/session/session.h"
#include "util/symbol/options.h"

struct session {
	struct session_options options;
	struct symbol_options symbols;
	char source[256];

	struct pool *pool;
	struct preloader *preloader; /* or NULL */
	struct machine *machine;
	struct pipeline pipeline;
	struct scribe scribe;
	struct namer *namer;
	struct history *history; /* NULL where there is only a table */
	struct lineage *lineage; /* or NULL */
	struct error no_waits;

	/* Of a live run. */
	struct live *live;
	struct target *target;
	struct target *shadow; /* its tasks as they were when waits were attached late */
	struct wakeups *wakeups;
	struct census *census;
	struct shedder *shedder;
	struct cmdlines *cmdlines; /* or NULL */
	struct tape *tape;	   /* or NULL */
	_Atomic u64 cut_time;	   /* when the latest cut was asked for */

	/* Of a recording. */
	enum source_kind kind;
	struct session_status status;
	struct replay *replay;
	struct player *player;	  /* NULL unless it is one of ours */
	struct evlist *no_events; /* for a trace.dat, as is the next */
	struct trace_stacks *trace_stacks;
	struct go_trace *go;
	struct chrome_trace chrome;
};

struct session *session__alloc(const struct session_options *options, const char *source,
			       struct error *err);

/* Builds the pipeline for the records of @evlist, which must outlive it. */
int session__connect(struct session *session, const struct evlist *evlist, struct error *err);

/* Closes what a live run has open for waits, and their analysis. For the processing thread. */
void session__close_waits(struct session *session);

/* Brings the events of a trace.dat to the analysis of waits. */
int session__read_trace_dat(struct session *session, struct input *in, struct error *err);

/* Puts the stacks of a pprof or a folded file in the table or the history. */
int session__read_stacks(struct session *session, struct input *in, struct error *err);

#endif /* XTOP_SESSION_INTERNAL_H */
