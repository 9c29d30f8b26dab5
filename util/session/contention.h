/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_CONTENTION_H
#define XTOP_SESSION_CONTENTION_H

#include "util/session/scribe.h"

/*
 * The analysis that finds waits for locks, and writes them to the journal of a scribe. It
 * joins the spans of threads with the stacks of their wakers, and reads the tracepoints of
 * file locks and of the kernel's own. Only the processing thread may call. Failures are
 * -ENOMEM, or NULL.
 */
struct contention;

/* It joins the pipeline of @scribe, and leaves it again. */
struct contention *contention__new(struct scribe *scribe);
void contention__delete(struct contention *contention);

/* A thread_span_fn, whose context is the struct contention. */
int contention__span(void *context, const struct thread_facts *thread,
		     const struct thread_span *span);

/* Writes the wait of @tid that is held back for its releaser, and forgets the thread. */
int contention__exit_thread(struct contention *contention, s32 tid);

/* The same for all threads, whose waits for the kernel's locks end at @time. */
int contention__finish(struct contention *contention, u64 time);

/* As thread_times__move_stacks(). */
int contention__move_stacks(struct contention *contention, s64 (*fn)(void *context, u64 stack),
			    void *context);

/* Whether the events include those of the kernel's locks. */
bool contention__sees_kernel(const struct contention *contention);

#endif /* XTOP_SESSION_CONTENTION_H */
