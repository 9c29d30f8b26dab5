/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_TRACER_OPTIONS_H
#define XTOP_FTRACE_TRACER_OPTIONS_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/array.h"
#include "util/base/error.h"

enum tracer_kind {
	TRACER_ANY,
	TRACER_FUNCTION,
	TRACER_GRAPH,
};

enum function_list {
	FUNCS_TRACED,	 /* only these, if there are any */
	FUNCS_UNTRACED,	 /* never these */
	FUNCS_GRAPHED,	 /* only these and what they call, if there are any */
	FUNCS_UNGRAPHED, /* neither these nor what they call */
	NR_FUNCTION_LISTS,
};

/*
 * Which calls of kernel functions are wanted. The kernel applies this to a private
 * instance (tracer.h), and xtop to any other trace (calls.h). A zeroed struct wants all.
 */
struct tracer_options {
	enum tracer_kind kind;
	ARRAY(char *) lists[NR_FUNCTION_LISTS]; /* globs, which it owns */
	unsigned int max_depth;			/* or 0 */
	u64 threshold_ns;			/* or 0; with one, only returns are reported */
	bool no_irqs;
	bool no_sleep_time;
	bool name_returns;
	bool stacks; /* after each call, for TRACER_FUNCTION */
};

/* As tracefs spells it. @kind must not be TRACER_ANY. */
const char *tracer_kind__name(enum tracer_kind kind);

int tracer_options__parse_kind(struct tracer_options *options, const char *name, struct error *err);

/* Adds @globs, which have commas between them, to a list. */
int tracer_options__add_functions(struct tracer_options *options, enum function_list list,
				  const char *globs, struct error *err);

/* Takes perf ftrace's --graph-opts, such as "depth=3,thresh=100". */
int tracer_options__parse_graph(struct tracer_options *options, const char *text,
				struct error *err);

/* Whether it has a setting that only function_graph knows. */
bool tracer_options__need_graph(const struct tracer_options *options);

/* Whether it names a tracer or narrows the calls down. */
bool tracer_options__given(const struct tracer_options *options);

/* Whether it has a setting that no one but the kernel can apply. */
bool tracer_options__need_kernel(const struct tracer_options *options);

void tracer_options__exit(struct tracer_options *options);

#endif /* XTOP_FTRACE_TRACER_OPTIONS_H */
