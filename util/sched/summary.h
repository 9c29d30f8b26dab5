/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SUMMARY_H
#define XTOP_SCHED_SUMMARY_H

#include "util/base/array.h"
#include "util/base/extent.h"
#include "util/base/health.h"
#include "util/base/idmap.h"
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

/* One thread, or several: then its tid is -1, as is its pid unless they share one. */
struct thread_row {
	u64 key; /* the same in every summary of a run, and never used again, as a tid is */
	struct thread_id id;
	u32 nr_threads;
	bool exited;
	u64 start_ns, end_ns; /* the part of its life that the summary covers */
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
	struct extent extent;
	u64 duration_ns; /* less than the extent where several ranges were picked */
	struct health health;
	size_t exited_max; /* in place of THREAD_EXITED_MAX, unless it is 0 */

	struct idmap by_key;
	size_t nr_exited;
	size_t nr_folded;
};

struct thread_summary *thread_summary__new(void);
void thread_summary__delete(struct thread_summary *summary);

/* Adds a copy of a row. Totals stay exact under the limits. Returns 0 or -ENOMEM. */
int thread_summary__add_row(struct thread_summary *summary, const struct thread_row *from);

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
