// SPDX-License-Identifier: GPL-2.0
#include "util/sched/states.h"

#include <stdio.h>

const char *thread_state__name(enum thread_state state)
{
	static const char *const names[NR_THREAD_TIMES] = {
		[THREAD_RUNNING] = "running", [THREAD_RUNNABLE] = "runnable",
		[THREAD_LOCK] = "lock",	      [THREAD_DISK] = "disk",
		[THREAD_NET] = "net",	      [THREAD_SLEEP] = "sleep",
		[THREAD_OTHER] = "other",     [THREAD_UNKNOWN] = "unknown",
		[THREAD_SYSCALL] = "syscall",
	};

	return names[state];
}

const char *wait_detail__name(enum wait_detail detail)
{
	static const char *const names[NR_WAIT_DETAILS] = {
		[DETAIL_NONE] = "other",	  [DETAIL_MUTEX] = "mutex",
		[DETAIL_RWLOCK] = "rwlock",	  [DETAIL_GIL] = "gil",
		[DETAIL_FILE_LOCK] = "file_lock", [DETAIL_KERNEL_LOCK] = "kernel_lock",
		[DETAIL_FUTEX] = "futex",	  [DETAIL_COND] = "cond",
		[DETAIL_SEMAPHORE] = "semaphore", [DETAIL_JOIN] = "join",
		[DETAIL_CHILD] = "child",	  [DETAIL_PIPE] = "pipe",
		[DETAIL_EVENTFD] = "eventfd",	  [DETAIL_TERMINAL] = "terminal",
		[DETAIL_SIGNAL] = "signal",	  [DETAIL_POLL] = "poll",
		[DETAIL_ACCEPT] = "accept",	  [DETAIL_SOCKET] = "socket",
		[DETAIL_DISK] = "disk",		  [DETAIL_SYNC] = "sync",
		[DETAIL_SLEEP] = "sleep",	  [DETAIL_TIMEOUT] = "timeout",
	};

	return names[detail];
}

unsigned int wait_kind__thread_states(enum wait_kind kind)
{
	static const unsigned int states[] = {
		[WAIT_IO] = 1U << THREAD_DISK | 1U << THREAD_NET,
		[WAIT_BLOCK] = 1U << THREAD_LOCK,
		[WAIT_SYSCALL] = 1U << THREAD_SYSCALL,
		[WAIT_SCHED] = 1U << THREAD_RUNNABLE,
		[WAIT_WALL] = (1U << NR_THREAD_STATES) - 1,
	};

	return states[kind];
}

const char *thread_id__label(const struct thread_id *id, char buf[THREAD_NAME_SIZE])
{
	if (id->name[0])
		return id->name;
	if (id->tid == WAKER_INTERRUPT)
		return "[interrupt]";
	if (id->tid < 0)
		return THREAD_NAME_OTHERS;
	snprintf(buf, THREAD_NAME_SIZE, ":%d", id->tid);
	return buf;
}
