// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/stream.h"

#include <linux/kernel.h>
#include <stdint.h>

#include "util/perf/data/swap.h"
#include "util/perf/data/unpack.h"

#define HEADER_SIZE sizeof(struct perf_event_header)
#define RECORD_SIZE_MAX UINT16_MAX
/* PERF_RECORD_COMPRESSED2 of perf 6.16: padded, so it begins with the size of its data. */
#define RECORD_COMPRESSED2 83

#define CUT_SHORT "is cut short"
#define BAD_SIZE "has a record of impossible size"

/* What a step of reading gave, unless it was a negative errno. */
enum step {
	STEP_END,
	STEP_RECORD,
	STEP_AGAIN,
};

int record_stream__init(struct record_stream *stream, struct recording *rec, struct input *in,
			const struct file_layout *layout, struct error *err)
{
	s64 skipped = input__skip(in, layout->data_start, err);

	*stream = (struct record_stream){ .rec = rec, .in = in, .layout = *layout };
	if (skipped < 0)
		return skipped;
	stream->offset = skipped;
	if ((u64)skipped < layout->data_start)
		stream->damage = CUT_SHORT;
	stream->copy = malloc(RECORD_SIZE_MAX);
	return stream->copy ? 0 : error__nomem(err);
}

void record_stream__exit(struct record_stream *stream)
{
	unpack__delete(stream->unpack);
	free(stream->copy);
}

static int record_stream__stop(struct record_stream *stream, const char *damage)
{
	stream->damage = damage;
	return STEP_END;
}

static struct perf_event_header record_stream__header(const struct record_stream *stream,
						      const void *bytes)
{
	struct perf_event_header header;

	memcpy(&header, bytes, sizeof(header));
	if (unlikely(stream->rec->swap)) {
		header.type = bswap_32(header.type);
		header.misc = bswap_16(header.misc);
		header.size = bswap_16(header.size);
	}
	return header;
}

/* Returns the record at @bytes, in place if it is fit for use there. */
static const union perf_event *record_stream__present(struct record_stream *stream,
						      struct perf_event_header header,
						      const void *bytes)
{
	if (likely(!stream->rec->swap && !((uintptr_t)bytes % sizeof(u64))))
		return bytes;
	memcpy(stream->copy, bytes, header.size);
	stream->copy->header = header;
	if (stream->rec->swap && header.type < PERF_RECORD_USER_TYPE_START)
		perf_event__swap_body(stream->copy, stream->rec->evlist);
	return stream->copy;
}

static int record_stream__unpack_failed(struct record_stream *stream, int code, struct error *err)
{
	if (code == -EBADMSG)
		return record_stream__stop(stream, "has corrupt compressed data");
	if (code == -ENOMEM)
		return error__nomem(err);
	error__set(err, code, "%s unpacks to more than %d times its size", input__name(stream->in),
		   UNPACK_RATIO_MAX);
	return error__fix(err, "If it is a real recording, make it again without -z.");
}

/* Takes a record out of the compressed data, or returns STEP_AGAIN if that needs more. */
static int record_stream__next_unpacked(struct record_stream *stream,
					const union perf_event **record, struct error *err)
{
	struct perf_event_header header = { .size = HEADER_SIZE };
	const void *bytes;
	ssize_t got = unpack__peek(stream->unpack, HEADER_SIZE, &bytes);

	if (got >= header.size) {
		header = record_stream__header(stream, bytes);
		if (header.size < HEADER_SIZE)
			return record_stream__stop(stream, BAD_SIZE);
		got = unpack__peek(stream->unpack, header.size, &bytes);
	}
	if (got < 0)
		return record_stream__unpack_failed(stream, got, err);
	if (got < header.size)
		return STEP_AGAIN;
	unpack__consume(stream->unpack, header.size);
	*record = record_stream__present(stream, header, bytes);
	return STEP_RECORD;
}

