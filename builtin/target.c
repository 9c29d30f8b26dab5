// SPDX-License-Identifier: GPL-2.0
#include "builtin/target.h"

#include <string.h>
#include <unistd.h>

#include "builtin/finder.h"
#include "util/output/web-page.h"
#include "util/base/clock.h"
#include "util/base/text.h"

/* A command that ends within this needs no word. One request that came by several ways is over too. */
#define QUIET_WAIT_NS (250 * NSEC_PER_MSEC)
#define SIGNAL_LOOK_NS (50 * NSEC_PER_MSEC)

/* What --name stands for, as -p would take it. The options borrow it for the whole run. */
static char *pids_of_name;

static int list_pids(const struct processes *processes, struct error *err)
{
	size_t size;
	FILE *list = open_memstream(&pids_of_name, &size);

	if (!list)
		return error__nomem(err);
	array__for_each(process, &processes->all)
		fprintf(list, "%d ", process->stat.pid);
	return fclose(list) ? error__nomem(err) : 0;
}

/* Beside --name, -u narrows the instances down. */
static int resolve_name(struct target_options *options)
{
	struct finder finder = { .query.user = options->user };
	struct error err;
	int ret = finder__set_names(&finder, 1, &options->name);

	if (ret)
		return ret;
	if (options->all || options->pids || options->tids || options->cgroup)
		return cli__usage("--name is a target of its own; leave out -a, -p, -t and -G");
	ret = finder__run(&finder, false, &err)		   ?:
		      finder__require_match(&finder, &err) ?:
							     list_pids(&finder.found, &err);
	finder__exit(&finder);
	options->pids = pids_of_name;
	options->user = NULL;
	return ret ? cli__fail(&err) : 0;
}

static int parse_ids(const struct option *opt, const char *arg, pid_t lowest)
{
	bool threads = !strcmp(opt->long_name, "tid");
	struct error err;

	if (pid_list__parse(opt->value, arg, threads ? "thread" : "process",
			    threads ? "--tid" : "--pid", lowest, &err))
		exit(cli__misuse(&err));
	return 0;
}

int cli__parse_ids(const struct option *opt, const char *arg, int unset)
{
	return parse_ids(opt, unset ? "" : arg, 1);
}

int cli__parse_recorded_cpus(const struct option *opt, const char *arg, int unset)
{
	struct error err;

	if (cpus__parse_option(opt->value, unset ? "" : arg, &err))
		exit(cli__misuse(&err));
	return 0;
}

int cli__parse_recorded_ids(const struct option *opt, const char *arg, int unset)
{
	return parse_ids(opt, unset ? "" : arg, 0);
}

int cli__check_target(struct target_options *options, int argc, const char **argv)
{
	struct error err;

	options->argv = argc ? argv : NULL;
	if (argc)
		web_caption.nr_words -= argc - 1;
	if (target_options__check(options, &err))
		return cli__misuse(&err);
	return options->name ? resolve_name(options) : 0;
}

struct target *cli__new_target(struct target_options *options, const struct cli_output *output,
			       struct error *err)
{
	const char *const *argv = options->argv;
	struct target *target;

	/* A bare name of a command is not a file of this folder. */
	for (size_t i = 0; argv && argv[i]; i++)
		if (i || strchr(argv[0], '/'))
			destination__protect(argv[i]);
	options->command.output_to_stderr = output && (output->format & ~FORMAT_TEXT) &&
					    outfile__is_stdout(output->path);
	options->command.had_ctrl_c = cli__had_ctrl_c;
	target = target__new(options, err);
	if (target)
		web_caption__set_live(target->description);
	return target;
}

static void wait_for_command(struct workload *workload)
{
	pid_t left = workload__wait(workload, clock__now() + QUIET_WAIT_NS);
	unsigned int before = cli__nr_stop_requests();

	if (!left)
		return;
	fputs("perf xtop: waiting for '", stderr);
	text__print(stderr, workload->name, 0);
	/* Once Ctrl-C has ended stock perf, the shell has the keyboard. */
	fprintf(stderr, "' (pid %d) to end; %s'kill %d' kills it\n", left,
		tcgetpgrp(STDERR_FILENO) == getpgrp() ? "Ctrl-C or " : "", getpid());
	while (workload__wait(workload, clock__now() + SIGNAL_LOOK_NS)) {
		if (cli__nr_stop_requests() != before) {
			workload__kill(workload);
			return;
		}
	}
}

int cli__end_target(struct target *target, int status)
{
	int own;

	if (!target)
		return status;
	wait_for_command(&target->workload);
	own = target__finish(target);
	target__delete(target);
	return status ?: own;
}
