// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/record-queue.h"

/* A queue larger than this is freed once a round has used only a small part of it. */
#define KEPT_SIZE ((size_t)8 << 20)
#define SMALL_PART 8

void *record_queue__append(struct record_queue *queue, size_t size)
{
	if (array__reserve(&queue->bytes, queue->bytes.nr + size))
		return NULL;
	queue->bytes.nr += size;
	return queue->bytes.items + queue->bytes.nr - size;
}

void record_queue__reset(struct record_queue *queue)
{
	if (queue->bytes.cap > KEPT_SIZE && queue->bytes.nr < queue->bytes.cap / SMALL_PART)
		record_queue__exit(queue);
	queue->bytes.nr = 0;
}

void record_queue__exit(struct record_queue *queue)
{
	array__exit(&queue->bytes);
}
