/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_SUMMARIZER_H
#define XTOP_SESSION_SUMMARIZER_H

#include "util/sched/times.h"
#include "util/base/input.h"
#include "util/base/notes.h"
#include "util/perf/live/sampling.h"

struct gate;
struct symbol_options;
struct target;

/*
 * A summary of threads' wall time in the making, live or from a recording. A live
 * one has events, rings and threads of its own, so it can run beside a profiler.
 *
 * One thread owns it and calls new, start, stop and delete. Any thread may call
 * the rest. What the options point to is borrowed.
 */
struct summarizer;

#define SUMMARIZER_ALL_STACKS (~0U)
/* Threads whose stacks are told apart by tid. Those of later ones are told apart by name. */
#define SUMMARIZER_ORIGINS_MAX 16384

struct summarizer_options {
	/*
	 * The states to keep stacks for, as 1 << enum thread_state; see also
	 * wait_kind__thread_states(). THREAD_SYSCALL costs a stack at every syscall.
	 */
	unsigned int stacks;
	bool stacks_by_thread; /* origins have pid and tid, beside the name */
	bool lines;	       /* frames carry file and line */
	size_t stack_memory;   /* bytes for all stacks; 0 is no limit */
	bool patient;	       /* nobody is watching, so wait for downloads */
	bool no_syscalls;      /* live: do without their time, and slow the target less */
	/* Live: the rings and call_graph, where CALL_GRAPH_NONE stands for DWARF. */
	struct sampling_options sampling;
	const struct symbol_options *symbols;
	const struct thread_observer *spans; /* or NULL; its span() runs on the processing thread */
	const struct gate *gate;	     /* or NULL */
	struct notes *notes;
};

/* Reads the whole of a perf.data or a trace.dat from @in, which it borrows. */
struct summarizer *summarizer__replay(struct input *in, const struct summarizer_options *options,
				      struct error *err);

/* Opens the events of @target, which it borrows. What cannot be had here goes to the notes. */
struct summarizer *summarizer__new(struct target *target, const struct summarizer_options *options,
				   struct error *err);

/* Starts watching, and starts the target. */
int summarizer__start(struct summarizer *summarizer, struct error *err);

/*
 * For a target that a profiler starts, or has started: opens events of its own
 * on the same tasks, and starts watching at once. It neither starts nor ends the
 * target. To see a command from its first instruction, call it before
 * profiler__start(). It may be called, and its result deleted, at any later time.
 */
struct summarizer *summarizer__join(const struct target *target,
				    const struct summarizer_options *options, struct error *err);

/* Ends a live run and takes in its last events. Snapshots still work. */
int summarizer__stop(struct summarizer *summarizer, struct error *err);
void summarizer__delete(struct summarizer *summarizer);

/* A descriptor that is readable once a live run has come to its end, or -1 for a replay. */
int summarizer__ended_fd(const struct summarizer *summarizer);

enum snapshot_flags {
	SNAPSHOT_STACKS = 1 << 0, /* with the stacks, which may mean loading symbols */
	SNAPSHOT_DRAIN = 1 << 1,  /* with the stacks, and the next snapshot starts here */
};

/*
 * All since the start or the last drain, with the waits that are still open
 * counted up to now. The caller deletes it. Returns NULL on failure. Drained
 * snapshots add up to longer stretches with thread_summary__add().
 */
struct thread_summary *summarizer__snapshot(struct summarizer *summarizer, unsigned int flags,
					    struct error *err);

#endif /* XTOP_SESSION_SUMMARIZER_H */
