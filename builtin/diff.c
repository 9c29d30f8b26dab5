// SPDX-License-Identifier: GPL-2.0
/* perf xtop diff: what changed between two profiles, or two sets of them. */
#include <linux/kernel.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/builtin.h"
#include "builtin/view.h"
#include "util/profile/diff/writer.h"
#include "util/session/diff-input.h"

/* It takes the place of "--" among the arguments, so that options may follow the new files too. */
static const char side_divider[] = "";

struct diff_file {
	const char *path;
	enum diff_side side;
	struct diff_input input;
};

struct diff_command {
	struct diff diff;
	struct diff_input wanted; /* what all files have in common */
	struct symbol_options symbols;
	struct cli_output output;
	const char *times[DIFF_SIDES];
	char *split_times;
	u32 entries;
	double limit; /* of --fail-above; negative without it */
	ARRAY(struct diff_file) files;
};

static int parse_profile(const struct option *opt, const char *arg, int unset)
{
	struct diff_input *wanted = opt->value;
	struct error err;
	int kind;

	wanted->of_waits = !unset && strcmp(arg, "cpu") != 0;
	kind = wanted->of_waits ? wait_kind__parse(arg, &err) : 0;
	if (kind < 0)
		exit(cli__usage("--profile takes cpu, wall, io, block, syscall or sched, not '%s'",
				arg));
	wanted->waits = kind;
	return 0;
}

static int parse_normalize(const struct option *opt, const char *arg, int unset)
{
	for (unsigned int i = 0; diff_normalize__name(i); i++) {
		if (unset || !strcmp(arg, diff_normalize__name(i))) {
			*(enum diff_normalize *)opt->value = i;
			return 0;
		}
	}
	exit(cli__usage("--normalize takes none, duration or total, not '%s'", arg));
}

static int parse_limit(const struct option *opt, const char *arg, int unset)
{
	const char *text = unset ? "" : arg;
	double *limit = opt->value;
	char *end;

	*limit = strtod(text, &end);
	if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(*limit) || *limit < 0)
		exit(cli__usage("--fail-above takes a percentage such as 5, not '%s'", text));
	return 0;
}

static int parse_time(const struct option *opt, const char *arg, int unset)
{
	const char **times = opt->value;

	if (unset || times[DIFF_NEW])
		exit(cli__usage("--time comes once for both sides, or once for each"));
	times[times[DIFF_OLD] ? DIFF_NEW : DIFF_OLD] = arg;
	return 0;
}

/* As in perf diff, a colon may divide the ranges of the two sides. */
static int diff_command__settle_times(struct diff_command *cmd, struct error *err)
{
	const char **times = cmd->times;
	struct time_ranges ranges = {};
	int ret = 0;

	if (times[DIFF_OLD] && !times[DIFF_NEW] && strchr(times[DIFF_OLD], ':')) {
		char *rest = cmd->split_times = strdup(times[DIFF_OLD]);

		if (!rest)
			return error__nomem(err);
		times[DIFF_OLD] = strsep(&rest, ":");
		times[DIFF_NEW] = rest;
	}
	for (int side = 0; !ret && side < DIFF_SIDES && times[side]; side++)
		ret = time_ranges__parse(&ranges, times[side], err);
	time_ranges__exit(&ranges);
	return ret;
}

static int diff_command__add_file(struct diff_command *cmd, const char *path, enum diff_side side)
{
	struct diff_file file = { path, side, cmd->wanted };
	struct error err;

	file.input.times = cmd->times[side] ?: cmd->times[DIFF_OLD];
	array__for_each(other, &cmd->files)
		if (!strcmp(path, "-") && !strcmp(other->path, "-"))
			return cli__usage(
				"standard input can be read only once; save it to a file");
	if (!array__push(&cmd->files, file))
		return 0;
	error__nomem(&err);
	return cli__fail(&err);
}

/* The arguments are OLD NEW, or OLD... -- NEW..., or one file that has both ranges of time. */
static int diff_command__find_files(struct diff_command *cmd, int argc, const char **argv)
{
	int divider = 0, status = 0;

	if (argc && argv[0] == side_divider) {
		argc--;
		argv++;
	}
	while (divider < argc && argv[divider] != side_divider)
		divider++;
	if (divider == argc && (argc == 2 || (argc == 1 && cmd->times[DIFF_NEW])))
		return diff_command__add_file(cmd, argv[0], DIFF_OLD) ?:
			       diff_command__add_file(cmd, argv[argc - 1], DIFF_NEW);
	if (divider == argc && argc > 2)
		return cli__usage(
			"with more than two files, put -- between the old ones and the new ones");
	if (!divider || divider >= argc - 1 || argv[argc - 1] == side_divider)
		return cli__usage(
			"diff takes an old file and a new one, or one file and --time twice");
	for (int i = 0; !status && i < argc; i++)
		if (argv[i] != side_divider)
			status = diff_command__add_file(cmd, argv[i],
							i < divider ? DIFF_OLD : DIFF_NEW);
	return status;
}

static int diff_command__settle(struct diff_command *cmd, int argc, const char **argv)
{
	struct error err;

	if (diff_command__settle_times(cmd, &err))
		return cli__misuse(&err);
	if (cmd->limit >= 0 && cmd->diff.normalize == DIFF_BY_TOTAL)
		return cli__usage(
			"--fail-above compares the totals, which --normalize total makes equal");
	if (cmd->wanted.of_waits && cmd->wanted.event)
		return cli__usage(
			"-e picks the samples of the CPU profile, and goes with no other --profile");
	return diff_command__find_files(cmd, argc, argv);
}

