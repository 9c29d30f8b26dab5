// SPDX-License-Identifier: GPL-2.0
#include "util/order/ordered-events.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

/* Room for the largest record, which is just under 64 KiB. */
#define CHUNK_ROOM ((size_t)120 * 1024)
#define PREFETCH_AHEAD 32
#define CACHE_LINE ((size_t)64)
#define END_OF_TIME (~0ULL)

struct oe_chunk {
	struct oe_chunk *next_spare;
	size_t nr_users; /* its queued events, plus one while it is being filled */
	size_t nr_held;
	u64 room[CHUNK_ROOM / sizeof(u64)];
};

struct oe_slot {
	struct ordered_event event;
	struct oe_chunk *chunk;
	u64 copy[];
};

void ordered_events__init(struct ordered_events *oe, ordered_events__deliver_t deliver, void *data)
{
	*oe = (struct ordered_events){
		.deliver = deliver,
		.data = data,
		.max_alloc_size = ~0ULL,
		.horizon = END_OF_TIME,
	};
}

static void ordered_events__spare_if_unused(struct ordered_events *oe, struct oe_chunk *chunk)
{
	if (chunk->nr_users || chunk->nr_held)
		return;
	chunk->next_spare = oe->spare_chunks;
	oe->spare_chunks = chunk;
}

static void ordered_events__put_chunk(struct ordered_events *oe, struct oe_chunk *chunk)
{
	if (likely(--chunk->nr_users))
		return;
	ordered_events__spare_if_unused(oe, chunk);
	oe->cur_alloc_size -= sizeof(*chunk);
}

void ordered_events__hold(struct ordered_event *event)
{
	container_of(event, struct oe_slot, event)->chunk->nr_held++;
}

void ordered_events__release(struct ordered_events *oe, struct ordered_event *event)
{
	struct oe_chunk *chunk = container_of(event, struct oe_slot, event)->chunk;

	chunk->nr_held--;
	ordered_events__spare_if_unused(oe, chunk);
}

static void ordered_events__close_chunk(struct ordered_events *oe)
{
	if (oe->chunk)
		ordered_events__put_chunk(oe, oe->chunk);
	oe->chunk = NULL;
	oe->chunk_left = 0;
}

void ordered_events__free(struct ordered_events *oe)
{
	for (size_t i = oe->head; i < oe->keys.nr; i++)
		ordered_events__put_chunk(oe, ((struct oe_slot *)oe->keys.items[i].item)->chunk);
	ordered_events__close_chunk(oe);
	while (oe->spare_chunks) {
		struct oe_chunk *chunk = oe->spare_chunks;

		oe->spare_chunks = chunk->next_spare;
		free(chunk);
	}
	array__exit(&oe->keys);
	array__exit(&oe->scratch);
	oe->head = oe->sorted = oe->nr_events = 0;
}

static bool ordered_events__at_limit(const struct ordered_events *oe)
{
	u64 keys = (u64)oe->nr_events * 2 * sizeof(struct time_key);

	return oe->cur_alloc_size + keys + sizeof(struct oe_chunk) > oe->max_alloc_size;
}

/* Starts a chunk, with keys for as many events as it can hold, so that no sort can fail. */
static noinline int ordered_events__open_chunk(struct ordered_events *oe)
{
	size_t more_keys = CHUNK_ROOM / sizeof(struct oe_slot);
	struct oe_chunk *chunk;

	ordered_events__close_chunk(oe);
	while (oe->nr_events && ordered_events__at_limit(oe)) {
		int ret = ordered_events__flush(oe, OE_FLUSH__HALF);

		if (ret)
			return ret;
	}
	if (array__reserve(&oe->keys, oe->keys.nr + more_keys) ||
	    array__reserve(&oe->scratch, oe->keys.nr - oe->sorted + more_keys))
		return -ENOMEM;

	chunk = oe->spare_chunks;
	if (chunk)
		oe->spare_chunks = chunk->next_spare;
	else
		chunk = malloc(sizeof(*chunk));
	if (!chunk)
		return -ENOMEM;
	chunk->nr_users = 1;
	chunk->nr_held = 0;
	oe->chunk = chunk;
	oe->chunk_left = CHUNK_ROOM;
	oe->cur_alloc_size += sizeof(*chunk);
	return 0;
}

/* Appends @event to the open chunk, which has room for it. */
static __always_inline struct oe_slot *ordered_events__append(struct ordered_events *oe,
							      struct ordered_event event,
							      size_t size)
{
	struct oe_chunk *chunk = oe->chunk;
	struct oe_slot *slot = (void *)((char *)chunk->room + CHUNK_ROOM - oe->chunk_left);
	struct time_key *key = &oe->keys.items[oe->keys.nr++];

	oe->chunk_left -= size;
	if (unlikely(event.timestamp < oe->last_flush))
		oe->nr_unordered_events++;
	oe->max_timestamp = max(likely(oe->nr_events) ? oe->max_timestamp : 0, event.timestamp);
	oe->nr_events++;
	oe->last_queued = event.timestamp;
	chunk->nr_users++;
	*key = (struct time_key){ event.timestamp, slot };
	slot->event = event;
	slot->chunk = chunk;
	return slot;
}

