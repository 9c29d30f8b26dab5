// SPDX-License-Identifier: GPL-2.0
/* perf xtop top: the live profile. */
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/config.h"
#include "builtin/lacking.h"
#include "builtin/sampling.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/ui/results.h"

#define TOP_STACK_MEMORY ((size_t)64 << 20)
#define DEFAULT_DELAY_NS (2 * NSEC_PER_SEC)

struct top {
	struct target_options target;
	struct view_options view;
	u64 delay_ns;
	u32 iterations;
	bool zero;
	bool batch;
	bool unwinder_given;
};

/* As in perf top, the words for the call trees may follow the way to record them. */
static int top__parse_call_graph(const struct option *opt, const char *arg, int unset)
{
	struct top *top = opt->value;
	const struct option recording = { .value = &top->view.session.sampling };
	char *mode = strdupa(unset ? "none" : arg), *words = mode;

	while (words) {
		char *word = strndupa(words, strcspn(words, ","));

		if (tree_options__is_word(word) && strcmp(mode, "none") != 0)
			break;
		words = strchr(words, ',');
		words += !!words;
	}
	if (words)
		tree_options__parse(&top->view.trees, words);
	if (words == mode)
		return cli__parse_call_graph(&recording, NULL, false);
	if (words)
		words[-1] = '\0';
	top->unwinder_given = true;
	return cli__parse_call_graph(&recording, mode, false);
}

/* As in perf, the configuration says how -g records, and does not turn it on. */
static void top__configure_unwinder(struct sampling_options *sampling)
{
	static const char size_key[] = "call-graph.dump-size";
	const char *key = config__get("top.call-graph") ? "top.call-graph" :
							  "call-graph.record-mode";
	const char *mode = config__get(key), *size = config__get(size_key);
	char dwarf[32];

	if (mode && !sampling__take_call_graph(sampling, mode))
		config__ignore(key, "it must be auto, fp, dwarf or lbr");
	if (!size || sampling->call_graph != CALL_GRAPH_DWARF || sampling->stack_size)
		return;
	snprintf(dwarf, sizeof(dwarf), "dwarf,%s", size);
	if (!sampling__take_call_graph(sampling, dwarf))
		config__ignore(size_key, "it must be a number of bytes below 64K");
}

static int top__settle(struct top *top)
{
	struct view_options *view = &top->view;
	struct sampling_options *sampling = &view->session.sampling;
	const struct sort_order *sort = &view->session.hists.sort;
	int status;

	if (top->iterations && (view->output.format & (FORMAT_PPROF | FORMAT_HTML)))
		return cli__usage(
			"a pprof or HTML file holds one result, so it cannot take --iterations");
	if (view->output.format & (FORMAT_FOLDED | FORMAT_PPROF | FORMAT_HTML) &&
	    !sampling->no_call_graph)
		sampling->call_graph = sampling->call_graph ?: CALL_GRAPH_AUTO;
	/* With --stdio and nobody at the keyboard, there is nobody to refresh the table for. */
	top->batch = top->iterations || cli_output__is_batch(&view->output) ||
		     (view->stdio && !isatty(STDIN_FILENO));
	if (top->batch)
		view->output.format = view->output.format ?: FORMAT_TEXT;
	if (sampling->call_graph && !top->unwinder_given &&
	    (view->output.format ?: FORMAT_TEXT) == FORMAT_TEXT)
		top__configure_unwinder(sampling);
	if (!top->batch || !sampling->call_graph)
		view->style.trees = TREES_NONE;
	status = view_options__settle(view, "top");
	if (!status && view->session.hists.parent && !sampling->call_graph)
		status = cli__usage(
			"a parent is found among the callers of a sample, so it needs -g");
	view->session.patient = top->batch && !top->iterations;
	view->session.prompt = view->tui;
	if (view->tui)
		view->session.tape = TAPE_OF_VIEW;
	top->target.command.no_terminal_input = view->tui;
	sampling->sample_cpu = sort_order__has(sort, SORT_CPU);
	sampling->sample_cgroup = sort_order__has(sort, SORT_CGROUP);
	sampling->max_stack = view->session.sampler.max_stack ?: sampling->max_stack;
	view->waits.call_graph = sampling->call_graph;
	return status;
}