static bool is_compressed(u32 type)
{
	return type == PERF_RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

static bool is_special(u32 type)
{
	return is_compressed(type) || type == PERF_RECORD_AUXTRACE ||
	       type == PERF_RECORD_HEADER_TRACING_DATA;
}

/* Moves @body to the compressed data in it, and gives its @size. Returns whether all is there. */
static bool find_piece(u32 type, struct cursor *body, u64 *size)
{
	u64 stated = type == RECORD_COMPRESSED2 ? cursor__u64(body) : cursor__left(body);

	*size = min_t(u64, stated, cursor__left(body));
	return !cursor__overrun(body) && stated == *size;
}

/* Offers the pool the compressed records that have been read into the input's window already. */
static int record_stream__offer_ahead(struct record_stream *stream, struct error *err)
{
	u64 start = input__offset(stream->in), at = max(start, stream->offered_until), end, size;
	const void *window;
	ssize_t got = input__peek(stream->in, 0, &window, err);

	if (got < 0)
		return got;
	for (end = min(start + got, stream->layout.data_end); at + HEADER_SIZE <= end;) {
		const u8 *bytes = (const u8 *)window + (at - start);
		struct perf_event_header header = record_stream__header(stream, bytes);
		struct cursor body;

		if (header.size < HEADER_SIZE || header.size > end - at)
			break;
		body = recording__cursor(stream->rec, bytes + HEADER_SIZE,
					 header.size - HEADER_SIZE);
		if (is_special(header.type)) {
			if (!is_compressed(header.type) || !find_piece(header.type, &body, &size))
				break;
			if (unpack__offer(stream->unpack, stream->pool, body.pos, size))
				return error__nomem(err);
		}
		at += header.size;
	}
	stream->offered_until = at;
	return STEP_AGAIN;
}

/* Starts on the @body of a compressed record. Of one that is cut, the whole blocks are good. */
static int record_stream__feed(struct record_stream *stream, u32 type, struct cursor body,
			       struct error *err)
{
	u64 size;

	if (!find_piece(type, &body, &size) && !stream->damage)
		return record_stream__stop(stream, BAD_SIZE);
	if (!stream->unpack)
		stream->unpack = unpack__new();
	if (!stream->unpack || unpack__feed(stream->unpack, body.pos, size))
		return error__nomem(err);
	return stream->pool ? record_stream__offer_ahead(stream, err) : STEP_AGAIN;
}

/* Deals with the bytes that follow a record, whose @body begins with their number. */
static int record_stream__take_payload(struct record_stream *stream, u32 type, struct cursor body,
				       struct error *err)
{
	u64 size = type == PERF_RECORD_AUXTRACE ? cursor__u64(&body) : cursor__u32(&body);
	const void *bytes;
	s64 got;

	if (cursor__overrun(&body) || size > stream->layout.data_end - input__offset(stream->in))
		return record_stream__stop(stream, BAD_SIZE);
	if (type == PERF_RECORD_HEADER_TRACING_DATA && size <= INPUT_PEEK_MAX) {
		got = input__peek(stream->in, size, &bytes, err);
		if (got < 0)
			return got;
		if ((u64)got >= size && recording__read_feature(stream->rec, FEATURE_TRACING_DATA,
								cursor__of(bytes, size), err))
			return error__code(err);
	}
	got = input__skip(stream->in, size, err);
	if (got < 0)
		return got;
	return (u64)got < size ? record_stream__stop(stream, CUT_SHORT) : STEP_AGAIN;
}

/* Takes a record of which @got bytes are there, that may be cut or more than it seems. */
static int record_stream__take_special(struct record_stream *stream,
				       struct perf_event_header header, const u8 *bytes, size_t got,
				       struct error *err)
{
	size_t size = min_t(size_t, got, header.size);
	struct cursor body = recording__cursor(stream->rec, bytes + HEADER_SIZE,
					       size - HEADER_SIZE);

	input__consume(stream->in, size);
	if (size < header.size)
		stream->damage = CUT_SHORT;
	else
		stream->rec->nr_own[header.type]++;
	if (is_compressed(header.type))
		return record_stream__feed(stream, header.type, body, err);
	return stream->damage ? STEP_END :
				record_stream__take_payload(stream, header.type, body, err);
}

static int record_stream__next_in_file(struct record_stream *stream,
				       const union perf_event **record, struct error *err)
{
	struct perf_event_header header;
	const void *bytes;
	ssize_t got;
	u64 left;

	if (stream->damage)
		return STEP_END;
	stream->offset = input__offset(stream->in);
	left = stream->layout.data_end - stream->offset;
	if (!left)
		return STEP_END;
	got = input__peek(stream->in, HEADER_SIZE, &bytes, err);
	if (got < 0)
		return got;
	if (!got && stream->layout.data_end == DATA_UNTIL_EOF)
		return STEP_END;
	if (got < (ssize_t)HEADER_SIZE)
		return record_stream__stop(stream, CUT_SHORT);

	header = record_stream__header(stream, bytes);
	if (header.size < HEADER_SIZE || header.size > left)
		return record_stream__stop(stream, BAD_SIZE);
	if (got < header.size)
		got = input__peek(stream->in, header.size, &bytes, err);
	if (got < 0)
		return got;
	if (unlikely(got < header.size || is_special(header.type)))
		return record_stream__take_special(stream, header, bytes, got, err);
	input__consume(stream->in, header.size);
	*record = record_stream__present(stream, header, bytes);
	if (*record == bytes && !(header.size % sizeof(u64))) {
		stream->ahead = (const u8 *)bytes + header.size;
		stream->nr_ahead = min_t(u64, got, left) - header.size;
		stream->ahead_offset = input__offset(stream->in);
	}
	return STEP_RECORD;
}

/* Why the stream has ended early, or NULL if it has not. */
static const char *record_stream__damage(struct record_stream *stream)
{
	const void *bytes;

	if (stream->layout.unfinished)
		return "was not finished by its recorder, and ends";
	if (stream->damage)
		return stream->damage;
	if (stream->unpack && unpack__peek(stream->unpack, 0, &bytes))
		return "ends within a compressed record";
	return input__damage(stream->in) ? "ends" : NULL;
}

static void record_stream__report_end(struct record_stream *stream)
{
	const char *damage = record_stream__damage(stream), *gzip = input__damage(stream->in);

	if (!damage)
		return;
	stream->rec->damaged = true;
	notes__add(stream->rec->notes,
		   "%s %s at byte %llu%s%s; the result covers the records before that",
		   input__name(stream->in), damage, (unsigned long long)stream->offset,
		   gzip ? ", as " : "", gzip ?: "");
}

int record_stream__next_slowly(struct record_stream *stream, const union perf_event **record,
			       struct error *err)
{
	int step;

	input__consume(stream->in, stream->nr_taken);
	stream->nr_ahead = stream->nr_taken = 0;
	do {
		step = stream->unpack ? record_stream__next_unpacked(stream, record, err) :
					STEP_AGAIN;
		if (step == STEP_AGAIN)
			step = record_stream__next_in_file(stream, record, err);
	} while (step == STEP_AGAIN);

	if (step == STEP_END)
		record_stream__report_end(stream);
	return step;
}
