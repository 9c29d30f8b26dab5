// SPDX-License-Identifier: GPL-2.0
/* perf xtop memory: the memory dumps of a Chrome trace, or of running processes. */
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/cli.h"
#include "builtin/finder.h"
#include "builtin/target.h"
#include "util/base/own-proc.h"
#include "util/memory/writer.h"
#include "util/chrome/trace.h"
#include "util/memory/watch.h"
#include "util/base/source-kind.h"
#include "util/target/procfs.h"

#define DEFAULT_INTERVAL_NS NSEC_PER_SEC
#define UNSET (-1)

struct memory_command {
	const char *input;
	struct pid_list pids;
	const char *name;
	struct time_ranges times;
	const char *dump;
	const char *diff[2];
	int depth;
	int iterations;
	struct memory_watch_options watch;
	struct cli_output output;
	struct memory_view view;
	struct health health;
	struct chrome_writer stream;
	struct error err;
};

/* One result for all the dumps of the view. */
static int write_result(struct memory_command *cmd)
{
	struct memory_view *view = &cmd->view;
	FILE *out = cmd->output.out.file;

	if (cmd->diff[0])
		return memory_view__write_diff(view, cmd->diff[0], cmd->diff[1], cmd->output.format,
					       out, &cmd->err);
	if (cmd->dump) {
		view->only = memory_dumps__find(view->dumps, cmd->dump, &cmd->err);
		if (!view->only)
			return error__code(&cmd->err);
	}
	return memory_view__write(view, cmd->output.format, out, &cmd->err);
}

static int show_file(struct memory_command *cmd)
{
	struct input *in = cli__open_input(cmd->input, SOURCE_CHROME_TRACE, NULL, &cmd->err);
	struct chrome_trace trace;
	int ret;

	if (!in)
		return error__code(&cmd->err);
	ret = chrome_trace__load(&trace, in, CHROME_TRACE_DUMPS, &cmd->times, cli__notes(),
				 &cmd->err);
	cli__end_progress();
	cmd->health = trace.health;
	cmd->view.dumps = trace.dumps;
	if (!ret && !trace.dumps->dumps.nr && time_ranges__given(&cmd->times))
		notes__add(cli__notes(),
			   "%s has no memory dump in that time; without --time all are listed",
			   input__name(in));
	else if (!ret && !trace.dumps->dumps.nr && !trace.health.truncated && !trace.health.dropped)
		notes__add(
			cli__notes(),
			"%s has no memory dumps; Chromium records them with the category disabled-by-default-memory-infra",
			input__name(in));
	ret = ret ?: write_result(cmd);
	chrome_trace__exit(&trace);
	input__close(in);
	return ret;
}

static int add_named(struct memory_watch *watch, const char *name, struct error *err)
{
	struct finder finder = { .query = { .names = &name, .nr_names = 1 } };
	int ret = finder__run(&finder, false, err) ?: finder__require_match(&finder, err);

	array__for_each(process, &finder.found.all)
		ret = ret ?: memory_watch__add(watch, process->stat.pid, false, err);
	finder__exit(&finder);
	return ret;
}

/* Whether each dump is written as it is taken, and not as a part of one result at the end. */
static bool writes_each(const struct memory_command *cmd)
{
	if (cmd->diff[0])
		return false;
	if (cmd->output.format == FORMAT_CHROME || cmd->iterations > 0)
		return true;
	return cmd->output.format == FORMAT_TEXT && !cmd->output.path && isatty(STDOUT_FILENO);
}

static int write_one(struct memory_command *cmd, const struct global_dump *dump)
{
	FILE *out = cmd->output.out.file;

	cmd->view.only = dump;
	if (cmd->output.format == FORMAT_CHROME)
		chrome_writer__dump(&cmd->stream, cmd->view.dumps, dump);
	else if (memory_view__write(&cmd->view, cmd->output.format, out, &cmd->err))
		return error__code(&cmd->err);
	return outfile__flush(&cmd->output.out, &cmd->err);
}

static int run_watch(struct memory_command *cmd, struct memory_watch *watch)
{
	const struct global_dump *dump;
	FILE *out = cmd->output.out.file;
	int ret = memory_watch__next(watch, &dump, &cmd->err);

	if (!ret && cmd->output.format == FORMAT_CHROME)
		chrome_writer__begin(&cmd->stream, out);
	while (!ret && dump) {
		cmd->view.dumps = memory_watch__dumps(watch);
		ret = writes_each(cmd) ? write_one(cmd, dump) : 0;
		ret = ret ?: memory_watch__next(watch, &dump, &cmd->err);
	}
	if (ret || !writes_each(cmd))
		return ret ?: write_result(cmd);

	if (cmd->output.format == FORMAT_CHROME)
		chrome_writer__end(&cmd->stream, &cmd->health);
	else if (cmd->output.format == FORMAT_TEXT)
		memory_view__print_trend(&cmd->view, out);
	return 0;
}

/* The position of the live dump that @which names, or -1. Its id is that number in hex. */
static int live_position(const char *which)
{
	char *end;
	long position = strtol(which, &end, strncmp(which, "0x", 2) ? 10 : 16);

	return *which && !*end && position >= 0 && position < INT_MAX ? position : -1;
}

/* How many live dumps it takes to have both of --diff, or 0 if no number does. */
static int dumps_to_diff(const struct memory_command *cmd)
{
	int before = live_position(cmd->diff[0]), after = live_position(cmd->diff[1]);

	return before < 0 || after < 0 ? 0 : max(before, after) + 1;
}

/* A thread stands for its process, which must not count twice. */
static pid_t process_of(pid_t id)
{
	pid_t pid = procfs__tgid(id);

	return pid > 0 ? pid : id;
}

