/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_TRACE_FUNCTIONS_H
#define XTOP_BUILTIN_TRACE_FUNCTIONS_H

#include "builtin/cli.h"
#include "util/ftrace/call-table.h"
#include "util/ftrace/selection.h"
#include "util/ftrace/tracer-options.h"

/* The options of perf xtop trace for the function tracers: perf ftrace's names, trace-cmd's letters. */
struct function_options {
	struct tracer_options tracer;
	bool profile;
	enum call_order order;
};

int cli__parse_function_option(const struct option *opt, const char *arg, int unset);

#define OPT_FUNCTION(s, l, options, what, help) \
	OPT_CALLBACK(s, l, options, what, help, cli__parse_function_option)

#define OPT_FUNCTIONS(options)                                                               \
	LIST_OF(OPT_FUNCTION(0, "tracer", options, "tracer", "function or function_graph"),  \
		OPT_FUNCTION('l', "trace-funcs", options, "globs", "only these functions"),  \
		OPT_FUNCTION('n', "notrace-funcs", options, "globs", "not these functions"), \
		OPT_FUNCTION('g', "graph-funcs", options, "globs",                           \
			     "only these functions and what they call"),                     \
		OPT_FUNCTION(0, "nograph-funcs", options, "globs",                           \
			     "neither these functions nor what they call"),                  \
		OPT_FUNCTION(0, "graph-opts", options, "options",                            \
			     "depth=N, thresh=MICROSECONDS, noirqs, nosleep-time, tail"),    \
		OPT_UINTEGER(0, "max-graph-depth", &(options)->tracer.max_depth,             \
			     "the same as --graph-opts depth=N"),                            \
		OPT_BOOLEAN(0, "func-stack", &(options)->tracer.stacks,                      \
			    "show the stack of each call of the function tracer"),           \
		OPT_FUNCTION(0, "func-opts", options, "options",                             \
			     "call-graph, the same as --func-stack"),                        \
		OPT_BOOLEAN(0, "profile", &(options)->profile,                               \
			    "sum the calls up by function, in place of listing them"),       \
		OPT_FUNCTION('s', "sort", options, "key",                                    \
			     "order the profile by self, total, calls or max"))

/*
 * Fills in what the options imply, given whether the run @is_private, and its -T, -e and
 * --format. Returns 0, or the exit status if they contradict each other.
 */
int function_options__settle(struct function_options *options, bool is_private, bool stacks,
			     const struct trace_selection *selection, enum format format);

/* Fails, with the error for a file that has none of the calls that are asked for. */
int function_options__explain_absence(const struct function_options *options, struct error *err);

#endif /* XTOP_BUILTIN_TRACE_FUNCTIONS_H */
