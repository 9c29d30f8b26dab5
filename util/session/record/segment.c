// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/segment.h"

#include <errno.h>
#include <zstd.h>

/* Records repeat so much that the quickest level shrinks them nearly as well as any. */
#define ZSTD_LEVEL (-1)

int spots__add(struct spots *spots, const struct spot *spot)
{
	if (array__push(spots, *spot))
		return -ENOMEM;
	dso__get(spot->dso);
	return 0;
}

void spots__exit(struct spots *spots)
{
	array__for_each(spot, spots)
		dso__put(spot->dso);
	array__exit(spots);
}

void relic__put(struct relic *relic)
{
	if (!relic || --relic->refs)
		return;
	spots__exit(&relic->spots);
	free(relic);
}

struct segment *segment__new(void)
{
	struct segment *segment = calloc(1, sizeof(*segment));

	if (segment)
		segment->refs = 1;
	return segment;
}

void segment__put(struct segment *segment)
{
	if (!segment || --segment->refs)
		return;
	array__for_each(relic, &segment->relics)
		relic__put(*relic);
	array__exit(&segment->relics);
	spots__exit(&segment->spots);
	array__exit(&segment->records);
	free(segment);
}

void segment__shrink(struct segment *segment, bool compress)
{
	struct bytes *records = &segment->records;
	size_t size = records->nr;
	u8 *packed = compress && size ? malloc(size) : NULL, *exact;

	if (packed)
		size = ZSTD_compress(packed, size - 1, records->items, size, ZSTD_LEVEL);
	/* A copy leaves a large hole for the next segment, where realloc() would leave a sliver. */
	exact = size && !ZSTD_isError(size) ? malloc(size) : NULL;
	if (exact) {
		memcpy(exact, packed ?: records->items, size);
		free(records->items);
		*records = (struct bytes){ .items = exact, .nr = size, .cap = size };
	}
	free(packed);
}

size_t segment__memory(const struct segment *segment)
{
	size_t size = sizeof(*segment) + segment->records.cap +
		      segment->spots.cap * sizeof(struct spot);

	array__for_each(relic, &segment->relics)
		size += sizeof(**relic) + (*relic)->size +
			(*relic)->spots.cap * sizeof(struct spot);
	return size;
}

const void *segment__records(const struct segment *segment, struct bytes *scratch)
{
	const struct bytes *records = &segment->records;

	if (records->nr == segment->size)
		return records->items ?: (const void *)"";
	if (array__reserve(scratch, segment->size) ||
	    ZSTD_decompress(scratch->items, segment->size, records->items, records->nr) !=
		    segment->size)
		return NULL;
	return scratch->items;
}

void put_object_of_map(struct bytes *b, const union perf_event *record, u64 object, u64 time)
{
	size_t start = extra__begin(b, EXTRA_OBJECT, RECORDED_ID(0), time);

	bytes__uleb(b, object);
	bytes__uleb(b, record->mmap.pid);
	bytes__uleb(b, record->mmap.start);
	perf_record__end(b, start);
}

void put_with_trailer(struct bytes *b, const void *record, size_t size,
		      const struct perf_event_attr *attr, u32 index,
		      const struct perf_sample *sample)
{
	size_t start = b->nr;

	bytes__put(b, record, size);
	bytes__put(b, (s32[]){ sample->pid, sample->tid }, sizeof(u64));
	bytes__u64(b, sample->time);
	if (attr->sample_type & PERF_SAMPLE_CPU)
		bytes__put(b, (s32[]){ max(sample->cpu, 0), 0 }, sizeof(u64));
	bytes__u64(b, RECORDED_ID(index));
	perf_record__end(b, start);
}
