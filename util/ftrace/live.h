/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_LIVE_H
#define XTOP_FTRACE_LIVE_H

#include "util/ftrace/reader.h"
#include "util/target/target.h"

/*
 * The ftrace events of a live target: a private instance and its reader, or the
 * reader of an instance that exists. A private one has times on CLOCK_MONOTONIC.
 *
 * The order is: new; target__start(); trace_reader__read() whenever one of
 * trace_reader__fds() is readable and at least every TRACE_LIVE_PERIOD_MS; stop;
 * a last read; delete. trace_live__run() is that from the start to the last read.
 * One thread at a time.
 */
struct trace_live;

#define TRACE_LIVE_PERIOD_MS 40

/*
 * Begins to trace the events of @options->selection in a private instance, and the
 * calls of @options->tracer, whose kind must be set, with rings of @buffer_kb (0 for a default); or reads @options->instance, a name or a
 * path. The CPUs and threads come from @target, which must outlive the result.
 */
struct trace_live *trace_live__new(const struct target *target,
				   const struct trace_reader_options *options,
				   unsigned int buffer_kb, struct error *err);

/* Removes a private instance. */
void trace_live__delete(struct trace_live *live);

struct trace_reader *trace_live__reader(struct trace_live *live);

/* What the events call the target's thread @tid: another id in a pid namespace, or 0 if it has gone. */
pid_t trace_live__kernel_id(struct trace_live *live, pid_t tid, struct error *err);

/* For a user or a cgroup, takes in threads that have joined. Cheap enough for each read. */
int trace_live__refresh(struct trace_live *live, struct error *err);

/* These three are for a private instance whose one event is @event. The first is quick. */
int trace_live__pause(struct trace_live *live, struct error *err);

/* Takes the probes of a paused one out of the scheduler too, since they cost even then. */
int trace_live__rest(struct trace_live *live, const char *event, struct error *err);

/* Goes on after that, with the threads of @now, which stands for the target during the call. */
int trace_live__resume(struct trace_live *live, const char *event, const struct target *now,
		       struct error *err);

struct trace_sink {
	trace_record_fn record;
	int (*flush)(void *context, struct error *err); /* after each batch */
	void *context;
	int stop_fd; /* the run ends when this is readable */
	int out_fd;  /* or when this hangs up; -1 for none */
};

/* Starts @target and feeds @sink until either ends the run. */
int trace_live__run(struct trace_live *live, struct target *target, const struct trace_sink *sink,
		    struct error *err);

#endif /* XTOP_FTRACE_LIVE_H */
