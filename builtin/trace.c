// SPDX-License-Identifier: GPL-2.0
/* perf xtop trace: raw ftrace events of all CPUs, oldest first. */
#include <inttypes.h>
#include <linux/kernel.h>
#include <signal.h>
#include <string.h>
#include <subcmd/pager.h>
#include <subcmd/sigchain.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/plugins.h"
#include "builtin/target.h"
#include "builtin/trace-functions.h"
#include "util/ftrace/call-profile.h"
#include "util/ftrace/trace-text.h"
#include "util/plugin/consumers.h"
#include "util/ftrace/live.h"
#include "util/event/tracefs.h"
#include "util/session/survey.h"

#define OUTPUT_BUFFER_BYTES (64 << 10)

struct trace {
	const char *input;
	struct target_options target;
	struct trace_selection selection;
	struct function_options functions;
	struct trace_reader_options reading;
	struct time_ranges times;
	unsigned int buffer_kb;
	struct words plugin_files, consumer_names, plugin_args;
	bool pager;
	struct cli_output output;

	struct plugins plugins;
	struct consumers consumers;
	struct trace_writer writer;
	struct call_profile *profile; /* in place of the writer; or NULL */
	bool saw_call;
	struct health health;
	struct target *watched;
};

static int parse_event(const struct option *opt, const char *arg, int unset)
{
	return unset ? -1 : trace_selection__add(opt->value, arg);
}

static int parse_filter(const struct option *opt, const char *arg, int unset)
{
	if (!unset && !arg[strspn(arg, " \t\n")])
		exit(cli__usage("--filter is empty; write a condition, as in 'pid == 12'"));
	return unset ? -1 : trace_selection__add_filter(opt->value, arg);
}

static int trace__flush(void *context, struct error *err)
{
	struct trace *trace = context;

	trace_writer__flush(&trace->writer);
	return outfile__flush(&trace->output.out, err);
}

static int trace__record(const struct trace_record *record, void *context, struct error *err)
{
	struct trace *trace = context;
	int verdict = consumers__record(&trace->consumers, record, err);

	trace->output.is_capture = !trace->input && !trace->profile;
	if (verdict < 0 || verdict == XTOP_STOP)
		return verdict;
	if (verdict == XTOP_KEEP && (trace->profile ? call_profile__record(trace->profile, record) :
						      trace_writer__record(&trace->writer, record)))
		return error__nomem(err);
	return ferror_unlocked(trace->output.out.file) ? trace__flush(trace, err) : 0;
}

/* A command keeps the terminal for itself. */
static int trace__open_output(struct trace *trace, struct error *err)
{
	static char buffer[OUTPUT_BUFFER_BYTES];

	/* The pager would take the Ctrl-C that ends a live profile. */
	if (trace->pager && !trace->output.path && !trace->target.argv &&
	    !(trace->output.format & FORMAT_PPROF) && (trace->input || !trace->functions.profile)) {
		pager_init("PERF_PAGER");
		setup_pager();
		/* Its handler would close the output, and hide that the pager has ended. */
		if (pager_in_use())
			sigchain_pop(SIGPIPE);
	}
	if (cli_output__open(&trace->output, err))
		return error__code(err);
	setvbuf(trace->output.out.file, buffer, _IOFBF, sizeof(buffer));
	return 0;
}

static int trace__add_consumer(struct trace *trace, const struct plugin *plugin, struct error *err)
{
	if (!plugin)
		return error__code(err);
	return consumers__add(&trace->consumers, plugin, trace->plugin_args.items,
			      trace->plugin_args.nr, err);
}

static int trace__begin(struct trace *trace, struct trace_reader *reader, struct error *err)
{
	struct plugin_host *host = trace_reader__host(reader);

	trace->consumers.host = host;
	host->out = trace->output.out.file;
	array__for_each(file, &trace->plugin_files) {
		const struct plugin *plugin = plugins__load_file(&trace->plugins, *file, err);

		if ((!plugin || plugin->consumer.record) && trace__add_consumer(trace, plugin, err))
			return error__code(err);
	}
	array__for_each(name, &trace->consumer_names)
		if (trace__add_consumer(trace, plugins__get(&trace->plugins, *name, err), err))
			return error__code(err);
	if (trace->functions.profile) {
		trace->profile = call_profile__new(&host->catalog, &trace->times);
		return trace->profile ? 0 : error__nomem(err);
	}
	trace_writer__begin(&trace->writer, host->out, trace->output.format, &host->catalog,
			    host->printer, trace_reader__tick_clock(reader));
	trace->writer.name_returns = trace->functions.tracer.name_returns;
	return 0;
}

static int trace__write_profile(struct trace *trace, struct error *err)
{
	struct call_table *table = call_profile__finish(trace->profile, &trace->health);

	if (!table)
		return error__nomem(err);
	return call_table__write(table, trace->functions.order, trace->output.format,
				 trace->output.out.file, err);
}

