/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_LIFE_H
#define XTOP_SCHED_LIFE_H

#include <linux/list.h>

#include "util/base/array.h"
#include "util/sched/times.h"

/* The state machine of one thread. It is a part of struct thread_times. Failures are -ENOMEM. */

/* What all the threads of a run share. */
struct sched_world {
	struct sched_coverage coverage;
	struct thread_observer observer;
	u64 blind_until; /* unless 0, the events of some CPU are missing until then */
	bool saw_idle;	 /* the idle task's own events */
	bool saw_gap;	 /* a CPU changed hands out of sight */
	bool missed_wakeups;
	bool peeking; /* the spans are only looked at, and stay open */
	u64 cpu_time; /* in the spans that have ended */

	enum shed_level level;
	u64 gap_start, gap_end;	    /* of the latest time at SHED_ALL */
	struct namesake *namesakes; /* NULL unless tracing may be shed */
};

/* Whether the events are all that happened on their CPUs. */
static inline bool sched_world__is_whole(const struct sched_world *world)
{
	if (world->coverage.scope == SCHED_SCOPE_UNTOLD)
		return world->saw_idle || !world->saw_gap;
	return world->coverage.scope == SCHED_SCOPE_CPUS;
}

/* Time that is going on, and the stack that it is put down to. */
struct open_span {
	u64 counted_until;
	u64 stack;
	bool told; /* the observer has had a piece of it */
};

struct thread_life {
	struct thread_facts facts;
	enum thread_state state;
	u8 detail; /* of a blocked state, else DETAIL_NONE */
	u64 entered;
	u64 last_seen_running;
	struct open_span open;
	s32 cpu;
	bool exited;
	bool untouched; /* nothing has happened to it since the start */
	bool hidden;	/* the observer does not want it */
	bool newborn;
	bool deducible; /* its state is unknown, and has not changed since it was entered */
	bool presumed;	/* it was found running or runnable, and is taken to be running */
	bool lost;	/* it is unknown since a loss of events */

	struct doubt *doubt; /* NULL unless tracing may be shed */
	bool doubted;
	bool stack_shed; /* that of the open span */

	/* Empty from a loss to its next event: further losses need not visit it. */
	struct list_head in_sight;

	/* A wake-up can overtake the switch out that it ends. */
	u64 early_wake_time;
	struct thread_id early_waker;
	u8 early_wake;

	u64 leaving_stack;
	u8 leaving_clue;
	enum sched_how left; /* how it did, if it has just left its CPU */
	bool just_left;
	bool has_successor; /* it has been preempted, and is still waiting */
	struct thread_id successor;

	bool in_syscall;
	bool saw_syscall; /* else a return is from one that was open at the start */
	u8 syscall_clue;
	u16 syscall_id; /* the leaf of its stack, or 0 */
	u64 futex;
	struct open_span syscall;

	ARRAY(struct thread_span) blurred; /* held back for thread_life__settle() */
	u64 run_delay; /* what the kernel's count of its wait for CPUs is known to hold */
	bool has_run_delay;
};

/* Enters @state at @time, without counting what came before. */
void thread_life__enter(struct thread_life *life, enum thread_state state, u64 time);

/* Applies an event that is no birth or loss. The end of a life only closes its accounts. */
int thread_life__event(struct thread_life *life, struct sched_world *world,
		       const struct sched_event *event);

/* Counts what is open, up to @time. */
int thread_life__advance(struct thread_life *life, struct sched_world *world, u64 time);

/* The same for one that is in doubt, whose state is known to have lasted until @time. */
int thread_life__count_open(struct thread_life *life, struct sched_world *world, u64 time);

/* Hands @span to the observer. */
int thread_life__tell(struct thread_life *life, struct sched_world *world,
		      struct thread_span *span);

/* Counts its syscall up to @time, and forgets it, since its return will not be seen. */
int thread_life__leave_syscall(struct thread_life *life, struct sched_world *world, u64 time);

/* Says that its events from @from to @to may be missing. */
int thread_life__lose(struct thread_life *life, struct sched_world *world, u64 from, u64 to);

/* Says that it left its CPU out of sight. */
int thread_life__vanish(struct thread_life *life, struct sched_world *world);

/* Divides its blurred spans, given the kernel's count of its wait for CPUs, or NULL. */
int thread_life__settle(struct thread_life *life, struct sched_world *world, const u64 *run_delay);

#endif /* XTOP_SCHED_LIFE_H */
