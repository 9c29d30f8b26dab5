// SPDX-License-Identifier: GPL-2.0
/* perf xtop summary: where the wall time went. */
#include "builtin/summary.h"

#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/builtin.h"
#include "builtin/sampling.h"
#include "builtin/symbols.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/base/source-kind.h"

#define DEFAULT_DELAY_NS (2 * NSEC_PER_SEC)

static int parse_profile(const struct option *opt, const char *arg, int unset)
{
	struct summary_options *options = opt->value;
	struct error err;
	int kind = unset ? 0 : wait_kind__parse(arg, &err);

	if (kind < 0)
		exit(cli__misuse(&err));
	options->has_profile = !unset;
	options->profile = kind;
	return 0;
}

static int parse_grouping(const struct option *opt, const char *arg, int unset)
{
	static const char *const names[] = {
		[GROUP_BY_NONE] = "none",
		[GROUP_BY_NAME] = "name",
		[GROUP_BY_PROCESS] = "process",
		[GROUP_BY_TREE] = "tree",
	};
	enum summary_grouping *grouping = opt->value;

	for (*grouping = GROUP_BY_NONE; *grouping < ARRAY_SIZE(names); ++*grouping)
		if (unset || !strcmp(arg, names[*grouping]))
			return 0;
	exit(cli__usage("--group-by takes none, name, process or tree, not '%s'", arg));
}

static int parse_order(const struct option *opt, const char *arg, int unset)
{
	struct row_order *order = opt->value;
	struct error err;

	order->nr = 0;
	if (!unset && row_order__parse(order, arg, &err))
		exit(cli__misuse(&err));
	return 0;
}

/* This and the other checks return 0, or the exit status. */
static int check_format(const struct summary_options *options)
{
	if (options->locks && (options->output.format & (FORMAT_CHROME | FORMATS_OF_STACKS)))
		return cli__usage(
			"--locks gives text or json; for other formats use --profile block in its place");
	if (options->locks && options->overhead.share > 0)
		return cli__usage("--locks needs every event, so it takes no --overhead");
	if (options->locks && (options->has_profile || options->order.nr || options->grouping ||
			       options->show_idle || options->iterations || options->no_syscalls))
		return cli__usage(
			"--locks takes none of --profile, --sort, --group-by, --show-idle, --iterations and --no-syscalls");
	if (!options->has_profile && (options->output.format & FORMATS_OF_STACKS))
		return cli__usage(
			"that format holds stacks; add --profile wall, io, block, syscall or sched");
	if (options->has_profile && options->output.format == FORMAT_CHROME)
		return cli__usage("--format chrome shows states over time, and takes no --profile");
	if (options->iterations &&
	    (options->output.format & (FORMAT_PPROF | FORMAT_HTML | FORMAT_CHROME)))
		return cli__usage("that format holds one result, so it cannot take --iterations");
	if (options->sampling.call_graph == CALL_GRAPH_LBR)
		return cli__usage("the events of waits have no LBR; leave --call-graph out");
	if (options->no_syscalls && options->has_profile && options->profile == WAIT_SYSCALL)
		return cli__usage(
			"--profile syscall needs the events that --no-syscalls leaves out");
	if ((options->order.nr || options->grouping) &&
	    (options->has_profile || options->output.format == FORMAT_CHROME))
		return cli__usage("--sort and --group-by arrange the table, which %s replaces",
				  options->has_profile ? "--profile" : "--format chrome");
	if (options->interrupts &&
	    (options->has_profile || options->locks || options->output.format == FORMAT_CHROME))
		return cli__usage(
			"--interrupts adds to the table, which --profile, --locks and --format chrome replace");
	if (options->interrupts && options->overhead.share)
		return cli__usage("--interrupts times every one of them, so leave --overhead out");
	if (options->sampling.frequency && !(options->has_profile && options->profile == WAIT_WALL))
		return cli__usage(
			"-F sets the rate of CPU samples, which only --profile wall takes");
	return 0;
}

/* The first option given that only a live run can obey, or NULL. */
static const char *live_option(const struct summary_options *options)
{
	const struct target_options *target = &options->target;
	const struct sampling_options *sampling = &options->sampling;
	const struct {
		bool given;
		const char *name;
	} all[] = {
		{ target->all, "-a" },
		{ target->name, "--name" },
		{ target->tree, "--tree" },
		{ target->user, "-u" },
		{ target->cgroup, "-G" },
		{ target->duration, "--duration" },
		{ options->iterations, "--iterations" },
		{ options->delay_ns, "-d" },
		{ options->no_syscalls, "--no-syscalls" },
		{ options->overhead.chosen, "--overhead" },
		{ sampling->call_graph, "--call-graph" },
		{ sampling->frequency, "-F" },
		{ sampling->ring_size, "-m" },
		{ sampling->realtime, "-r" },
		{ sampling->no_inherit, "--no-inherit" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i].given)
			return all[i].name;
	return NULL;
}

/* On a recording, the options that would name a target pick from it. */
static int pick_from_target(struct sample_filter *filter, const struct target_options *target)
{
	struct error err;

	if ((target->cpus && cpus__parse_option(&filter->cpus, target->cpus, &err)) ||
	    (target->pids &&
	     pid_list__parse(&filter->pids, target->pids, "process", "--pid", 0, &err)) ||
	    (target->tids &&
	     pid_list__parse(&filter->tids, target->tids, "thread", "--tid", 0, &err)))
		return cli__misuse(&err);
	return 0;
}

