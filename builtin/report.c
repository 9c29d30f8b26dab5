// SPDX-License-Identifier: GPL-2.0
/* perf xtop report: the views of top, on a perf.data. */
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/builtin.h"
#include "builtin/lacking.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/perf/data/overview.h"
#include "util/perf/data/recording-info.h"
#include "util/session/sample-filter.h"
#include "util/base/source-kind.h"
#include "util/base/text.h"
#include "util/ui/results.h"

/* What is printed of a recording besides its tables, or in their place. */
struct overview {
	bool header;
	bool header_only;
	bool stats;
	bool tasks;
};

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

static int report(const char *path, struct view_options *view, bool header, bool needs_branches,
		  bool verbose)
{
	struct session_status status = {};
	struct session *session = NULL;
	struct error err;
	int kind, ret;
	struct input *in = cli__open_input(path,
					   SOURCE_PERF_DATA | (header ? 0 : SOURCES_OF_STACKS),
					   &kind, &err);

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
	if (!ret && header)
		recording_info__print_header(session__evlist(session), view->output.out.file);
	ret = ret ?: show(session, view, &err);
	if (session)
		status = session__status(session);
	session__delete(session);
	input__close(in);
	return view_options__finish(view, ret, &status.health, &err);
}

static int overview__settle(const struct overview *overview, struct view_options *view)
{
	view->is_text = overview->header || overview->header_only || overview->stats ||
			overview->tasks;
	if (view->is_text && (view->tui || (view->output.format ?: FORMAT_TEXT) != FORMAT_TEXT))
		return cli__usage(
			"--header, --header-only, --stats and --tasks print text, so they take no other --format and no --tui");
	if (overview->header_only + overview->stats + overview->tasks > 1)
		return cli__usage("--header-only, --stats and --tasks exclude each other");
	return 0;
}

/* None of this needs the samples in order, or their names. */
static int describe(const char *path, const struct overview *overview, struct cli_output *output)
{
	struct perf_data *data = NULL;
	struct health health = {};
	struct error err;
	struct input *in = cli__open_input(path, SOURCE_PERF_DATA, NULL, &err);
	int ret;

	if (in && !cli_output__open(output, &err))
		data = perf_data__open(in, cli__notes(), &err);
	ret = data ? 0 : error__code(&err);
	if (!ret && (overview->header || overview->header_only))
		recording_info__print_header(perf_data__evlist(data), output->out.file);
	if (!ret && overview->stats)
		ret = perf_data__print_stats(data, output->out.file, &err);
	if (!ret && overview->tasks)
		ret = perf_data__print_tasks(data, output->out.file, &err);
	health.truncated = data && perf_data__damaged(data);
	perf_data__close(data);
	input__close(in);
	return cli_output__finish(output, ret, &health, &err);
}

int cmd_xtop_report(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop report [<options>] [-i <file>]", NULL };
	struct sample_filter filter = {};
	struct overview overview = {};
	struct view_options view;
	const char *path = NULL;
	bool force = false, branches_set = false, quiet = false, verbose = false;
	const struct option options[] = {
		OPT_INPUT(&path, "the recording; - is standard input (default: perf.data)"),
		OPT_CALLBACK('e', "event", &view.style.event, "name", "show only this event",
			     cli__parse_once),
		OPT_CALLBACK_DEFAULT('g', "call-graph", &view.trees, TREE_OPTIONS_HELP,
				     "the call trees under the rows of a text result",
				     cli__parse_trees, ""),
		OPT_CALLBACK_NOOPT('G', "inverted", &view.trees, NULL,
				   "put callers first, as -g caller does", cli__parse_inverted),
		OPT_BOOLEAN_SET('b', "branch-stack", &view.session.sampler.branches, &branches_set,
				"count the targets of recorded branches (the default for tables)"),
		OPT_SAMPLE_FILTER(&filter),
		OPT_CALLBACK(0, "time-quantum", &view.session.sampler.quantum_ns, "time",
			     "the length of a row of --sort time (default: 100ms)", parse_quantum),
		OPT_BOOLEAN(0, "header", &overview.header,
			    "first print what the recording says about itself"),
		OPT_BOOLEAN(0, "header-only", &overview.header_only, "print only that"),
		OPT_BOOLEAN(0, "stats", &overview.stats,
			    "count the records by type, in place of the tables"),
		OPT_BOOLEAN(0, "tasks", &overview.tasks, "list the tasks, in place of the tables"),
		OPT_BOOLEAN('q', "quiet", &quiet, "print no headings, warnings or progress"),
		OPT_BOOLEAN('v', "verbose", &verbose,
			    "list the recording's machine, time, events and build ids"),
		OPT_BOOLEAN('f', "force", &force,
			    "accepted as in perf report; a file's owner never matters"),
		{ .type = OPTION_BOOLEAN,
		  .long_name = "showcpuutilization",
		  .value = &view.style.show_modes,
		  .help = "perf's older spelling",
		  .flags = PARSE_OPT_HIDDEN },
		OPT_VIEW(&view, 'c', 'd', 'S', 'F', 't', 'p'),
		OPT_PARENT(lacking_in_report),
	};
	int status;

	view_options__init(&view, SESSION_REPLAY_STACK_MEMORY);
	view.session.filter = &filter;
	if (parse_options(argc, argv, options, (const char **)usage, 0))
		status = cli__usage("report takes no argument '%s'; name the recording with -i",
				    argv[0]);
	else
		status = overview__settle(&overview, &view) ?:
							      view_options__settle(&view, "report");
	path = path ?: cli__default_input();
	if (!status) {
		if (!branches_set)
			view.session.sampler.branches = !(view.style.format & FORMATS_OF_STACKS);
		if (quiet)
			cli__be_quiet();
		view.style.rows_only = quiet;
		if (overview.header_only || overview.stats || overview.tasks)
			status = describe(path, &overview, &view.output);
		else
			status = report(path, &view, overview.header,
					branches_set && view.session.sampler.branches,
					verbose && !quiet);
	}
	view_options__exit(&view);
	sample_filter__exit(&filter);
	return status;
}