static int trace__check_calls(const struct trace *trace, struct error *err)
{
	if (!trace->input || !trace->reading.tracer || trace->saw_call || trace->health.truncated)
		return 0;
	return function_options__explain_absence(&trace->functions, err);
}

static int trace__end(struct trace *trace, struct trace_reader *reader, int ret, struct error *err)
{
	trace->health = trace_reader__health(reader);
	trace_writer__end(&trace->writer, &trace->health);
	ret = ret < 0			     ? ret :
	      trace__check_calls(trace, err) ?:
					       consumers__finish(&trace->consumers, err);
	if (!ret && trace->profile)
		ret = trace__write_profile(trace, err);
	call_profile__delete(trace->profile);
	consumers__exit(&trace->consumers);
	if (trace->health.dropped)
		notes__add(cli__notes(),
			   "%" PRIu64 " events have unknown ids, for which there is no format",
			   trace->health.dropped);
	if (trace->health.late)
		notes__add(cli__notes(), "%" PRIu64 " events are out of order", trace->health.late);
	return ret;
}

static int trace__pick_record(const struct trace_record *record, void *context, struct error *err)
{
	struct trace *trace = context;

	trace->saw_call |= !!record->call;
	if (time_ranges__has(&trace->times, record->time))
		return trace__record(record, context, err);
	/* A call that begins or ends outside those times may still overlap them. */
	return trace->profile && call_profile__record(trace->profile, record) ? error__nomem(err) :
										0;
}

static int trace__anchor_times(struct trace *trace, struct input *in, struct error *err)
{
	struct extent whole;

	if (!time_ranges__given(&trace->times))
		return 0;
	return survey__trace_dat(in, &trace->reading, &whole, err)    ?:
		       time_ranges__anchor(&trace->times, whole, err) ?:
		       time_ranges__check(&trace->times, input__name(in), whole, err);
}

static int trace__replay(struct trace *trace, struct error *err)
{
	struct trace_reader_options reading = trace->reading;
	struct input *in = input__open(trace->input, err);
	struct trace_reader *reader = NULL;
	struct pid_list threads = {};
	struct cpus cpus = {};
	int ret;

	destination__protect(trace->input);
	if (trace->target.cpus && cpus__parse(&cpus, trace->target.cpus))
		reading.cpus = &cpus;
	if (in && !target_options__list_ids(&trace->target, &threads, err) &&
	    !trace__anchor_times(trace, in, err)) {
		reading.threads = threads.nr ? &threads : NULL;
		reader = trace_reader__open_file(in, &reading, err);
	}
	if (reader) {
		ret = trace__open_output(trace, err) ?: trace__begin(trace, reader, err);
		if (!ret)
			ret = trace_reader__read(reader, UINT64_MAX, trace__pick_record, trace,
						 err);
		ret = trace__end(trace, reader, ret, err);
	} else {
		ret = error__code(err);
	}
	trace_reader__close(reader);
	input__close(in);
	array__exit(&threads);
	return ret;
}