static noinline int ordered_events__queue_in_new_chunk(struct ordered_events *oe,
						       const union perf_event *event, u64 timestamp,
						       u64 file_offset, const char *file_path)
{
	return ordered_events__open_chunk(oe) ?:
		       ordered_events__queue(oe, event, timestamp, file_offset, file_path);
}

static noinline int ordered_events__queue_copy(struct ordered_events *oe,
					       const union perf_event *event, u64 timestamp,
					       u64 file_offset, const char *file_path)
{
	struct ordered_event queued = { timestamp, file_offset, file_path, NULL };
	size_t size = sizeof(struct oe_slot) + round_up((size_t)event->header.size, sizeof(u64));
	struct oe_slot *slot;

	if (unlikely(size > oe->chunk_left))
		return ordered_events__queue_in_new_chunk(oe, event, timestamp, file_offset,
							  file_path);
	slot = ordered_events__append(oe, queued, size);
	slot->event.event = (const void *)slot->copy;
	memcpy(slot->copy, event, event->header.size);
	return 0;
}

/* With all that makes a call kept apart, this saves no registers. */
int ordered_events__queue(struct ordered_events *oe, const union perf_event *event, u64 timestamp,
			  u64 file_offset, const char *file_path)
{
	struct ordered_event queued = { timestamp, file_offset, file_path, event };

	if (unlikely(!timestamp || timestamp == END_OF_TIME))
		return -ETIME;
	if (oe->copy_on_queue)
		return ordered_events__queue_copy(oe, event, timestamp, file_offset, file_path);
	if (unlikely(sizeof(struct oe_slot) > oe->chunk_left))
		return ordered_events__queue_in_new_chunk(oe, event, timestamp, file_offset,
							  file_path);
	ordered_events__append(oe, queued, sizeof(struct oe_slot));
	return 0;
}

static void ordered_events__sort(struct ordered_events *oe)
{
	time_keys__sort(oe->keys.items + oe->head, oe->sorted - oe->head, oe->nr_events,
			oe->scratch.items);
	oe->sorted = oe->keys.nr;
}

u64 ordered_events__first_time(struct ordered_events *oe)
{
	if (!oe->nr_events)
		return 0;
	ordered_events__sort(oe);
	return oe->keys.items[oe->head].time;
}

/* Reclaims the keys of delivered events, once that frees as many as it moves. */
static void ordered_events__compact(struct ordered_events *oe)
{
	if (oe->head < oe->nr_events)
		return;
	memmove(oe->keys.items, oe->keys.items + oe->head, oe->nr_events * sizeof(struct time_key));
	oe->keys.nr = oe->sorted = oe->nr_events;
	oe->head = 0;
}

/* Time order jumps between the runs of all CPUs, which is more than a CPU follows by itself. */
static __always_inline void oe_slot__prefetch(const struct oe_slot *slot)
{
	__builtin_prefetch(slot);
	__builtin_prefetch(slot->copy);
	__builtin_prefetch((const char *)slot->copy + CACHE_LINE);
	__builtin_prefetch((const char *)slot->copy + 2 * CACHE_LINE);
}

static int ordered_events__deliver_until(struct ordered_events *oe, u64 limit)
{
	const struct time_key *key, *end;
	int ret = 0;

	ordered_events__sort(oe);
	end = oe->keys.items + oe->keys.nr;
	for (key = oe->keys.items + oe->head; key < end && key->time <= limit; key++) {
		struct oe_slot *slot = key->item;

		if (end - key > PREFETCH_AHEAD)
			oe_slot__prefetch(key[PREFETCH_AHEAD].item);
		ret = oe->deliver(oe, &slot->event);
		if (unlikely(ret))
			break;
		oe->last_flush = key->time;
		ordered_events__put_chunk(oe, slot->chunk);
	}
	oe->head = key - oe->keys.items;
	oe->nr_events = end - key;
	if (oe->last_queued <= limit)
		oe->last_queued = oe->max_timestamp;
	ordered_events__compact(oe);
	return ret;
}

static int __ordered_events__flush(struct ordered_events *oe, enum oe_flush how, u64 timestamp)
{
	int ret;

	if (!oe->nr_events)
		return 0;

	switch (how) {
	case OE_FLUSH__FINAL:
		oe->next_flush = END_OF_TIME;
		break;
	case OE_FLUSH__TOP:
		oe->next_flush = oe->horizon;
		break;
	case OE_FLUSH__HALF:
		timestamp = ordered_events__first_time(oe);
		oe->next_flush = timestamp + (oe->last_queued - timestamp) / 2;
		break;
	case OE_FLUSH__TIME:
		oe->next_flush = timestamp;
		break;
	case OE_FLUSH__ROUND:
	case OE_FLUSH__NONE:
		break;
	}

	ret = ordered_events__deliver_until(oe, oe->next_flush);
	if (ret)
		return ret;
	if (how == OE_FLUSH__ROUND)
		oe->next_flush = oe->max_timestamp;
	oe->last_flush_type = how;
	return 0;
}

int ordered_events__flush(struct ordered_events *oe, enum oe_flush how)
{
	return __ordered_events__flush(oe, how, 0);
}

int ordered_events__flush_time(struct ordered_events *oe, u64 timestamp)
{
	return __ordered_events__flush(oe, OE_FLUSH__TIME, timestamp);
}
