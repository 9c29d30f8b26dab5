/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_LIVE_H
#define XTOP_SESSION_LIVE_LIVE_H

#include "util/base/health.h"
#include "util/perf/live/rings.h"
#include "util/perf/live/sampling.h"
#include "util/target/target.h"

struct cmdlines;
struct pipeline;

/*
 * A live source: the events of a target, and the two threads that bring their
 * records to a pipeline in order of time. The reader thread only copies from the
 * kernel's rings to a queue. The processing thread sorts and delivers, so from
 * start to stop only it may touch the pipeline and what that feeds; other
 * threads get there through live__call().
 *
 * One thread owns it and calls new, start, stop and delete. It calls attach, detach,
 * set_source and set_tick before the start; after that, those are for the processing
 * thread. Any thread may call the rest. The target, the notes and the pipeline are borrowed.
 */
struct live;

/* It has no events yet. @realtime is the reader's SCHED_FIFO priority, or 0. NULL on failure. */
struct live *live__new(struct target *target, int realtime, struct notes *notes, struct error *err);

/*
 * Opens the events of @options, with rings of @kind, on the tasks of @target: the
 * source's own, or its shadow once it has started. They count from the start, or at
 * once if that is past. A failure leaves all as it was.
 */
int live__attach(struct live *live, enum ring_kind kind, const struct target *target,
		 const struct sampling_options *options, struct error *err);

/* Closes the events of @kind. Their last records may still be delivered. */
void live__detach(struct live *live, enum ring_kind kind);

/* Makes a round, and so the analyses' advance(), happen at least every @ns. 0 is never. */
void live__set_tick(struct live *live, u64 ns);

/*
 * Before the start: has the reader show @cmdlines, which it borrows, the records of tasks.
 * If @eager, it wakes for each of them, and not only every few milliseconds.
 */
void live__set_cmdlines(struct live *live, struct cmdlines *cmdlines, bool eager);

/* Stops the session, if that is still to do, and frees it with its evlist. */
void live__delete(struct live *live);

/* The events as they were opened, after any fallback. */
struct evlist *live__evlist(struct live *live);

/*
 * Delivers records for what already runs, starts the threads, enables the events
 * and starts the target. Both threads block all signals. With -t, the records
 * that track tasks and maps cover the other threads of the process too.
 */
int live__start(struct live *live, struct pipeline *pipeline, struct error *err);

/*
 * Drains the rings, delivers all that is older than a few milliseconds, runs @fn
 * on the processing thread, and returns its result. Before the start and after
 * the end @fn runs on the caller's thread. Calls never overlap, and do not nest.
 */
int live__call(struct live *live, int (*fn)(void *arg), void *arg);

/* Readable, for good, once the target has gone, its time is up or a thread has failed. */
int live__ended_fd(const struct live *live);

/*
 * Disables the events, delivers all that is left and joins the threads. Then it
 * asks a command to end: target__finish() afterwards waits, and gives its status.
 * Returns the first error of either thread. It may be called again. It is for the
 * caller to finish the pipeline.
 */
int live__stop(struct live *live, struct error *err);

struct live_stats {
	struct health health; /* the pipeline's included */
	u64 samples;	      /* delivered */
	u64 throttles;	      /* times that the kernel held sampling back */
	u64 queued_bytes;     /* read and not yet delivered */
	u64 start_time;	      /* when the events were enabled, on CLOCK_MONOTONIC */
	u64 time;	      /* all up to here is delivered; after the end, the end */
	enum target_end end;
};

/* Never waits for the processing thread. Inside live__call() it matches what was delivered. */
struct live_stats live__stats(struct live *live);

/* A second source beside the rings, of private records on CLOCK_MONOTONIC. */
struct live_source {
	const int *fds; /* the reader drains when one is readable */
	size_t nr_fds;
	/* Appends all that it has by now. The reader calls it at each drain, the last included. */
	int (*drain)(void *ctx, struct record_queue *queue, struct error *err);
	void *ctx;
};

/* @source is copied, and its descriptors are borrowed. NULL takes it away. */
void live__set_source(struct live *live, const struct live_source *source);

#endif /* XTOP_SESSION_LIVE_LIVE_H */
