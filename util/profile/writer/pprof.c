// SPDX-License-Identifier: GPL-2.0
/*
 * The fields of a message may come in any order, so this is one pass over the
 * samples. Strings, mappings, functions and locations are written when first used.
 *
 * Scrapers that subtract one profile from the next know a stack by its addresses alone.
 * A frame stands for many instructions, in any number of processes, so its address is a
 * hash of how it reads, within a range that is a hash of its object's name.
 */
#include "util/profile/writer/pprof.h"

#include <errno.h>
#include <limits.h>
#include <zlib.h>

#include "util/base/hash.h"
#include "util/base/intern.h"
#include "util/base/text.h"
#include "util/output/protobuf.h"
#include "util/profile/pprof-fields.h"

/* Room for any message that holds only numbers. */
#define SMALL_MESSAGE_MAX (10 * PROTOBUF_FIELD_MAX)
#define LABELS_MAX (6 * SMALL_MESSAGE_MAX)
/* The most frames in one location; a longer chain of inlined calls is split. */
#define INLINE_DEPTH_MAX 64
/* The ranges of objects lie from here to twice this. Below it is code of no known object. */
#define OBJECTS_START (1ULL << 62)
#define OBJECT_SIZE (1ULL << 44)
#define CHUNK_SIZE 65536
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define GZIP_MEMORY_LEVEL 8
/* Even the fastest deflate costs ten times the encoding, so what follows this much is stored. */
#define DEFLATED_BYTES_MAX (2 << 20)

struct pprof {
	const struct profile *profile;
	const struct frames *frames;
	FILE *out;
	bool failed; /* for want of memory; it stays set */
	z_stream gzip;
	ARRAY(u8) pending;
	struct intern strings;
	struct intern mappings;	 /* by the pointers of dso and build id */
	struct intern functions; /* by the pointers of name and file */
	struct intern locations; /* by frame ids */
	u32 *location_of_frame;	 /* a short cut for locations of one frame */
	u32 labelled_origin;	 /* whose labels these are, plus 1 */
	u8 labels[LABELS_MAX];
	size_t labels_size;
};

static void pprof__deflate(struct pprof *pprof, int flush)
{
	z_stream *gzip = &pprof->gzip;
	u8 chunk[CHUNK_SIZE];

	gzip->next_out = chunk;
	gzip->avail_out = sizeof(chunk);
	/* A change of level that finds no room for its output is tried again next time. */
	if (gzip->total_in > DEFLATED_BYTES_MAX)
		deflateParams(gzip, Z_NO_COMPRESSION, Z_DEFAULT_STRATEGY);
	gzip->next_in = pprof->pending.items;
	gzip->avail_in = pprof->pending.nr;
	for (bool full = true; full;) {
		deflate(gzip, flush);
		fwrite(chunk, 1, sizeof(chunk) - gzip->avail_out, pprof->out);
		full = !gzip->avail_out;
		gzip->next_out = chunk;
		gzip->avail_out = sizeof(chunk);
	}
	pprof->pending.nr = 0;
}

/* Makes room for a field with @size bytes of content, and returns where it goes, or NULL. */
static u8 *pprof__reserve(struct pprof *pprof, size_t size)
{
	if (pprof->pending.nr >= CHUNK_SIZE)
		pprof__deflate(pprof, Z_NO_FLUSH);
	if (array__reserve(&pprof->pending, pprof->pending.nr + PROTOBUF_FIELD_MAX + size)) {
		pprof->failed = true;
		return NULL;
	}
	return pprof->pending.items + pprof->pending.nr;
}

static void pprof__put_bytes(struct pprof *pprof, int field, const u8 *start, const u8 *end)
{
	u8 *pos = pprof__reserve(pprof, end - start);

	if (pos)
		pprof->pending.nr += protobuf__bytes(pos, field, start, end) - pos;
}

static void pprof__put_number(struct pprof *pprof, int field, u64 value)
{
	u8 *pos = pprof__reserve(pprof, 0);

	if (pos)
		pprof->pending.nr += protobuf__number(pos, field, value) - pos;
}

/* Sets @id to that of @key, counted from 1. Returns whether it is new. */
static bool pprof__identify(struct pprof *pprof, struct intern *table, const void *key, size_t size,
			    u32 *id)
{
	bool added = false;
	s64 index = intern__add(table, key, size, &added);

	pprof->failed |= index < 0;
	*id = index + 1;
	return index >= 0 && added;
}

