/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROCESS_PROCESS_H
#define XTOP_PROCESS_PROCESS_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "util/base/array.h"

/* The kernel cuts a program's name to this many bytes. Its own threads may have longer ones. */
#define PROCESS_COMM_CUT 15
#define PROCESS_COMM_SIZE 64
#define PROCESS_UID_UNKNOWN ((uid_t)-1)

/* What /proc/PID/stat says. */
struct process_stat {
	pid_t pid;
	pid_t ppid;
	pid_t group;
	char state;
	u32 nr_threads;
	u64 start; /* in ticks since boot; it tells a process from a later one with its pid */
	u64 ignored_signals;
	char comm[PROCESS_COMM_SIZE];
};

/* Returns false if the string @text is not such a file. */
bool process_stat__parse(struct process_stat *stat, const char *text);

/* Whether it has exited. One whose first thread alone has gone shows as a zombie, but runs. */
bool process_stat__is_dead(const struct process_stat *stat);

/* One process of some host, as it was when last looked at. It owns its strings. */
struct process {
	struct process_stat stat;
	pid_t tid;  /* a thread that runs, through which /proc shows the rest */
	uid_t uid;  /* the effective one, if it was asked for */
	char *exe;  /* NULL if hidden */
	char *args; /* one after the other, each with its NUL */
	size_t args_size;
	bool gone;
	bool spared;	  /* it is waited for, but gets no signal */
	int signal_error; /* a negative errno, if the last signal was refused */
};

struct processes {
	ARRAY(struct process) all;
};

/* Appends a process and returns it, or NULL. Earlier ones may move. */
struct process *processes__add(struct processes *processes, const struct process_stat *stat);

/* Sorts by pid, which processes__find() needs. */
void processes__sort(struct processes *processes);
struct process *processes__find(const struct processes *processes, pid_t pid);

/* Removes those that are marked as gone. */
void processes__prune(struct processes *processes);
void processes__exit(struct processes *processes);

/* Sets @exe from the target of /proc/PID/exe, best after @args. Returns 0 or -ENOMEM. */
int process__set_exe(struct process *process, const char *link);

/* The argument after @arg, the first for NULL, or NULL after the last. */
const char *process__next_arg(const struct process *process, const char *arg);

/* Whether @stat, which was read later, is of this same process and shows it alive. */
bool process__lives_in(const struct process *process, const struct process_stat *stat);

/* Whether it has yet to end, and can be told to. */
static inline bool process__is_pending(const struct process *process)
{
	return !process->gone && !process->signal_error;
}

/* Cuts off the mark that /proc puts after the path of an unlinked file; true if it was there. */
bool proc_link__strip_deleted(char *link);

#endif /* XTOP_PROCESS_PROCESS_H */
