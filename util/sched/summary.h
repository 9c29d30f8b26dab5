/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SUMMARY_H
#define XTOP_SCHED_SUMMARY_H

#include "util/base/array.h"
#include "util/base/extent.h"
#include "util/base/health.h"
#include "util/base/idmap.h"
#include "util/sched/interrupt-times.h"
#include "util/sched/latency.h"
#include "util/sched/states.h"

/* Past this many rows of exited threads, the older half is folded into a row for each name. */
#define THREAD_EXITED_MAX 32768
/* Past this many such names, the rest share one row. */
#define THREAD_FOLDED_MAX 4096
/* Past this many wakers of one row, the rest count as WAKER_OTHERS. */
#define THREAD_WAKERS_MAX 32

/* Who ended a row's waits of one kind. */
struct thread_waker {
	struct thread_id who; /* its tid may be WAKER_INTERRUPT or WAKER_OTHERS */
	enum thread_state state;
	u64 count;
	u64 blocked_ns;
};

/* What is known of a row's process. What is not, or differs within the row, is 0. */
struct row_process {
	u64 key, parent_key; /* unlike a pid, never used again */
	s32 ppid;
	char *cmdline; /* the row's own; untrusted, and it may hold secrets */
};

/* A row's place in a tree of processes, where its times include those of the rows below. */
struct row_branch {
	u32 depth;
	u32 nr_processes;
	u64 own_ns[NR_THREAD_TIMES];
	u64 own_interrupt_ns[NR_INTERRUPT_KINDS];
};

/* One thread, or several: then its tid is -1, as is its pid unless they share one. */
struct thread_row {
	u64 key; /* the same in every summary of a run, and never used again, as a tid is */
	struct thread_id id;
	u32 nr_threads;
	bool exited;
	u64 start_ns, end_ns; /* the part of its life that the summary covers */
	u64 ns[NR_THREAD_TIMES];
	u64 detail_ns[NR_WAIT_DETAILS]; /* its blocked time */
	u64 switches;			/* times that it left a CPU */
	u64 max_latency_ns;
	ARRAY(struct thread_waker) wakers;
	struct interrupt_times interrupts; /* they overlap its running time */
	struct row_process process;
	struct row_branch branch;
};

/* The wall time: the sum of its states. */
u64 thread_row__total(const struct thread_row *row);

/* Returns 0 or -ENOMEM. */
int thread_row__add_waker(struct thread_row *row, const struct thread_waker *waker);

/*
 * Where the wall time of threads went over some stretch. It refers to nothing but its
 * session's handlers of interrupts, so any thread may keep it. One thread at a time.
 */
struct thread_summary {
	ARRAY(struct thread_row *) rows;
	struct latency latency;	    /* of the waits for a CPU that began and ended in sight */
	struct sched_delays delays; /* the worst of those */
	struct cpu_interrupts interrupts;
	struct extent extent;
	u64 duration_ns; /* less than the extent where several ranges were picked */
	struct health health;
	bool is_tree;
	size_t exited_max; /* in place of THREAD_EXITED_MAX, unless it is 0 */

	struct idmap by_key;
	size_t nr_exited;
	size_t nr_folded;
};

struct thread_summary *thread_summary__new(void);
/* One without rows, of the same stretch. */
struct thread_summary *thread_summary__new_like(const struct thread_summary *summary);
void thread_summary__delete(struct thread_summary *summary);

/* The row with @key, which is made for @id if it is new, or NULL. */
struct thread_row *thread_summary__row(struct thread_summary *summary, u64 key,
				       const struct thread_id *id);

/* Adds @from to that row, as one of several. Returns 0 or -ENOMEM. */
int thread_summary__add_to_group(struct thread_summary *summary, u64 key,
				 const struct thread_id *id, const struct thread_row *from);

/* Adds a copy of a row. Totals stay exact under the limits. Returns 0 or -ENOMEM. */
int thread_summary__add_row(struct thread_summary *summary, const struct thread_row *from);

void thread_summary__drop_cmdlines(struct thread_summary *summary);

/* The key of a row that stands for all the folded threads that have the name of @id. */
u64 thread_id__key_of_name(const struct thread_id *id);

/* Marks those keys. */
#define THREAD_KEY_OF_NAME (1ULL << 63)

/* Puts the rows in order of pid and tid, and the wakers of each heaviest first. */
void thread_summary__sort(struct thread_summary *summary);

enum thread_grouping {
	THREADS_APART,
	THREADS_BY_NAME,
	THREADS_BY_PROCESS,
};

/* A new, sorted summary with a row for each group; or NULL. */
struct thread_summary *thread_summary__group(const struct thread_summary *summary,
					     enum thread_grouping grouping);

#endif /* XTOP_SCHED_SUMMARY_H */
