/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_EVENT_H
#define XTOP_SCHED_EVENT_H

#include <linux/time64.h>

#include "util/sched/reasons.h"

/* What the scheduler did to a thread, in terms that every source can give. */

enum sched_event_kind {
	SCHED_SWITCH_OUT, /* how, stack, clue */
	SCHED_SWITCH_IN,
	SCHED_LEAVING,	     /* stack, clue: those of the switch out that follows without any */
	SCHED_LEFT,	     /* stack, clue: those of the switch out before, which had none */
	SCHED_WAKING,	     /* waker, clue */
	SCHED_RAN,	     /* it is on a CPU, and has been for ns */
	SCHED_SYSCALL_ENTER, /* stack, clue, futex */
	SCHED_SYSCALL_EXIT,
	SCHED_FORK, /* waker: it is born, runnable, and that is its creator */
	SCHED_EXEC, /* it is on a CPU; if it is new, it was not watched until now */
	SCHED_EXIT,
	SCHED_ESCAPE, /* it is on a CPU, and its events end here though it does not */
	SCHED_RENAME, /* it needs no time, and is ignored for a thread that is not known */
	SCHED_FOUND,  /* how, stack, clue, syscall_clue: its state, if that is open */
	SCHED_LOSS,   /* events of that CPU, or of any, were lost just before; no thread */
	SCHED_BLIND,  /* events of that CPU may be missing for the next ns; no thread */
};

enum sched_how {
	SCHED_PREEMPTED, /* for SCHED_FOUND: running or runnable */
	SCHED_BLOCKED,
	SCHED_UNINTERRUPTIBLE,
	SCHED_DEAD,
	SCHED_UNTOLD, /* for SCHED_FOUND: only that it exists */
};

/* Any other value of a stack is the source's own, and is only handed back to its observer. */
#define SCHED_NO_STACK 0

/* What does not apply, or is not known, is 0, except that a pid or a CPU is -1. */
struct sched_event {
	u8 kind;
	u8 how;
	u8 clue; /* of the kernel stack, or of the syscall that is entered; or a WAKE_* value */
	u8 syscall_clue;
	bool in_syscall; /* for SCHED_FOUND */
	bool hearsay;	 /* another thread's event tells of it, so it may not be watched itself */
	bool echo;	 /* a switch out or an exit that sched_switch tells as well */
	u16 syscall;	 /* the id of the one that is entered or found, if there is a stack */
	bool has_successor; /* for a preemption: the waker is the thread that got the CPU */
	s32 cpu;
	u64 time;
	u64 stack;
	u64 ns;			 /* for SCHED_FOUND, its wait for CPUs since its birth */
	u64 futex;		 /* the address of the one that a syscall is on */
	struct thread_id thread; /* tid 0 is the idle task; its name need not be padded, or end */
	struct thread_id waker;
};

/* What the kernel has counted of a thread since its birth. */
struct sched_counts {
	u64 running, runnable; /* in nanoseconds */
	u64 turns;	       /* on a CPU */
	u64 waking;	       /* 1 + how often it has blocked; 0 unless it was found awake */
};

/* Whether in the @ns between two counts, waits were long enough to be found by a look. */
static inline bool sched_counts__are_slow(const struct sched_counts *then,
					  const struct sched_counts *now, u64 ns)
{
	return now->turns - then->turns <= 1 + ns / (4 * NSEC_PER_MSEC);
}

/* A thread of which a reading is wanted, since its events or its stack were shed. */
struct sched_query {
	s32 tid;
	bool has_wait;		    /* if it has not run since, its stack is known */
	u64 counted_at;		    /* or 0 */
	struct sched_counts counts; /* as of then */
};

/* What /proc says of such a thread. */
struct sched_reading {
	s32 tid;
	bool has_gone;
	bool has_counts;
	bool has_not_run;     /* since the counts of its query, and it sleeps */
	bool has_not_blocked; /* since then, and it was awake then */
	u64 time;	      /* just before it was read */
	struct sched_counts counts;
	const struct sched_event *found; /* of SCHED_FOUND; or NULL */
};

#endif /* XTOP_SCHED_EVENT_H */
