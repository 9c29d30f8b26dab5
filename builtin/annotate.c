// SPDX-License-Identifier: GPL-2.0
/* perf xtop annotate: the instructions and source of a recording's functions, with their shares. */
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/builtin.h"
#include "builtin/config.h"
#include "builtin/lacking.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/session/sample-filter.h"
#include "util/ui/results.h"

struct annotate {
	const char *path;
	struct session_options session;
	struct symbol_options symbols;
	struct sample_filter filter;
	struct hists_style rows;
	struct annotation_style style;
	struct cli_output output;
	bool source;
	bool source_given, unit_given; /* so that the configuration does not decide */
};

static int parse_percent_type(const struct option *opt, const char *arg, int unset)
{
	static const char *const types[] = { "local-period", "global-period", "local-hits",
					     "global-hits" };
	struct annotate *annotate = opt->value;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!unset && strcmp(arg, types[i]) != 0)
			continue;
		annotate->style.of_event = strstr(types[i], "global");
		annotate->style.of_samples = strstr(types[i], "hits");
		annotate->unit_given = true;
		return 0;
	}
	exit(cli__usage(
		"--percent-type takes local-period, global-period, local-hits or global-hits, not '%s'",
		arg));
}

static void annotate__configure(struct annotate *annotate)
{
	if (!annotate->source_given)
		config__get_bool("annotate.hide_src_code", &annotate->style.options.hide_source);
	if (!annotate->unit_given) {
		config__get_bool("annotate.show_nr_samples", &annotate->rows.show_samples);
		config__get_bool("annotate.show_total_period", &annotate->rows.show_period);
	}
	config__fill_syntax(&annotate->style.options.syntax);
	config__fill_symbols(&annotate->symbols);
}

static int annotate__settle(struct annotate *annotate, int argc, const char **argv)
{
	struct error err;

	if (argc + !!annotate->style.symbol > 1)
		return cli__usage(
			"annotate takes one name of a function, or several with commas between them; name the recording with -i");
	if (annotate->rows.show_samples && annotate->rows.show_period)
		return cli__usage("-n and --show-total-period exclude each other");
	if (sort_order__parse(&annotate->session.hists.sort, "dso,sym", &err))
		return cli__fail(&err);
	if (argc)
		annotate->style.symbol = argv[0];
	annotate->session.hists.symbols = annotate->style.symbol;
	annotate->style.options.hide_source = !annotate->source;
	annotate->rows.format = annotate->output.format ?: FORMAT_TEXT;
	if (annotate->rows.format == FORMAT_TEXT)
		annotate__configure(annotate);
	if (annotate->rows.rows_only)
		cli__be_quiet();
	return 0;
}

static int annotate__run(struct annotate *annotate)
{
	struct results results = { .style = annotate->rows,
				   .annotations = &annotate->style,
				   .out = &annotate->output.out,
				   .notes = cli__notes() };
	struct error err;
	struct input *in = cli__open_input(annotate->path ?: cli__default_input(), SOURCE_PERF_DATA,
					   NULL, &err);
	int ret;

	if (in && !cli_output__open(&annotate->output, &err))
		results.session = session__open(in, SOURCE_PERF_DATA, &annotate->session, &err);
	cli__end_progress();
	ret = results.session ? results__write(&results, &err) : error__code(&err);
	session__delete(results.session);
	input__close(in);
	return cli_output__finish(&annotate->output, ret, &results.shown.health, &err);
}

int cmd_xtop_annotate(int argc, const char **argv)
{
	static const char *const usage[] = {
		"perf xtop annotate [<options>] [-i <file>] [<symbol>]", NULL
	};
	struct annotate annotate = {
		.session = { .samples = SAMPLES_IN_TABLE,
			     .hists.hits = true,
			     .symbols = &annotate.symbols,
			     .filter = &annotate.filter,
			     .notes = cli__notes() },
		.symbols.nr_interrupts = cli__nr_stop_signals,
		.style.source_summary = true,
		.output.offered = FORMAT_TEXT | FORMAT_JSON,
		.source = true,
	};
	const struct option options[] = {
		OPT_INPUT(&annotate.path,
			  "the recording; - is standard input (default: perf.data)"),
		OPT_CALLBACK('e', "event", &annotate.rows.event, "name", "show only this event",
			     cli__parse_once),
		OPT_CALLBACK('s', "symbol", &annotate.style.symbol, "symbol",
			     "the function to list (default: all, hottest first)", cli__parse_once),
		OPT_NAMES('d', "dsos", &annotate.session.hists.dsos,
			  "list only the functions of these objects"),
		OPT_NAMES('c', "comms", &annotate.session.hists.comms,
			  "count only the samples of these commands"),
		OPT_SAMPLE_FILTER(&annotate.filter),
		OPT_CALLBACK('E', "entries", &annotate.rows.entries, "n",
			     "list at most this many functions", cli__parse_count),
		OPT_CALLBACK(0, "percent-limit", &annotate.rows, "percent",
			     "leave out the functions below this", cli__parse_percent_limit),
		OPT_SYNTAX(&annotate.style.options.syntax),
		OPT_BOOLEAN_SET(0, "source", &annotate.source, &annotate.source_given,
				"show the source (the default)"),
		OPT_BOOLEAN('l', "print-line", &annotate.style.source_summary,
			    "first list the hottest source lines (the default)"),
		OPT_BOOLEAN('P', "full-paths", &annotate.style.full_paths,
			    "show the whole paths of source files"),
		OPT_BOOLEAN_SET('n', "show-nr-samples", &annotate.rows.show_samples,
				&annotate.unit_given, "show samples in place of percentages"),
		OPT_BOOLEAN_SET(0, "show-total-period", &annotate.rows.show_period,
				&annotate.unit_given, "show periods in place of percentages"),
		OPT_CALLBACK(0, "percent-type", &annotate,
			     "local-period|global-period|local-hits|global-hits",
			     "what the percentages are of", parse_percent_type),
		OPT_BOOLEAN('q', "quiet", &annotate.rows.rows_only,
			    "print no headings, warnings or progress"),
		OPT_SYMBOLS(&annotate.symbols),
		OPT_OUTPUT(&annotate.output, "text or json"),
		OPT_PARENT(lacking_in_annotate),
	};
	int status;

	argc = parse_options(argc, argv, options, (const char **)usage, 0);
	status = annotate__settle(&annotate, argc, argv) ?: annotate__run(&annotate);
	sample_filter__exit(&annotate.filter);
	return status;
}
