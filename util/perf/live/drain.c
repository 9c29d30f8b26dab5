// SPDX-License-Identifier: GPL-2.0
/* Moves records from the kernel's rings to a queue. */
#include <linux/kernel.h>
#include <string.h>

#include "util/base/clock.h"
#include "util/event/private-records.h"
#include "util/perf/live/rings.h"

/* Marks the records from @offset on, if the @room that they left might not have held another. */
static int mark_if_full(struct record_queue *queue, size_t offset, u64 room, u64 largest, int cpu)
{
	const union perf_event *record;
	struct ring_full_record *mark;

	while ((record = record_queue__next(queue, &offset)))
		largest = max_t(u64, largest, record->header.size);
	if (room >= 2 * largest)
		return 0;
	mark = record_queue__append(queue, sizeof(*mark));
	if (!mark)
		return -ENOMEM;
	*mark = (struct ring_full_record){
		.head.header = { .type = XTOP_RECORD_RING_FULL, .size = sizeof(*mark) },
		.until = clock__now(),
		.cpu = cpu,
	};
	return 0;
}

struct ring_data {
	const u8 *bytes;
	u64 size;
};

static void ring_data__copy(struct ring_data data, void *to, u64 position, u64 len)
{
	u64 start = position & (data.size - 1), before_wrap = min(len, data.size - start);

	memcpy(to, data.bytes + start, before_wrap);
	memcpy((u8 *)to + before_wrap, data.bytes, len - before_wrap);
}

static u64 ring_data__word(struct ring_data data, u64 position)
{
	return *(const u64 *)(data.bytes + (position & (data.size - 1)));
}

/* Whether to leave out the sample at @position. Its period then goes to the next that is kept. */
static bool ring__skips(struct ring *ring, struct ring_data data, u64 position,
			struct thinning *thinning)
{
	if (ring->nr_skipped + 1 >= thinning->one_in)
		return false;
	ring->nr_skipped++;
	ring->skipped_period += ring_data__word(data, position + thinning->period_at);
	return true;
}

static void ring__carry_over(struct ring *ring, u64 *sample, struct thinning *thinning)
{
	sample[thinning->period_at / sizeof(u64)] += ring->skipped_period;
	thinning->nr_skipped += ring->nr_skipped;
	ring->skipped_period = ring->nr_skipped = 0;
}

/*
 * The kernel sets aside the whole of a copy, and fills it only up to the top of the stack.
 * Such a sample ends in the size, the bytes, and how many of them are filled.
 */
static u64 *ring_data__append_trimmed(struct ring_data data, u64 position,
				      struct perf_event_header header, u64 copy,
				      struct record_queue *queue)
{
	u64 size_at = header.size - copy - 2 * sizeof(u64), filled = 0, spare = 0, *kept;

	if (copy && header.type == PERF_RECORD_SAMPLE && size_at < header.size &&
	    ring_data__word(data, position + size_at) == copy) {
		filled = ring_data__word(data, position + header.size - sizeof(u64));
		if (filled < copy)
			spare = round_down(copy - (filled ?: 1), sizeof(u64));
	}
	header.size -= spare;
	kept = record_queue__append(queue, header.size);
	if (!kept)
		return NULL;
	ring_data__copy(data, kept, position, header.size);
	if (spare) {
		memcpy(kept, &header, sizeof(header));
		kept[size_at / sizeof(u64)] -= spare;
		kept[header.size / sizeof(u64) - 1] = filled;
	}
	return kept;
}

/* For records that cannot all be copied as they are. @thinning may be NULL. */
static int ring__append_each(struct ring *ring, struct ring_data data, u64 head, u64 copy,
			     struct thinning *thinning, struct record_queue *queue)
{
	struct perf_event_header header;

	for (u64 tail = ring->control->data_tail; tail < head; tail += header.size) {
		bool is_thinned;
		u64 *kept;

		ring_data__copy(data, &header, tail, sizeof(header));
		is_thinned = thinning && header.type == PERF_RECORD_SAMPLE;
		if (is_thinned && ring__skips(ring, data, tail, thinning))
			continue;
		kept = ring_data__append_trimmed(data, tail, header, copy, queue);
		if (!kept)
			return -ENOMEM;
		if (is_thinned)
			ring__carry_over(ring, kept, thinning);
	}
	return 0;
}

static int ring_data__append(struct ring_data data, u64 tail, u64 head, struct record_queue *queue)
{
	void *room = record_queue__append(queue, head - tail);

	if (room)
		ring_data__copy(data, room, tail, head - tail);
	return room ? 0 : -ENOMEM;
}

static int rings__drain_one(struct rings *rings, struct cpu_rings *cpu, enum ring_kind kind,
			    struct record_queue *queue)
{
	struct ring *ring = &cpu->ring[kind];
	struct perf_event_mmap_page *control = ring->control;
	bool thins = kind == RING_SAMPLES && (rings->thinning.one_in > 1 || ring->nr_skipped);
	const struct ring_data data = { (const u8 *)control + control->data_offset,
					rings->size[kind] };
	u64 head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	u64 tail = control->data_tail, room = data.size - (head - tail);
	u64 copy = rings->large_copy[kind];
	size_t offset = record_queue__size(queue);

	rings->were_full[kind] |= room <= USHRT_MAX;
	if (room <= min_t(u64, USHRT_MAX, data.size / 2))
		rings->just_full |= 1U << kind;
	if (head == tail)
		return 0;
	if (copy || thins ? ring__append_each(ring, data, head, copy,
					      thins ? &rings->thinning : NULL, queue) :
			    ring_data__append(data, tail, head, queue))
		return -ENOMEM;
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
	if (kind != RING_WAITS || room > USHRT_MAX)
		return 0;
	return mark_if_full(queue, offset, room, copy, cpu->cpu);
}

int rings__drain(struct rings *rings, enum ring_kind kind, struct record_queue *queue)
{
	int nr = rings->kinds & 1U << kind ? rings->nr : 0, ret = 0;

	for (int i = 0; !ret && i < nr; i++)
		ret = rings__drain_one(rings, &rings->cpus[i], kind, queue);
	return ret;
}
