/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_PROCFS_H
#define XTOP_TARGET_PROCFS_H

#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "util/target/pid-list.h"

/*
 * What /proc says about tasks. A task may go at any moment, so a missing one is
 * an ordinary answer. Any thread may call. Failures are negative errnos.
 */

#define TASK_COMM_SIZE 16

struct task_stat {
	char comm[TASK_COMM_SIZE];
	pid_t ppid;
	bool dead; /* exited, and not yet reaped */
};

/* These append to @list. */
int procfs__list_processes(struct pid_list *list);
int procfs__list_user(uid_t uid, struct pid_list *list);
int procfs__list_threads(pid_t pid, struct pid_list *list);

/* Appends the children of those in @list, their children, and so on. */
int procfs__add_descendants(struct pid_list *list);
/* The same, without those in @spared and all below them. */
int procfs__add_descendants_but(struct pid_list *list, const struct pid_list *spared);

int procfs__stat(pid_t tid, struct task_stat *stat);

bool procfs__thread_has_gone(pid_t tid);

/* Whether the thread that had @tid at @time, on CLOCK_MONOTONIC, has not begun to exit. */
bool procfs__lives_since(pid_t tid, u64 time);

/* A process lasts until its last thread exits, which need not be its first. */
bool procfs__process_has_gone(pid_t pid);

/* The process that @tid is a thread of. */
pid_t procfs__tgid(pid_t tid);

/* Finds where a file system of @type, with @option unless that is NULL, is mounted. */
bool procfs__find_mount(const char *type, const char *option, char dir[PATH_MAX]);

/* The value of the sysctl kernel.@name, or @otherwise. */
long procfs__kernel_sysctl(const char *name, long otherwise);

#endif /* XTOP_TARGET_PROCFS_H */
