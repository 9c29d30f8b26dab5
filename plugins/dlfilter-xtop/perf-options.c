// SPDX-License-Identifier: GPL-2.0
#include "plugins/dlfilter-xtop/perf-options.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/output/destination.h"

struct valued_option {
	char letter; /* or 0 */
	const char *name;
	const char *shortest; /* the least that perf takes for it */
	const char **value;
};

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* perf takes any start of a long option from @shortest on. */
static bool is_option(const char *word, const char *name, const char *shortest)
{
	return starts_with(word, shortest) && !strncmp(word, name, strcspn(word, "="));
}

/* The value that @word gives to @option, which may be the @next word; or NULL. */
static const char *valued_option__match(const struct valued_option *option, const char *word,
					const char *next)
{
	size_t len = strcspn(word, "=");

	if (option->letter && word[0] == '-' && word[1] == option->letter)
		return word[2] ? word + 2 : next;
	if (!is_option(word, option->name, option->shortest))
		return NULL;
	return word[len] ? word + len + 1 : next;
}

static void perf_options__take_frames(struct perf_options *options, const char *word,
				      const char *next)
{
	static const char *const unmet[] = { "--sti", "--itr", "--insn", "--call-", "--guest" };
	const struct valued_option max_stack = { .name = "--max-stack", .shortest = "--max-s" };
	const char *depth = valued_option__match(&max_stack, word, next);

	if (!strcmp(word, "-G") || is_option(word, "--hide-call-graph", "--hi"))
		options->max_stack = 1;
	else if (depth && options->max_stack != 1)
		options->max_stack = strtoul(depth, NULL, 10) ?: 1;
	if (is_option(word, "--inline", "--inl"))
		options->inlines = true;
	if (is_option(word, "--no-inline", "--no-inl"))
		options->inlines = false;
	for (size_t i = 0; i < ARRAY_SIZE(unmet); i++)
		if (starts_with(word, unmet[i]))
			options->unmet = word;
}

static void perf_options__take(struct perf_options *options, const char *word, const char *next)
{
	const struct valued_option table[] = {
		{ 'i', "--input", "--inp", &options->input },
		{ 'k', "--vmlinux", "--vm", &options->symbols.vmlinux },
		{ 0, "--kallsyms", "--k", &options->symbols.kallsyms },
		{ 0, "--symfs", "--symf", &options->symbols.symfs },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		*table[i].value = valued_option__match(&table[i], word, next) ?: *table[i].value;
	if (!strcmp(word, "--no-demangle") || !strcmp(word, "--demangle"))
		options->symbols.no_demangle = starts_with(word, "--no-");
	perf_options__take_frames(options, word, next);
}

int perf_options__read(struct perf_options *options, struct error *err)
{
	FILE *file = fopen("/proc/self/cmdline", "re");
	char *word = NULL;
	size_t size;

	*options = (struct perf_options){ .input = "perf.data" };
	if (!file) {
		error__errno(err, "cannot read /proc/self/cmdline");
		return error__fix(err, "Mount /proc, or use perf xtop itself.");
	}
	while (getdelim(&word, &size, '\0', file) > 0 && !array__push(&options->words, word))
		word = NULL;
	free(word);
	fclose(file);
	if (array__push(&options->words, NULL))
		return error__nomem(err);
	for (char **at = options->words.items; *at; at++)
		perf_options__take(options, at[0], at[1]);
	return 0;
}

void perf_options__protect_inputs(const struct perf_options *options)
{
	destination__protect(options->input);
	if (options->symbols.kallsyms)
		destination__protect(options->symbols.kallsyms);
}

void perf_options__exit(struct perf_options *options)
{
	array__for_each(word, &options->words)
		free(*word);
	array__exit(&options->words);
}
