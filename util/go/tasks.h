/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_TASKS_H
#define XTOP_GO_TASKS_H

#include "util/go/summary.h"
#include "util/base/time-ranges.h"
#include "util/go/event.h"

/*
 * A streaming summarizer of the user's tasks, by name. It remembers a task only
 * until it ends, and borrows the strings of the events. One thread at a time.
 */
struct go_tasks;

/* Only what lies in @times counts. They are borrowed, and may be NULL. */
struct go_tasks *go_tasks__new(const struct time_ranges *times);
void go_tasks__delete(struct go_tasks *tasks);

/*
 * Both return 0 or -ENOMEM. A task belongs to the @owner of the event that begins it, or
 * if it is older than the trace, of the one that ends it. See go_goroutines__owner().
 */
int go_tasks__event(struct go_tasks *tasks, const struct go_event *event, const char *const *owner);

/* Fills the tasks of @summary, which last until the summarizer is deleted. */
int go_tasks__finish(struct go_tasks *tasks, struct go_summary *summary);

#endif /* XTOP_GO_TASKS_H */
