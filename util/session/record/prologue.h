/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_PROLOGUE_H
#define XTOP_SESSION_RECORD_PROLOGUE_H

#include "util/base/idmap.h"
#include "util/session/record/segment.h"

/*
 * What is left of the segments that a tape has let go: the threads that lived at their end,
 * with their names, maps and open waits. Its size follows that of the target, and not the
 * length of the run. A zeroed struct is empty. One thread at a time.
 */
struct prologue {
	struct idmap threads;			/* by tid */
	struct idmap processes;			/* by pid */
	struct idmap kernel, ksymbols, cgroups; /* relics, by address or by id */
};

/* Takes in @relic, and a reference to it. Returns 0 or -ENOMEM. */
int prologue__add(struct prologue *prologue, struct relic *relic);

/*
 * The segment that makes a file whole which goes on with @first, or NULL without memory.
 * @attr is that of the file's first event.
 */
struct segment *prologue__segment(const struct prologue *prologue, const struct segment *first,
				  const struct perf_event_attr *attr);

/* Forgets what the threads were doing. */
void prologue__forget_doings(struct prologue *prologue);
void prologue__exit(struct prologue *prologue);

#endif /* XTOP_SESSION_RECORD_PROLOGUE_H */
