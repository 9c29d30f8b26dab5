/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_TARGET_H
#define XTOP_TARGET_TARGET_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/target/cpus.h"
#include "util/target/procfs.h"
#include "util/target/workload.h"

/* What the user asked to watch, as typed. A zeroed struct is the whole system. */
struct target_options {
	bool all;		 /* -a */
	const char *cpus;	 /* -C */
	const char *pids;	 /* -p */
	bool tree;		 /* --tree */
	const char *name;	 /* --name, whose instances the caller puts in @pids */
	const char *tids;	 /* -t */
	const char *user;	 /* -u */
	const char *cgroup;	 /* -G */
	const char *const *argv; /* the command, ending with NULL; or NULL */
	struct workload_options command;
	u64 duration; /* in nanoseconds, or 0 */
};

enum target_kind {
	TARGET_SYSTEM,
	TARGET_CGROUP,
	TARGET_USER,
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_COMMAND,
};

/*
 * What a live run watches, and when that run ends. As in perf, a command beside
 * another target is not watched itself, and only sets the length of the run.
 *
 * The order is: new, attach whatever watches, start, poll target__fd() until
 * target__ended(), stop watching, finish. The fields do not change before
 * finish, and any thread may read them; one thread at a time calls the functions
 * that take no const.
 */
struct target {
	enum target_kind kind;
	struct cpus cpus;	  /* -C; empty for all */
	struct pid_list ids;	  /* the processes, the threads, or the command */
	bool tree;		  /* the descendants of those processes belong to it */
	struct pid_list spared;	  /* but for these and theirs; without @tree, those it began with */
	uid_t uid;		  /* of TARGET_USER */
	int cgroup_fd;		  /* the directory of TARGET_CGROUP, else -1 */
	u64 duration;		  /* or 0 */
	struct workload workload; /* its name is NULL without a command */
	char description[128];	  /* for headers: "pid 412", "all CPUs"; untrusted text */
	struct target_watch *watch;
};

/* Whether any target or a duration was named. */
bool target_options__given(const struct target_options *options);

/* Appends the ids that -p or -t lists, without asking whether they run here. */
int target_options__list_ids(const struct target_options *options, struct pid_list *ids,
			     struct error *err);

/* Finds wrong usage: a malformed list, or targets that exclude each other. */
int target_options__check(const struct target_options *options, struct error *err);

/*
 * Looks the target up. A command is forked and held, so call this before any
 * thread starts. The command's argv is borrowed. Returns NULL on failure.
 */
struct target *target__new(const struct target_options *options, struct error *err);

/*
 * The tasks that a target has now, for events that are attached once it has started. It has
 * no command to start or end, and no duration. If it @inherits, those include the children
 * that it has started since. Returns NULL on failure.
 */
struct target *target__shadow(const struct target *target, bool inherits, struct error *err);

/* Finishes the target, if that is still to do, and frees it. */
void target__delete(struct target *target);

/* Whether it is a set of tasks, not whatever runs on some CPUs. */
static inline bool target__has_tasks(const struct target *target)
{
	return target->kind != TARGET_SYSTEM && target->kind != TARGET_CGROUP;
}

static inline bool target__has_cpu(const struct target *target, int cpu)
{
	return !target->cpus.end || cpus__has(&target->cpus, cpu);
}

/*
 * Append the processes or threads that the target has now; for TARGET_SYSTEM
 * and TARGET_CGROUP, those of the whole machine. They return 0 or a negative errno.
 */
int target__list_processes(const struct target *target, struct pid_list *list);
int target__list_threads(const struct target *target, struct pid_list *list);

/* Fails if all the processes or threads that were named have ended since they were looked up. */
int target__refuse_ended(const struct target *target, struct error *err);

/* Names the descendants that its processes already had, and that are not watched. */
void target__note_spared(const struct target *target, struct notes *notes);

/* Lets the command run, and starts the clock of the duration. */
int target__start(struct target *target, struct error *err);

/* Readable when the run may have ended; target__ended() then tells. */
int target__fd(const struct target *target);

enum target_end {
	TARGET_RUNNING,
	TARGET_EXITED, /* the command has, or every process or thread that was named */
	TARGET_TIME_UP,
};

/* Never blocks. Once the run has ended, the answer stays the same. */
enum target_end target__ended(struct target *target);

/*
 * Asks the command to end, waits for it and reaps it, and leaves an attached target running. Returns the
 * command's exit status (128 + N for signal N), or 0 if there was none or it was
 * ended here. It may be called again.
 */
int target__finish(struct target *target);

#endif /* XTOP_TARGET_TARGET_H */
