/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_VIEW_H
#define XTOP_BUILTIN_VIEW_H

#include "builtin/cli.h"
#include "builtin/name-lists.h"
#include "builtin/symbols.h"
#include "builtin/tree-options.h"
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
	struct tree_options trees;
	struct annotation_options annotation; /* for the browser */
	const char *sort;
	const char *fields;
	const char *parent;
	regex_t parent_regex;
	bool source;
	bool group;
	bool skip_empty;
	/* What the command line has decided, so that the configuration does not. */
	bool children_given, source_given, group_given, skip_empty_given, percentage_given;
	bool is_text; /* the command prints more than tables */
	bool stdio;
	bool tui;
};

/* The defaults, with room for @stack_memory bytes of stacks. */
void view_options__init(struct view_options *view, size_t stack_memory);
void view_options__exit(struct view_options *view);

/* These exit with STATUS_USAGE on a bad value. */
int cli__parse_percent_limit(const struct option *opt, const char *arg, int unset);
int cli__parse_percentage(const struct option *opt, const char *arg, int unset);
int cli__parse_widths(const struct option *opt, const char *arg, int unset);
int cli__parse_index(const struct option *opt, const char *arg, int unset);
int cli__parse_syntax(const struct option *opt, const char *arg, int unset);
int cli__parse_count(const struct option *opt, const char *arg, int unset);
int cli__parse_size(const struct option *opt, const char *arg, int unset);

#define SORT_HELP                                                                                                                         \
	"comm, pid, tid, cpu, cgroup, dso, sym, symoff, srcline, srcfile, parent, time, or a tracepoint's fields (default: " SORT_DEFAULT \
	")"

#define OPT_SYNTAX(syntax)                                           \
	OPT_CALLBACK('M', "disassembler-style", syntax, "att|intel", \
		     "the syntax of x86 instructions", cli__parse_syntax)

/* Some short names differ between perf top and perf report; 0 is none. */
#define OPT_VIEW(view, short_comms, short_dsos, short_symbols, short_fields, short_separator,    \
		 short_parent)                                                                   \
	LIST_OF(OPT_STRING('s', "sort", &(view)->sort, "keys", SORT_HELP),                       \
		OPT_STRING(short_fields, "fields", &(view)->fields, "keys",                      \
			   "the columns: overhead, sample, period, and any sort key"),           \
		OPT_STRING(short_parent, "parent", &(view)->parent, "regex",                     \
			   "the callers that the key parent shows"),                             \
		OPT_BOOLEAN('x', "exclude-other", &(view)->session.hists.only_parented,          \
			    "show only the samples with such a caller"),                         \
		OPT_BOOLEAN(0, "raw-trace", &(view)->session.sampler.raw_fields,                 \
			    "show the fields of tracepoints as plain numbers"),                  \
		OPT_BOOLEAN_SET(0, "children", &(view)->session.hists.children,                  \
				&(view)->children_given,                                         \
				"add samples to their callers too (the default)"),               \
		OPT_BOOLEAN(0, "inline", &(view)->session.hists.inlines,                         \
			    "show inlined functions"),                                           \
		OPT_BOOLEAN('H', "hierarchy", &(view)->style.hierarchy,                          \
			    "nest the rows by sort key"),                                        \
		OPT_BOOLEAN('n', "show-nr-samples", &(view)->style.show_samples,                 \
			    "show a column of sample counts"),                                   \
		OPT_BOOLEAN(0, "show-total-period", &(view)->style.show_period,                  \
			    "show a column of periods"),                                         \
		OPT_BOOLEAN(0, "show-cpu-utilization", &(view)->style.show_modes,                \
			    "show the shares of the kernel and of user space"),                  \
		OPT_STRING(short_separator, "field-separator", &(view)->style.separator, "text", \
			   "put this between columns, in place of spaces"),                      \
		OPT_CALLBACK('w', "column-widths", (view)->style.widths, "widths",               \
			     "give the columns these widths", cli__parse_widths),                \
		OPT_BOOLEAN_SET(0, "group", &(view)->group, &(view)->group_given,                \
				"show the events of a group side by side"),                      \
		OPT_CALLBACK(0, "group-sort-idx", &(view)->style.group_order, "n",               \
			     "order a group's rows by this event, counted from 0",               \
			     cli__parse_index),                                                  \
		OPT_BOOLEAN_SET(0, "skip-empty", &(view)->skip_empty, &(view)->skip_empty_given, \
				"leave out the events without samples (the default)"),           \
		OPT_CALLBACK('E', "entries", &(view)->style.entries, "n",                        \
			     "show at most this many rows", cli__parse_count),                   \
		OPT_CALLBACK(0, "percent-limit", &(view)->trees, "percent",                      \
			     "hide the rows and branches below this", cli__parse_view_limit),    \
		OPT_NAMES(short_comms, "comms", &(view)->session.hists.comms,                    \
			  "show only these commands"),                                           \
		OPT_NAMES(short_dsos, "dsos", &(view)->session.hists.dsos,                       \
			  "show only these objects"),                                            \
		OPT_NAMES(short_symbols, "symbols", &(view)->session.hists.symbols,              \
			  "show only these symbols"),                                            \
		OPT_STRING(0, "symbol-filter", &(view)->session.hists.symbol_part, "text",       \
			   "show only the symbols that hold this text"),                         \
		OPT_CALLBACK(0, "percentage", view, "relative|absolute",                         \
			     "whether shares are of what the filters keep, or of all",           \
			     cli__parse_percentage),                                             \
		OPT_BOOLEAN(0, "hide-unresolved", &(view)->session.hists.hide_unresolved,        \
			    "ignore the samples and callers that have no symbol"),               \
		OPT_BOOLEAN('K', "hide_kernel_symbols", &(view)->session.sampler.hide_kernel,    \
			    "ignore the samples taken in the kernel"),                           \
		OPT_BOOLEAN('U', "hide_user_symbols", &(view)->session.sampler.hide_user,        \
			    "ignore the samples taken in user space"),                           \
		OPT_CALLBACK(0, "max-stack", &(view)->session.sampler.max_stack, "n",            \
			     "keep this many frames of each stack", cli__parse_count),           \
		OPT_CALLBACK(0, "stack-memory", &(view)->session.hists.stack_memory, "size",     \
			     "memory for stacks, past which the rarest lose their callers",      \
			     cli__parse_size),                                                   \
		OPT_SYNTAX(&(view)->annotation.syntax),                                          \
		OPT_BOOLEAN_SET(0, "source", &(view)->source, &(view)->source_given,             \
				"annotate with the source (the default)"),                       \
		OPT_SYMBOLS(&(view)->symbols),                                                   \
		OPT_BOOLEAN(0, "stdio", &(view)->stdio, "print plain tables"),                   \
		OPT_BOOLEAN(0, "tui", &(view)->tui,                                              \
			    "use the browser (the default on a terminal)"),                      \
		OPT_OUTPUT(&(view)->output, "text, json, folded, pprof or html"))

/*
 * After parsing: takes what is left open from the section of the configuration that is
 * called @command, checks the options, sets view->tui to whether the browser will
 * run, and works out what the histograms must keep. Returns 0, or an exit status
 * after a message.
 */
int view_options__settle(struct view_options *view, const char *command);

/* As cli_output__finish(). A sort key that the events turn out to lack is wrong usage. */
int view_options__finish(struct view_options *view, int ret, const struct health *health,
			 struct error *err);

/* The options of the browser that do not depend on the source. */
struct browser_options view_options__for_browser(const struct view_options *view, int stop_fd);

#endif /* XTOP_BUILTIN_VIEW_H */
