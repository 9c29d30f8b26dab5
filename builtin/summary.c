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
	};
	enum summary_grouping *grouping = opt->value;

	for (*grouping = GROUP_BY_NONE; *grouping < ARRAY_SIZE(names); ++*grouping)
		if (unset || !strcmp(arg, names[*grouping]))
			return 0;
	exit(cli__usage("--group-by takes none, name or process, not '%s'", arg));
}

/* Returns 0, or the exit status. */
static int check_format(const struct summary_options *options)
{
	if (!options->has_profile && (options->output.format & FORMATS_OF_STACKS))
		return cli__usage(
			"that format holds stacks; add --profile wall, io, block, syscall or sched");
	if (options->has_profile && options->output.format == FORMAT_CHROME)
		return cli__usage("--format chrome shows states over time, and takes no --profile");
	if (options->iterations &&
	    (options->output.format & (FORMAT_PPROF | FORMAT_HTML | FORMAT_CHROME)))
		return cli__usage("that format holds one result, so it cannot take --iterations");
	if (options->no_syscalls && options->has_profile && options->profile == WAIT_SYSCALL)
		return cli__usage(
			"--profile syscall needs the events that --no-syscalls leaves out");
	return 0;
}

static int summarise_file(struct summary_options *options, const char *path)
{
	struct input *in;
	struct error err;
	int kind, status;

	if (target_options__given(&options->target) || options->iterations)
		return cli__usage(
			"-i reads a recording, so it takes no target, --duration or --iterations");
	in = cli__open_input(path, SOURCE_GO_TRACE | SOURCE_PERF_DATA | SOURCE_TRACE_DAT, &kind,
			     &err);
	if (!in)
		return cli__fail(&err);
	status = kind == SOURCE_GO_TRACE ? summary__go_trace(options, in) :
					   summary__recording(options, in, kind);
	input__close(in);
	return status;
}

int cmd_xtop_summary(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop summary [<options>] [-- <command>...]",
					     "perf xtop summary [<options>] -i <file>", NULL };
	struct summary_options options = {
		.output.offered = FORMAT_TEXT | FORMAT_JSON | FORMAT_CHROME | FORMATS_OF_STACKS,
		.delay_ns = DEFAULT_DELAY_NS,
	};
	const char *input = NULL;
	struct option table[] = {
		OPT_GROUP("What to watch"),
		OPT_STRING('i', "input", &input, "file",
			   "read this perf.data, trace.dat or Go trace; - is standard input"),
		OPT_TARGET(&options.target),
		OPT_CALLBACK(0, "call-graph", &options.sampling, "fp|dwarf[,size]",
			     "how a profile gets its user stacks (default: dwarf,4096)",
			     cli__parse_call_graph),
		OPT_BOOLEAN(0, "no-syscalls", &options.no_syscalls,
			    "do not time syscalls, and slow the target less"),
		OPT_RINGS(&options.sampling),
		OPT_GROUP("What to show"),
		OPT_CALLBACK(
			0, "profile", &options, "kind",
			"give the wall, io, block, syscall or sched profile in place of the table",
			parse_profile),
		OPT_CALLBACK(0, "group-by", &options.grouping, "key",
			     "the rows of the table: none, name or process", parse_grouping),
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

	argc = parse_options(argc, argv, table, (const char **)usage, PARSE_OPT_STOP_AT_NON_OPTION);
	return check_format(&options)				      ?:
		       cli__check_target(&options.target, argc, argv) ?:
		       input ? summarise_file(&options, input) :
			       summary__target(&options);
}
