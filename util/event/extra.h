/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_EXTRA_H
#define XTOP_EVENT_EXTRA_H

#include <perf/event.h>

#include "util/base/bytes.h"
#include "util/base/cursor.h"

/*
 * What xtop's recordings hold beyond perf's own records. perf stops at a record of an
 * unknown type, but passes over a PERF_RECORD_EVENT_UPDATE of an unknown kind, so each
 * extra is one of those. Documentation/recordings.md states the format.
 */
#define EXTRA_MAGIC 0x706f7478 /* "xtop" */
#define EXTRA_VERSION 1

/* The numbers are those in files. */
enum extra_kind {
	EXTRA_HEAD = 1,
	EXTRA_EVENT = 2,
	EXTRA_END = 3,
	EXTRA_NAMES = 4,
	EXTRA_OBJECT = 5,
	EXTRA_STATE = 6,
	EXTRA_SCHED = 7,
	EXTRA_PROBE = 8,
	EXTRA_SHED = 9,
	EXTRA_READING = 10,
};

/* The flags of EXTRA_EVENT. */
#define EXTRA_EVENT_FOR_WAITS 1
#define EXTRA_EVENT_UNWOUND 2

/* A record has at most 64 KiB. */
#define EXTRA_BODY_MAX 65000

/* The sample id of the event with @index in a recording of ours. */
#define RECORDED_ID(index) ((u64)(index) + 1)

struct extra {
	u32 version;
	u32 kind;
	u64 id;
	u64 time; /* 0 for that of the record before it */
	struct cursor body;
};

/* Whether @record is an extra, in either byte order and of any version. If so it fills @extra. */
bool extra__parse(struct extra *extra, const union perf_event *record);

/* These start a record in @b, and return its offset for perf_record__end(). */
size_t extra__begin(struct bytes *b, enum extra_kind kind, u64 id, u64 time);

static inline size_t perf_record__begin(struct bytes *b, u32 type, u16 misc)
{
	const struct perf_event_header header = { .type = type, .misc = misc };
	size_t start = b->nr;

	bytes__put(b, &header, sizeof(header));
	return start;
}

/* Pads the record and writes its size, which the caller has kept under 64 KiB. */
static inline void perf_record__end(struct bytes *b, size_t start)
{
	u16 size;

	bytes__align(b, start);
	size = b->nr - start;
	if (!b->failed)
		memcpy(b->items + start + offsetof(struct perf_event_header, size), &size,
		       sizeof(size));
}

#endif /* XTOP_EVENT_EXTRA_H */
