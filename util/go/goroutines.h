/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_GOROUTINES_H
#define XTOP_GO_GOROUTINES_H

#include "util/base/time-ranges.h"
#include "util/go/summary.h"
#include "util/go/event.h"

/*
 * A streaming summarizer of where the time of each goroutine, and of the user's
 * regions, went. Its figures are those of Go 1.26's trace tool. It borrows the
 * strings of the events. One thread at a time.
 */
struct go_goroutines;

enum go_activity {
	GO_ACTIVITY_RUNNABLE = GO_RUNNABLE,
	GO_ACTIVITY_RUNNING = GO_RUNNING,
	GO_ACTIVITY_SYSCALL = GO_SYSCALL,
	GO_ACTIVITY_WAITING = GO_WAITING,
	GO_ACTIVITY_SYSCALL_BLOCKED = GO_ABSENT + 1,
};

struct go_span {
	u64 goroutine;
	enum go_activity activity;
	const char *reason; /* for GO_ACTIVITY_WAITING */
	u64 start;
	u64 end;
};

/* Is told of time as it is counted. The spans of a goroutine cover its life, in order. */
struct go_observer {
	void (*span)(void *context, const struct go_span *span);
	/* After its last span, when its name and figures are final. */
	void (*end)(void *context, const struct goroutine *goroutine);
	void *context;
};

/* Only what lies in @times counts. Both are borrowed, and may be NULL. */
struct go_goroutines *go_goroutines__new(const struct go_observer *observer,
					 const struct time_ranges *times);
void go_goroutines__delete(struct go_goroutines *goroutines);

/* Both return 0 or -ENOMEM. */
int go_goroutines__event(struct go_goroutines *goroutines, const struct go_event *event);

/* The owner of what the goroutine @id does now, for go_user_groups__get(). */
const char *const *go_goroutines__owner(const struct go_goroutines *goroutines, u64 id);

/* Fills the goroutines, groups and regions of @summary, which last until the summarizer is deleted. */
int go_goroutines__finish(struct go_goroutines *goroutines, struct go_summary *summary);

#endif /* XTOP_GO_GOROUTINES_H */
