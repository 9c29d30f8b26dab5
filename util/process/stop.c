// SPDX-License-Identifier: GPL-2.0
#include "util/process/stop.h"

#include <ctype.h>
#include <linux/kernel.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/process/lookup.h"
#include "util/process/names.h"

/* /proc/PID/stat shows how a process treats the signals up to this one. */
#define STAT_SIGNAL_MAX 31

/* Returns @base plus or minus the number in @text, if that is a signal from @lowest up. */
static int signal__at(int base, const char *text, int lowest)
{
	char *end;
	long offset = strtol(text, &end, 10);

	if (*end || offset < lowest - base || offset > SIGRTMAX - base)
		return -EINVAL;
	return base + offset;
}

int signal__parse(const char *text)
{
	if (isdigit((unsigned char)*text))
		return signal__at(0, text, 1);
	if (!strncasecmp(text, "SIG", 3))
		text += 3;
	if (!strncasecmp(text, "RTMIN", 5) && strchr("+", text[5]))
		return signal__at(SIGRTMIN, text + 5, SIGRTMIN);
	if (!strncasecmp(text, "RTMAX", 5) && strchr("-", text[5]))
		return signal__at(SIGRTMAX, text + 5, SIGRTMIN);
	for (int signal = 1; signal < SIGRTMIN; signal++)
		if (sigabbrev_np(signal) && !strcasecmp(sigabbrev_np(signal), text))
			return signal;
	return strcasecmp(text, "IO") ? -EINVAL : SIGIO; /* libc calls it POLL */
}

/* The result for the process of @stat, if it has had the signal and may be held up. */
static const struct stop_result *stop__find_waiter(const struct stop *stop,
						   const struct process_stat *stat)
{
	array__for_each(result, &stop->results)
		if (result->may_be_held_up && !result->process->signal_error &&
		    process__lives_in(result->process, stat))
			return result;
	return NULL;
}

/* The signal that gets the stopped @process, one of @all, out of the way of an ancestor, or 0. */
static int stop__release_signal(const struct stop *stop, const struct processes *all,
				const struct process *process, int signal)
{
	const struct stop_result *own = stop__find_waiter(stop, &process->stat);
	pid_t group = process->stat.group;

	if (own && own->process->spared)
		return SIGCONT;

	/* A listing is not taken at one instant, so its parents could form a cycle. */
	for (size_t steps = 0; steps < all->all.nr; steps++) {
		const struct stop_result *waiter;

		process = processes__find(all, process->stat.ppid);
		if (!process || process->stat.group != group)
			break;
		waiter = stop__find_waiter(stop, &process->stat);
		if (!waiter)
			continue;
		/* perf takes its workload's stop for its exit, omits its own TERM, and waits. */
		if (!steps && waiter->file.path && (signal == SIGINT || signal == SIGTERM))
			return SIGTERM;
		return SIGCONT;
	}
	return 0;
}

/*
 * Ctrl-Z suspends a recorder together with its workload, and it cannot end until
 * that has. So the stopped processes of such a job are dealt with too. They are
 * listed first, since a listing is slow and must not delay the wait.
 */
static int stop__signal(struct stop *stop, struct process_host *host, struct processes *processes,
			int signal, struct error *err)
{
	static const int releases[] = { SIGTERM, SIGCONT };
	struct processes all = {}, *unnamed = &stop->finishers.unnamed;
	bool held_up = false;
	pid_t self;
	int ret;

	array__for_each(result, &stop->results)
		held_up |= result->may_be_held_up && process__is_pending(result->process);
	ret = held_up ? host->ops->list(host, &all, &self, err) : 0;
	processes__sort(&all);
	finishers__route(&stop->finishers, signal);
	ret = ret ?: host->ops->signal(host, processes, signal, err);
	if (!ret && unnamed->all.nr)
		ret = host->ops->signal(host, unnamed, signal, err);
	finishers__share_refusals(&stop->finishers);

	for (size_t i = 0; !ret && i < ARRAY_SIZE(releases); i++) {
		struct processes chosen = {};

		array__for_each(process, &all.all)
			if (process->stat.state == 'T' &&
			    stop__release_signal(stop, &all, process, signal) == releases[i] &&
			    !processes__add(&chosen, &process->stat))
				ret = error__nomem(err);
		if (!ret && chosen.all.nr)
			ret = host->ops->signal(host, &chosen, releases[i], err);
		processes__exit(&chosen);
	}
	processes__exit(&all);
	return ret;
}

