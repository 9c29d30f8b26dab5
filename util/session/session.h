/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_SESSION_H
#define XTOP_SESSION_SESSION_H

#include "util/base/input.h"
#include "util/base/source-kind.h"
#include "util/go/trace.h"
#include "util/perf/live/sampling.h"
#include "util/profile/hists.h"
#include "util/profile/sampler.h"
#include "util/session/history/excerpt.h"
#include "util/session/history/history.h"

struct chrome_trace;
struct sample_filter;
struct symbol_options;
struct target;

/*
 * What every command stands on: one source, live or recorded, with its machine, its
 * analyses, its namer and its history. Views ask it for a range of the past.
 *
 * One thread owns it and calls new or open, start, stop and delete. Any thread may call
 * the rest, unless a comment says otherwise. What the options point to is borrowed.
 */
struct session;

enum session_samples {
	SAMPLES_NONE,
	/*
	 * A standing query: each sample is added to one table as it is named. The table has
	 * no time axis, and in return its rows do not depend on any bound.
	 */
	SAMPLES_IN_TABLE,
	SAMPLES_IN_HISTORY,
};

/* Whose parents and, in a live run, command lines session__table() gives. */
enum session_processes {
	PROCESSES_NONE,
	PROCESSES_LASTING, /* lines are read within some 15 ms, and fewer exits are kept */
	PROCESSES_ALL,	   /* the reader wakes at every exec */
};

/* How to watch the states of threads. */
struct wait_options {
	/*
	 * The states to keep stacks for, as 1 << enum thread_state; see also
	 * wait_kind__thread_states(). THREAD_SYSCALL costs a stack at every syscall.
	 */
	unsigned int stacks;
	bool no_syscalls;	    /* live: do without their time, and slow the target less */
	enum call_graph call_graph; /* live: CALL_GRAPH_NONE stands for AUTO */
	bool locks;	 /* tell history.locks of contention; it takes the place of on_span */
	bool interrupts; /* time those that the source has; only for waits that are watched to the end */
	bool trace_interrupts;	/* live: add their events */
	bool needs_wakeups;	/* a recording without them is of no use */
	bool optional;		/* where they cannot be had, the session does without */
	thread_span_fn on_span; /* or NULL; it runs on the processing thread */
	void *on_span_context;
};

/* A bound on what tracing waits costs the target. A zeroed one is none: all is traced. */
struct overhead {
	double share; /* of the target's CPU time; 0 is no bound */
	bool chosen;  /* by the user, who then needs no warning of a high cost */
};

/* For a command that is left running. */
#define OVERHEAD_OF_LASTING_RUN ((struct overhead){ .share = 0.05 })

/* Whether a live run keeps its records for a file: see util/session/record/tape.h. */
struct tape_options {
	size_t memory; /* 0 if it does not */
	u64 keep_ns;   /* how much of the past a flight recorder keeps; else 0 */
	bool ticks;    /* the tape keeps up even if the target is quiet */
};

/* For the recent past that a view offers as a file. */
#define TAPE_OF_VIEW ((struct tape_options){ .memory = 8 << 20, .keep_ns = 60 * NSEC_PER_SEC })

/* The default for the stacks of a recording. */
#define SESSION_REPLAY_STACK_MEMORY ((size_t)1 << 30)

struct session_options {
	enum session_samples samples;
	enum session_processes processes;
	struct sampler_options sampler;
	struct hists_options hists;	  /* what the samples must be good for */
	const struct wait_options *waits; /* NULL unless they are watched from the start */
	struct overhead overhead;	  /* what they may cost a live target */
	struct history_options history;	  /* but for the naming, which follows from the hists */
	struct sampling_options sampling; /* of a live run; its rings are for waits too */
	struct tape_options tape;	  /* of a live run with samples */
	struct go_trace_options go;	  /* for a Go trace */
	const char *sample_type;	  /* of a pprof file; NULL is its default */
	const struct symbol_options *symbols;
	const struct gate *gate;      /* or NULL */
	struct sample_filter *filter; /* for a recording; or NULL */
	struct notes *notes;
	bool patient; /* nobody is watching, so wait for downloads instead of doing without */
	bool prompt; /* somebody is, so go on without a file that hangs, and name its frames later */
};

