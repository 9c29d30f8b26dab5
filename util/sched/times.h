/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_TIMES_H
#define XTOP_SCHED_TIMES_H

#include <sys/types.h>

#include "util/base/extent.h"
#include "util/event/private-records.h"
#include "util/sched/event.h"
#include "util/sched/span.h"

/*
 * The states of all threads. It takes scheduler events, oldest first, and tells an
 * observer of each span once that has ended. A span is judged by the events at both
 * of its ends, and is unknown where they do not fit together. Only the processing
 * thread may call. Failures are -ENOMEM.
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
	bool settles;	     /* thread_times__settle() stands in for wake-ups */
	bool syscall_exits;
	u8 interrupts;	/* each enum interrupt_kind that is traced, as a bit */
	bool some_cpus; /* threads may also run on CPUs that are not seen */
	bool all_known; /* a thread that comes up now was not watched before */
};

/* Each of the functions but the first may be NULL. */
struct thread_observer {
	thread_span_fn span;
	/* Follows the last span of a thread that has exited. */
	int (*died)(void *context, const struct thread_facts *thread);
	/* Fills in what else is known of a thread that has just come up. */
	void (*identify)(void *context, struct thread_id *thread);
	/* Whether a thread that has just come up belongs in the results. */
	bool (*shows)(void *context, s32 tid);
	/* Is shown each event, before that takes effect. */
	int (*event)(void *context, const struct sched_event *event);
	int (*reading)(void *context, const struct sched_reading *reading); /* likewise */
	void *context;
	bool wants_successors;	       /* as the wakers of runnable spans */
	struct interrupts *interrupts; /* borrowed; or NULL */
};

/* @observer is copied. The keys of the threads follow @last_key. */
struct thread_times *thread_times__new(const struct thread_observer *observer, u64 last_key);
void thread_times__delete(struct thread_times *times);

/* For the source to fill in, at any time. It starts out zeroed. */
struct sched_coverage *thread_times__coverage(struct thread_times *times);

/* The run starts with its first event, unless this comes sooner. */
void thread_times__begin(struct thread_times *times, u64 time);
bool thread_times__has_begun(const struct thread_times *times);

/* From that start to the latest time that it has been told of. */
struct extent thread_times__extent(const struct thread_times *times);

/* When events were last lost, or until when they are being lost; or 0. */
u64 thread_times__last_loss(const struct thread_times *times);

struct tid_list {
	s32 *items;
	size_t nr;
	size_t cap;
};

/* Adds the threads that are unknown since a loss to @tids. SCHED_FOUND can tell of them again. */
int thread_times__list_lost(const struct thread_times *times, struct tid_list *tids);

size_t thread_times__nr_alive(const struct thread_times *times);

/* The events that came out of order. */
u64 thread_times__late(const struct thread_times *times);

/* Whether the events are all that happened on their CPUs, so that hearsay is as good as any. */
bool thread_times__is_whole(const struct thread_times *times);

/* Fills in the name of @thread, and its pid, as far as its events have told them. */
void thread_times__identify(struct thread_times *times, struct thread_id *thread);

/* The key of the thread that has @tid now, or 0. */
u64 thread_times__key(struct thread_times *times, s32 tid);

int thread_times__event(struct thread_times *times, const struct sched_event *event);

/* Only moves the clock on to @time. */
int thread_times__tick(struct thread_times *times, u64 time);

/* A short cut for SCHED_RAN of a thread that is known to run there. If it fails, send the event. */
bool thread_times__still_runs(struct thread_times *times, s32 tid, s32 cpu, u64 time);

/* Ends the spans that are open, at @time or at the latest event if that is later. */
int thread_times__advance(struct thread_times *times, u64 time);

/* Makes the run @ns long, if it is shorter and has threads left. They are unknown for the rest. */
int thread_times__pad(struct thread_times *times, u64 ns);

/* Gives @fn the spans that thread_times__advance() would end, and leaves them open. */
int thread_times__peek(struct thread_times *times, u64 time, thread_span_fn fn, void *context);

/* Replaces the stack of each open span by what @fn returns, unless that is negative. */
int thread_times__move_stacks(struct thread_times *times, s64 (*fn)(void *context, u64 stack),
			      void *context);

/* Ways to ask the kernel about a thread as it is now. Each returns false if it cannot tell. */
struct thread_probe {
	bool (*run_delay)(void *context, pid_t tid,
			  u64 *ns); /* its wait for CPUs since its birth */
	bool (*sleeps)(void *context, pid_t tid);
	void *context;
};

/*
 * Without wake-ups, time off the CPU is unknown. This divides it into runnable and
 * blocked, up to @time. Call it often: a thread that has exited cannot be asked, and
 * with coverage->settles such waits are held back until then.
 */
int thread_times__settle(struct thread_times *times, const struct thread_probe *probe, u64 time);

/* The time for which threads have run up to @time, as measured or estimated. It visits them all. */
u64 thread_times__cpu_time(const struct thread_times *times, u64 time);
size_t thread_times__nr_threads(const struct thread_times *times);

/* Adds the ids of the watched threads, or of their processes, to @ids. */
int thread_times__list_ids(const struct thread_times *times, bool of_processes,
			   struct tid_list *ids);

/* Has it learn what each thread does, so that shed time can be estimated. */
int thread_times__allow_shedding(struct thread_times *times);
bool thread_times__may_shed(const struct thread_times *times);

/* Ignores, from @time on, the events that @level leaves out. See doubt.h. */
int thread_times__shed(struct thread_times *times, enum shed_level level, u64 time);
enum shed_level thread_times__level(const struct thread_times *times);

struct sched_queries {
	struct sched_query *items;
	size_t nr;
	size_t cap;
};

/* Adds the threads that want a reading. Give it one once the events up to its time have come. */
int thread_times__list_queries(const struct thread_times *times, struct sched_queries *queries);
int thread_times__read(struct thread_times *times, const struct sched_reading *reading);

/* Whether some waits ended without a wake-up in sight, and were not settled. */
bool thread_times__missed_wakeups(const struct thread_times *times);

#endif /* XTOP_SCHED_TIMES_H */
