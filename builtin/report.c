// SPDX-License-Identifier: GPL-2.0
/* perf xtop report: the views of top, on a perf.data. */
#include <limits.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/perf/data/recording-info.h"
#include "util/session/sample-filter.h"
#include "util/base/source-kind.h"
#include "util/base/text.h"
#include "util/ui/results.h"

/* Takes a word of perf report's -g. The recording decides fp or dwarf. */
static bool take_tree_word(struct hists_style *style, const char *word)
{
	static const char *const always[] = { "graph", "function", "percent", "fp", "dwarf" };

	if (!strcmp(word, "caller") || !strcmp(word, "callee")) {
		if (style->trees != TREES_NONE)
			style->trees = strcmp(word, "caller") ? TREES_UP : TREES_DOWN;
		return true;
	}
	if (!strcmp(word, "none")) {
		style->trees = TREES_NONE;
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		if (!strcmp(word, always[i]))
			return true;
	return false;
}

/* The first number is the least percentage, and the second the most branches. */
static bool take_tree_number(struct hists_style *style, double number, int nr_before)
{
	if (!nr_before && number >= 0 && number <= 100)
		style->tree_limit = number;
	else if (nr_before == 1 && number >= 0 && number <= INT_MAX && number == (int)number)
		style->tree_branches = number;
	else
		return false;
	return true;
}

static int parse_call_graph(const struct option *opt, const char *arg, int unset)
{
	struct hists_style *style = opt->value;
	const char *previous = "";
	int nr_numbers = 0;

	style->trees = unset ? TREES_NONE : style->trees ?: TREES_AUTO;
	style->trees_asked = true;
	for (char *rest = strdupa(arg ?: ""), *word; (word = strsep(&rest, ",")); previous = word) {
		char *end;
		double number = strtod(word, &end);
		bool is_stack_size = !*end && number > 100 && !strcmp(previous, "dwarf");

		if (!*word || is_stack_size)
			continue;
		if (*end ? !take_tree_word(style, word) :
			   !take_tree_number(style, number, nr_numbers++))
			exit(cli__usage(
				"-g takes none, caller, callee, a percentage and then a number of branches, not '%s'",
				word));
	}
	return 0;
}

static int parse_cpus(const struct option *opt, const char *arg, int unset)
{
	struct error err;

	if (cpus__parse_option(opt->value, unset ? "" : arg, &err))
		exit(cli__misuse(&err));
	return 0;
}

/* As in perf report, a number without a unit is nanoseconds. */
static int parse_quantum(const struct option *opt, const char *arg, int unset)
{
	char text[64];
	const char *given = unset ? "" : arg;

	snprintf(text, sizeof(text), "%s%s", given, strpbrk(given, "smh") ? "" : "ns");
	if (!text__parse_duration(text, opt->value) || !*(u64 *)opt->value)
		exit(cli__usage("--time-quantum takes a time above zero, such as 10ms, not '%s'",
				given));
	return 0;
}

/* As in perf: a pipe on standard input, else perf.data. */
static const char *default_input(void)
{
	struct stat st;

	return !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode) && access("perf.data", F_OK) ?
		       "-" :
		       "perf.data";
}

static int first_event(struct session *session, const char *wanted, struct error *err)
{
	const struct history_query all = { .kinds = 1U << WEIGHT_SAMPLE, .no_stacks = true };
	struct excerpt excerpt;
	int ret = session__query(session, &all, &excerpt, err) ?:
			  excerpt__first_event(&excerpt, wanted, err);

	excerpt__exit(&excerpt);
	return ret;
}

static int check_branches(const struct evlist *evlist, struct error *err)
{
	for (size_t i = 0; evlist && i < evlist->evsels.nr; i++)
		if (event_attr__has_branches(&evlist->evsels.items[i]->attr))
			return 0;
	error__set(err, -ENODATA, "-b counts branches, and the recording has none");
	return error__fix(err, "Leave out -b, or record with perf record -b.");
}

