/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_TASK_STATE_H
#define XTOP_TARGET_TASK_STATE_H

#include <linux/types.h>

#include "util/target/procfs.h"

/* What /proc says that a thread is doing now, as far as we may see it. Any thread may call. */

#define TASK_SYSCALL_ARGS 6

struct task_state {
	char letter; /* R, S, D, ... */
	s64 syscall; /* the number of the one that it is blocked in, or -1 */
	u64 args[TASK_SYSCALL_ARGS];
	u64 sp; /* in user space; 0 if it is not known */
	u64 pc;
	char functions[2048]; /* its kernel stack, leaf first: "NAME+OFFSET ...", or one name */
};

/* Returns false if the thread has gone. */
bool task_state__read(pid_t tid, struct task_state *state);

/* Whether it is there, and neither has a CPU nor waits for one. */
bool task_state__sleeps(pid_t tid);

/* Whether it has a CPU or waits for one. If so, @blockings is how often it has blocked. */
bool task_state__is_awake(pid_t tid, u64 *blockings);

/* Its times on a CPU and waiting for one, and its turns there. Returns false if that cannot be told. */
bool task_state__schedstat(pid_t tid, u64 *running, u64 *runnable, u64 *turns);

/* How long it has waited for CPUs since its birth. Returns false if that cannot be told. */
bool task_state__run_delay(pid_t tid, u64 *ns);

/* Copies up to @size bytes of its memory from @address on, and returns how many. */
size_t task_state__read_memory(pid_t tid, u64 address, void *buf, size_t size);

/* The path of the file with @inode that it has open, for the caller to free; or NULL. */
char *task_state__path_of_inode(pid_t tid, u64 inode);

#endif /* XTOP_TARGET_TASK_STATE_H */
