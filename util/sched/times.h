/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_TIMES_H
#define XTOP_SCHED_TIMES_H

#include <sys/types.h>

#include "util/sched/event.h"
#include "util/sched/summary.h"

/*
 * The streaming summarizer of threads. It takes scheduler events, oldest first,
 * and keeps each thread's state and totals, never the events. A stretch is judged
 * by the events at both of its ends, and is unknown where they do not fit
 * together. Only the processing thread may call. Failures are -ENOMEM.
 */
struct thread_times;

enum sched_scope {
	SCHED_SCOPE_UNTOLD, /* it is found out from the events */
	SCHED_SCOPE_TASKS,  /* the events of some threads */
	SCHED_SCOPE_CPUS,   /* all that happens on some CPUs */
};

/* What the source can see, which decides the stretches that are open at either end. */
struct sched_coverage {
	enum sched_scope scope;
	bool switch_records; /* every switch in is seen, even under SCHED_SCOPE_TASKS */
	bool wakeups;	     /* those that the threads in scope make */
	bool all_wakeups;    /* those of the threads in scope, whoever makes them */
	bool syscall_exits;
	bool some_cpus; /* threads may also run on CPUs that are not seen */
	bool all_known; /* a thread that comes up now was not watched before */
};

/* Each of the functions may be NULL. A long stretch may come in pieces. */
struct thread_observer {
	/* Weight for the stacks of @state. A wait has a @count of 1 in its first piece alone. */
	int (*wait)(void *context, const struct thread_id *thread, enum thread_state state,
		    u64 stack, u64 count, u64 ns);
	/* The states of a thread, end to end. */
	int (*span)(void *context, const struct thread_id *thread, enum thread_state state,
		    u64 start, u64 end);
	/* Fills in what else is known of a thread that has just come up. */
	void (*identify)(void *context, struct thread_id *thread);
	/* Whether a thread that has just come up belongs in the results. */
	bool (*shows)(void *context, s32 tid);
	void *context;
};

/* @observer is copied, and may be NULL. */
struct thread_times *thread_times__new(const struct thread_observer *observer);
void thread_times__delete(struct thread_times *times);

/* For the source to fill in, at any time. It starts out zeroed. */
struct sched_coverage *thread_times__coverage(struct thread_times *times);

/* The run starts with its first event, unless this comes sooner. */
void thread_times__begin(struct thread_times *times, u64 time);
bool thread_times__has_begun(const struct thread_times *times);

/* Fills in the name of @thread, and its pid, as far as its events have told them. */
void thread_times__identify(struct thread_times *times, struct thread_id *thread);

int thread_times__event(struct thread_times *times, const struct sched_event *event);

/* A short cut for SCHED_RAN of a thread that is known to run there. If it fails, send the event. */
bool thread_times__still_runs(struct thread_times *times, s32 tid, s32 cpu, u64 time);

/*
 * Counts what is still open up to @time, or up to the latest event if that is
 * later, and tells the observer. Events may follow.
 */
int thread_times__advance(struct thread_times *times, u64 time);

/*
 * A sorted summary, without stacks, of what has been counted, or NULL. Its health
 * has the late events. With @drain, the next one starts where this one ends.
 */
struct thread_summary *thread_times__snapshot(struct thread_times *times, bool drain);

/* Advances to the latest event, and returns the snapshot of the whole run. */
struct thread_summary *thread_times__finish(struct thread_times *times);

/* Replaces each stack that is still held by what @fn returns, unless that is negative. */
int thread_times__move_stacks(struct thread_times *times, s64 (*fn)(void *context, u64 stack),
			      void *context);

/* Ways to ask the kernel about a thread as it is now. Each returns false if it cannot tell. */
struct thread_probe {
	bool (*run_delay)(pid_t tid, u64 *ns); /* its wait for CPUs since its birth */
	bool (*sleeps)(pid_t tid);
};

/*
 * Without wake-ups, time off the CPU is unknown. This divides it into runnable and
 * blocked, up to @time. Call it often: a thread that has exited cannot be asked.
 */
int thread_times__settle(struct thread_times *times, const struct thread_probe *probe, u64 time);

/* Whether some waits ended without a wake-up in sight, and were not settled. */
bool thread_times__missed_wakeups(const struct thread_times *times);

#endif /* XTOP_SCHED_TIMES_H */