/* All are opened first, so that a wrong name shows before any long reading. */
static int diff_command__open_files(struct diff_command *cmd, struct error *err)
{
	unsigned int kinds = 0;

	array__for_each(file, &cmd->files) {
		int kind;

		file->input.in = cli__open_input(file->path, SOURCES_OF_DIFF, &kind, err);
		if (!file->input.in)
			return error__code(err);
		file->input.kind = kind;
		kinds |= kind;
	}
	cmd->diff.has_objects = !(kinds & SOURCE_FOLDED);
	/* The samples of a perf.data count for the function that holds the code. */
	array__for_each(file, &cmd->files)
		file->input.no_inlines = (kinds & SOURCE_PERF_DATA) && !cmd->wanted.of_waits;
	return 0;
}

static int diff_command__run(struct diff_command *cmd, struct error *err)
{
	struct cli_output *output = &cmd->output;

	if (diff_command__open_files(cmd, err) || cli_output__open(output, err))
		return error__code(err);
	cmd->diff.keeps_stacks = output->format == FORMAT_HTML;
	array__for_each(file, &cmd->files)
		if (diff_input__read(&file->input, &cmd->diff, file->side, err))
			return error__code(err);
	cli__end_progress();
	if (diff__conclude(&cmd->diff, err))
		return error__code(err);
	return diff__write(&cmd->diff, output->format, cmd->entries, output->out.file) ?
		       error__nomem(err) :
		       0;
}

/* The status that --fail-above makes of that of a whole result. */
static int diff_command__gate(const struct diff_command *cmd, int status)
{
	const struct diff_change *total = &cmd->diff.total;
	struct error err;

	if (100 * diff_change__delta(total) <= cmd->limit * total->weights[DIFF_OLD])
		return status;
	if (cmd->diff.test == DIFF_TEST_NONE) {
		error__set(
			&err, -ENODATA,
			"the total has grown (%s), but the weights come without counts, so that may be noise",
			diff_change__percent(total).text);
		error__fix(&err,
			   "Give several files a side, or compare recordings or pprof files.");
		return cli__fail(&err);
	}
	if (!total->significant) {
		notes__add(
			cli__notes(),
			"the total has grown (%s), but within noise; longer or more runs would tell",
			diff_change__percent(total).text);
		cli__print_notes();
		return status;
	}
	error__set(&err, -ERANGE, "the total has grown significantly (%s), and by more than %g%%",
		   diff_change__percent(total).text, cmd->limit);
	cli__fail(&err);
	return STATUS_GROWN;
}

int cmd_xtop_diff(int argc, const char **argv)
{
	static const char *const usage[] = {
		"perf xtop diff [<options>] <old> <new>",
		"perf xtop diff [<options>] <old>... -- <new>...",
		"perf xtop diff [<options>] --time <old> --time <new> <file>", NULL
	};
	struct diff_command cmd = {
		.diff.notes = cli__notes(),
		.wanted.symbols = &cmd.symbols,
		.symbols.nr_interrupts = cli__nr_stop_signals,
		.output.offered = FORMAT_TEXT | FORMAT_JSON | FORMAT_HTML,
		.limit = -1,
	};
	const struct option options[] = {
		OPT_GROUP("What to compare"),
		OPT_CALLBACK(0, "profile", &cmd.wanted, "kind",
			     "cpu, wall, io, block, syscall or sched (default: cpu)",
			     parse_profile),
		OPT_CALLBACK('e', "event", &cmd.wanted.event, "name",
			     "the event of a perf.data, or the sample type of a pprof file",
			     cli__parse_once),
		OPT_CALLBACK(0, "time", cmd.times, "ranges",
			     "only this time; given twice, that of the old side and of the new",
			     parse_time),
		OPT_CALLBACK(0, "normalize", &cmd.diff.normalize, "by",
			     "scale all files to the old duration or total (default: none)",
			     parse_normalize),
		OPT_GROUP("What to show"),
		OPT_BOOLEAN(0, "children", &cmd.diff.by_children,
			    "order the rows by their change with callees"),
		OPT_CALLBACK('E', "entries", &cmd.entries, "n", "show at most this many rows",
			     cli__parse_count),
		OPT_CALLBACK(
			0, "fail-above", &cmd.limit, "percent",
			"exit with 3 if the total has grown significantly, and by more than this",
			parse_limit),
		OPT_OUTPUT(&cmd.output, "text, json or html"),
		OPT_SYMBOLS(&cmd.symbols),
		OPT_END(),
	};
	struct error err;
	int status;

	for (int i = argc; --i > 0;)
		if (!strcmp(argv[i], "--"))
			argv[i] = side_divider;
	argc = parse_options(argc, argv, options, (const char **)usage, 0);
	status = diff_command__settle(&cmd, argc, argv);
	if (!status) {
		status = cli_output__finish(&cmd.output, diff_command__run(&cmd, &err),
					    &cmd.diff.health, &err);
		if (status != STATUS_FAILED && cmd.limit >= 0)
			status = diff_command__gate(&cmd, status);
	}
	array__for_each(file, &cmd.files)
		input__close(file->input.in);
	array__exit(&cmd.files);
	free(cmd.split_times);
	diff__exit(&cmd.diff);
	return status;
}
