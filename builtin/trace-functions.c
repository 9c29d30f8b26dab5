// SPDX-License-Identifier: GPL-2.0
#include "builtin/trace-functions.h"

#include <linux/kernel.h>
#include <string.h>

static int function_options__parse(struct function_options *options, const char *name,
				   const char *arg, struct error *err)
{
	static const char *const lists[NR_FUNCTION_LISTS] = {
		[FUNCS_TRACED] = "trace-funcs",
		[FUNCS_UNTRACED] = "notrace-funcs",
		[FUNCS_GRAPHED] = "graph-funcs",
		[FUNCS_UNGRAPHED] = "nograph-funcs",
	};

	for (int list = 0; list < NR_FUNCTION_LISTS; list++)
		if (!strcmp(name, lists[list]))
			return tracer_options__add_functions(&options->tracer, list, arg, err);
	if (!strcmp(name, "tracer"))
		return tracer_options__parse_kind(&options->tracer, arg, err);
	if (!strcmp(name, "graph-opts"))
		return tracer_options__parse_graph(&options->tracer, arg, err);
	if (!strcmp(name, "sort")) {
		options->profile = true;
		return call_order__parse(&options->order, arg, err);
	}
	options->tracer.stacks = true;
	if (strcmp(arg, "call-graph"))
		return error__set(err, -EINVAL, "--func-opts takes only call-graph, not '%s'", arg);
	return 0;
}

int cli__parse_function_option(const struct option *opt, const char *arg, int unset)
{
	struct error err;

	if (!unset && function_options__parse(opt->value, opt->long_name, arg, &err))
		exit(cli__misuse(&err));
	return unset ? -1 : 0;
}

static int settle_private(struct function_options *options, bool stacks, bool has_events)
{
	struct tracer_options *tracer = &options->tracer;
	bool is_narrow = tracer->lists[FUNCS_TRACED].nr;

	if (!tracer->kind && options->profile)
		tracer->kind = stacks || tracer->stacks ? TRACER_FUNCTION : TRACER_GRAPH;
	if (!tracer->kind && (tracer->stacks || tracer_options__given(tracer)))
		tracer->kind = TRACER_FUNCTION;
	if (tracer->kind == TRACER_GRAPH && stacks && !has_events)
		return cli__usage(
			"function_graph takes no stacks; add -e for those of events, or use --tracer function -l FUNCTION -T");
	tracer->stacks |= tracer->kind == TRACER_FUNCTION && stacks && (is_narrow || !has_events);
	if (tracer->stacks && !is_narrow)
		return cli__usage(
			"a stack at every call of every function would halt the machine; name some with -l");
	return 0;
}

int function_options__settle(struct function_options *options, bool is_private, bool stacks,
			     const struct trace_selection *selection, enum format format)
{
	struct tracer_options *tracer = &options->tracer;

	options->profile |= !!(format & FORMATS_OF_STACKS);
	if (options->profile && format == FORMAT_CHROME)
		return cli__usage("--format chrome shows calls over time, and takes no --profile");
	if (options->profile && selection->choices.nr)
		return cli__usage(
			"%s sums calls of functions; leave out -e, or for a profile of events use perf xtop top -e",
			format & FORMATS_OF_STACKS ? "that format" : "--profile");
	if (tracer_options__need_graph(tracer) && tracer->kind == TRACER_FUNCTION)
		return cli__usage(
			"-g, --nograph-funcs, --graph-opts and a depth need --tracer function_graph");
	if (tracer_options__need_graph(tracer))
		tracer->kind = TRACER_GRAPH;
	if (tracer->stacks && tracer->kind == TRACER_GRAPH)
		return cli__usage("--func-stack needs --tracer function");
	if ((options->profile || tracer_options__given(tracer)) && selection->filter &&
	    !selection->choices.nr)
		return cli__usage("--filter is for the events of -e; pick functions with -l or -n");
	if (!is_private && tracer_options__need_kernel(tracer))
		return cli__usage(
			":mod: and nosleep-time act while recording, so -i and --instance take neither");
	return is_private ? settle_private(options, stacks, selection->choices.nr) : 0;
}

int function_options__explain_absence(const struct function_options *options, struct error *err)
{
	struct tracer_options filters = options->tracer;
	enum tracer_kind kind = filters.kind;

	filters.kind = TRACER_ANY;
	error__set(err, -ENODATA, "the trace has no calls from %s%s tracer%s", kind ? "the " : "a ",
		   tracer_kind__name(kind),
		   tracer_options__given(&filters) ? " that pass the filters" : "");
	return error__fix(err, "%s with: trace-cmd record -p %s -F COMMAND",
			  tracer_options__given(&filters) ?
				  "Leave those out to see what it has, or record some" :
				  "Record some",
			  tracer_kind__name(kind ?: TRACER_GRAPH));
}
