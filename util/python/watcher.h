/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_WATCHER_H
#define XTOP_PYTHON_WATCHER_H

#include <linux/list.h>
#include <pthread.h>

#include "util/base/idmap.h"
#include "util/python/sightings.h"

/*
 * The Python processes and threads that samples have shown, and the thread that takes snapshots
 * of those that run. All calls but the first two, and all use of what they return, are under its lock.
 */

struct python_image;

struct python_process {
	struct python_image *image; /* borrowed; NULL if its memory may not be read */
	struct python_layout layout;
	struct python_memory memory;
	struct python_codes codes;
	struct idmap threads;
	u32 nr_records; /* of all its threads */
};

struct python_thread {
	struct python_process *process;
	s32 tid;
	u64 inner_tid; /* in its own pid namespace */
	u64 state;     /* the address of its PyThreadState, or 0 */
	u64 next_search;
	struct python_frames frames; /* of the latest snapshot */
	struct sightings sightings;

	struct list_head active; /* empty while it gets no snapshots */
	u64 due;
	u64 noticed;	/* when it last was */
	u32 nr_records; /* of late */
};

struct watcher {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_t thread;
	bool has_thread;
	bool quit;
	struct idmap
		processes; /* only the processing thread changes it, and may read it unlocked */
	struct list_head active;
	struct python_frames reads[2];
	u64 period;
	size_t nr_calls; /* in all sightings */
};

void watcher__init(struct watcher *watcher);
void watcher__exit(struct watcher *watcher);

/* Adds a zeroed process, or returns NULL. */
struct python_process *watcher__add_process(struct watcher *watcher, s32 pid);

/* The thread @tid, which is made if it is new, or NULL. */
struct python_thread *python_process__thread(struct python_process *process, s32 tid);

/* Removes the thread @tid, and its whole process if it leads that. */
void watcher__forget(struct watcher *watcher, s32 pid, s32 tid);

/* Says that a thread that runs is sampled every @period nanoseconds. */
void watcher__keep_up_with(struct watcher *watcher, u64 period);

/* Has snapshots of @thread taken for a while, for a record of it. */
void watcher__notice(struct watcher *watcher, struct python_thread *thread, u64 now);

/* Takes one now. */
void watcher__snapshot(struct watcher *watcher, struct python_thread *thread);

#endif /* XTOP_PYTHON_WATCHER_H */
