/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_STATES_H
#define XTOP_SCHED_STATES_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/profile/wait-kind.h"

#define THREAD_NAME_SIZE 16

/* What a thread's wall time is divided into. */
enum thread_state {
	THREAD_RUNNING,
	THREAD_RUNNABLE,
	THREAD_LOCK, /* from here to THREAD_OTHER it is blocked, for that reason */
	THREAD_DISK,
	THREAD_NET,
	THREAD_SLEEP,
	THREAD_OTHER,
	THREAD_UNKNOWN,
	NR_THREAD_STATES,

	THREAD_SYSCALL = NR_THREAD_STATES, /* no state: it overlaps them */
	NR_THREAD_TIMES,
};

static inline bool thread_state__is_blocked(enum thread_state state)
{
	return state >= THREAD_LOCK && state <= THREAD_OTHER;
}

/* "running", "runnable", "lock", "disk", "net", "sleep", "other", "unknown" or "syscall". */
const char *thread_state__name(enum thread_state state);

/* What a blocked thread waited for, more finely than its state says. */
enum wait_detail {
	DETAIL_NONE,
	DETAIL_MUTEX, /* from here to DETAIL_KERNEL_LOCK another thread holds a lock */
	DETAIL_RWLOCK,
	DETAIL_GIL,
	DETAIL_FILE_LOCK,
	DETAIL_KERNEL_LOCK,
	DETAIL_FUTEX, /* one whose use cannot be told */
	DETAIL_COND,
	DETAIL_SEMAPHORE,
	DETAIL_JOIN,
	DETAIL_CHILD,
	DETAIL_PIPE,
	DETAIL_EVENTFD,
	DETAIL_TERMINAL,
	DETAIL_SIGNAL,
	DETAIL_POLL, /* for several things at once, and it is not known which came */
	DETAIL_ACCEPT,
	DETAIL_SOCKET,
	DETAIL_DISK,
	DETAIL_SYNC,
	DETAIL_SLEEP,
	DETAIL_TIMEOUT,
	NR_WAIT_DETAILS,
};

/* Its key in detail_ns. That of DETAIL_NONE is "other". */
const char *wait_detail__name(enum wait_detail detail);

static inline bool wait_detail__is_contention(enum wait_detail detail)
{
	return detail >= DETAIL_MUTEX && detail <= DETAIL_KERNEL_LOCK;
}

/* The states whose stacks make up @kind, as bits. */
unsigned int wait_kind__thread_states(enum wait_kind kind);

struct thread_id {
	s32 pid; /* -1 where it is not known */
	s32 tid;
	char name[THREAD_NAME_SIZE]; /* untrusted, and padded with NULs; empty if not known */
};

/* Wakers that are no thread. */
#define WAKER_INTERRUPT 0
#define WAKER_OTHERS (-1)
#define THREAD_NAME_OTHERS "[other threads]"

/* What to call a waker, or a row, in @buf if need be. It is untrusted text. */
const char *thread_id__label(const struct thread_id *id, char buf[THREAD_NAME_SIZE]);

#endif /* XTOP_SCHED_STATES_H */
