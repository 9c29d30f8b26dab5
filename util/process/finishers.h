/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROCESS_FINISHERS_H
#define XTOP_PROCESS_FINISHERS_H

#include "util/process/process.h"

/*
 * A wrapper may exit while a process that it started still writes the result.
 * Nothing tells such a process from one that is meant to run on, so the finishers
 * are those known to end with a result: perf and its commands, in the wrapper's job.
 */
struct finisher {
	struct process *process, *wrapper;
	bool is_command; /* as perf-xtop is of "perf xtop", which passes no signal on */
};

/* A zeroed one is empty. */
struct finishers {
	ARRAY(struct finisher) all;
	struct processes unnamed; /* the processes of those that are not among the wrappers */
};

/* Finds those of @wrappers, which it borrows, in @everyone. Both are sorted. 0 or -ENOMEM. */
int finishers__find(struct finishers *finishers, struct processes *wrappers,
		    const struct processes *everyone);

/* Sets who is spared @signal: a command takes INT and TERM in place of its perf. */
void finishers__route(struct finishers *finishers, int signal);

/* After a signal: where one of a pair refused it, the other is not waited for. */
void finishers__share_refusals(struct finishers *finishers);

/* A finisher of @wrapper that has not gone, or NULL. */
const struct finisher *finishers__left(const struct finishers *finishers,
				       const struct process *wrapper);
void finishers__exit(struct finishers *finishers);

#endif /* XTOP_PROCESS_FINISHERS_H */
