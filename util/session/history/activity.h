/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_ACTIVITY_H
#define XTOP_SESSION_HISTORY_ACTIVITY_H

#include "util/session/history/excerpt.h"

#define ACTIVITY_COLUMNS_MAX 120
/* The heat map divides the time of each column into this many cells. */
#define ACTIVITY_ROWS 20

struct activity_request {
	struct thread_choice threads;
	u32 max_strips;
	bool no_states;	 /* the source has no scheduler events, and so does not know them */
	bool of_samples; /* the heat is samples of @event, and not running time */
	u32 event;
	const char *wanted; /* as excerpt__joins_event() takes it */
};

/* What one thread, or all of them, did in each column. */
struct activity_strip {
	struct thread_id id;
	double ns[NR_THREAD_STATES][ACTIVITY_COLUMNS_MAX];
	double samples[ACTIVITY_COLUMNS_MAX];
};

/*
 * When things happened in the range of an excerpt. Columns have a round length, and lie on
 * a grid that begins with the run, so they stay in place as it goes on. What a coarse slice
 * holds is spread evenly over it. One thread at a time.
 */
struct activity {
	u64 start; /* of the first column */
	u64 step;
	u32 nr_columns;
	u64 exact_from; /* the end of the coarse slices, or 0 */
	double heat[ACTIVITY_COLUMNS_MAX * ACTIVITY_ROWS];
	struct activity_strip all;
	u32 nr_threads;
	u32 nr_strips;
	struct activity_strip strips[]; /* of the busiest threads, busiest first */
};

/* @excerpt has all kinds of weight, and needs no stacks. Returns one to free(), or NULL. */
struct activity *excerpt__activity(const struct excerpt *excerpt,
				   const struct activity_request *request);

#endif /* XTOP_SESSION_HISTORY_ACTIVITY_H */
