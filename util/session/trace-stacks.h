/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_TRACE_STACKS_H
#define XTOP_SESSION_TRACE_STACKS_H

#include "util/sched/perf-feed.h"
#include "util/event/ftrace/catalog.h"

/*
 * The kernel stacks of a trace.dat, which are events of their own that follow the
 * one they belong to. They become call chains, named by the file's own kallsyms.
 * It must outlive the machine that it names. One thread at a time.
 */
struct trace_stacks;
struct symbol_options;

/*
 * It borrows @catalog until the last record. Unless @symbols names the kernel
 * already, it is made to, so call this before making the machine. NULL without memory.
 */
struct trace_stacks *trace_stacks__new(const struct trace_catalog *catalog,
				       struct symbol_options *symbols);
void trace_stacks__delete(struct trace_stacks *stacks);

/* The WAKE_* value of @record as a waker's stack, 0 if it is no stack, or -ENOMEM. */
int trace_stacks__wake(struct trace_stacks *stacks, const struct trace_record *record,
		       struct perf_feed *feed);

/* Gives @record to @feed, if it is a stack. Returns 0 or -ENOMEM. */
int trace_stacks__feed(struct trace_stacks *stacks, const struct trace_record *record,
		       struct perf_feed *feed);

#endif /* XTOP_SESSION_TRACE_STACKS_H */
