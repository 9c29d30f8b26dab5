/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_SEGMENT_H
#define XTOP_SESSION_RECORD_SEGMENT_H

#include <stdatomic.h>

#include "util/base/extent.h"
#include "util/event/sample.h"
#include "util/sched/event.h"
#include "util/session/record/run-state.h"
#include "util/symbol/name-writer.h"

/* Each holds a reference to its dso. */
struct spots {
	struct spot *items;
	size_t nr;
	size_t cap;
};

/* Returns 0 or -ENOMEM. */
int spots__add(struct spots *spots, const struct spot *spot);
void spots__exit(struct spots *spots);

/*
 * Something that goes on mattering once its segment has gone: a record of a task or a map,
 * or what a thread was last seen doing. It is counted, by one thread at a time.
 */
struct relic {
	u32 refs;
	u32 size;
	u64 serial; /* grows with time */
	u64 object; /* of a mapping */
	struct spots spots;
	u64 data[]; /* a record without its trailer, or a struct doing */
};

/* The type in its header is 0, which no record has. */
struct doing {
	struct perf_event_header header;
	struct sched_event found; /* how is SCHED_UNTOLD if that is not known */
	u64 words[];		  /* its stack */
};

void relic__put(struct relic *relic);

/*
 * A short stretch of a run, as the records of a perf.data. The transcriber fills it, and after
 * that it does not change, apart from its relics, which belong to the tape. It is counted.
 */
struct segment {
	atomic_uint refs;
	struct extent extent;
	struct extent samples;
	struct run_state state; /* at its start */
	u64 cpu_ns;		/* that the samples of a clock stand for */
	struct bytes records;
	size_t size; /* of the records; they are compressed if that is more than they take */
	struct spots spots;
	ARRAY(struct relic *) relics;
};

struct segment *segment__new(void);
void segment__put(struct segment *segment);

/* Gives back spare room, and if asked compresses the records. That may fail without harm. */
void segment__shrink(struct segment *segment, bool compress);
size_t segment__memory(const struct segment *segment);

/* Its @size bytes of records, which may be in @scratch; or NULL without memory. */
const void *segment__records(const struct segment *segment, struct bytes *scratch);

/* Appends the extra that says of which @object the mapping in @record is. */
void put_object_of_map(struct bytes *b, const union perf_event *record, u64 object, u64 time);

/* Appends the first @size bytes of @record, and a trailer of the event with @attr and @index. */
void put_with_trailer(struct bytes *b, const void *record, size_t size,
		      const struct perf_event_attr *attr, u32 index,
		      const struct perf_sample *sample);

#endif /* XTOP_SESSION_RECORD_SEGMENT_H */
