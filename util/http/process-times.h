/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_PROCESS_TIMES_H
#define XTOP_HTTP_PROCESS_TIMES_H

#include "util/sched/summary.h"
#include "util/base/intern.h"

#define PROCESS_NAMES_MAX 200
#define PROCESS_NAME_OTHERS "[other]"

/*
 * Thread time by process name and state, for counters: no name ever leaves, and no
 * time ever moves to another. Names past the limit share PROCESS_NAME_OTHERS.
 * One thread at a time.
 */
struct process_times {
	struct intern names; /* safe text -> struct state_times */
};

struct state_times {
	u64 ns[NR_THREAD_STATES];
};

void process_times__init(struct process_times *times);
void process_times__exit(struct process_times *times);

/* Adds the next stretch. Of its new names, those that ran longest get in first. Returns 0 or -ENOMEM. */
int process_times__add(struct process_times *times, const struct thread_summary *next);

#endif /* XTOP_HTTP_PROCESS_TIMES_H */
