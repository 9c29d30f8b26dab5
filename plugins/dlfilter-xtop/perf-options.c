// SPDX-License-Identifier: GPL-2.0
#include "plugins/dlfilter-xtop/perf-options.h"

#include <linux/kernel.h>
#include <stdio.h>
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

/* The value that @word gives to @option, which may be the @next word; or NULL. */
static const char *valued_option__match(const struct valued_option *option, const char *word,
					const char *next)
{
	size_t len = strcspn(word, "=");

	if (option->letter && word[0] == '-' && word[1] == option->letter)
		return word[2] ? word + 2 : next;
	if (!starts_with(word, option->shortest) || strncmp(word, option->name, len) != 0)
		return NULL;
	return word[len] ? word + len + 1 : next;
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
	if (!strcmp(word, "--no-demangle"))
		options->symbols.no_demangle = true;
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