/* Strings must be UTF-8, and pprof prints them as they are, so they are made safe. */
static u32 pprof__string(struct pprof *pprof, const char *text)
{
	size_t len = text ? strlen(text) : 0, size = 4 * len + 1;
	char *safe;
	u32 id;

	if (!pprof__identify(pprof, &pprof->strings, text ?: "", len, &id))
		return id - 1;
	safe = malloc(size);
	if (safe) {
		text__fit(safe, size, text ?: "", INT_MAX / 2);
		pprof__put_bytes(pprof, PROFILE_STRING_TABLE, (u8 *)safe, (u8 *)strchr(safe, '\0'));
	}
	pprof->failed |= !safe;
	free(safe);
	return id - 1;
}

static u64 hash_text(u64 hash, const char *text)
{
	return hash__u64(hash * HASH_ODD_A + hash__bytes(text ?: "", strlen(text ?: "")));
}

static u64 object_start(const char *dso)
{
	return dso ? OBJECTS_START | (hash_text(0, dso) % OBJECTS_START & -OBJECT_SIZE) : 0;
}

/* A mapping that claims all four kinds of symbol information is never symbolised again. */
static u32 pprof__mapping(struct pprof *pprof, const struct frame *frame)
{
	const char *dso = frame->dso, *key[] = { dso, frame->build_id };
	u8 message[SMALL_MESSAGE_MAX], *pos = message;
	u32 id;

	if (!pprof__identify(pprof, &pprof->mappings, key, sizeof(key), &id))
		return id;
	pos = protobuf__number(pos, MAPPING_ID, id);
	pos = protobuf__number(pos, MAPPING_START, object_start(dso));
	pos = protobuf__number(pos, MAPPING_LIMIT,
			       dso ? object_start(dso) + OBJECT_SIZE : OBJECTS_START);
	pos = protobuf__number(pos, MAPPING_FILENAME, pprof__string(pprof, dso));
	pos = protobuf__number(pos, MAPPING_BUILD_ID, pprof__string(pprof, frame->build_id));
	for (int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		pos = protobuf__number(pos, field, true);
	pprof__put_bytes(pprof, PROFILE_MAPPING, message, pos);
	return id;
}

/* There is no system name, since pprof would shorten a name that equals it. */
static u32 pprof__function(struct pprof *pprof, const struct frame *frame)
{
	const char *key[] = { frame->function, frame->file };
	u8 message[SMALL_MESSAGE_MAX], *pos = message;
	u32 id;

	if (!pprof__identify(pprof, &pprof->functions, key, sizeof(key), &id))
		return id;
	pos = protobuf__number(pos, FUNCTION_ID, id);
	pos = protobuf__number(pos, FUNCTION_NAME, pprof__string(pprof, frame->function));
	pos = protobuf__number(pos, FUNCTION_FILENAME, pprof__string(pprof, frame->file));
	pprof__put_bytes(pprof, PROFILE_FUNCTION, message, pos);
	return id;
}

/* Go's frames have no object, and an address of their own. */
static u64 pprof__address(const struct pprof *pprof, const u32 *frames, u32 nr)
{
	const struct frame *outer = frames__at(pprof->frames, frames[nr - 1]);
	u64 hash = 0;

	if (!outer->dso && outer->address)
		return outer->address;
	for (u32 i = 0; i < nr; i++) {
		const struct frame *frame = frames__at(pprof->frames, frames[i]);

		hash = hash_text(hash_text(hash + frame->line, frame->function), frame->file);
	}
	return object_start(outer->dso) + (hash % OBJECT_SIZE | 1);
}

/* @frames are inlined calls and, last, the function that holds their code. */
static u32 pprof__location(struct pprof *pprof, const u32 *frames, u32 nr)
{
	const struct frame *outer = frames__at(pprof->frames, frames[nr - 1]);
	u8 message[(1 + INLINE_DEPTH_MAX) * SMALL_MESSAGE_MAX], *pos = message;
	u32 id;

	if (!pprof__identify(pprof, &pprof->locations, frames, nr * sizeof(*frames), &id))
		return id;
	pos = protobuf__number(pos, LOCATION_ID, id);
	pos = protobuf__number(pos, LOCATION_MAPPING_ID, pprof__mapping(pprof, outer));
	pos = protobuf__number(pos, LOCATION_ADDRESS, pprof__address(pprof, frames, nr));
	for (u32 i = 0; i < nr; i++) {
		const struct frame *frame = frames__at(pprof->frames, frames[i]);
		u8 line[SMALL_MESSAGE_MAX], *end = line;

		end = protobuf__number(end, LINE_FUNCTION_ID, pprof__function(pprof, frame));
		end = protobuf__number(end, LINE_LINE, frame->line);
		pos = protobuf__bytes(pos, LOCATION_LINE, line, end);
	}
	pprof__put_bytes(pprof, PROFILE_LOCATION, message, pos);
	if (!(frames__at(pprof->frames, frames[0])->flags & FRAME_INLINED))
		pprof->location_of_frame[frames[0]] = id;
	return id;
}

static u8 *pprof__pack_locations(struct pprof *pprof, const struct profile_sample *sample, u8 *pos)
{
	for (u32 i = 0, nr; i < sample->depth; i += nr) {
		const u32 *frames = sample->frames + i;
		u32 id = pprof->location_of_frame[frames[0]];

		nr = 1;
		while (!id && nr < INLINE_DEPTH_MAX && i + nr < sample->depth &&
		       frames__at(pprof->frames, frames[nr - 1])->flags & FRAME_INLINED)
			nr++;
		pos = protobuf__varint(pos, id ?: pprof__location(pprof, frames, nr));
	}
	return pos;
}

/* Adds a label of @text, or else of @number unless that is negative. */
static u8 *pprof__label(struct pprof *pprof, u8 *pos, const char *key, const char *text, s32 number)
{
	u8 label[SMALL_MESSAGE_MAX], *end = label;

	if (text ? !text[0] : number < 0)
		return pos;
	end = protobuf__number(end, LABEL_KEY, pprof__string(pprof, key));
	if (text) {
		end = protobuf__number(end, LABEL_STR, pprof__string(pprof, text));
	} else {
		/* Without a unit, pprof takes a label of 0 for no label. */
		end = protobuf__number(end, LABEL_NUM, number);
		end = protobuf__number(end, LABEL_NUM_UNIT, pprof__string(pprof, key));
	}
	return protobuf__bytes(pos, SAMPLE_LABEL, label, end);
}

static void pprof__label_origin(struct pprof *pprof, u32 id)
{
	const struct origin *origin = profile__origin(pprof->profile, id);
	u8 *pos = pprof->labels;

	pos = pprof__label(pprof, pos, "name", origin->name, -1);
	pos = pprof__label(pprof, pos, "state", origin->state, -1);
	pos = pprof__label(pprof, pos, "cgroup", origin->cgroup, -1);
	pos = pprof__label(pprof, pos, "pid", NULL, origin->pid);
	pos = pprof__label(pprof, pos, "tid", NULL, origin->tid);
	pos = pprof__label(pprof, pos, "cpu", NULL, origin->cpu);
	pprof->labels_size = pos - pprof->labels;
	pprof->labelled_origin = id + 1;
}

static void pprof__sample(struct pprof *pprof, const struct profile_sample *sample)
{
	u8 packed[PROFILE_DEPTH_MAX * PROTOBUF_FIELD_MAX], *end;
	u8 message[sizeof(packed) + SMALL_MESSAGE_MAX + LABELS_MAX], *pos = message;

	end = pprof__pack_locations(pprof, sample, packed);
	pos = protobuf__bytes(pos, SAMPLE_LOCATION_ID, packed, end);
	end = protobuf__varint(protobuf__varint(packed, sample->count), sample->value);
	pos = protobuf__bytes(pos, SAMPLE_VALUE, packed, end);
	if (pprof->labelled_origin != sample->origin + 1)
		pprof__label_origin(pprof, sample->origin);
	pos = mempcpy(pos, pprof->labels, pprof->labels_size);
	pprof__put_bytes(pprof, PROFILE_SAMPLE, message, pos);
}

static void pprof__value_type(struct pprof *pprof, int field, const char *type, const char *unit)
{
	u8 message[SMALL_MESSAGE_MAX], *pos = message;

	pos = protobuf__number(pos, VALUE_TYPE_TYPE, pprof__string(pprof, type));
	pos = protobuf__number(pos, VALUE_TYPE_UNIT, pprof__string(pprof, unit));
	pprof__put_bytes(pprof, field, message, pos);
}

static void pprof__put_tracing(struct pprof *pprof, const struct health *health)
{
	char comment[128];

	if (!health__has_tracing(health))
		return;
	snprintf(comment, sizeof(comment), "coverage %.6g, overhead %.6g",
		 health__coverage(health, TRACING_SHED), health__overhead(health));
	pprof__put_number(pprof, PROFILE_COMMENT, pprof__string(pprof, comment));
	if (health__has_shed(health))
		pprof__put_number(pprof, PROFILE_COMMENT,
				  pprof__string(pprof, health__shedding(health).text));
}

/* The types are named as in Go's own CPU and wait profiles. */
static void pprof__describe(struct pprof *pprof, u64 count, u64 value)
{
	const struct profile_info *info = profile__info(pprof->profile);
	static const char *const counted[] = { [PROFILE_WAIT] = "contentions",
					       [PROFILE_WALL] = "samples",
					       [PROFILE_SPAN] = "slices",
					       [PROFILE_CALL] = "calls" };
	bool waits = info->kind == PROFILE_WAIT;

	if (info->kind == PROFILE_CPU) {
		const char *type = info->value_is_ns ? "cpu" : info->name;
		const char *unit = info->value_is_ns ? "nanoseconds" :
				   info->unit[0]     ? info->unit :
						       "count";
		char fraction[16];

		if (info->decimals) {
			snprintf(fraction, sizeof(fraction), PPROF_FRACTION_UNIT "%u",
				 info->decimals);
			type = "weight";
			unit = fraction;
		}
		pprof__value_type(pprof, PROFILE_SAMPLE_TYPE, "samples", "count");
		pprof__value_type(pprof, PROFILE_SAMPLE_TYPE, type, unit);
		pprof__value_type(pprof, PROFILE_PERIOD_TYPE, type, unit);
		pprof__put_number(pprof, PROFILE_PERIOD, count ? value / count : 0);
	} else {
		pprof__value_type(pprof, PROFILE_SAMPLE_TYPE, counted[info->kind], "count");
		pprof__value_type(pprof, PROFILE_SAMPLE_TYPE, waits ? "delay" : "wall",
				  "nanoseconds");
		pprof__value_type(pprof, PROFILE_PERIOD_TYPE, waits ? "contentions" : "trace",
				  "count");
		pprof__put_number(pprof, PROFILE_PERIOD, 1);
	}
	pprof__put_number(pprof, PROFILE_TIME_NANOS, info->wall_clock_ns);
	pprof__put_number(pprof, PROFILE_DURATION_NANOS, info->duration_ns);
	if (info->extent.widened) {
		char comment[128];

		snprintf(comment, sizeof(comment), EXTENT_WIDENED_FORMAT, info->extent.start_ns,
			 info->extent.end_ns);
		pprof__put_number(pprof, PROFILE_COMMENT, pprof__string(pprof, comment));
	}
	if (info->kind != PROFILE_CPU)
		pprof__put_tracing(pprof, &info->health);
}

/* pprof takes the first mapping for the program, so this finds one that is no library. */
static const struct frame *pprof__program(const struct pprof *pprof)
{
	static const struct frame none;

	for (u32 id = 0; id < frames__nr(pprof->frames); id++) {
		const struct frame *frame = frames__at(pprof->frames, id);

		if (frame->dso && !(frame->flags & FRAME_KERNEL) && frame->dso[0] != '[' &&
		    !strstr(frame->dso, ".so"))
			return frame;
	}
	return &none;
}

static void pprof__encode(struct pprof *pprof)
{
	u64 count = 0, value = 0;

	pprof__string(pprof, "");
	pprof__mapping(pprof, pprof__program(pprof));
	for (u32 i = 0; !pprof->failed && i < profile__nr(pprof->profile); i++) {
		struct profile_sample sample = profile__at(pprof->profile, i);

		if (sample.count || sample.value)
			pprof__sample(pprof, &sample);
		count += sample.count;
		value += sample.value;
	}
	pprof__describe(pprof, count, value);
	if (!pprof->failed)
		pprof__deflate(pprof, Z_FINISH);
}

int pprof__write(const struct profile *profile, FILE *out)
{
	struct pprof pprof = { .profile = profile, .frames = profile__frames(profile), .out = out };

	if (deflateInit2(&pprof.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return -ENOMEM;
	pprof.location_of_frame = calloc(frames__nr(pprof.frames) + 1, sizeof(u32));
	pprof.failed = !pprof.location_of_frame;
	if (!pprof.failed)
		pprof__encode(&pprof);

	deflateEnd(&pprof.gzip);
	free(pprof.location_of_frame);
	array__exit(&pprof.pending);
	intern__exit(&pprof.strings);
	intern__exit(&pprof.mappings);
	intern__exit(&pprof.functions);
	intern__exit(&pprof.locations);
	return pprof.failed ? -ENOMEM : 0;
}
