/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_LOCK_WAIT_H
#define XTOP_TARGET_LOCK_WAIT_H

#include "util/target/procfs.h"

enum lock_wait_kind {
	LOCK_WAIT_MUTEX,
	LOCK_WAIT_RWLOCK,
	LOCK_WAIT_JOIN,
	LOCK_WAIT_FILE,
	LOCK_WAIT_CHILD,
};

/* A wait without a timeout that only one other thread can end. A plain value. */
struct lock_wait {
	enum lock_wait_kind kind;
	pid_t pid, tid;
	char name[TASK_COMM_SIZE];
	u64 address;  /* of a mutex or an rwlock */
	u64 switches; /* how often the thread has left a CPU */
	bool alone;   /* its process has no other thread */

	/* A program knows threads by their ids in its own pid namespace. */
	u64 namespace;
	pid_t inner_tid;

	pid_t owner;	     /* for a file or a child our id, else an inner one */
	bool owner_is_local; /* it must be a thread of the same process */
};

/*
 * Whether @tid is in such a wait now. The owner of a lock is read from the target's memory,
 * so it may be any number. @file_locks is the text of /proc/locks, which this loads if it
 * is NULL and needed, and which the caller frees. Any thread may call.
 */
bool lock_wait__read(struct lock_wait *wait, pid_t tid, char **file_locks);

#endif /* XTOP_TARGET_LOCK_WAIT_H */
