// SPDX-License-Identifier: GPL-2.0
/* perf xtop why: the stalls, and what a thread's time was really spent on. */
#include <linux/kernel.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/sampling.h"
#include "builtin/symbols.h"
#include "builtin/target.h"
#include "util/base/text.h"
#include "util/sched/summary-writer.h"
#include "util/sched/why/writer.h"
#include "util/session/deadlocks.h"
#include "util/session/go-why.h"
#include "util/session/live/wait-events.h"
#include "util/session/sample-filter.h"
#include "util/session/why.h"
#include "util/target/throttle-meter.h"

struct why_command {
	struct why_options question;
	struct target_options target;
	struct sampling_options sampling;
	struct overhead overhead;
	struct symbol_options symbols;
	struct sample_filter filter;
	struct cli_output output;
	const char *input;

	struct why *why;
	struct wait_options waits;
	struct thread_chrome chrome;
	struct throttle_meter throttling;
	struct session *session;
	struct error err;
};

static int why_command__prepare(struct why_command *command, struct session_options *options)
{
	if (cli_output__open(&command->output, &command->err))
		return error__code(&command->err);
	command->why = why__new(&command->question);
	if (!command->why)
		return error__nomem(&command->err);
	*options = session_options__for_why(command->why, &command->waits, &command->sampling);
	command->symbols.nr_interrupts = cli__nr_stop_signals;
	options->symbols = &command->symbols;
	options->overhead = command->overhead;
	options->notes = cli__notes();
	if (command->output.format == FORMAT_CHROME) {
		thread_chrome__begin(&command->chrome, command->output.out.file);
		command->chrome.has_flows = true;
		command->waits.on_span = thread_chrome__add;
		command->waits.on_span_context = &command->chrome;
	}
	return 0;
}

static int why_command__answer(struct why_command *command)
{
	struct why *why = command->why;

	cli__end_progress();
	if (session__finish_why(command->session, why, &command->err))
		return error__code(&command->err);
	if (command->output.format != FORMAT_CHROME)
		return why__write(why, command->output.format, command->output.out.file,
				  &command->err);
	if (why->of_goroutines && why__name_tracks(why, &command->chrome))
		return error__nomem(&command->err);
	thread_chrome__end(&command->chrome, &why->health);
	return 0;
}

static int why_command__finish(struct why_command *command, int ret)
{
	struct health health = command->why ? command->why->health : (struct health){};

	session__delete(command->session);
	why__delete(command->why);
	throttle_meter__exit(&command->throttling);
	thread_chrome__end(&command->chrome, NULL);
	return cli_output__finish(&command->output, ret, &health, &command->err);
}

static int why_command__open_go_trace(struct why_command *command, struct input *in,
				      struct session_options options)
{
	struct go_why feed = { .why = command->why,
			       .times = &command->filter.times,
			       .on_span = command->waits.on_span,
			       .on_span_context = command->waits.on_span_context };
	int ret = 0;

	options.go.sink = (struct go_sink){ go_why__event, &feed };
	command->session = session__open(in, SOURCE_GO_TRACE, &options, &command->err);
	if (command->session && go_why__finish(&feed))
		ret = error__nomem(&command->err);
	go_why__exit(&feed);
	return ret;
}

static int why_command__read(struct why_command *command)
{
	struct session_options options;
	int kind, ret;
	struct input *in = cli__open_input(command->input,
					   SOURCE_PERF_DATA | SOURCE_TRACE_DAT | SOURCE_GO_TRACE,
					   &kind, &command->err);

	ret = in ? why_command__prepare(command, &options) : error__code(&command->err);
	if (!ret) {
		options.filter = &command->filter;
		if (kind == SOURCE_GO_TRACE)
			ret = why_command__open_go_trace(command, in, options);
		else
			command->session = session__open(in, kind, &options, &command->err);
		ret = !ret && command->session ? why_command__answer(command) :
						 error__code(&command->err);
	}
	ret = why_command__finish(command, ret);
	input__close(in);
	return ret;
}

/* Switches show throttling only where the CPU goes idle. The counters show it on a busy machine too. */
static int why_command__tell_throttling(struct why_command *command)
{
	struct why *why = command->why;

	throttle_meter__stop(&command->throttling);
	array__for_each(group, &command->throttling.groups) {
		char text[PATH_MAX + 256];
		const char *caveat;

		if (!group->count)
			continue;
		snprintf(text, sizeof(text),
			 "The cgroup %s hit its cpu.max in %" PRIu64
			 " period%s, and waited %s over all CPUs.",
			 group->name, group->count, group->count == 1 ? "" : "s",
			 text__duration(group->ns).text);
		caveat = frames__string(why->lanes.frames, text);
		if (!caveat || array__push(&why->caveats, caveat))
			return error__nomem(&command->err);
	}
	return 0;
}

