/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_ESCAPES_H
#define XTOP_SESSION_LIVE_ESCAPES_H

#include "util/event/sample.h"

/*
 * When a process execs a program with privileges (setuid, setgid, or one that it may not
 * read), the kernel ends its events and writes the record of an exit. Such a process has
 * escaped: it is attached again, or else followed through /proc until it really ends.
 * These are for the processing thread, and a target of tasks.
 */
struct live;

struct escape {
	pid_t pid;
	u64 time;
	bool tried; /* to attach it again */
};

/* Returns 1 if @record is the exit of a process that lives on, 0 if not, or -ENOMEM. */
int escapes__notice(struct live *live, const struct perf_record_fork *record);

/* Attaches those that are new, and tells the pipeline of the end of the others. */
int escapes__pursue(struct live *live, u64 now);

#endif /* XTOP_SESSION_LIVE_ESCAPES_H */
