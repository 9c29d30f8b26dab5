/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_CMDLINES_H
#define XTOP_SESSION_LIVE_CMDLINES_H

#include "util/base/error.h"
#include "util/event/sample.h"

/* A longer command line is cut, and ends in "...". */
#define CMDLINE_MAX 4096

/*
 * Reads the command lines of processes from /proc. It has a thread of its own, since
 * a read waits for a lock of that process. It reads a line as soon as an exec has set
 * it up, and then ever more rarely, as servers rewrite theirs. Any thread may call.
 */
struct cmdlines;

/* What /proc said of @pid at some time from @before to @after. */
struct cmdline_reading {
	pid_t pid;
	u64 before, after;
	const char *text; /* the arguments with spaces between; untrusted */
};

struct cmdlines *cmdlines__new(struct error *err);

/* Ends the reading for good. Neither of these waits for a read that is stuck. */
void cmdlines__stop(struct cmdlines *cmdlines);
void cmdlines__delete(struct cmdlines *cmdlines);

/* Takes a record fresh from a ring, in any order. Without memory, a line stays unread. */
void cmdlines__notice(struct cmdlines *cmdlines, const union perf_event *record);

/* Asks for the line of a process whose start was not seen. */
void cmdlines__ask(struct cmdlines *cmdlines, pid_t pid);

/* Gives @fn, oldest first and once each, the readings that were over by @time, which is past. */
void cmdlines__collect(struct cmdlines *cmdlines, u64 time,
		       void (*fn)(void *context, const struct cmdline_reading *reading),
		       void *context);

#endif /* XTOP_SESSION_LIVE_CMDLINES_H */
