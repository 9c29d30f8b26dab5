/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_VIEW_H
#define XTOP_BUILTIN_VIEW_H

#include "builtin/cli.h"
#include "builtin/name-lists.h"
#include "builtin/symbols.h"
#include "util/profile/writer/hists-writer.h"
#include "util/session/session.h"
#include "util/ui/browser.h"

/* The options that top and report share: which rows there are, and how they are shown. */
struct view_options {
	struct session_options session;
	struct wait_options waits; /* for the browser */
	struct symbol_options symbols;
	struct hists_style style;
	struct cli_output output;
	const char *sort;
	bool stdio;
	bool tui;
};

/* The defaults, with room for @stack_memory bytes of stacks. */
void view_options__init(struct view_options *view, size_t stack_memory);

/* These exit with STATUS_USAGE on a bad value. */
int cli__parse_percent_limit(const struct option *opt, const char *arg, int unset);
int cli__parse_count(const struct option *opt, const char *arg, int unset);
int cli__parse_size(const struct option *opt, const char *arg, int unset);

#define SORT_HELP "comm, pid, tid, cpu, cgroup, dso, sym, srcline, time (default: " SORT_DEFAULT ")"

/* The short names of the filters differ between perf top and perf report; 0 is none. */
#define OPT_VIEW(view, short_comms, short_dsos, short_symbols)                                   \
	LIST_OF(OPT_STRING('s', "sort", &(view)->sort, "keys", SORT_HELP),                       \
		OPT_BOOLEAN(0, "children", &(view)->session.hists.children,                      \
			    "add samples to their callers too (the default)"),                   \
		OPT_BOOLEAN(0, "inline", &(view)->session.hists.inlines,                         \
			    "show inlined functions"),                                           \
		OPT_BOOLEAN(0, "hierarchy", &(view)->style.hierarchy,                            \
			    "nest the rows by sort key"),                                        \
		OPT_BOOLEAN('n', "show-nr-samples", &(view)->style.show_samples,                 \
			    "show a column of sample counts"),                                   \
		OPT_CALLBACK('E', "entries", &(view)->style.entries, "n",                        \
			     "show at most this many rows", cli__parse_count),                   \
		OPT_CALLBACK(0, "percent-limit", &(view)->style, "percent",                      \
			     "hide the rows and branches below this", cli__parse_percent_limit), \
		OPT_NAMES(short_comms, "comms", &(view)->session.hists.comms,                    \
			  "show only these commands"),                                           \
		OPT_NAMES(short_dsos, "dsos", &(view)->session.hists.dsos,                       \
			  "show only these objects"),                                            \
		OPT_NAMES(short_symbols, "symbols", &(view)->session.hists.symbols,              \
			  "show only these symbols"),                                            \
		OPT_BOOLEAN('K', "hide_kernel_symbols", &(view)->session.sampler.hide_kernel,    \
			    "ignore the samples taken in the kernel"),                           \
		OPT_BOOLEAN('U', "hide_user_symbols", &(view)->session.sampler.hide_user,        \
			    "ignore the samples taken in user space"),                           \
		OPT_CALLBACK(0, "max-stack", &(view)->session.sampler.max_stack, "n",            \
			     "keep this many frames of each stack", cli__parse_count),           \
		OPT_CALLBACK(0, "stack-memory", &(view)->session.hists.stack_memory, "size",     \
			     "memory for stacks, past which the rarest lose their callers",      \
			     cli__parse_size),                                                   \
		OPT_SYMBOLS(&(view)->symbols),                                                   \
		OPT_BOOLEAN(0, "stdio", &(view)->stdio, "print plain tables"),                   \
		OPT_BOOLEAN(0, "tui", &(view)->tui,                                              \
			    "use the browser (the default on a terminal)"),                      \
		OPT_OUTPUT(&(view)->output, "text, json, folded, pprof or html"))

/*
 * After parsing: checks the options, sets view->tui to whether the browser will
 * run, and works out what the histograms must keep. Returns 0, or an exit status
 * after a message.
 */
int view_options__settle(struct view_options *view);

/* The options of the browser that do not depend on the source. */
struct browser_options view_options__for_browser(const struct view_options *view, int stop_fd);

#endif /* XTOP_BUILTIN_VIEW_H */
