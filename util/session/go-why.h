/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_GO_WHY_H
#define XTOP_SESSION_GO_WHY_H

#include "util/base/time-ranges.h"
#include "util/go/event.h"
#include "util/sched/why/why.h"

/*
 * Fills the lanes of a why from the events of a Go trace: a goroutine is a thread, and a
 * proc is a CPU. Set the first four members of a zeroed struct, which borrows them. One
 * thread at a time. Failures are -ENOMEM.
 */
struct go_why {
	struct why *why;
	const struct time_ranges *times; /* only these count; or NULL */
	thread_span_fn on_span;		 /* is given each span once, or NULL */
	void *on_span_context;

	struct idmap runners; /* the living goroutines, by id */
	struct idmap stacks;  /* the address of a struct go_stack -> its id in the lanes */
	u32 unsampled;	      /* the stack of running time of which none was seen */
	bool has_cpu_samples, has_ended;
	u64 sync, now;
};

/* The callback of a struct go_sink, whose context is a struct go_why. */
int go_why__event(void *context, const struct go_event *event);

/* Adds the spans that have not ended. Call it after the last event. */
int go_why__finish(struct go_why *feed);
void go_why__exit(struct go_why *feed);

#endif /* XTOP_SESSION_GO_WHY_H */
