/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_READER_PPROF_FILE_H
#define XTOP_PROFILE_READER_PPROF_FILE_H

#include "util/base/array.h"
#include "util/base/cursor.h"
#include "util/base/input.h"
#include "util/output/protobuf.h"
#include "util/profile/pprof-fields.h"

/* The most strings, and the most mappings, functions, locations and sample types, of one file. */
#define PPROF_ITEMS_MAX (1U << 24)

/*
 * The fields of a profile.proto, sorted by their number and not yet decoded. They come in
 * any order, and the strings that all others refer to are usually last, so all is kept.
 * One thread at a time.
 */
struct pprof_file {
	struct pprof_field {
		ARRAY(u8) bytes; /* each message after its size; or each string before a NUL */
		size_t nr;
		u64 number; /* of a field that is one */
	} fields[PROFILE_DEFAULT_SAMPLE_TYPE + 1];
	ARRAY(u32) strings; /* where each begins */
	const char *flaw;   /* the first thing found wrong with it since it was loaded, or NULL */
};

/* Fills a zeroed @file with the whole of @in. Call pprof_file__exit() either way. */
int pprof_file__load(struct pprof_file *file, struct input *in, struct error *err);
void pprof_file__exit(struct pprof_file *file);

/* Notes a @flaw unless there is one, and returns -EBADMSG. */
int pprof_file__reject(struct pprof_file *file, const char *flaw);

/* Fails with the flaw of the file that was read from @in. */
int pprof_file__explain(const struct pprof_file *file, const struct input *in, struct error *err);

/* An @index that is out of range is a flaw, and gives "". */
const char *pprof_file__string(struct pprof_file *file, u64 index);

/* Fills @numbers, by field, with those of the fields of @message below @nr. The others are 0. */
void pprof_file__decode(struct pprof_file *file, struct cursor message, u64 *numbers, size_t nr);

struct wire_field {
	u64 id;
	bool is_delimited;
	u64 number;	       /* unless it is delimited */
	struct cursor content; /* if it is */
};

/* Takes the next field of @message. At its end, or at a flaw, it returns false. */
static __always_inline bool pprof_file__next(struct pprof_file *file, struct cursor *message,
					     struct wire_field *field)
{
	u64 tag;

	if (!cursor__left(message))
		return false;
	tag = cursor__uleb(message);
	*field = (struct wire_field){ .id = tag >> 3,
				      .is_delimited = (tag & 7) == PROTOBUF_DELIMITED };
	if (field->is_delimited)
		field->content = cursor__slice(message, cursor__uleb(message));
	else if ((tag & 7) == PROTOBUF_VARINT)
		field->number = cursor__uleb(message);
	else if ((tag & 7) == PROTOBUF_FIXED64 || (tag & 7) == PROTOBUF_FIXED32)
		cursor__bytes(message, (tag & 7) == PROTOBUF_FIXED64 ? 8 : 4);
	else
		cursor__fail(message);
	if (unlikely(cursor__overrun(message)))
		pprof_file__reject(file, "a message is malformed");
	return !cursor__overrun(message);
}

/* Takes the next message of a field of the file from @rest. Past the last it returns false. */
static inline bool pprof_file__next_message(const struct pprof_file *file, struct cursor *rest,
					    struct cursor *message)
{
	*message = cursor__slice(rest, cursor__uleb(rest));
	return !cursor__overrun(rest) && !file->flaw;
}

/* Visits each @message of the field @id, until the file has a flaw. */
#define pprof_file__for_each(message, file, id)                                                 \
	for (struct cursor message, message##_rest = cursor__of((file)->fields[id].bytes.items, \
								(file)->fields[id].bytes.nr);   \
	     pprof_file__next_message(file, &message##_rest, &message);)

#endif /* XTOP_PROFILE_READER_PPROF_FILE_H */