static int show_live(struct memory_command *cmd)
{
	struct memory_watch_options *options = &cmd->watch;
	bool repeats = options->interval_ns || options->duration_ns;
	struct memory_watch *watch;
	int ret = 0;

	if (own_proc__require(&cmd->err))
		return error__code(&cmd->err);
	if (cmd->diff[0])
		options->max_dumps = dumps_to_diff(cmd);
	else
		options->max_dumps = cmd->iterations > 0 ? cmd->iterations : !repeats;
	options->interval_ns = options->interval_ns ?: DEFAULT_INTERVAL_NS;
	options->latest_only = writes_each(cmd) && cmd->output.format != FORMAT_TEXT;
	options->stop_fd = cli_output__catch_stops(&cmd->output, &cmd->err);
	if (options->stop_fd < 0)
		return options->stop_fd;
	watch = memory_watch__new(options, cli__notes());
	if (!watch)
		return error__nomem(&cmd->err);

	array__for_each(pid, &cmd->pids)
		ret = ret ?: memory_watch__add(watch, process_of(*pid), true, &cmd->err);
	if (!ret && cmd->name)
		ret = add_named(watch, cmd->name, &cmd->err);
	ret = ret ?: run_watch(cmd, watch);
	memory_watch__delete(watch);
	return ret;
}

/* Returns 0, or STATUS_USAGE after a message. */
static int check_options(const struct memory_command *cmd, int nr_operands)
{
	bool is_live = cmd->pids.nr || cmd->name;

	if (nr_operands != !!cmd->diff[0])
		return cli__usage(cmd->diff[0] ?
					  "--diff takes two dumps, as in --diff 0 3" :
					  "name a trace with -i FILE, or processes with -p PIDS");
	if (is_live == !!cmd->input)
		return cli__usage(
			"memory takes either a trace, with -i, or processes, with -p or --name");
	if (!is_live &&
	    (cmd->iterations != UNSET || cmd->watch.interval_ns || cmd->watch.duration_ns))
		return cli__usage(
			"-d, --iterations and --duration are for running processes, not -i");
	if (is_live && time_ranges__given(&cmd->times))
		return cli__usage("--time picks from a recording; for a live run use --duration");
	if (cmd->dump && (is_live || cmd->diff[0]))
		return cli__usage("--dump goes with -i, and without --diff");
	if (cmd->diff[0] && cmd->output.format == FORMAT_CHROME)
		return cli__usage("--diff gives text or json");
	if (cmd->iterations < UNSET || !cmd->iterations)
		return cli__usage("--iterations takes a number above zero");
	if (is_live && cmd->diff[0] && !dumps_to_diff(cmd))
		return cli__usage("--diff takes the positions of live dumps, as in --diff 0 1");
	if (cmd->diff[0] && cmd->iterations > 0 && cmd->iterations < dumps_to_diff(cmd))
		return cli__usage("this --diff needs %d dumps; raise --iterations, or leave it out",
				  dumps_to_diff(cmd));
	return cmd->depth < UNSET ? cli__usage("--depth takes a number of levels, or 0 for all") :
				    0;
}

static int run(struct memory_command *cmd)
{
	int ret;

	if (cmd->input)
		destination__protect(cmd->input);
	else
		cmd->output.is_capture = writes_each(cmd);
	ret = cli_output__open(&cmd->output, &cmd->err);
	if (cmd->depth == UNSET)
		cmd->depth = cmd->output.format == FORMAT_JSON ? 0 : MEMORY_DEFAULT_DEPTH;
	cmd->view.depth = cmd->depth;
	cmd->view.health = &cmd->health;
	cmd->view.notes = cli__notes();
	if (!ret)
		ret = cmd->input ? show_file(cmd) : show_live(cmd);
	return cli_output__finish(&cmd->output, ret, &cmd->health, &cmd->err);
}

int cmd_xtop_memory(int argc, const char **argv)
{
	static const char *const usage[] = {
		"perf xtop memory -i <file> [--diff <dump> <dump>] [<options>]",
		"perf xtop memory -p <pids> [-d <seconds>] [--iterations <n>] [<options>]",
		NULL,
	};
	struct memory_command cmd = { .depth = UNSET, .iterations = UNSET };
	const struct option options[] = {
		OPT_INPUT(&cmd.input, "the Chrome trace; - is standard input"),
		OPT_CALLBACK('p', "pid", &cmd.pids, "pids", "dump these running processes",
			     cli__parse_ids),
		OPT_STRING(0, "name", &cmd.name, "name", "dump every instance of this program"),
		OPT_DURATION('d', "delay", &cmd.watch.interval_ns, "the time between dumps"),
		OPT_INTEGER(0, "iterations", &cmd.iterations,
			    "take this many dumps, each a result"),
		OPT_DURATION(0, "duration", &cmd.watch.duration_ns, "take dumps for this long"),
		OPT_TIME(&cmd.times),
		OPT_STRING(0, "dump", &cmd.dump, "dump",
			   "show only this dump: an id, or a position"),
		OPT_STRING(0, "diff", &cmd.diff[0], "dump> <dump",
			   "show what grew between two dumps"),
		OPT_INTEGER(0, "depth", &cmd.depth, "levels of the allocator tree; 0 is all"),
		OPT_OUTPUT(&cmd.output, "text, json or chrome"),
		OPT_END(),
	};
	int status;

	cmd.output.offered = MEMORY_FORMATS;
	argc = parse_options(argc, argv, options, usage, 0);
	cmd.diff[1] = argv[0];
	status = check_options(&cmd, argc) ?: run(&cmd);
	time_ranges__exit(&cmd.times);
	array__exit(&cmd.pids);
	return status;
}