static int check_go_trace(const struct summary_options *options)
{
	const struct target_options *target = &options->target;

	if (target->cpus || target->pids || target->tids || options->filter.comms)
		return cli__usage(
			"a Go trace has goroutines, not threads; leave out --comms, --pid, --tid and -C");
	if (options->order.nr || options->grouping == GROUP_BY_TREE)
		return cli__usage(
			"a Go trace has goroutines, not threads; leave out --sort and --group-by tree");
	return 0;
}

static int summarise_file(struct summary_options *options, const char *path, int argc)
{
	const char *live = argc ? "command" : live_option(options);
	struct input *in;
	struct error err;
	int kind, status;

	if (options->interrupts)
		return cli__usage(
			"--interrupts is for a live run; leave it out, and those that the recording has are timed");
	if (live)
		return cli__usage("-i reads a recording, so it takes no %s", live);
	status = pick_from_target(&options->filter, &options->target);
	if (status)
		return status;
	in = cli__open_input(path, SOURCE_GO_TRACE | SOURCE_PERF_DATA | SOURCE_TRACE_DAT, &kind,
			     &err);
	if (!in)
		return cli__fail(&err);
	if (options->locks && kind != SOURCE_PERF_DATA)
		status = cli__usage(
			"--locks reads a perf.data; for this file use --profile block in its place");
	else if (kind == SOURCE_GO_TRACE)
		status = check_go_trace(options) ?: summary__go_trace(options, in);
	else
		status = summary__recording(options, in, kind);
	input__close(in);
	return status;
}

static int summarise_target(struct summary_options *options, int argc, const char **argv)
{
	if (options->filter.times.all.nr)
		return cli__usage("--time picks from a recording; for a live run use --duration");
	if (options->filter.comms)
		return cli__usage("--comms picks from a recording; for a live run use --name");
	if (options->delay_ns && !options->iterations)
		return cli__usage(
			"-d is the length of each of --iterations; for one result use --duration");
	if (options->sampling.call_graph && !options->has_profile && !options->locks)
		return cli__usage(
			"--call-graph is for the stacks of a --profile, and the table has none");
	options->delay_ns = options->delay_ns ?: DEFAULT_DELAY_NS;
	return cli__check_target(&options->target, argc, argv) ?: summary__target(options);
}

int cmd_xtop_summary(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop summary [<options>] [-- <command>...]",
					     "perf xtop summary [<options>] -i <file>", NULL };
	struct summary_options options = {
		.output.offered = FORMAT_TEXT | FORMAT_JSON | FORMAT_CHROME | FORMATS_OF_STACKS,
	};
	const char *input = NULL;
	struct option table[] = {
		OPT_GROUP("What to watch"),
		OPT_INPUT(&input,
			  "read this perf.data, trace.dat or Go trace; - is standard input"),
		OPT_TARGET(&options.target),
		OPT_CALLBACK(0, "call-graph", &options.sampling, "auto|fp|dwarf[,size]",
			     "how a profile gets its user stacks (default: auto)",
			     cli__parse_call_graph),
		OPT_BOOLEAN(0, "no-syscalls", &options.no_syscalls,
			    "do not time syscalls, and slow the target less"),
		OPT_BOOLEAN(0, "interrupts", &options.interrupts,
			    "also time interrupts and softirqs"),
		OPT_OVERHEAD(&options.overhead, "none"),
		OPT_CALLBACK('F', "freq", &options.sampling, "hz",
			     "CPU samples a second for --profile wall (default: 1000)",
			     cli__parse_frequency),
		OPT_RINGS(&options.sampling),
		OPT_GROUP("What to pick from a recording, beside -C, --pid and --tid"),
		OPT_NAMES('c', "comms", &options.filter.comms, "only the threads with these names"),
		OPT_TIME(&options.filter.times),
		OPT_GROUP("What to show"),
		OPT_CALLBACK(
			0, "profile", &options, "kind",
			"give the wall, io, block, syscall or sched profile in place of the table",
			parse_profile),
		OPT_BOOLEAN(0, "locks", &options.locks,
			    "list the contended locks in place of the table"),
		OPT_CALLBACK(0, "group-by", &options.grouping, "key",
			     "the rows of the table: none, name, process or tree", parse_grouping),
		OPT_CALLBACK(
			's', "sort", &options.order, "keys",
			"order the rows by these columns, or by busy, blocked, switches, latency or start",
			parse_order),
		OPT_BOOLEAN(0, "show-idle", &options.show_idle,
			    "do not fold idle threads, or the light rows of a tree, in text"),
		OPT_DURATION('d', "delay", &options.delay_ns,
			     "the length of an iteration (default: 2)"),
		OPT_CALLBACK(0, "iterations", &options.iterations, "n",
			     "print this many results, one for each delay", cli__parse_count),
		OPT_OUTPUT(
			&options.output,
			"text, json or chrome; with --profile: text, json, folded, pprof or html"),
		OPT_SYMBOLS(&options.symbols),
		OPT_END(),
	};
	int status;

	argc = parse_options(argc, argv, table, (const char **)usage, PARSE_OPT_STOP_AT_NON_OPTION);
	status = check_format(&options);
	if (!status)
		status = input ? summarise_file(&options, input, argc) :
				 summarise_target(&options, argc, argv);
	sample_filter__exit(&options.filter);
	return status;
}