static int top__show(struct top *top, const struct target *target, struct session *session,
		     int stop_fd, struct error *err)
{
	struct results results = {
		.session = session,
		.style = top->view.style,
		.out = &top->view.output.out,
		.notes = cli__notes(),
		.delay_ns = top->delay_ns,
		.iterations = top->iterations,
		.zero = top->zero,
		.keys = !top->target.argv,
		.stop_fd = stop_fd,
		.on_result = cli__print_notes,
	};
	struct browser_options browser = view_options__for_browser(&top->view, stop_fd);
	int ret;

	if (top->batch) {
		cli__print_notes();
		return results__run_batch(&results, err);
	}
	if (!top->view.tui)
		return results__run_stdio(&results, err);

	browser.delay_ns = top->delay_ns;
	browser.duration_ns = top->target.duration;
	browser.zero = top->zero;
	browser.shared_terminal = top->target.argv;
	browser.target = target;
	ret = browser__run(session, &browser, err);
	return ret == BROWSER_CUT_SHORT ? results__draw_history(&results, err) : ret;
}

static int top__profile(struct top *top, struct target *target, struct health *health,
			struct error *err)
{
	struct cli_output *output = &top->view.output;
	struct session_status status;
	struct session *session;
	int ret, stop_fd;

	output->is_capture = top->iterations;
	if (cli_output__open(output, err))
		return error__code(err);
	stop_fd = cli__catch_run_stops(output, target, err);
	if (stop_fd < 0)
		return stop_fd;
	session = session__new(target, &top->view.session, err);
	if (!session)
		return error__code(err);
	ret = session__start(session, err) ?: top__show(top, target, session, stop_fd, err);
	ret = ret ?: session__halt(session, err);

	status = session__status(session);
	*health = status.health;
	if (!ret && status.exited && !top->target.argv)
		notes__add(cli__notes(), "the target (%s) has exited; this is its final result",
			   target->description);
	session__delete(session);
	return ret;
}

static int top__run(struct top *top)
{
	struct health health = {};
	struct error err;
	struct target *target = cli__new_target(&top->target, &top->view.output, &err);
	int ret;

	if (!target)
		return cli__fail(&err);
	ret = top__profile(top, target, &health, &err);
	return cli__end_target(target, view_options__finish(&top->view, ret, &health, &err));
}

int cmd_xtop_top(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop [top] [<options>] [-- <command>...]",
					     NULL };
	struct top top = { .delay_ns = DEFAULT_DELAY_NS };
	const struct option options[] = {
		OPT_GROUP("What to watch"),
		OPT_TARGET(&top.target),
		OPT_GROUP("What to sample"),
		OPT_SAMPLING_WITH(&top.view.session.sampling, top__parse_call_graph, &top),
		OPT_OVERHEAD(&top.view.session.overhead, "none"),
		OPT_GROUP("When to show it"),
		OPT_DURATION('d', "delay", &top.delay_ns, "time between refreshes (default: 2)"),
		OPT_BOOLEAN('z', "zero", &top.zero,
			    "start each refresh from nothing, without decay"),
		OPT_CALLBACK(0, "iterations", &top.iterations, "n",
			     "print this many results, one for each delay", cli__parse_count),
		OPT_GROUP("How to show it"),
		OPT_VIEW(&top.view, 0, 0, 0, 0, 0, 0),
		OPT_PARENT(lacking_in_top),
	};
	int status;

	view_options__init(&top.view, TOP_STACK_MEMORY);
	argc = parse_options(argc, argv, options, (const char **)usage,
			     PARSE_OPT_STOP_AT_NON_OPTION);
	status = cli__check_target(&top.target, argc, argv) ?: top__settle(&top);
	if (!status)
		status = top__run(&top);
	view_options__exit(&top.view);
	return status;
}
