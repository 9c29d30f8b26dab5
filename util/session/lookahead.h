/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LOOKAHEAD_H
#define XTOP_SESSION_LOOKAHEAD_H

#include <linux/list.h>

#include "util/order/ordered-events.h"

struct pipeline;

#define LOOKAHEAD_PID_SLOTS 1024
#define LOOKAHEAD_EVSEL_SLOTS 64

/*
 * A window between an ordered queue and its deliver callback. While events wait in it, the
 * pipeline's pool unwinds their stacks. They leave in the order in which they came, and the
 * machine sees each only then, so nothing further on can tell that there was a window.
 *
 * It borrows the queue and the pipeline. Processing thread only.
 */
struct lookahead {
	struct ordered_events *queue;
	struct pipeline *pipeline;
	ordered_events__deliver_t deliver; /* the queue's own */

	struct list_head batches; /* oldest first */
	struct list_head spares;
	struct batch *filling; /* the last of the batches, or NULL */
	u64 nr_begun;
	u64 nr_delivered;
	/* By a hash of the pid: the number of the last batch with a change to its maps. */
	u64 changed_in[LOOKAHEAD_PID_SLOTS];
	/* By event: rises with each stack that an analysis asks for, and falls with each other. */
	u8 demand[LOOKAHEAD_EVSEL_SLOTS];
};

/* Takes note of the callback that @queue has now. */
void lookahead__init(struct lookahead *ahead, struct ordered_events *queue,
		     struct pipeline *pipeline);

/* Discards the events that wait, before the queue or the machine goes. It accepts a zeroed one. */
void lookahead__exit(struct lookahead *ahead);

/*
 * If the pool has threads and some event copies stacks, gives the queue @push as its callback,
 * and else its own again. @push calls lookahead__push(). No event may be waiting.
 */
void lookahead__update(struct lookahead *ahead, ordered_events__deliver_t push);

/* Takes @event from a flush. It returns the failure of the queue's own callback for any event. */
int lookahead__push(struct lookahead *ahead, struct ordered_event *event);

/* Delivers all that wait. A record that the queue has not copied must stay in place until then. */
int lookahead__drain(struct lookahead *ahead);

#endif /* XTOP_SESSION_LOOKAHEAD_H */
