// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/tracer-options.h"

#include <limits.h>
#include <linux/time64.h>
#include <string.h>

#include "util/base/text.h"

#define MODULE_MARK ":mod:"

const char *tracer_kind__name(enum tracer_kind kind)
{
	return kind == TRACER_GRAPH ? "function_graph" : "function";
}

int tracer_options__parse_kind(struct tracer_options *options, const char *name, struct error *err)
{
	for (options->kind = TRACER_FUNCTION; options->kind <= TRACER_GRAPH; options->kind++)
		if (!strcmp(name, tracer_kind__name(options->kind)))
			return 0;
	return error__set(err, -EINVAL, "--tracer takes function or function_graph, not '%s'",
			  name);
}

/*
 * Any other colon would make a command of it, which the kernel runs at each call. The kernel
 * takes a number as an index, and "!glob" as a removal, which can leave every function traced.
 */
static bool is_glob(const char *text)
{
	const char *colon = strchr(text, ':');

	return *text && !strchr("!0123456789", *text) && !strpbrk(text, " \t\n") &&
	       (!colon || !strncmp(colon, MODULE_MARK, strlen(MODULE_MARK)));
}

int tracer_options__add_functions(struct tracer_options *options, enum function_list list,
				  const char *globs, struct error *err)
{
	do {
		size_t len = strcspn(globs, ",");
		char *glob = strndup(globs, len);

		if (!glob || array__push(&options->lists[list], glob)) {
			free(glob);
			return error__nomem(err);
		}
		if (!is_glob(glob)) {
			error__set(err, -EINVAL, "'%s' is no pattern for functions", glob);
			return error__fix(
				err,
				"Write globs with commas between, as in 'vfs_*,ksys_read', or ':mod:ext4' for a module; leave some out with -n.");
		}
		globs += len;
	} while (*globs++);
	return 0;
}

static bool parse_count(const char *text, unsigned int *count)
{
	char *end;
	unsigned long long value = strtoull(text, &end, 10);

	*count = value;
	return end > text && !*end && value <= INT_MAX;
}

/* A bare number counts microseconds, as in perf ftrace. The kernel takes no finer unit. */
static bool parse_threshold(const char *text, u64 *ns)
{
	unsigned int us;

	if (parse_count(text, &us)) {
		*ns = (u64)us * NSEC_PER_USEC;
		return true;
	}
	return text[strspn(text, "0123456789.")] && text__parse_duration(text, ns) &&
	       !(*ns % NSEC_PER_USEC);
}

static bool tracer_options__set_graph(struct tracer_options *options, char *item)
{
	const char *name = strsep(&item, "=");

	if (item && !strcmp(name, "depth"))
		return parse_count(item, &options->max_depth);
	if (item)
		return !strcmp(name, "thresh") && parse_threshold(item, &options->threshold_ns);
	if (!strcmp(name, "noirqs"))
		options->no_irqs = true;
	else if (!strcmp(name, "nosleep-time"))
		options->no_sleep_time = true;
	else if (!strcmp(name, "tail"))
		options->name_returns = true;
	else
		return !strcmp(name, "verbose"); /* each line has its thread and time anyway */
	return true;
}

int tracer_options__parse_graph(struct tracer_options *options, const char *text, struct error *err)
{
	char *copy = strdup(text), *rest = copy;
	bool valid = true;

	if (!copy)
		return error__nomem(err);
	while (rest && valid)
		valid = tracer_options__set_graph(options, strsep(&rest, ","));
	free(copy);
	if (valid)
		return 0;
	error__set(err, -EINVAL, "--graph-opts cannot take '%s'", text);
	return error__fix(err, "Use depth=N, thresh=MICROSECONDS, noirqs, nosleep-time or tail.");
}

bool tracer_options__need_graph(const struct tracer_options *options)
{
	return options->lists[FUNCS_GRAPHED].nr || options->lists[FUNCS_UNGRAPHED].nr ||
	       options->max_depth || options->threshold_ns || options->no_irqs ||
	       options->no_sleep_time || options->name_returns;
}

bool tracer_options__given(const struct tracer_options *options)
{
	return options->kind || options->lists[FUNCS_TRACED].nr ||
	       options->lists[FUNCS_UNTRACED].nr || tracer_options__need_graph(options);
}

bool tracer_options__need_kernel(const struct tracer_options *options)
{
	for (int list = 0; list < NR_FUNCTION_LISTS; list++)
		array__for_each(glob, &options->lists[list])
			if (strstr(*glob, MODULE_MARK))
				return true;
	return options->no_sleep_time;
}

void tracer_options__exit(struct tracer_options *options)
{
	for (int list = 0; list < NR_FUNCTION_LISTS; list++) {
		array__for_each(glob, &options->lists[list])
			free(*glob);
		array__exit(&options->lists[list]);
	}
}