/* Any signal that asks for the end, and would otherwise leave the instance behind. */
static int catch_stop_signals(struct error *err)
{
	static const int others[] = { SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU };
	int fd = cli__catch_stop_signals(err);
	struct sigaction stop, old;

	sigaction(SIGTERM, NULL, &stop);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!sigaction(others[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(others[i], &stop, NULL);
	return fd;
}

static int trace__follow(struct trace *trace, struct target *target, struct error *err)
{
	struct trace_sink sink = { trace__record, trace__flush, trace, -1, -1 };
	struct trace_live *live;
	int ret;

	/* After the pager, whose handlers would end the run without removing the instance. */
	if (trace__open_output(trace, err))
		return error__code(err);
	sink.out_fd = fileno(trace->output.out.file);
	sink.stop_fd = catch_stop_signals(err);
	if (sink.stop_fd < 0)
		return sink.stop_fd;
	live = trace_live__new(target, &trace->reading, trace->buffer_kb, err);
	if (!live)
		return error__code(err);
	if (!tracefs__shares_pids())
		notes__add(
			cli__notes(),
			"the ids in events and filters are the host's, not those of this pid namespace");
	cli__print_notes();
	ret = trace__begin(trace, trace_live__reader(live), err) ?:
		      trace_live__run(live, target, &sink, err);
	ret = trace__end(trace, trace_live__reader(live), ret, err);
	trace_live__delete(live);
	return ret;
}

static int trace__run(struct trace *trace, struct error *err)
{
	trace->reading.plugins = &trace->plugins;
	trace->reading.notes = cli__notes();
	trace->reading.needs_ns = trace->output.format == FORMAT_CHROME ||
				  trace->functions.profile || time_ranges__given(&trace->times);
	trace->reading.selection = &trace->selection;
	if (trace->functions.profile || tracer_options__given(&trace->functions.tracer))
		trace->reading.tracer = &trace->functions.tracer;
	if (trace->input)
		return cli__load_plugins(&trace->plugins, &trace->plugin_files, err) ?:
			       trace__replay(trace, err);

	trace->watched = cli__new_target(&trace->target, &trace->output, err);
	if (!trace->watched)
		return error__code(err);
	return cli__load_plugins(&trace->plugins, &trace->plugin_files, err) ?:
		       trace__follow(trace, trace->watched, err);
}

static int trace__check(struct trace *trace, int argc, const char **argv)
{
	const struct target_options *target = &trace->target;
	bool is_private = !trace->input && !trace->reading.instance;
	int status = function_options__settle(&trace->functions, is_private, trace->reading.stacks,
					      &trace->selection, trace->output.format);

	if (status)
		return status;
	if (trace->input && (argc || target->user || target->cgroup || target->name ||
			     target->duration || target->tree))
		return cli__usage("-i reads a file; of the targets, only -C, -p and -t go with it");
	if (is_private && !trace->selection.choices.nr && !trace->functions.tracer.kind)
		return cli__usage(
			"name the events to trace with -e, a --tracer, a file with -i, or an --instance");
	if (!trace->input && time_ranges__given(&trace->times))
		return cli__usage("--time picks from a recording; for a live run use --duration");
	if (trace->buffer_kb && (trace->input || trace->reading.instance))
		return cli__usage(
			"--buffer-size is for a private instance, not for -i or --instance");
	if (trace->reading.consume && (trace->input || !trace->reading.instance))
		return cli__usage("--consume is for a live --instance");
	if (trace->reading.instance && argc && !trace->reading.consume)
		return cli__usage("to follow an instance while a command runs, add --consume");
	if (trace->plugin_args.nr && !trace->plugin_files.nr && !trace->consumer_names.nr)
		return cli__usage("--plugin-arg needs a --plugin or a --consumer to take it");
	return cli__check_target(&trace->target, argc, argv);
}

static int trace__main(struct trace *trace)
{
	struct error err;
	int ret = trace__run(trace, &err) ?: outfile__flush(&trace->output.out, &err);

	/* Leaving the pager is how its reader says that they have seen enough. */
	if (ret == -EPIPE && pager_in_use())
		return STATUS_DONE;
	return cli_output__finish(&trace->output, ret, &trace->health, &err);
}

int cmd_xtop_trace(int argc, const char **argv)
{
	static const char *const usage[] = {
		"perf xtop trace [<options>] -e <event> [<target>]",
		"perf xtop trace [<options>] -e <event> -- <command> [<args>]",
		"perf xtop trace [<options>] --tracer <tracer> [<target>]",
		"perf xtop trace [<options>] --instance <name> [--consume]",
		"perf xtop trace [<options>] -i <trace.dat>",
		NULL,
	};
	struct trace trace = { .pager = true,
			       .output.offered = FORMAT_TEXT | FORMAT_JSON | FORMAT_CHROME |
						 FORMATS_OF_STACKS };
	const struct option options[] = {
		OPT_CALLBACK('e', "event", &trace.selection, "events",
			     "events to show, as in sched:sched_wak*,irq", parse_event),
		OPT_CALLBACK(0, "filter", &trace.selection, "filter",
			     "filter for the preceding -e, as in 'pid == 12'", parse_filter),
		OPT_BOOLEAN('T', "stacktrace", &trace.reading.stacks,
			    "show the kernel stack of each event"),
		OPT_FUNCTIONS(&trace.functions),
		OPT_INPUT(&trace.input, "read this trace.dat"),
		OPT_TIME(&trace.times),
		OPT_STRING(0, "instance", &trace.reading.instance, "name",
			   "read this existing instance"),
		OPT_BOOLEAN(0, "consume", &trace.reading.consume,
			    "follow the --instance, and take its events out"),
		OPT_TARGET(&trace.target),
		OPT_UINTEGER(0, "buffer-size", &trace.buffer_kb, "KiB of ring buffer for each CPU"),
		OPT_DURATION(0, "settle", &trace.reading.settle_ns,
			     "how long an event waits for older ones (default 100ms)"),
		OPT_PLUGIN(&trace.plugin_files),
		OPT_WORDS("consumer", &trace.consumer_names, "name",
			  "pass the events through this installed plugin"),
		OPT_WORDS("plugin-arg", &trace.plugin_args, "text",
			  "an argument for the consumers"),
		OPT_BOOLEAN(0, "pager", &trace.pager, "use a pager on a terminal (the default)"),
		OPT_OUTPUT(
			&trace.output,
			"text, json or chrome; for a profile: text, json, folded, pprof or html"),
		OPT_END(),
	};
	int status;

	argc = parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);
	status = trace__check(&trace, argc, argv) ?: trace__main(&trace);
	status = cli__end_target(trace.watched, status);
	plugins__exit(&trace.plugins);
	trace_selection__exit(&trace.selection);
	tracer_options__exit(&trace.functions.tracer);
	time_ranges__exit(&trace.times);
	array__exit(&trace.plugin_files);
	array__exit(&trace.consumer_names);
	array__exit(&trace.plugin_args);
	return status;
}
