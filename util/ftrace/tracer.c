// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/tracer.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/base/sysfile.h"

#define TEXT_BYTES 512
#define SHARED_MAX 4

/* What a run at the top level writes to, or is affected by, in the order of giving back. */
static const char *const top_level_files[] = {
	"set_event",
	"current_tracer",
	"set_ftrace_filter",
	"set_ftrace_notrace",
	"set_ftrace_pid",
	"set_ftrace_notrace_pid",
	"set_event_pid",
	"set_event_notrace_pid",
	"options/overwrite",
	"options/stacktrace",
	"options/userstacktrace",
	"options/event-fork",
	"options/function-fork",
	"options/disable_on_free",
	"tracing_cpumask",
	"buffer_size_kb",
	"trace_clock",
	"tracing_on",
};

static const char *const list_files[NR_FUNCTION_LISTS] = {
	[FUNCS_TRACED] = "set_ftrace_filter",
	[FUNCS_UNTRACED] = "set_ftrace_notrace",
	[FUNCS_GRAPHED] = "set_graph_function",
	[FUNCS_UNGRAPHED] = "set_graph_notrace",
};

/* The numbers that all instances share, as a run wants them. Unused ones have no file. */
struct shared_settings {
	struct shared_setting {
		const char *file;
		unsigned long long value;
	} all[SHARED_MAX + 1];
};

static struct shared_settings shared_settings__of(const struct tracer_options *options)
{
	if (options->kind == TRACER_FUNCTION)
		return (struct shared_settings){ {
			{ "options/func_stack_trace", options->stacks },
			{ "options/func-no-repeats", 0 },
		} };
	return (struct shared_settings){ {
		{ "max_graph_depth", options->max_depth },
		{ "tracing_thresh", options->threshold_ns / NSEC_PER_USEC },
		{ "options/funcgraph-irqs", !options->no_irqs },
		{ "options/sleep-time", !options->no_sleep_time },
	} };
}

static bool shared_setting__differs(const struct shared_setting *setting, const char *dir)
{
	char text[TEXT_BYTES];

	return sysfile__read(text, sizeof(text), "%s/%s", dir, setting->file) > 0 &&
	       strtoull(text, NULL, 10) != setting->value;
}

static bool offers(const char *dir, enum tracer_kind kind)
{
	char text[TEXT_BYTES], *rest = text;

	sysfile__read(text, sizeof(text), "%s/available_tracers", dir);
	while (rest)
		if (!strcmp(strsep(&rest, " "), tracer_kind__name(kind)))
			return true;
	return false;
}

static int check_kernel(const char *top, enum tracer_kind kind, struct error *err)
{
	char enabled[sizeof("0\n")];

	if (!offers(top, kind)) {
		error__set(err, -ENOTSUP, "this kernel has no %s tracer", tracer_kind__name(kind));
		return error__fix(err, "Boot one that is built with CONFIG_FUNCTION%s_TRACER.",
				  kind == TRACER_GRAPH ? "_GRAPH" : "");
	}
	sysfile__read(enabled, sizeof(enabled), "/proc/sys/kernel/ftrace_enabled");
	if (enabled[0] != '0')
		return 0;
	error__set(err, -ENODEV, "function tracing is switched off in this kernel");
	return error__fix(err, "Switch it on: sysctl kernel.ftrace_enabled=1");
}

/* Calls @check for each of the files that @pattern finds under @top, until one fails. */
static int check_each(const char *top, const char *pattern, enum tracer_kind kind,
		      int (*check)(const char *top, const char *file, enum tracer_kind kind,
				   struct error *err),
		      struct error *err)
{
	char path[PATH_MAX + TEXT_BYTES];
	glob_t found = {};
	int ret = 0;

	snprintf(path, sizeof(path), "%s/%s", top, pattern);
	glob(path, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; !ret && i < found.gl_pathc; i++)
		ret = check(top, found.gl_pathv[i] + strlen(top) + 1, kind, err);
	globfree(&found);
	return ret;
}

/* The latency tracers use the settings of function_graph too. Any tracer disturbs TRACER_ANY. */
static int check_tracer(const char *top, const char *file, enum tracer_kind kind, struct error *err)
{
	char name[TEXT_BYTES];

	if (sysfile__read(name, sizeof(name), "%s/%s", top, file) <= 0 || !strcmp(name, "nop") ||
	    (kind && (kind == TRACER_FUNCTION) != !strcmp(name, "function")))
		return 0;
	error__set(err, -EBUSY,
		   "the %s tracer is running, and this run would change settings that it uses",
		   name);
	return error__fix(err, "Wait for it to end, or stop it: echo nop >%s/%s",
			  tracefs__public_path(top), file);
}

static int check_ring(const char *top, const char *file, enum tracer_kind kind __maybe_unused,
		      struct error *err)
{
	char stats[TEXT_BYTES];

