/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_CALLS_H
#define XTOP_FTRACE_CALLS_H

#include "util/event/ftrace/catalog.h"
#include "util/ftrace/tracer-options.h"

/* The kernel stops near 100. */
#define CALL_DEPTH_MAX 256

enum call_kind {
	CALL_SEEN, /* by the function tracer, which tells no more */
	CALL_ENTRY,
	CALL_RETURN,
};

/* A kernel function, or for a caller a place in one. It lasts as long as its tracker. */
struct traced_function {
	const char *name; /* untrusted; the address in hexadecimal if it has no symbol */
	u32 id;		  /* counts from 0 */
	u32 lists;	  /* those of the options that have it, as bits */
};

/* What a record of a function tracer says. */
struct trace_call {
	enum call_kind kind;
	u32 thread; /* counts from 0; each CPU's idle task is another */
	u32 depth;  /* among the calls that are wanted */
	const struct traced_function *function;
	const struct traced_function *caller; /* of CALL_SEEN */
	u64 duration_ns;		      /* of CALL_RETURN */
	u64 entry_time;			      /* of CALL_RETURN; 0 if no entry was passed on */
};

/*
 * Follows each thread's stack through the records of the function tracers, and picks the calls
 * that the kernel would have recorded under some options. One thread at a time.
 */
struct call_tracker;

/* Both must outlive the result, which is NULL without memory. @options may be NULL. */
struct call_tracker *call_tracker__new(struct trace_catalog *catalog,
				       const struct tracer_options *options);
void call_tracker__delete(struct call_tracker *tracker);

/*
 * Takes each event in turn, and sets @record->call, until the next, if it is of a function tracer.
 * Returns 0 for a call that is not wanted, 1 for any other event, -EBADMSG for a corrupt call,
 * or -ENOMEM.
 */
int call_tracker__take(struct call_tracker *tracker, struct trace_record *record);

#endif /* XTOP_FTRACE_CALLS_H */
