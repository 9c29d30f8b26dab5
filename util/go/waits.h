/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_WAITS_H
#define XTOP_GO_WAITS_H

#include "util/profile/profile.h"
#include "util/profile/wait-kind.h"
#include "util/base/time-ranges.h"
#include "util/go/event.h"

/*
 * A streaming summarizer of the four wait profiles, with the figures of Go
 * 1.26's trace tool. A sample's origin is named after the function in which its
 * goroutines started. It borrows the strings and stacks of the events, and the
 * profiles do not. One thread at a time.
 */
struct go_waits;

/* Only what lies in @times counts. They are borrowed, and may be NULL. */
struct go_waits *go_waits__new(const struct time_ranges *times);
void go_waits__delete(struct go_waits *waits);

/* Both return 0 or -ENOMEM. */
int go_waits__event(struct go_waits *waits, const struct go_event *event);

/* Makes the @profiles, which are the caller's to delete, even on failure. */
int go_waits__finish(struct go_waits *waits, struct profile *profiles[WAIT_KINDS]);

#endif /* XTOP_GO_WAITS_H */
