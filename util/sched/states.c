// SPDX-License-Identifier: GPL-2.0
#include "util/sched/states.h"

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