/* Opens the events of @target, which it borrows. They do not count yet. NULL on failure. */
struct session *session__new(struct target *target, const struct session_options *options,
			     struct error *err);

/* Starts watching, and starts the target. */
int session__start(struct session *session, struct error *err);

/* Ends a live run, and takes in its last events. It may be called again, and queries still work. */
int session__stop(struct session *session, struct error *err);

/* Only ends the run, for one whose last events nobody will look at. */
int session__halt(struct session *session, struct error *err);

/* Reads the whole of @in, which it borrows, and which is of @kind. NULL on failure. */
struct session *session__open(struct input *in, enum source_kind kind,
			      const struct session_options *options, struct error *err);

void session__delete(struct session *session);

/*
 * Start and stop watching waits while a live run goes on, for one thread at a time. The
 * first does nothing where they are watched already, or were by the end of the run.
 */
int session__watch_waits(struct session *session, const struct wait_options *options,
			 struct error *err);
int session__unwatch_waits(struct session *session, struct error *err);

/* Why optional waits could not be had, or NULL. */
const struct error *session__lack_of_waits(const struct session *session);

struct session_status {
	const char *source;    /* the target or the file, for headers; untrusted text */
	enum source_kind kind; /* of a recording */
	const char *arch;      /* as uname spells it, or NULL */
	bool live;
	bool ended;	  /* no more events will come */
	bool exited;	  /* that is because the target has gone */
	u64 samples;	  /* since the start */
	u64 queued_bytes; /* read from the kernel, and not yet counted */
	u64 history_bytes;
	u64 times_full; /* how often history has reached its bound */
	struct extent extent;
	u64 left_out_ns; /* of that, between the ranges that a filter picked */
	struct health health;
};

/* Never waits for a file. */
struct session_status session__status(struct session *session);

/* A descriptor that is readable once a live run has come to its end, or -1 for a recording. */
int session__ended_fd(const struct session *session);

/*
 * Returns once all up to now is in the table or the history, which may mean loading
 * symbols. @status, which may be NULL, is as of those events and not of the return.
 */
int session__sync(struct session *session, struct session_status *status, struct error *err);

/* Syncs, and gives the @time of that, at which ranges begin and end exactly until it is unmarked. */
int session__mark(struct session *session, u64 *time, struct error *err);
void session__unmark(struct session *session, u64 time);

/* A reference to all that has been synced, for past__put(). */
struct past *session__past(struct session *session);

/* Answers @query from what has been synced. Call excerpt__exit() either way. */
int session__query(struct session *session, const struct history_query *query,
		   struct excerpt *excerpt, struct error *err);

/*
 * Syncs and answers for the time since @mark, which is 0 at first and is moved to now.
 * So one call's range begins where the last one's ended.
 */
int session__query_next(struct session *session, u64 *mark, struct history_query query,
			struct excerpt *excerpt, struct error *err);

/* As excerpt__table(), with each row's process. Arguments may hold secrets: keep them from exports. */
struct thread_summary *session__table(struct session *session, const struct excerpt *excerpt,
				      const struct thread_choice *choice, size_t exited_max);

/*
 * The table of SAMPLES_IN_TABLE, for the caller alone until it unlocks it. Locking may
 * wait for a symbol load. New samples wait meanwhile, so copy and do not draw.
 */
struct hists *session__lock_table(struct session *session);
void session__unlock_table(struct session *session);

/* Empty histograms, with the options and filters of the session, for excerpt__add_to_hists(). */
struct hists *session__new_hists(const struct session *session);

/* What a recording holds. Each is NULL unless it is of that kind. */
const struct evlist *session__evlist(const struct session *session);
const struct go_trace *session__go_trace(const struct session *session);
const struct chrome_trace *session__chrome_trace(const struct session *session);

#endif /* XTOP_SESSION_SESSION_H */
