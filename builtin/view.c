// SPDX-License-Identifier: GPL-2.0
#include "builtin/view.h"

#include <limits.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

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
		.style.tree_limit = HISTS_TREE_LIMIT,
		.output.offered = FORMAT_TEXT | FORMAT_JSON | FORMATS_OF_STACKS,
		.sort = SORT_DEFAULT,
	};
}

/* As in perf, it also sets the limit of the call trees. */
int cli__parse_percent_limit(const struct option *opt, const char *arg, int unset)
{
	struct hists_style *style = opt->value;
	char *end;
	double percent = strtod(unset ? "0" : arg, &end);

	if (end == arg || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
		exit(cli__usage("--%s takes a percentage from 0 to 100, not '%s'", opt->long_name,
				arg));
	style->percent_limit = style->tree_limit = percent;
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

static bool view_options__wants_browser(const struct view_options *view)
{
	struct error err;

	if (view->stdio || cli_output__is_batch(&view->output))
		return false;
	if (sort_order__has(&view->session.hists.sort, SORT_TIME)) {
		notes__add(cli__notes(),
			   "the browser has no column of times; printing plain tables instead");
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
	session->history = (struct history_options){
		.memory = max(session->hists.stack_memory, HISTORY_MEMORY),
		.recent_memory = max(session->hists.stack_memory / 4, HISTORY_RECENT_MEMORY),
	};
	/* A stack at every syscall would slow the target far more than all the rest. */
	view->waits = (struct wait_options){ .stacks = wait_kind__thread_states(WAIT_WALL),
					     .optional = true };
}

int view_options__settle(struct view_options *view)
{
	struct hists_options *hists = &view->session.hists;
	enum format format = view->output.format ?: FORMAT_TEXT;
	struct error err;

	if (sort_order__parse(&hists->sort, view->sort ?: SORT_DEFAULT, &err))
		return cli__misuse(&err);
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
		.show_samples = view->style.show_samples,
		.hierarchy = view->style.hierarchy,
		.stop_fd = stop_fd,
		.waits = &view->waits,
		.stack_memory = view->session.hists.stack_memory,
		.notes = cli__notes(),
	};
}