static int why_command__watch(struct why_command *command, struct target *target)
{
	struct error *err = &command->err;
	struct session_options options;
	int stop_fd;

	if (target->kind == TARGET_COMMAND)
		command->question.command = target->ids.items[0];
	command->output.is_capture = command->output.format == FORMAT_CHROME;
	if (why_command__prepare(command, &options))
		return error__code(err);
	/* The message on wake-ups says to run as root, and the fallback would add a second. */
	if (geteuid() && !wait_events__may_sample_kernel())
		options.sampling.events[0].spec = "cpu-clock:u";
	stop_fd = cli__catch_run_stops(&command->output, target, err);
	if (stop_fd < 0)
		return stop_fd;
	command->session = session__new(target, &options, err);
	if (command->session && throttle_meter__start(&command->throttling, target))
		return error__nomem(err);
	if (!command->session || session__start(command->session, err))
		return error__code(err);
	cli__print_notes();

	if (session__run_for_deadlocks(command->session, stop_fd, command->why, err) ||
	    why_command__tell_throttling(command))
		return error__code(err);
	return why_command__answer(command);
}

static int why_command__check(const struct why_command *command, int argc)
{
	const struct sampling_options *sampling = &command->sampling;

	if (command->input &&
	    (argc || target_options__given(&command->target) || sampling->call_graph ||
	     sampling->frequency || sampling->ring_size || sampling->realtime ||
	     sampling->no_inherit || command->overhead.chosen))
		return cli__usage(
			"-i reads a recording, so it takes no target and no option on how to watch one");
	if (!command->input && command->filter.times.all.nr)
		return cli__usage("--time picks from a recording; for a live run, use --duration");
	if (command->output.format == FORMAT_CHROME &&
	    (command->question.thread || command->question.slower_than_ns))
		return cli__usage(
			"--format chrome shows all threads, and takes no --thread or --slower-than");
	return 0;
}

static int why_command__run(struct why_command *command, int argc, const char **argv)
{
	struct target *target;
	int status;

	if (command->input)
		return why_command__read(command);
	status = cli__check_target(&command->target, argc, argv);
	if (status)
		return status;
	target = cli__new_target(&command->target, &command->output, &command->err);
	if (!target)
		return cli__fail(&command->err);
	return cli__end_target(target,
			       why_command__finish(command, why_command__watch(command, target)));
}

int cmd_xtop_why(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop why [<options>] [-- <command>...]",
					     "perf xtop why [<options>] -i <file>", NULL };
	struct why_command command = {
		.question.advises = true,
		.output.offered = FORMAT_TEXT | FORMAT_JSON | FORMAT_CHROME | FORMATS_OF_STACKS,
	};
	const struct option options[] = {
		OPT_GROUP("What to ask"),
		OPT_STRING(0, "thread", &command.question.thread, "name|tid",
			   "explain all the time of this thread (default: that of the command)"),
		OPT_DURATION(0, "slower-than", &command.question.slower_than_ns,
			     "the shortest stall to list (default: 50ms)"),
		OPT_GROUP("What to watch"),
		OPT_STRING('i', "input", &command.input, "file",
			   "read this perf.data, trace.dat or Go trace; - is standard input"),
		OPT_TIME(&command.filter.times),
		OPT_TARGET(&command.target),
		OPT_CALLBACK(0, "call-graph", &command.sampling, "auto|fp|dwarf[,size]",
			     "how to get user stacks", cli__parse_call_graph),
		OPT_CALLBACK('F', "freq", &command.sampling, "hz",
			     "CPU samples a second (default: 1000)", cli__parse_frequency),
		OPT_OVERHEAD(&command.overhead, "none"),
		OPT_RINGS(&command.sampling),
		OPT_GROUP("How to show it"),
		OPT_OUTPUT(&command.output, "text, json, folded, pprof, html or chrome"),
		OPT_SYMBOLS(&command.symbols),
		OPT_END(),
	};
	int status;

	argc = parse_options(argc, argv, options, (const char **)usage,
			     PARSE_OPT_STOP_AT_NON_OPTION);
	status = why_command__check(&command, argc) ?: why_command__run(&command, argc, argv);
	sample_filter__exit(&command.filter);
	return status;
}
