/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_SPINE_H
#define XTOP_SCHED_WHY_SPINE_H

#include "util/sched/why/causes.h"

/*
 * What the wall time of a command depended on. make wakes for every short job, yet only
 * the longest chain delays the build. So this walk goes back from the command's end and
 * stays with each waker, instead of returning to the waiter. A cause's chain is that of
 * its thread's creators.
 *
 * Set the first three members of a zeroed struct. Failures are -ENOMEM.
 */
struct spine {
	struct lanes *lanes;
	struct intern *links;
	s32 pid; /* of the command */

	u64 start;
	u64 saved; /* up to here, the lanes' trails have their paths */
};

/* Gives each thread that may yet be on the path its own path up to now, so that old spans can go. */
int spine__save(struct spine *spine);

/* Adds the whole path to @causes. */
int spine__finish(struct spine *spine, struct causes *causes);

/* Frees the trails. */
void spine__exit(struct spine *spine);

#endif /* XTOP_SCHED_WHY_SPINE_H */
