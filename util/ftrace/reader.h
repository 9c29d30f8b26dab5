/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_READER_H
#define XTOP_FTRACE_READER_H

#include "util/base/health.h"
#include "util/base/input.h"
#include "util/plugin/host.h"
#include "util/ftrace/selection.h"
#include "util/ftrace/tracer-options.h"
#include "util/target/cpus.h"
#include "util/target/procfs.h"

/*
 * Ftrace events and loss markers, oldest first, from a source plugin: those of a
 * trace.dat, or of an instance (see live.h). Each comes with its format and its
 * thread's name. One thread at a time, which need not be the one that opened it.
 */
struct trace_reader;

/* All may be left zero. What they point at is needed only while opening, but for the first three. */
struct trace_reader_options {
	struct plugins *plugins; /* without it, the reader loads what it needs */
	struct notes *notes;
	const struct tracer_options
		*tracer; /* with it, only its calls and the events that are named */
	const struct trace_selection *selection;
	const struct cpus *cpus;
	const struct pid_list *threads; /* only their events, and those of their offspring */
	const char *instance;		/* its name, in a file or in tracefs */
	bool consume;			/* live: that instance may be emptied */
	bool needs_ns;			/* refuse a trace whose clock counts something else */
	bool unfiltered; /* the instance is ours, but the kernel does not apply the filters */
	bool stacks; /* an event comes with the stack that follows it, which a private instance records */
	u64 settle_ns; /* live: how long a record waits for older ones */
};

/* Returns 0 to go on, more to stop after this record, or a negative errno that it has explained. */
typedef int (*trace_record_fn)(const struct trace_record *record, void *context, struct error *err);

/* Opens a file that some plugin reads. Nothing of @in may be consumed, and it must outlive this. */
struct trace_reader *trace_reader__open_file(struct input *in,
					     const struct trace_reader_options *options,
					     struct error *err);

/*
 * Follows the instance in @dir. If it @is_ours, the kernel applies the filters.
 * Another's is followed only with @options->consume: else what it holds is copied.
 */
struct trace_reader *trace_reader__open_instance(const char *dir, bool is_ours,
						 const struct trace_reader_options *options,
						 struct error *err);
void trace_reader__close(struct trace_reader *reader);

/* Its catalog has the formats and the names of threads, and the printer. */
struct plugin_host *trace_reader__host(struct trace_reader *reader);

/*
 * Delivers what there is up to the time @until, and never blocks. A record lasts
 * for the call of @fn. Returns an xtop_read_result, or a negative errno.
 */
int trace_reader__read(struct trace_reader *reader, u64 until, trace_record_fn fn, void *context,
		       struct error *err);

/* Points @fds at descriptors that become readable when a ring is filling; returns their number. */
size_t trace_reader__fds(struct trace_reader *reader, const int **fds);

/* Stops following: reading now delivers the rest, and then ends. */
void trace_reader__finish(struct trace_reader *reader);

/* The name of the clock if times are its raw counts, or NULL if they are nanoseconds. */
const char *trace_reader__tick_clock(struct trace_reader *reader);

/* Events of unknown formats count as dropped. For an instance it reads a file for each CPU. */
struct health trace_reader__health(struct trace_reader *reader);

#endif /* XTOP_FTRACE_READER_H */
