/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_TIMES_INTERNAL_H
#define XTOP_SCHED_TIMES_INTERNAL_H

#include "util/base/idmap.h"
#include "util/sched/life.h"

/* Events of CPUs from here on are taken as of no known CPU. */
#define SCHED_CPUS_MAX 8192
#define SCHED_NOBODY (-1)
#define GRAVES 16384
#define RECENT_LIVES 4096

struct sched_cpu {
	s32 current;
	bool was_idle; /* before the latest switch */
	u64 last_event;
	u64 blind_until; /* the end of the latest time for which its ring was full, or 0 */
};

struct grave {
	s32 tid;
	u64 quiet_until;
};

struct thread_times {
	struct sched_world world;
	struct idmap lives;	   /* by tid */
	struct list_head in_sight; /* the lives that have had an event since the last loss */
	bool begun;
	bool has_shed;
	u64 start;
	u64 now;
	u64 last_loss;
	u64 last_key;
	u64 late;
	struct thread_life *recent[RECENT_LIVES]; /* by tid: spares a search of lives */
	struct sched_cpu cpus[SCHED_CPUS_MAX];
	struct grave graves[GRAVES]; /* recent exits, by tid */
};

/* Moves the clock on to @time, unless it is past that. Returns 0 or -ENOMEM. */
int times__pass(struct thread_times *times, u64 time);

/* Applies the losses that have passed @life by. Returns 0 or -ENOMEM. */
int times__regain(struct thread_times *times, struct thread_life *life);

#endif /* XTOP_SCHED_TIMES_INTERNAL_H */
