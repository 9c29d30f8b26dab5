/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_STACK_FORMAT_H
#define XTOP_FTRACE_STACK_FORMAT_H

#include "util/ftrace/reader.h"

#define STACK_EVENT "ftrace:kernel_stack"
#define USER_STACK_EVENT "ftrace:user_stack"

/* The layout of the records that hold stacks. A plain value, which borrows from its catalog. */
struct stack_format {
	const struct trace_format *format; /* or NULL */
	struct tracepoint_field depth, callers;
};

/* @event is one of the two names above. */
struct stack_format stack_format__find(const struct trace_catalog *catalog, const char *event);

/* Fills up to @max of @callers, leaf first, and returns how many. */
u32 stack_format__read(const struct stack_format *layout, const struct trace_record *record,
		       u64 *callers, u32 max);

#endif /* XTOP_FTRACE_STACK_FORMAT_H */
