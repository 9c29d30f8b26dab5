/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_OFFERING_H
#define XTOP_SESSION_OFFERING_H

#include "util/base/extent.h"
#include "util/base/notes.h"
#include "util/sched/span.h"

#define OFFERED_THREADS_MAX 6

/* A glimpse of what a recording has, for when a filter picks nothing from it. Zero it first. */
struct offering {
	bool picked;
	bool has_more;
	u32 nr_threads;
	struct thread_id threads[OFFERED_THREADS_MAX]; /* the first, one of each name */
	s32 first_cpu, end_cpu;
};

void offering__add(struct offering *offering, const struct thread_facts *thread,
		   const struct thread_span *span);

/* Warns, unless something was picked. */
void offering__tell(const struct offering *offering, const struct extent *run, struct notes *notes);

#endif /* XTOP_SESSION_OFFERING_H */
