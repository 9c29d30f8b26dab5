/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_SHEDDER_H
#define XTOP_SESSION_LIVE_SHEDDER_H

#include "util/session/live/wakeups.h"
#include "util/session/session.h"

/*
 * Counts what the events of waits cost the target, and keeps that within a budget. The reader
 * counts, and switches events off as soon as the governor says so, since the processing thread
 * may be far behind. An event that is off still costs, at every syscall, switch and fork. So the
 * processing thread then closes it, if that pays, and later opens it anew. Each change is a record in the
 * queue, by which the analyses learn of it in order.
 */
struct shedder;

/* All is borrowed. The events of waits must be attached. */
struct shedder_parts {
	struct live *live;
	struct pipeline *pipeline;
	struct perf_feed *feed;
	struct wakeups *wakeups; /* or NULL */
	const struct wait_options *waits;
	struct overhead overhead;
};

/* For the processing thread, once that runs. It returns NULL without memory, and accepts it. */
struct shedder *shedder__new(const struct shedder_parts *parts);
void shedder__delete(struct shedder *shedder);

/* For the reader, under the lock. The records of @queue from @offset on are from a ring of @kind. */
void shedder__count(struct shedder *shedder, enum ring_kind kind, const struct record_queue *queue,
		    size_t offset);

/* Likewise, after each drain. Returns 0 or -ENOMEM. */
int shedder__guard(struct shedder *shedder, struct record_queue *queue);

#endif /* XTOP_SESSION_LIVE_SHEDDER_H */