static int show(struct session *session, struct view_options *view, struct error *err)
{
	struct results results = {
		.session = session,
		.style = view->style,
		.out = &view->output.out,
		.notes = cli__notes(),
	};
	struct browser_options browser;
	int stop_fd, event;

	if (!view->tui)
		return results__write(&results, err);
	event = first_event(session, view->style.event, err);
	if (event < 0)
		return event;
	stop_fd = cli__catch_stop_signals(err);
	if (stop_fd < 0)
		return stop_fd;
	browser = view_options__for_browser(view, stop_fd);
	browser.event = event;
	return browser__run(session, &browser, err);
}

static int report(const char *path, struct view_options *view, bool needs_branches, bool verbose)
{
	struct session_status status = {};
	struct session *session = NULL;
	struct error err;
	int kind, ret;
	struct input *in = cli__open_input(path, SOURCE_PERF_DATA | SOURCES_OF_STACKS, &kind, &err);

	view->session.sample_type = view->style.event;
	view->session.waits = view->tui ? &view->waits : NULL;
	if (in && !cli_output__open(&view->output, &err))
		session = session__open(in, kind, &view->session, &err);
	cli__end_progress();
	if (session && verbose && session__evlist(session))
		recording_info__print(session__evlist(session), stderr);
	ret = session ? 0 : error__code(&err);
	if (!ret && needs_branches)
		ret = check_branches(session__evlist(session), &err);
	ret = ret ?: show(session, view, &err);
	if (session)
		status = session__status(session);
	session__delete(session);
	input__close(in);
	return cli_output__finish(&view->output, ret, &status.health, &err);
}

int cmd_xtop_report(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop report [<options>] [-i <file>]", NULL };
	struct sample_filter filter = {};
	struct view_options view;
	const char *path = NULL;
	bool force = false, branches_set = false, quiet = false, verbose = false;
	const struct option options[] = {
		OPT_INPUT(&path, "the recording; - is standard input (default: perf.data)"),
		OPT_CALLBACK('e', "event", &view.style.event, "name", "show only this event",
			     cli__parse_once),
		OPT_CALLBACK_DEFAULT('g', "call-graph", &view.style,
				     "none|caller|callee[,percent[,branches]]",
				     "the call trees under the rows of a text result",
				     parse_call_graph, "graph"),
		OPT_BOOLEAN_SET('b', "branch-stack", &view.session.sampler.branches, &branches_set,
				"count the targets of recorded branches (the default for tables)"),
		OPT_CALLBACK('C', "cpu", &filter.cpus, "cpus",
			     "count only the samples of these CPUs", parse_cpus),
		OPT_TIME(&filter.times),
		OPT_CALLBACK(0, "time-quantum", &view.session.sampler.quantum_ns, "time",
			     "the length of a row of --sort time (default: 100ms)", parse_quantum),
		OPT_CALLBACK(0, "pid", &filter.pids, "pids", "show only these processes",
			     cli__parse_recorded_ids),
		OPT_CALLBACK(0, "tid", &filter.tids, "tids", "show only these threads",
			     cli__parse_recorded_ids),
		OPT_BOOLEAN('q', "quiet", &quiet, "print no headings, warnings or progress"),
		OPT_BOOLEAN('v', "verbose", &verbose,
			    "list the recording's machine, time, events and build ids"),
		OPT_BOOLEAN('f', "force", &force,
			    "accepted as in perf report; a file's owner never matters"),
		OPT_VIEW(&view, 'c', 'd', 'S'),
		OPT_END(),
	};
	int status;

	view_options__init(&view, SESSION_REPLAY_STACK_MEMORY);
	view.style.trees = TREES_AUTO;
	view.session.filter = &filter;
	if (parse_options(argc, argv, options, (const char **)usage, 0))
		status = cli__usage("report takes no argument '%s'; name the recording with -i",
				    argv[0]);
	else
		status = view_options__settle(&view);
	if (!status) {
		if (!branches_set)
			view.session.sampler.branches = !(view.style.format & FORMATS_OF_STACKS);
		if (quiet)
			cli__be_quiet();
		view.style.rows_only = quiet;
		status = report(path ?: default_input(), &view,
				branches_set && view.session.sampler.branches, verbose && !quiet);
	}
	sample_filter__exit(&filter);
	return status;
}
