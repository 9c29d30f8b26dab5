/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SUMMARY_H
#define XTOP_SCHED_SUMMARY_H

#include "util/profile/profile.h"
#include "util/sched/latency.h"
#include "util/sched/states.h"
#include "util/profile/wait-kind.h"
#include "util/base/array.h"
#include "util/base/idmap.h"

/* Past this many rows of exited threads, the older half is folded into a row for each name. */
#define THREAD_EXITED_MAX 32768
/* Past this many such names, the rest share one row. */
#define THREAD_FOLDED_MAX 4096
#define THREAD_NAME_OTHERS "[other threads]"
/* Past this many wakers of one row, the rest count as WAKER_OTHERS. */
#define THREAD_WAKERS_MAX 32

/* Who ended a row's waits of one kind. */
struct thread_waker {
	struct thread_id who; /* its tid may be WAKER_INTERRUPT or WAKER_OTHERS */
	enum thread_state state;
	u64 count;
	u64 blocked_ns;
};

/* One thread, or several: then its tid is -1, as is its pid unless they share one. */
struct thread_row {
	u64 key; /* the same in every snapshot of a run, and never used again, as a tid is */
	struct thread_id id;
	u32 nr_threads;
	bool exited;
	u64 ns[NR_THREAD_TIMES];
	u64 switches; /* times that it left a CPU */
	u64 max_latency_ns;
	ARRAY(struct thread_waker) wakers;
};

/* The wall time: the sum of its states. */
u64 thread_row__total(const struct thread_row *row);

/* Returns 0 or -ENOMEM. */
int thread_row__add_waker(struct thread_row *row, const struct thread_waker *waker);

/*
 * Where the wall time of threads went over some stretch. It refers to nothing
 * else, so any thread may keep it. One thread at a time.
 */
struct thread_summary {
	ARRAY(struct thread_row *) rows;
	struct latency latency; /* of the waits for a CPU that began and ended in sight */
	u64 duration_ns;
	struct health health;
	/*
	 * The stacks of each state that is a wait, and of THREAD_SYSCALL, or NULL. An
	 * origin has the thread's name, and its pid and tid where they were asked for.
	 */
	struct profile *stacks[NR_THREAD_TIMES];
	unsigned int blind; /* of a snapshot: the states, as bits, that its source cannot profile */
	size_t stack_memory; /* bounds what thread_summary__add_stacks() keeps; 0 is no bound */
	size_t exited_max;   /* in place of THREAD_EXITED_MAX, unless it is 0 */

	struct idmap by_key;
	size_t nr_exited;
	size_t nr_folded;
};

struct thread_summary *thread_summary__new(void);
void thread_summary__delete(struct thread_summary *summary);

/*
 * These add a copy of a row, of the stacks of one state, or of all of the next
 * stretch. Totals stay exact under the limits. They return 0 or -ENOMEM.
 */
int thread_summary__add_row(struct thread_summary *summary, const struct thread_row *from);
int thread_summary__add_stacks(struct thread_summary *summary, enum thread_state state,
			       const struct profile *stacks);
int thread_summary__add(struct thread_summary *summary, const struct thread_summary *next);

/* Puts the rows in order of pid and tid, and the wakers of each heaviest first. */
void thread_summary__sort(struct thread_summary *summary);

enum thread_grouping {
	THREADS_APART,
	THREADS_BY_NAME,
	THREADS_BY_PROCESS,
};

/* A new, sorted summary without stacks, with a row for each group; or NULL. */
struct thread_summary *thread_summary__group(const struct thread_summary *summary,
					     enum thread_grouping grouping);

/*
 * A new profile, or NULL without memory: one of the four, of all threads or of
 * those called @name; or that of one row in one state.
 */
struct profile *thread_summary__profile(const struct thread_summary *summary, enum wait_kind kind,
					const char *name);
struct profile *thread_summary__stacks_of(const struct thread_summary *summary,
					  const struct thread_row *row, enum thread_state state);

/* The states whose stacks make up @kind, as bits. */
unsigned int wait_kind__thread_states(enum wait_kind kind);

#endif /* XTOP_SCHED_SUMMARY_H */
