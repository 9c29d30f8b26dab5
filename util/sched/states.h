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
