// SPDX-License-Identifier: GPL-2.0
#include "util/process/finishers.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#define PERF "perf"

/* What follows "perf" in its name: nothing, "_VERSION" or "-COMMAND". NULL for other programs. */
static const char *perf_suffix(const struct process *process)
{
	const char *comm = process->stat.comm;

	if (strncmp(comm, PERF, strlen(PERF)) || !strchr("_-", comm[strlen(PERF)]))
		return NULL;
	return comm + strlen(PERF);
}

static bool is_command_of(const struct process *child, const struct process *parent)
{
	const char *suffix = perf_suffix(child), *arg = process__next_arg(parent, NULL);

	if (child->stat.ppid != parent->stat.pid || *suffix != '-' || !perf_suffix(parent))
		return false;
	while (arg && (arg = process__next_arg(parent, arg)) && *arg == '-')
		;
	return arg && !strcmp(arg, suffix + 1);
}

/* The nearest of @wrappers above @process in its process group, or NULL. */
static struct process *find_wrapper(const struct process *process, struct processes *wrappers,
				    const struct processes *everyone)
{
	pid_t group = process->stat.group;
	struct process *wrapper = NULL;

	/* A listing is not taken at one instant, so its parents could form a cycle. */
	for (size_t steps = 0; !wrapper && steps < everyone->all.nr; steps++) {
		process = processes__find(everyone, process->stat.ppid);
		if (!process || process->stat.group != group)
			break;
		wrapper = processes__find(wrappers, process->stat.pid);
	}
	return wrapper;
}

int finishers__find(struct finishers *finishers, struct processes *wrappers,
		    const struct processes *everyone)
{
	size_t next_unnamed = 0;

	array__for_each(process, &everyone->all) {
		struct finisher finisher = {};

		if (perf_suffix(process) && !process_stat__is_dead(&process->stat))
			finisher.wrapper = find_wrapper(process, wrappers, everyone);
		if (!finisher.wrapper)
			continue;
		finisher.process = processes__find(wrappers, process->stat.pid);
		finisher.is_command = is_command_of(process, finisher.wrapper);
		if (finisher.process && !finisher.is_command)
			continue;
		if ((!finisher.process && !processes__add(&finishers->unnamed, &process->stat)) ||
		    array__push(&finishers->all, finisher))
			return -ENOMEM;
	}
	array__for_each(finisher, &finishers->all)
		if (!finisher->process)
			finisher->process = &finishers->unnamed.all.items[next_unnamed++];
	return 0;
}

void finishers__route(struct finishers *finishers, int signal)
{
	bool asks_to_end = signal == SIGINT || signal == SIGTERM;

	array__for_each(process, &finishers->unnamed.all)
		process->spared = true;
	array__for_each(finisher, &finishers->all) {
		if (!finisher->is_command)
			continue;
		finisher->wrapper->spared = asks_to_end;
		if (asks_to_end || signal == SIGKILL)
			finisher->process->spared = false;
	}
}

void finishers__share_refusals(struct finishers *finishers)
{
	array__for_each(finisher, &finishers->all) {
		struct process *process = finisher->process, *wrapper = finisher->wrapper;

		if (wrapper->spared && process->signal_error)
			wrapper->signal_error = process->signal_error;
		else if (process->spared)
			process->signal_error = wrapper->signal_error;
	}
}

const struct finisher *finishers__left(const struct finishers *finishers,
				       const struct process *wrapper)
{
	array__for_each(finisher, &finishers->all)
		if (finisher->wrapper == wrapper && !finisher->process->gone)
			return finisher;
	return NULL;
}

void finishers__exit(struct finishers *finishers)
{
	array__exit(&finishers->all);
	processes__exit(&finishers->unnamed);
}