	if (sysfile__read(stats, sizeof(stats), "%s/%s", top, file) <= 0 ||
	    strstarts(stats, "entries: 0\n"))
		return 0;
	error__set(
		err, -EBUSY,
		"this kernel runs function_graph only in the top-level buffer, which holds events");
	return error__fix(err, "Save them if they are needed, and then empty it: echo >%s/trace",
			  tracefs__public_path(top));
}

static struct ftrace_loan *borrow(const char *top, const struct tracer_options *options,
				  bool top_level, struct error *err)
{
	const char *files[ARRAY_SIZE(top_level_files) + SHARED_MAX + NR_FUNCTION_LISTS];
	struct shared_settings shared = shared_settings__of(options);
	bool is_graph = options->kind == TRACER_GRAPH;
	size_t nr = 0;

	for (; top_level && nr < ARRAY_SIZE(top_level_files); nr++)
		files[nr] = top_level_files[nr];
	for (const struct shared_setting *setting = shared.all; setting->file; setting++)
		if (shared_setting__differs(setting, top))
			files[nr++] = setting->file;
	for (int list = FUNCS_GRAPHED; list <= FUNCS_UNGRAPHED; list++)
		if (options->lists[list].nr)
			files[nr++] = list_files[list];

	if (nr &&
	    check_each(top, "{,instances/*/}current_tracer", options->kind, check_tracer, err))
		return NULL;
	if (top_level && (check_tracer(top, "current_tracer", TRACER_ANY, err) ||
			  check_each(top, "per_cpu/*/stats", TRACER_ANY, check_ring, err)))
		return NULL;
	for (int list = FUNCS_GRAPHED; is_graph && list <= FUNCS_UNGRAPHED; list++)
		if (ftrace_list__check_empty(top, list_files[list], err))
			return NULL;
	return ftrace_loan__new(top, is_graph ? "." : "options", files, nr, err);
}

struct ftrace_instance *tracer__prepare(const struct tracefs *tracefs,
					const struct tracer_options *options,
					unsigned int buffer_kb, struct ftrace_loan **loan,
					struct error *err)
{
	struct ftrace_instance *instance = ftrace_instance__new(tracefs, buffer_kb, err);
	bool fits = instance && offers(ftrace_instance__dir(instance), options->kind);

	*loan = NULL;
	if (instance && !check_kernel(tracefs->path, options->kind, err))
		*loan = borrow(tracefs->path, options, !fits, err);
	if (*loan && fits)
		return instance;
	ftrace_instance__delete(instance, NULL);
	return *loan ? ftrace_instance__of_top_level(tracefs, buffer_kb, err) : NULL;
}

static int append(const char *dir, const char *file, const char *text, struct error *err)
{
	char path[PATH_MAX + TEXT_BYTES];
	int fd, ret = 0;

	snprintf(path, sizeof(path), "%s/%s", dir, file);
	fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	/* Without its newline, the kernel takes a pattern at close(), and hides its failure. */
	if (fd < 0 || dprintf(fd, "%s\n", text) < 0)
		ret = error__errno(err, "cannot write '%.40s' to %s in tracefs", text, file);
	if (fd >= 0)
		close(fd);
	return ret ? tracefs__explain(err) : 0;
}

static int shared_setting__write(const struct shared_setting *setting, const char *dir,
				 struct error *err)
{
	char text[TEXT_BYTES];

	snprintf(text, sizeof(text), "%llu", setting->value);
	return shared_setting__differs(setting, dir) ? append(dir, setting->file, text, err) : 0;
}

static int add_function(const char *top, const char *dir, enum function_list list, const char *glob,
			struct error *err)
{
	int ret = append(list >= FUNCS_GRAPHED ? top : dir, list_files[list], glob, err);

	if (ret != -EINVAL)
		return ret;
	error__set(err, -ENOENT, "no function that can be traced matches '%s'", glob);
	return error__fix(
		err, "Those that were inlined cannot. List the others with: perf ftrace -F '*'");
}

int tracer__start(const struct tracefs *tracefs, struct ftrace_instance *instance,
		  const struct tracer_options *options, struct error *err)
{
	struct shared_settings shared = shared_settings__of(options);
	const char *dir = ftrace_instance__dir(instance);

	for (int list = 0; list < NR_FUNCTION_LISTS; list++)
		array__for_each(glob, &options->lists[list])
			if (add_function(tracefs->path, dir, list, *glob, err))
				return error__code(err);
	/* Recent kernels give each instance its own copy of the options. */
	for (const struct shared_setting *setting = shared.all; setting->file; setting++)
		if (shared_setting__write(setting, tracefs->path, err) ||
		    shared_setting__write(setting, dir, err))
			return error__code(err);
	return ftrace_instance__set_tracer(instance, tracer_kind__name(options->kind), err);
}
