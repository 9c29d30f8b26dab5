// SPDX-License-Identifier: GPL-2.0
/* perf xtop summary, for threads: live, or from a perf.data or a trace.dat. */
#include <limits.h>
#include <linux/kernel.h>
#include <poll.h>

#include "builtin/summary.h"
#include "builtin/target.h"
#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/ui/summary-results.h"

struct run {
	struct summary_options *options;
	struct session_options wanted;
	struct session *session;
	struct summary_results results;
	struct error err;
};

/* The user chooses the rings and the stacks. The event is the one that a wall profile needs. */
static void run__choose_sampling(struct run *run)
{
	struct sampling_options *sampling = &run->wanted.sampling, chosen = run->options->sampling;

	chosen.events[0] = sampling->events[0];
	chosen.nr_events = sampling->nr_events;
	chosen.default_frequency = sampling->default_frequency;
	chosen.call_graph = chosen.call_graph ?: CALL_GRAPH_AUTO;
	/* Waits copy as much as samples do, or their stacks would be cut where those are whole. */
	if (run->wanted.samples != SAMPLES_NONE && chosen.call_graph == CALL_GRAPH_DWARF &&
	    !chosen.stack_size)
		chosen.stack_size = SAMPLING_DEFAULT_STACK_SIZE;
	*sampling = chosen;
}

static int run__begin(struct run *run)
{
	static const enum thread_grouping groupings[] = {
		[GROUP_BY_NAME] = THREADS_BY_NAME,
		[GROUP_BY_PROCESS] = THREADS_BY_PROCESS,
		[GROUP_BY_TREE] = THREADS_APART,
	};
	struct summary_options *options = run->options;

	if (cli_output__open(&options->output, &run->err))
		return error__code(&run->err);
	run->results = (struct summary_results){
		.format = options->output.format,
		.has_profile = options->has_profile,
		.profile = options->profile,
		.grouping = groupings[options->grouping],
		.as_tree = options->grouping == GROUP_BY_TREE,
		.order = options->order,
		.show_idle = options->show_idle,
		.out = options->output.out.file,
	};
	run->results.locks = options->locks ? locks__new() : NULL;
	if (options->locks && !run->results.locks)
		return error__nomem(&run->err);
	run->wanted = summary_results__begin(&run->results);
	run->wanted.patient = !options->iterations;
	run->wanted.overhead = options->overhead;
	run->results.waits.no_syscalls = options->no_syscalls;
	run->results.waits.trace_interrupts = options->interrupts;
	run->results.waits.call_graph = options->sampling.call_graph;
	run__choose_sampling(run);
	options->symbols.nr_interrupts = cli__nr_stop_signals;
	run->wanted.symbols = &options->symbols;
	run->wanted.notes = cli__notes();
	return 0;
}

static int run__write(struct run *run)
{
	cli__end_progress();
	return summary_results__write(&run->results, run->session, &run->err);
}

static int run__finish(struct run *run, int ret)
{
	session__delete(run->session);
	summary_results__exit(&run->results);
	locks__delete(run->results.locks);
	return cli_output__finish(&run->options->output, ret, &run->results.health, &run->err);
}

int summary__recording(struct summary_options *options, struct input *in, enum source_kind kind)
{
	struct run run = { .options = options };

	if (!run__begin(&run)) {
		run.wanted.filter = &options->filter;
		run.session = session__open(in, kind, &run.wanted, &run.err);
	}
	return run__finish(&run, run.session ? run__write(&run) : error__code(&run.err));
}

/* Waits until @due, or without end if that is 0. Returns false if the run ends first. */
static bool run__wait(const struct run *run, int stop_fd, u64 due)
{
	struct pollfd ends[] = {
		{ .fd = stop_fd, .events = POLLIN },
		{ .fd = session__ended_fd(run->session), .events = POLLIN },
	};

	return !fd__poll_until(ends, ARRAY_SIZE(ends), due ?: FD_NO_DEADLINE);
}

static int run__watch(struct run *run, struct target *target)
{
	struct summary_options *options = run->options;
	u32 left = options->iterations;
	int stop_fd;
	u64 due;

	options->output.is_capture = left || options->output.format == FORMAT_CHROME;
	if (run__begin(run))
		return error__code(&run->err);
	/* An output that cannot be written shows before the target starts. */
	if (options->output.format == FORMAT_CHROME)
		chrome_writer__begin(&run->results.chrome.writer, run->results.out);
	if (outfile__flush(&options->output.out, &run->err))
		return error__code(&run->err);
	stop_fd = cli__catch_run_stops(&options->output, target, &run->err);
	if (stop_fd < 0)
		return stop_fd;
	run->session = session__new(target, &run->wanted, &run->err);
	if (!run->session || session__start(run->session, &run->err))
		return error__code(&run->err);
	cli__print_notes();

	due = left ? clock__now() + options->delay_ns : 0;
	for (; run__wait(run, stop_fd, due) && --left; due += options->delay_ns)
		if (run__write(run) || outfile__flush(&options->output.out, &run->err))
			return error__code(&run->err);
	return session__stop(run->session, &run->err) ?: run__write(run);
}

int summary__target(struct summary_options *options)
{
	struct run run = { .options = options };
	struct target *target = cli__new_target(&options->target, &options->output, &run.err);

	if (!target)
		return cli__fail(&run.err);
	return cli__end_target(target, run__finish(&run, run__watch(&run, target)));
}
