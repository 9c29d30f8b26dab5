// SPDX-License-Identifier: GPL-2.0
/* perf xtop timeline: the processes, threads and slices of a Chrome trace. */
#include "builtin/builtin.h"
#include "builtin/cli.h"
#include "util/chrome/timeline-writer.h"
#include "util/chrome/trace.h"
#include "util/base/source-kind.h"

#define ROWS_UNSET (-1)

static int show_timeline(const char *path, struct timeline_view view, struct time_ranges *times,
			 struct cli_output *output)
{
	struct chrome_trace trace = {};
	struct error err;
	struct input *in = cli__open_input(path, SOURCE_CHROME_TRACE, NULL, &err);
	int ret = in ? cli_output__open(output, &err) : error__code(&err), status;

	ret = ret   ?:
		      chrome_trace__load(&trace, in, CHROME_TRACE_TIMELINE, times, cli__notes(),
					 &err);
	cli__end_progress();
	view.timeline = trace.timeline;
	view.health = &trace.health;
	ret = ret   ?:
		      timeline_view__write(&view, output->format, output->out.file, cli__notes(),
					   &err);

	status = cli_output__finish(output, ret, &trace.health, &err);
	chrome_trace__exit(&trace);
	input__close(in);
	return status;
}

int cmd_xtop_timeline(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop timeline -i <file> [<options>]", NULL };
	struct cli_output output = { .offered = TIMELINE_FORMATS };
	struct timeline_view view = {};
	struct time_ranges times = {};
	const char *path = NULL;
	int rows = ROWS_UNSET, status;
	const struct option options[] = {
		OPT_INPUT(&path, "the Chrome trace; - is standard input"),
		OPT_STRING('p', "pid", &view.filter.processes, "processes",
			   "only these pids or process names, or browser, or gpu"),
		OPT_STRING('t', "tid", &view.filter.threads, "threads",
			   "only these tids or thread names"),
		OPT_STRING('c', "category", &view.filter.categories, "categories",
			   "only slices of these categories"),
		OPT_TIME(&times),
		OPT_INTEGER('E', "entries", &rows, "rows in each table of slices; 0 is all"),
		OPT_OUTPUT(&output, "text, json, folded, pprof or html"),
		OPT_END(),
	};

	argc = parse_options(argc, argv, options, usage, 0);
	view.max_rows = rows;
	if (rows == ROWS_UNSET)
		view.max_rows = output.format == FORMAT_JSON ? 0 : TIMELINE_DEFAULT_ROWS;
	if (argc || !path)
		status = cli__usage("timeline reads one Chrome trace, which is named with -i FILE");
	else if (rows < ROWS_UNSET)
		status = cli__usage("--entries takes a number of rows, or 0 for all");
	else if (rows > 0 && (output.format & FORMATS_OF_STACKS))
		status = cli__usage("-E limits rows, and that format has stacks instead");
	else
		status = show_timeline(path, view, &times, &output);
	time_ranges__exit(&times);
	return status;
}
