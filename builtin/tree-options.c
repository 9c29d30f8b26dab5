// SPDX-License-Identifier: GPL-2.0
#include "builtin/tree-options.h"

#include <limits.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/cli.h"
#include "builtin/config.h"

enum part {
	PART_LAYOUT,
	PART_ORDER,
	PART_KEY,
	PART_LIMIT,
	PART_BRANCHES,
	PART_VALUE,
	PART_ROW_LIMIT,
	PART_RECORDING, /* the recording has decided it */
};

#define LAYOUT_NONE (-1)

static const struct word {
	const char *text;
	enum part part;
	int value;
} words[] = {
	{ "graph", PART_LAYOUT, CALLTREE_GRAPH },
	{ "fractal", PART_LAYOUT, CALLTREE_FRACTAL },
	{ "flat", PART_LAYOUT, CALLTREE_FLAT },
	{ "folded", PART_LAYOUT, CALLTREE_FOLDED },
	{ "none", PART_LAYOUT, LAYOUT_NONE },
	{ "caller", PART_ORDER, TREES_DOWN },
	{ "callee", PART_ORDER, TREES_UP },
	{ "function", PART_KEY, CALLTREE_BY_FUNCTION },
	{ "srcline", PART_KEY, CALLTREE_BY_LINE },
	{ "address", PART_KEY, CALLTREE_BY_ADDRESS },
	{ "percent", PART_VALUE, CALLTREE_PERCENT },
	{ "period", PART_VALUE, CALLTREE_PERIOD },
	{ "count", PART_VALUE, CALLTREE_COUNT },
	{ "fp", PART_RECORDING, 0 },
	{ "dwarf", PART_RECORDING, 0 },
	{ "lbr", PART_RECORDING, 0 },
};

static const struct word *word__find(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(words[i].text, text))
			return &words[i];
	return NULL;
}

bool tree_options__is_word(const char *text)
{
	const struct word *word = word__find(text);

	return word && word->part != PART_RECORDING;
}

static void word__apply(const struct word *word, struct hists_style *style)
{
	if (word->value == LAYOUT_NONE)
		style->trees = TREES_NONE;
	else if (word->part == PART_LAYOUT)
		style->tree.layout = word->value;
	else if (word->part == PART_ORDER && style->trees != TREES_NONE)
		style->trees = word->value;
	else if (word->part == PART_KEY)
		style->tree.key = word->value;
	else if (word->part == PART_VALUE)
		style->tree.value = word->value;
}

/* Returns false unless @text is a value for @part. */
static bool hists_style__take(struct hists_style *style, enum part part, const char *text)
{
	const struct word *word = word__find(text);
	char *end;
	long number = strtol(text, &end, 10);

	if (part == PART_LIMIT)
		return cli__read_percent(text, &style->tree.limit);
	if (part == PART_BRANCHES && *text && !*end && number >= 0 && number <= INT_MAX) {
		style->tree.branches = number;
		return true;
	}
	if (word && word->part == part)
		word__apply(word, style);
	return word && word->part == part;
}

static __noreturn void refuse_word(const char *text)
{
	struct error err;

	if (!strcmp(text, "branch")) {
		error__set(&err, -EINVAL, "xtop lacks the word 'branch' of perf's -g");
		error__fix(&err, "The nearest is -b, which counts the targets of branches.");
	} else {
		error__set(&err, -EINVAL,
			   "-g takes words, a percentage and then a number of branches, not '%s'",
			   text);
		error__fix(
			&err,
			"The words are graph, fractal, flat, folded or none; caller or callee; function, srcline or address; percent, period or count.");
	}
	exit(cli__misuse(&err));
}

void tree_options__parse(struct tree_options *options, const char *list)
{
	struct hists_style *style = options->style;
	enum part next_number = PART_LIMIT;
	const char *previous = "";

	style->trees = style->trees ?: TREES_AUTO;
	style->trees_asked = true;
	for (char *rest = strdupa(list), *text; (text = strsep(&rest, ",")); previous = text) {
		const struct word *word = word__find(text);
		enum part part = word ? word->part : next_number;

		/* The size of the stack may follow dwarf. */
		if (!*text || (!strcmp(previous, "dwarf") && strtol(text, NULL, 10) > 100))
			continue;
		if ((!word && next_number++ > PART_BRANCHES) ||
		    !hists_style__take(style, part, text))
			refuse_word(text);
		options->given |= 1U << part;
	}
}

int cli__parse_trees(const struct option *opt, const char *arg, int unset)
{
	tree_options__parse(opt->value, unset ? "none" : arg ?: "");
	return 0;
}

int cli__parse_inverted(const struct option *opt, const char *arg __maybe_unused, int unset)
{
	struct tree_options *options = opt->value;

	hists_style__take(options->style, PART_ORDER, unset ? "callee" : "caller");
	options->given |= 1U << PART_ORDER;
	return 0;
}

int cli__parse_view_limit(const struct option *opt, const char *arg, int unset)
{
	struct tree_options *options = opt->value;

	options->style->percent_limit = options->style->tree.limit = cli__percent_of(opt, arg,
										     unset);
	options->given |= 1U << PART_LIMIT | 1U << PART_ROW_LIMIT;
	return 0;
}

void tree_options__configure(struct tree_options *options, const char *limit_key)
{
	static const char *const keys[] = {
		[PART_LAYOUT] = "call-graph.print-type",    [PART_ORDER] = "call-graph.order",
		[PART_KEY] = "call-graph.sort-key",	    [PART_LIMIT] = "call-graph.threshold",
		[PART_BRANCHES] = "call-graph.print-limit",
	};
	struct hists_style *style = options->style;

	if (limit_key && !(options->given & 1U << PART_ROW_LIMIT))
		config__get_percent(limit_key, &style->percent_limit);
	if (style->percent_limit && !(options->given & 1U << PART_LIMIT))
		style->tree.limit = style->percent_limit;
	for (enum part part = 0; part < ARRAY_SIZE(keys); part++) {
		const char *value = options->given & 1U << part ? NULL : config__get(keys[part]);

		/* -g asks for trees, whatever the file says. */
		if (!value || (style->trees_asked && !strcmp(value, "none")))
			continue;
		if (!hists_style__take(style, part, value))
			config__ignore(keys[part], "it is no value of that part of -g");
	}
}