/* Sends @signal to those still there, and gives @outcome to those that end within @ns. */
static int stop__round(struct stop *stop, struct process_host *host, struct processes *processes,
		       int signal, u64 ns, enum stop_outcome outcome, struct error *err)
{
	u64 deadline;
	int ret = stop__signal(stop, host, processes, signal, err);

	if (ret)
		return ret;
	if (__builtin_add_overflow(clock__now(), ns, &deadline))
		deadline = ~0ULL;
	ret = host->ops->wait(host, processes, deadline, err);
	if (!ret && stop->finishers.unnamed.all.nr)
		ret = host->ops->wait(host, &stop->finishers.unnamed, deadline, err);
	stop->interrupted = ret == -EINTR;

	array__for_each(result, &stop->results) {
		if (result->outcome != STOP_SURVIVED)
			continue;
		if (result->process->gone && !finishers__left(&stop->finishers, result->process))
			result->outcome = outcome;
		else if (result->process->signal_error)
			result->outcome = STOP_DENIED;
	}
	return stop->interrupted ? 0 : ret;
}

int stop__run(struct stop *stop, struct process_host *host, struct processes *processes,
	      struct error *err)
{
	const struct stop_options *options = &stop->options;
	int ret;

	array__for_each(process, &processes->all) {
		struct stop_result *result = array__add(&stop->results);

		if (!result)
			return error__nomem(err);
		*result = (struct stop_result){
			.process = process,
			.outcome = options->dry_run ? STOP_LISTED : STOP_SURVIVED,
		};
		if (record_file__find(&result->file, host, process, err))
			return error__code(err);
		result->may_be_held_up = process->stat.state == 'T' || result->file.path;
	}
	if (options->dry_run || !processes->all.nr)
		return 0;
	if (finishers__find(&stop->finishers, processes, &stop->everyone))
		return error__nomem(err);

	ret = stop__round(stop, host, processes, options->signal,
			  options->kill_after_ns ?: options->timeout_ns, STOP_STOPPED, err);
	if (!ret && options->kill_after_ns && !stop->interrupted)
		ret = stop__round(stop, host, processes, SIGKILL, options->timeout_ns, STOP_KILLED,
				  err);
	array__for_each(result, &stop->results)
		if (!ret && result->process->gone)
			ret = record_file__check(&result->file, host, err);
	return ret;
}

static const char *stop__advice(const struct stop *stop, const struct process *survivor)
{
	int signal = stop->options.signal;

	if (survivor->spared)
		return "It was started by what you stopped, and has had no signal from xtop; stop it too.";
	if (stop->interrupted)
		return "They have had the signal, and may yet end; run the command again to wait.";
	if (stop->options.kill_after_ns || signal == SIGKILL)
		return "What outlasts SIGKILL is held up in the kernel; see /proc/PID/stack.";
	if (signal <= STAT_SIGNAL_MAX && survivor->stat.ignored_signals & (1ULL << (signal - 1)))
		return "The signal is ignored, as INT is by a script's background jobs; pick another with --signal, or add --kill-after SECONDS.";
	return "Allow more time with --timeout SECONDS, or add --kill-after SECONDS.";
}

int stop__verdict(const struct stop *stop, struct error *err)
{
	const struct process *survivor = NULL, *refuser = NULL;
	struct brief_list left = {};

	array__for_each(result, &stop->results) {
		const struct process *process = result->process;

		if (result->outcome == STOP_SURVIVED) {
			const struct finisher *finisher = finishers__left(&stop->finishers,
									  process);

			if (finisher && (process->gone || process->spared))
				process = finisher->process;
			survivor = process;
			brief_list__add(&left, "%d (%s)", process->stat.pid,
					process__name(process));
		} else if (result->outcome == STOP_DENIED) {
			refuser = process;
			brief_list__add(&left, "%d (%s: %s)", process->stat.pid,
					process__name(process),
					process->signal_error == -EPERM ?
						"permission denied" :
						strerror(-process->signal_error));
		}
	}
	if (!survivor && !refuser)
		return 0;
	if (!survivor)
		error__set(err, refuser->signal_error, "cannot signal %s", left.text);
	else if (stop->interrupted)
		error__set(err, -EINTR, "interrupted while waiting for %s", left.text);
	else
		error__set(err, -ETIMEDOUT, "timed out after %s; still running: %s",
			   text__duration(stop->options.timeout_ns).text, left.text);
	return error__fix(err, "%s%s%s", survivor ? stop__advice(stop, survivor) : "",
			  survivor && refuser ? " " : "",
			  refuser ? "Run as root, or keep to your own processes with --user." : "");
}

void stop__exit(struct stop *stop)
{
	array__for_each(result, &stop->results)
		record_file__exit(&result->file);
	array__exit(&stop->results);
	finishers__exit(&stop->finishers);
	processes__exit(&stop->everyone);
}
