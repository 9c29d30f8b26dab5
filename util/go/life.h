/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_LIFE_H
#define XTOP_GO_LIFE_H

#include "util/go/goroutines.h"

/* What struct go_goroutines knows of a goroutine until it ends. Calls return 0 or -ENOMEM. */
struct go_life {
	struct goroutine *goroutine; /* its times lack the state and ranges that are open */
	const char *const *owner;    /* for go_user_groups__get() */
	const struct go_observer *observer;
	const struct time_ranges *times; /* that count */
	u64 created;
	enum go_state state;
	u64 since;
	const char *reason;	/* while it waits */
	u64 syscall_proc;	/* the proc on which it entered its syscall */
	u64 blocked_since;	/* when the syscall lost that proc, or 0 */
	struct go_tally ranges; /* when each began, or 0 */
	ARRAY(struct go_open_region) regions;
};

struct go_open_region {
	struct go_group *group; /* NULL for the one that stands for its creator's */
	u64 task;
	u64 began;
};

/* Counts the time from @start to @end as @activity. */
int go_life__spend(struct go_life *life, enum go_activity activity, u64 start, u64 end);

/* Counts the time in the state that it leaves at @now. */
int go_life__leave_state(struct go_life *life, u64 now);

/* Takes a GO_EVENT_RANGE_*. @sync is the time of the latest sync. */
int go_life__range(struct go_life *life, const struct go_event *event, u64 sync);

int go_life__begin_region(struct go_life *life, struct go_group *group,
			  const struct go_event *event);
int go_life__end_region(struct go_life *life, struct go_group *group, const struct go_event *event);

/* Closes all that is open at @now, which makes the goroutine's figures final. */
int go_life__end(struct go_life *life, u64 now);
void go_life__delete(struct go_life *life);

#endif /* XTOP_GO_LIFE_H */
