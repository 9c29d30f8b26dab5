/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_RECORD_QUEUE_H
#define XTOP_PERF_LIVE_RECORD_QUEUE_H

#include <linux/types.h>
#include <perf/event.h>

#include "util/base/array.h"

/* Whole records, end to end, as they were read. A zeroed queue is empty. One thread at a time. */
struct record_queue {
	ARRAY(u8) bytes;
};

/* Room for @size more bytes, a multiple of 8, or NULL without memory. It may move the rest. */
void *record_queue__append(struct record_queue *queue, size_t size);

/* Empties the queue, and gives back what a burst made it take. */
void record_queue__reset(struct record_queue *queue);
void record_queue__exit(struct record_queue *queue);

static inline size_t record_queue__size(const struct record_queue *queue)
{
	return queue->bytes.nr;
}

/* The record at @offset, which moves past it, or NULL at the end. */
static inline const union perf_event *record_queue__next(const struct record_queue *queue,
							 size_t *offset)
{
	const union perf_event *record;

	if (*offset >= queue->bytes.nr)
		return NULL;
	record = (const void *)(queue->bytes.items + *offset);
	*offset += record->header.size;
	return record;
}

#endif /* XTOP_PERF_LIVE_RECORD_QUEUE_H */
