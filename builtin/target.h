/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_TARGET_H
#define XTOP_BUILTIN_TARGET_H

#include "builtin/cli.h"
#include "util/target/target.h"

/* The options that name a live target, for a zeroed struct target_options. */
#define OPT_TARGET(target)                                                                        \
	LIST_OF(OPT_BOOLEAN('a', "all-cpus", &(target)->all,                                      \
			    "watch the whole system (the default)"),                              \
		OPT_STRING('C', "cpu", &(target)->cpus, "cpus", "watch these CPUs, as in 0,2-5"), \
		OPT_STRING('p', "pid", &(target)->pids, "pids", "watch these running processes"), \
		OPT_STRING(0, "name", &(target)->name, "name",                                    \
			   "watch every instance of this program"),                               \
		OPT_BOOLEAN(0, "tree", &(target)->tree,                                           \
			    "with -p or --name, also their existing descendants"),                \
		OPT_STRING('t', "tid", &(target)->tids, "tids", "watch these running threads"),   \
		OPT_STRING('u', "uid", &(target)->user, "user",                                   \
			   "watch the processes of this user"),                                   \
		OPT_STRING('G', "cgroup", &(target)->cgroup, "name", "watch this cgroup"),        \
		OPT_DURATION(0, "duration", &(target)->duration, "end the run after this long"))

/* Appends the value of --pid or --tid to a struct pid_list, or exits with STATUS_USAGE. */
int cli__parse_ids(const struct option *opt, const char *arg, int unset);
/* The same for the tasks of a recording, where 0 is the idle task. */
int cli__parse_recorded_ids(const struct option *opt, const char *arg, int unset);

/* Stores the -C of a recording in a struct cpus, or exits with STATUS_USAGE. */
int cli__parse_recorded_cpus(const struct option *opt, const char *arg, int unset);

/* The options that fill a struct sample_filter. */
#define OPT_SAMPLE_FILTER(filter)                                                               \
	LIST_OF(OPT_CALLBACK('C', "cpu", &(filter)->cpus, "cpus",                               \
			     "count only the samples of these CPUs", cli__parse_recorded_cpus), \
		OPT_TIME(&(filter)->times),                                                     \
		OPT_CALLBACK(0, "pid", &(filter)->pids, "pids", "show only these processes",    \
			     cli__parse_recorded_ids),                                          \
		OPT_CALLBACK(0, "tid", &(filter)->tids, "tids", "show only these threads",      \
			     cli__parse_recorded_ids))

/*
 * Takes what parse_options() with PARSE_OPT_STOP_AT_NON_OPTION left over as the
 * command, checks the options, and turns --name into pids. Returns 0, or an exit
 * status after a message.
 */
int cli__check_target(struct target_options *options, int argc, const char **argv);

/* As target__new(), and keeps the command and the @output, which may be NULL, apart. */
struct target *cli__new_target(struct target_options *options, const struct cli_output *output,
			       struct error *err);

/* The descriptor that ends a run. A lost reader does not cut a command short for one last result. */
static inline int cli__catch_run_stops(const struct cli_output *output, const struct target *target,
				       struct error *err)
{
	return target->workload.name && !output->is_capture ? cli__catch_stop_signals(err) :
							      cli_output__catch_stops(output, err);
}

/*
 * Once the result is out: waits for the command, kills it only at a further signal,
 * and deletes @target, which may be NULL. Returns @status, or if that is 0 the command's.
 */
int cli__end_target(struct target *target, int status);

#endif /* XTOP_BUILTIN_TARGET_H */
