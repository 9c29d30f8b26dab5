/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_ORDER_ORDERED_EVENTS_H
#define XTOP_ORDER_ORDERED_EVENTS_H

#include <linux/types.h>
#include <perf/event.h>
#include <stdbool.h>

#include "util/base/array.h"
#include "util/order/time-sort.h"

/*
 * A queue that takes records in any order and delivers them oldest first, equal
 * times in order of arrival. It has the interface and the release rules of perf's
 * tools/perf/util/ordered-events.h, and adds a horizon to the TOP flush.
 *
 * Queueing only appends; a flush sorts what is new and merges it with what the
 * last one left. Events live in chunks that are used again, so nothing is
 * allocated per event. An event older than the last one delivered is counted in
 * nr_unordered_events, and delivered by the next flush.
 *
 * One thread at a time. The deliver callback must not call into its own queue.
 */
struct ordered_events;

/* Valid during the deliver callback. */
struct ordered_event {
	u64 timestamp;
	u64 file_offset;
	const char *file_path;
	const union perf_event *event; /* a copy is aligned to 8 */
};

/* What a flush delivers: every event up to and including... */
enum oe_flush {
	OE_FLUSH__NONE,	 /* the limit that is in force */
	OE_FLUSH__FINAL, /* the newest */
	OE_FLUSH__ROUND, /* the newest that the ROUND flush before this one saw */
	OE_FLUSH__HALF,	 /* the time halfway from the oldest to the one queued last */
	OE_FLUSH__TOP,	 /* the horizon; without one, the newest */
	OE_FLUSH__TIME,	 /* a given time */
};

/* Anything but 0 ends the flush, which returns it and leaves the event queued. */
typedef int (*ordered_events__deliver_t)(struct ordered_events *oe, struct ordered_event *event);

struct ordered_events {
	/* The owner may read these. */
	void *data;
	u64 last_flush; /* the time of the event delivered last */
	u64 next_flush;
	u64 max_timestamp;
	u64 max_alloc_size;
	u64 cur_alloc_size; /* bytes of the chunks that hold events */
	u64 nr_unordered_events;
	unsigned int nr_events;
	enum oe_flush last_flush_type;

	ordered_events__deliver_t deliver;
	bool copy_on_queue;
	u64 horizon;
	u64 last_queued;
	/* Delivered up to @head, in order from there up to @sorted, then as they came. */
	ARRAY(struct time_key) keys, scratch;
	size_t head;
	size_t sorted;
	struct oe_chunk *chunk; /* being filled */
	size_t chunk_left;
	struct oe_chunk *spare_chunks;
};

void ordered_events__init(struct ordered_events *oe, ordered_events__deliver_t deliver, void *data);

/* Discards whatever is still queued. */
void ordered_events__free(struct ordered_events *oe);

/*
 * Returns 0, -ENOMEM, or -ETIME for a @timestamp of 0 or ~0, in which case the
 * caller delivers the event itself. At the allocation limit it makes room with
 * HALF flushes, and returns their failure.
 */
int ordered_events__queue(struct ordered_events *oe, const union perf_event *event, u64 timestamp,
			  u64 file_offset, const char *file_path);

int ordered_events__flush(struct ordered_events *oe, enum oe_flush how);
int ordered_events__flush_time(struct ordered_events *oe, u64 timestamp);

/*
 * Called by the deliver callback, keeps @event valid until it is released, which must be before
 * the queue is freed. Held events do not count against the allocation limit.
 */
void ordered_events__hold(struct ordered_event *event);
void ordered_events__release(struct ordered_events *oe, struct ordered_event *event);

/* The time of the oldest queued event, or 0. */
u64 ordered_events__first_time(struct ordered_events *oe);

/* Promises that no event older than @timestamp is still to come. TOP flushes stop there. */
static inline void ordered_events__set_horizon(struct ordered_events *oe, u64 timestamp)
{
	oe->horizon = timestamp;
}

/* Limits the bytes held for queued events, though never to less than one chunk. */
static inline void ordered_events__set_alloc_size(struct ordered_events *oe, u64 size)
{
	oe->max_alloc_size = size;
}

/* Without copies, an event must stay where it is until it has been delivered. */
static inline void ordered_events__set_copy_on_queue(struct ordered_events *oe, bool copy)
{
	oe->copy_on_queue = copy;
}

static inline u64 ordered_events__last_flush_time(const struct ordered_events *oe)
{
	return oe->last_flush;
}

#endif /* XTOP_ORDER_ORDERED_EVENTS_H */
