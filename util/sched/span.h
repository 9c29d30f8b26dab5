/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SPAN_H
#define XTOP_SCHED_SPAN_H

#include "util/sched/states.h"

/* What is known of a thread at one time. A plain value without padding. */
struct thread_facts {
	u64 key;  /* counts from 1, and unlike a tid is never used again */
	u64 born; /* its birth, or the start of the run */
	u64 died; /* or 0 */
	struct thread_id id;
	u32 version; /* grows whenever another member changes */
	s32 creator; /* the tid of the thread that made it; 0 if it is not known */
	u32 unused;
	u32 hearsay; /* only other threads' events have told of it so far */
};

enum span_flags {
	/* For a wait, this is its first piece. For running, the thread then left its CPU. */
	SPAN_COUNTS = 1 << 0,
	/* No wake-up was seen, so an unknown part of this wait was runnable. */
	SPAN_BLURRED = 1 << 1,
	/* A wait for a CPU that began and ended in sight. */
	SPAN_LATENCY = 1 << 2,
	/* The thread may not be one of those that are watched. */
	SPAN_HEARSAY = 1 << 3,
	/* It was not traced, to keep a budget. Its state is unknown, or else an estimate. */
	SPAN_SHED = 1 << 4,
	/* Its stack was not taken, for the same reason. Any stack and reason are estimates. */
	SPAN_STACK_SHED = 1 << 5,
	/* With SPAN_SHED: the kernel's counts prove that the thread did not block. */
	SPAN_AWAKE = 1 << 6,
};

/*
 * A time that a thread spent in one state. The spans of a thread lie end to end,
 * except those of THREAD_SYSCALL, which overlap the rest. A span may be empty.
 */
struct thread_span {
	u64 start;
	u64 end;
	u64 stack; /* as in a struct sched_event */
	union {
		u64 futex;    /* the address of the one that it waited on, or 0 */
		u64 nr_waits; /* instead, with SPAN_SHED: how many it stands for */
	};
	/* Who ended it; or if it is runnable, who got its CPU, where tid 0 is idle. May be NULL. */
	const struct thread_id *waker;
	s32 cpu; /* where the thread ran last, or -1 */
	u8 state;
	u8 flags;
	u16 detail; /* enum wait_detail; for THREAD_SYSCALL, the syscall that is its stack's leaf */
};

/* The state that a table of times gives a span with @flags in @state. */
static inline enum thread_state span__sure_state(enum thread_state state, unsigned int flags)
{
	if (flags & (SPAN_BLURRED | SPAN_SHED))
		return THREAD_UNKNOWN;
	return (flags & SPAN_STACK_SHED) && thread_state__is_blocked(state) ? THREAD_OTHER : state;
}

/* Takes one span, which it must not keep. Returns 0 or -ENOMEM. */
typedef int (*thread_span_fn)(void *context, const struct thread_facts *thread,
			      const struct thread_span *span);

#endif /* XTOP_SCHED_SPAN_H */
