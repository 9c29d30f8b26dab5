// SPDX-License-Identifier: GPL-2.0
/* perf xtop top: the live profile. */
#include <linux/time64.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/sampling.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/session/live/live.h"
#include "util/ui/results.h"

#define TOP_STACK_MEMORY ((size_t)64 << 20)
#define DEFAULT_DELAY_NS (2 * NSEC_PER_SEC)

struct top {
	struct target_options target;
	struct sampling_options sampling;
	struct view_options view;
	u64 delay_ns;
	u32 iterations;
	bool zero;
	bool batch;
};

static int top__settle(struct top *top)
{
	struct view_options *view = &top->view;
	const struct sort_order *sort = &view->profiler.hists.sort;
	int status;

	if (top->iterations && (view->output.format & (FORMAT_PPROF | FORMAT_HTML)))
		return cli__usage(
			"a pprof or HTML file holds one result, so it cannot take --iterations");
	/* With --stdio and nobody at the keyboard, there is nobody to refresh the table for. */
	top->batch = top->iterations || cli_output__is_batch(&view->output) ||
		     (view->stdio && !isatty(STDIN_FILENO));
	if (top->batch) {
		view->output.format = view->output.format ?: FORMAT_TEXT;
		view->style.trees = top->sampling.call_graph ? TREES_AUTO : TREES_NONE;
	}
	status = view_options__settle(view);
	view->profiler.patient = top->batch && !top->iterations;
	top->target.command.no_terminal_input = view->tui;
	top->sampling.sample_cpu = sort_order__has(sort, SORT_CPU);
	top->sampling.sample_cgroup = sort_order__has(sort, SORT_CGROUP);
	top->sampling.max_stack = view->profiler.sampler.max_stack ?: top->sampling.max_stack;
	return status;
}

static int top__show(struct top *top, const struct target *target, struct profiler *profiler,
		     int stop_fd, struct error *err)
{
	struct results results = {
		.profiler = profiler,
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
	browser.wall.target = target;
	browser.wall.sampling = &top->sampling;
	ret = browser__run(profiler, &browser, err);
	/* The run is over, so this prints its final table and no more. */
	return ret == BROWSER_CUT_SHORT ? results__run_stdio(&results, err) : ret;
}

static int top__profile(struct top *top, struct target *target, struct health *health,
			struct error *err)
{
	struct cli_output *output = &top->view.output;
	struct profiler *profiler = NULL;
	struct live_stats stats;
	struct live *live;
	int ret, stop_fd;

	output->is_capture = top->iterations;
	if (cli_output__open(output, err))
		return error__code(err);
	stop_fd = cli__catch_run_stops(output, target, err);
	if (stop_fd < 0)
		return stop_fd;
	live = live__new(target, &top->sampling, cli__notes(), err);
	if (!live)
		return error__code(err);
	profiler = profiler__start(live, target, &top->view.profiler, err);
	ret = profiler ? top__show(top, target, profiler, stop_fd, err) ?: live__stop(live, err) :
			 error__code(err);

	stats = live__stats(live);
	*health = stats.health;
	if (!ret && stats.end == TARGET_EXITED && !top->target.argv)
		notes__add(cli__notes(), "the target (%s) has exited; this is its final result",
			   target->description);
	profiler__delete(profiler);
	live__delete(live);
	return ret;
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
		OPT_SAMPLING(&top.sampling),
		OPT_GROUP("When to show it"),
		OPT_DURATION('d', "delay", &top.delay_ns, "time between refreshes (default: 2)"),
		OPT_BOOLEAN('z', "zero", &top.zero,
			    "start each refresh from nothing, without decay"),
		OPT_CALLBACK(0, "iterations", &top.iterations, "n",
			     "print this many results, one for each delay", cli__parse_count),
		OPT_GROUP("How to show it"),
		OPT_VIEW(&top.view, 0, 0, 0),
		OPT_END(),
	};
	struct health health = {};
	struct target *target;
	struct error err;
	int status;

	view_options__init(&top.view, TOP_STACK_MEMORY);
	argc = parse_options(argc, argv, options, (const char **)usage,
			     PARSE_OPT_STOP_AT_NON_OPTION);
	status = cli__check_target(&top.target, argc, argv) ?: top__settle(&top);
	if (status)
		return status;

	target = cli__new_target(&top.target, &top.view.output, &err);
	if (!target)
		return cli__fail(&err);
	status = cli_output__finish(&top.view.output, top__profile(&top, target, &health, &err),
				    &health, &err);
	return cli__end_target(target, status);
}
