/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_STREAM_H
#define XTOP_PERF_DATA_STREAM_H

#include "util/perf/data/file-header.h"

/*
 * Cuts the data of one file into records. It unpacks the compressed ones, and takes
 * care of the two kinds that are followed by more bytes than their size says. It
 * borrows the input and the recording.
 */
struct record_stream {
	struct recording *rec;
	struct input *in;
	struct file_layout layout;
	struct unpack *unpack;
	struct pool *pool;	/* that unpacks ahead, or NULL; the owner may set it */
	u64 offered_until;	/* the offset up to which the pool has been told of the data */
	union perf_event *copy; /* for a record that has to be aligned or swapped */
	u64 offset;		/* of the latest record, or of the compressed one around it */
	const char *damage;	/* what is wrong at @offset; nothing is read beyond it */
	/* What is in the input's window after the latest record, if that needed no work. */
	const u8 *ahead;
	size_t nr_ahead;
	size_t nr_taken; /* from there, and not yet consumed */
	u64 ahead_offset;
};

int record_stream__init(struct record_stream *stream, struct recording *rec, struct input *in,
			const struct file_layout *layout, struct error *err);
void record_stream__exit(struct record_stream *stream);

int record_stream__next_slowly(struct record_stream *stream, const union perf_event **record,
			       struct error *err);

/*
 * Returns 1 and the next record, which is aligned to 8 and valid until the next call.
 * A kernel record is in our byte order; of perf's own records, only the header is.
 * Returns 0 at the end, once, having marked the recording if that came early.
 */
static inline int record_stream__next(struct record_stream *stream, const union perf_event **record,
				      struct error *err)
{
	size_t taken = stream->nr_taken, left = stream->nr_ahead - taken;
	const struct perf_event_header *header;

	if (unlikely(left < sizeof(*header)))
		return record_stream__next_slowly(stream, record, err);
	header = (const void *)(stream->ahead + taken);
	if (unlikely(header->type >= PERF_RECORD_USER_TYPE_START || !header->size ||
		     header->size > left || header->size % sizeof(u64)))
		return record_stream__next_slowly(stream, record, err);
	stream->offset = stream->ahead_offset + taken;
	stream->nr_taken = taken + header->size;
	*record = (const union perf_event *)header;
	return 1;
}

#endif /* XTOP_PERF_DATA_STREAM_H */
