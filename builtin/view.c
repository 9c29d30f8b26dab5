// SPDX-License-Identifier: GPL-2.0
#include "builtin/view.h"

#include <limits.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/config.h"

#define WIDTH_MAX 1000

void view_options__init(struct view_options *view, size_t stack_memory)
{
	*view = (struct view_options){
		.session = {
			.hists = { .children = true, .stack_memory = stack_memory },
			.samples = SAMPLES_IN_TABLE,
			.symbols = &view->symbols,
			.notes = cli__notes(),
		},
		.symbols.nr_interrupts = cli__nr_stop_signals,
		.style = { .trees = TREES_AUTO, .tree.limit = HISTS_TREE_LIMIT },
		.trees.style = &view->style,
		.output.offered = FORMAT_TEXT | FORMAT_JSON | FORMATS_OF_STACKS,
		.source = true,
		.skip_empty = true,
	};
}

void view_options__exit(struct view_options *view)
{
	if (view->session.hists.parent)
		regfree(&view->parent_regex);
}

int cli__parse_percent_limit(const struct option *opt, const char *arg, int unset)
{
	struct hists_style *style = opt->value;

	style->percent_limit = cli__percent_of(opt, arg, unset);
	return 0;
}

static bool view_options__take_percentage(struct view_options *view, const char *word)
{
	view->session.hists.relative = !strcmp(word, "relative");
	return view->session.hists.relative || !strcmp(word, "absolute");
}

int cli__parse_percentage(const struct option *opt, const char *arg, int unset)
{
	struct view_options *view = opt->value;

	if (!view_options__take_percentage(view, unset ? "absolute" : arg))
		exit(cli__usage("--percentage takes relative or absolute, not '%s'", arg));
	view->percentage_given = true;
	return 0;
}

int cli__parse_widths(const struct option *opt, const char *arg, int unset)
{
	char *rest = unset ? NULL : strdupa(arg), *end;
	u16 *widths = opt->value;

	for (int column = 0; column < NR_COLUMNS; column++) {
		long width = strtol(strsep(&rest, ",") ?: "", &end, 10);

		if (*end || width < 0 || width > WIDTH_MAX)
			exit(cli__usage(
				"-w takes widths from 0 to %d, with commas between them, not '%s'",
				WIDTH_MAX, arg));
		widths[column] = width;
	}
	return 0;
}

int cli__parse_index(const struct option *opt, const char *arg, int unset)
{
	char *end;
	long index = strtol(unset ? "0" : arg, &end, 10);

	if (*end || index < 0 || index > INT_MAX)
		exit(cli__usage("--%s takes a whole number from 0, not '%s'", opt->long_name, arg));
	*(u32 *)opt->value = index;
	return 0;
}

int cli__parse_syntax(const struct option *opt, const char *arg, int unset)
{
	enum disasm_syntax *syntax = opt->value;

	*syntax = unset ? SYNTAX_ATT : disasm_syntax__find(arg);
	if (!*syntax)
		exit(cli__usage("-M takes att or intel, not '%s'", arg));
	return 0;
}

int cli__parse_count(const struct option *opt, const char *arg, int unset)
{
	char *end;
	long count = strtol(unset ? "" : arg, &end, 10);

	if (*end || count < 1 || count > INT_MAX)
		exit(cli__usage("--%s takes a whole number above zero, not '%s'", opt->long_name,
				arg ?: ""));
	*(u32 *)opt->value = count;
	return 0;
}

int cli__parse_size(const struct option *opt, const char *arg, int unset)
{
	static const char units[] = "KMG";
	char *end;
	long size = strtol(unset ? "" : arg, &end, 10);
	const char *unit = *end && !end[1] ? strchr(units, *end & ~0x20) : NULL;

	if (!unit || !*unit || size < 1 || size > INT_MAX)
		exit(cli__usage("--%s takes a size such as 512K, 64M or 2G, not '%s'",
				opt->long_name, arg ?: ""));
	*(size_t *)opt->value = (size_t)size << 10 * (unit - units + 1);
	return 0;
}

/* What the options ask for that only plain tables have, or NULL. */
static const char *view_options__beyond_browser(const struct view_options *view)
{
	const struct sort_order *sort = &view->session.hists.sort;

	if (sort_order__has(sort, SORT_TIME))
		return "column of times";
	if (sort->nr_fields)
		return "columns for the fields of tracepoints";
	if (view->style.groups == GROUPS_FORCED)
		return "--group";
	if (view->style.show_modes)
		return "--show-cpu-utilization";
	return view->style.separator ? "--field-separator" : NULL;
}

static bool view_options__wants_browser(const struct view_options *view)
{
	const char *lack = view_options__beyond_browser(view);
	struct error err;

	if (view->stdio || view->is_text || cli_output__is_batch(&view->output))
		return false;
	if (lack) {
		notes__add(cli__notes(), "the browser has no %s; printing plain tables instead",
			   lack);
		return false;
	}
	if (!browser__check_terminal(&err))
		return true;
	notes__add(cli__notes(), "%s; printing plain tables instead", err.cause);
	return false;
}

/* The browser goes back in time, and shows waits too. */
static void view_options__keep_history(struct view_options *view)
{
	struct session_options *session = &view->session;

	session->samples = SAMPLES_IN_HISTORY;
	session->hists.stacks = session->hists.hits = true;
	session->hists.only_for_trees = false;
	session->history = (struct history_options){
		.memory = max(session->hists.stack_memory, HISTORY_MEMORY),
		.recent_memory = max(session->hists.stack_memory / 4, HISTORY_RECENT_MEMORY),
	};
	/* A stack at every syscall would slow the target far more than all the rest. */
	view->waits = (struct wait_options){ .stacks = wait_kind__thread_states(WAIT_WALL),
					     .optional = true };
}

