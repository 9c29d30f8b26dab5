/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_REASONS_H
#define XTOP_SCHED_REASONS_H

#include "util/sched/states.h"

/* The rules for why a thread is blocked, as perf-xtop-summary(1) states them. Any thread may call. */

/* What a syscall, or a kernel stack, says about a wait: an enum wait_detail, or one of these. */
#define CLUE_NONE DETAIL_NONE
#define CLUE_FILE NR_WAIT_DETAILS /* it works on a descriptor or a path of any kind */
/* Beside the clue of a stack: the syscall was not entered by the kernel's own numbers. */
#define CLUE_FOREIGN 0x80

/* How a wait was ended: an enum wait_detail for what had happened, and these. */
#define WAKE_DETAIL 0x1f
#define WAKE_BY_SENDER 0x20 /* in a softirq that delivers what the current thread has sent */
#define WAKE_HANDOVER 0x40  /* a thread sent a signal that the waiter was polling for */
#define WAKE_HARDIRQ 0x80   /* in a hard interrupt, whose stack is not known */

struct wait_reason {
	u8 state; /* a blocked one */
	u8 detail;
};

static inline bool wait_detail__is_futex(enum wait_detail detail)
{
	return (detail >= DETAIL_MUTEX && detail <= DETAIL_GIL) ||
	       (detail >= DETAIL_FUTEX && detail <= DETAIL_JOIN);
}

/* The reason of a wait as it begins. */
struct wait_reason wait_reason__of_clues(unsigned int of_stack, unsigned int of_syscall,
					 bool uninterruptible);

/* The reason of that wait once it has been ended by @wake. */
struct wait_reason wait_reason__end(struct wait_reason reason, unsigned int wake);

/* These take the @nr names of a stack, leaf first. A name is NULL where it is not known. */

/* The clue of a waiter's kernel stack. */
unsigned int wait_clue__of_functions(const char *const *functions, u32 nr);

/* The WAKE_* value of a waker's kernel stack. */
unsigned int wake__of_functions(const char *const *functions, u32 nr);

/* What the innermost user frames of a waiter add to @reason. */
#define WAITER_FRAMES_MAX 8
unsigned int waiter_clue__of_functions(const char *const *functions, u32 nr);
struct wait_reason wait_reason__add_waiter(struct wait_reason reason, unsigned int waiter_clue);

/* Whether a kernel function belongs to the machinery of tracepoints, or to that of switching. */
bool function__is_tracer(const char *function);
bool function__is_scheduler(const char *function);

/* Whether the frames of the waiter may make a wait with @detail one for a lock. */
static inline bool wait_detail__may_be_lock(enum wait_detail detail)
{
	return detail == DETAIL_POLL || detail == DETAIL_SIGNAL;
}

#endif /* XTOP_SCHED_REASONS_H */