static void view_options__configure_sort(struct view_options *view)
{
	static const char key[] = "report.sort_order";
	const char *keys = view->sort || (view->fields && view->fields[0] != '+') ?
				   NULL :
				   config__get(key);
	struct sort_order order;
	struct error err;

	if (!keys)
		return;
	if (sort_order__parse(&order, keys, &err))
		config__ignore(key, err.cause);
	else if (order.nr_fields)
		config__ignore(
			key,
			"it holds for every recording, so it may name only the keys that all have");
	else
		view->sort = keys;
}

static void view_options__configure(struct view_options *view, const char *command)
{
	static const char percentage[] = "hist.percentage";
	bool is_report = !strcmp(command, "report"), hide_source = !view->source;

	if (is_report)
		view_options__configure_sort(view);
	if (!view->children_given)
		config__get_bool(is_report ? "report.children" : "top.children",
				 &view->session.hists.children);
	if (is_report && !view->group_given)
		config__get_bool("report.group", &view->group);
	if (is_report && !view->skip_empty_given)
		config__get_bool("report.skip-empty", &view->skip_empty);
	if (!view->percentage_given && config__get(percentage) &&
	    !view_options__take_percentage(view, config__get(percentage)))
		config__ignore(percentage, "it must be relative or absolute");
	if (!view->source_given)
		config__get_bool("annotate.hide_src_code", &hide_source);
	view->annotation.hide_source = hide_source;
	tree_options__configure(&view->trees, is_report ? "report.percent-limit" : NULL);
	config__fill_syntax(&view->annotation.syntax);
	config__fill_symbols(&view->symbols);
}

static int view_options__settle_keys(struct view_options *view)
{
	struct hists_options *hists = &view->session.hists;
	const char *pattern = view->parent ?: SORT_PARENT_PATTERN;
	struct error err;
	char why[128];
	int ret;

	if (sort_order__parse_columns(&hists->sort, &view->style.columns, view->sort, view->fields,
				      &err))
		return cli__misuse(&err);
	if (view->parent || hists->only_parented)
		sort_order__add(&hists->sort, SORT_PARENT);
	if (!sort_order__has(&hists->sort, SORT_PARENT))
		return 0;
	ret = regcomp(&view->parent_regex, pattern, REG_EXTENDED | REG_NOSUB);
	if (ret) {
		regerror(ret, &view->parent_regex, why, sizeof(why));
		return cli__usage("--parent takes a regular expression, and '%s' is not one: %s",
				  pattern, why);
	}
	hists->parent = &view->parent_regex;
	return 0;
}

static int view_options__settle_columns(struct view_options *view)
{
	struct hists_style *style = &view->style;

	if (style->separator && (!*style->separator || strchr(style->separator, '.')))
		return cli__usage(
			"--field-separator cannot be empty or hold a dot, which stands for it within names");
	if (view->group)
		style->groups = view->group_given ? GROUPS_FORCED : GROUPS_JOINED;
	else if (style->group_order && !view->group_given)
		style->groups = GROUPS_FORCED;
	if (style->hierarchy && (view->fields || style->separator || style->widths[0] ||
				 style->show_modes || style->groups == GROUPS_FORCED))
		return cli__usage(
			"--hierarchy has its own columns, so it takes no --fields, --field-separator, -w, --group or --show-cpu-utilization");
	style->tree.separator = style->separator;
	style->show_empty = !view->skip_empty;
	return 0;
}

int view_options__finish(struct view_options *view, int ret, const struct health *health,
			 struct error *err)
{
	int status = cli_output__finish(&view->output, ret, health, err);

	return ret == SORT_NO_KEY ? STATUS_USAGE : status;
}

int view_options__settle(struct view_options *view, const char *command)
{
	struct hists_options *hists = &view->session.hists;
	enum format format = view->output.format ?: FORMAT_TEXT;
	int status;

	if (format == FORMAT_TEXT)
		view_options__configure(view, command);
	status = view_options__settle_keys(view) ?: view_options__settle_columns(view);
	if (status)
		return status;
	if (view->session.sampler.hide_kernel && view->session.sampler.hide_user)
		return cli__usage("-K and -U together hide every sample");
	if (view->tui && view->stdio)
		return cli__usage("--tui and --stdio exclude each other");
	if (view->tui && (view->output.format || view->output.path))
		return cli__usage(
			"--tui shows the browser, so it takes no --format, -o or --iterations");
	if ((format & FORMATS_OF_STACKS) &&
	    (view->style.entries || view->style.percent_limit || view->style.hierarchy))
		return cli__usage(
			"-E, --percent-limit and --hierarchy arrange rows, and that format has stacks instead");

	view->tui = view_options__wants_browser(view);
	view->style.format = format;
	if (view->tui)
		view->style.tree.key = CALLTREE_BY_FUNCTION;
	hists_style__settle(&view->style, hists);
	if (view->tui)
		view_options__keep_history(view);
	return 0;
}

struct browser_options view_options__for_browser(const struct view_options *view, int stop_fd)
{
	return (struct browser_options){
		.percent_limit = view->style.percent_limit,
		.entries = view->style.entries,
		.show_samples = view->style.show_samples ||
				column_list__has(&view->style.columns.fields, SORT_SAMPLES),
		.show_period = view->style.show_period ||
			       column_list__has(&view->style.columns.fields, SORT_PERIOD),
		.annotation = view->annotation,
		.hierarchy = view->style.hierarchy,
		.stop_fd = stop_fd,
		.waits = &view->waits,
		.stack_memory = view->session.hists.stack_memory,
		.notes = cli__notes(),
	};
}
