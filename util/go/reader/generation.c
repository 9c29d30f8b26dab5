// SPDX-License-Identifier: GPL-2.0
#include "util/go/reader/generation.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/go/reader/wire.h"

/* A type, an experiment, and four numbers of up to ten bytes. */
#define BATCH_HEADER_MAX 42

struct batch_header {
	u8 type;
	u64 generation; /* 0 if there is no telling */
	u64 thread;
	u64 ticks;
	u64 size;
	size_t header_size;
};

void go_generation__init(struct go_generation *generation, int version)
{
	*generation = (struct go_generation){ .version = version };
	go_tables__init(&generation->tables);
}

void go_generation__exit(struct go_generation *generation)
{
	go_tables__exit(&generation->tables);
	array__exit(&generation->bytes);
	array__exit(&generation->batches);
	array__exit(&generation->cpu_samples);
	array__exit(&generation->side_batches);
}

/* Returns 1, or 0 at the end of the input. It consumes nothing. */
static int peek_header(struct input *in, struct batch_header *header, struct error *err)
{
	const void *bytes;
	ssize_t size = input__peek(in, BATCH_HEADER_MAX, &bytes, err);
	struct cursor c;

	*header = (struct batch_header){};
	if (size <= 0)
		return size;
	c = cursor__of(bytes, size);
	header->type = cursor__u8(&c);
	if (header->type == GO_WIRE_END_OF_GENERATION)
		return 1;
	if (header->type == GO_WIRE_EXPERIMENTAL_BATCH)
		cursor__u8(&c);
	else if (header->type != GO_WIRE_BATCH)
		return error__set(err, -EBADMSG, "no batch begins at offset %" PRIu64,
				  input__offset(in));
	header->generation = cursor__uleb(&c);
	header->thread = cursor__uleb(&c);
	header->ticks = cursor__uleb(&c);
	header->size = cursor__uleb(&c);
	header->header_size = size - cursor__left(&c);
	if (cursor__overrun(&c) || !header->generation || header->size > GO_BATCH_SIZE_MAX)
		return error__set(err, -EBADMSG, "the batch at offset %" PRIu64 " is %s",
				  input__offset(in),
				  size < BATCH_HEADER_MAX ? "cut short" : "malformed");
	return 1;
}

static bool holds_events(u8 first_byte)
{
	return first_byte > GO_WIRE_FREQUENCY && first_byte != GO_WIRE_SYNC;
}

static int go_generation__take_batch(struct go_generation *generation, struct input *in,
				     const struct batch_header *header, struct error *err)
{
	struct go_batch batch = { header->thread, header->ticks, generation->bytes.nr,
				  header->size };
	size_t total = header->header_size + header->size;
	size_t listed = (generation->batches.nr + generation->side_batches.nr) * sizeof(batch);
	const void *bytes;
	ssize_t size = input__peek(in, total, &bytes, err);
	const u8 *payload;

	if (size < 0)
		return size;
	if ((size_t)size < total)
		return error__set(err, -EBADMSG, "the batch at offset %" PRIu64 " is cut short",
				  input__offset(in));
	input__consume(in, total);
	if (!batch.size || header->type == GO_WIRE_EXPERIMENTAL_BATCH)
		return 0;
	if (batch.offset + batch.size + listed > GO_GENERATION_SIZE_MAX)
		return error__set(err, -EBADMSG, "it is larger than the limit of %zu MiB",
				  GO_GENERATION_SIZE_MAX >> 20);

	payload = (const u8 *)bytes + header->header_size;
	if (array__reserve(&generation->bytes, batch.offset + batch.size) ||
	    (holds_events(payload[0]) ? array__push(&generation->batches, batch) :
					array__push(&generation->side_batches, batch)))
		return error__nomem(err);
	memcpy(generation->bytes.items + batch.offset, payload, batch.size);
	generation->bytes.nr += batch.size;
	return 0;
}

/*
 * Takes batches up to the end marker. Without markers, it goes on while they are
 * of this generation, and the next call deals with whatever follows. If that is
 * damage which belongs to this one, its tables are missing and give it away.
 */
static int go_generation__take_batches(struct go_generation *generation, struct input *in,
				       u64 *first_ticks, struct error *err)
{
	bool marked = generation->version >= GO_VERSION_END_MARKER;
	struct batch_header header;
	int ret = peek_header(in, &header, err);

	if (ret <= 0)
		return ret;
	if (!header.generation ||
	    (generation->number && header.generation != generation->number + 1))
		return error__set(err, -EBADMSG, "it does not follow the one before");
	generation->number = header.generation;
	while (ret > 0 && header.generation == generation->number) {
		*first_ticks = min(*first_ticks, header.ticks);
		ret = go_generation__take_batch(generation, in, &header, err);
		if (ret)
			return ret;
		ret = peek_header(in, &header, err);
	}
	if (ret < 0 && (ret != -EBADMSG || marked || header.generation == generation->number))
		return ret;
	if (!marked)
		return 1;
	if (header.type != GO_WIRE_END_OF_GENERATION)
		return error__set(err, -EBADMSG, "it breaks off at offset %" PRIu64,
				  input__offset(in));
	input__consume(in, 1);
	return 1;
}

/* Leaves the wall time of tick @snapshot_ticks in the generation's wall_time. */
static void go_generation__read_clocks(struct go_generation *generation, struct cursor *c,
				       u64 *snapshot_ticks)
{
	while (cursor__left(c)) {
		u8 type = cursor__u8(c);
		u64 value = cursor__uleb(c);

		if (type == GO_WIRE_FREQUENCY && value) {
			generation->ns_per_tick = 1.0 / ((double)value / NSEC_PER_SEC);
		} else if (type == GO_WIRE_CLOCK_SNAPSHOT) {
			*snapshot_ticks += value;
			cursor__uleb(c);
			generation->wall_time = cursor__uleb(c) * NSEC_PER_SEC;
			generation->wall_time += cursor__uleb(c);
		} else {
			cursor__fail(c);
		}
	}
}

static int go_generation__set_clocks(struct go_generation *generation, u64 first_ticks,
				     struct error *err)
{
	bool wrapped = generation->version >= GO_VERSION_SYNC_BATCH;
	u64 snapshot_ticks = 0, whole;

	generation->ns_per_tick = 0;
	generation->wall_time = 0;
	array__for_each(batch, &generation->side_batches) {
		struct cursor c = go_generation__batch(generation, batch);

		if (*c.pos != (wrapped ? GO_WIRE_SYNC : GO_WIRE_FREQUENCY))
			continue;
		if (wrapped)
			cursor__u8(&c);
		snapshot_ticks = batch->ticks;
		go_generation__read_clocks(generation, &c, &snapshot_ticks);
		if (cursor__overrun(&c))
			return error__set(err, -EBADMSG, "its clock readings are malformed");
	}
	if (!generation->ns_per_tick)
		return error__set(err, -EBADMSG, "its clock frequency is missing");
	whole = generation->ns_per_tick;
	generation->whole_ns_per_tick =
		whole <= UINT16_MAX && (double)whole == generation->ns_per_tick ? whole : 0;
	generation->start_time = go_generation__ns(generation, first_ticks);
	if (generation->wall_time)
		generation->wall_time -= go_generation__ns(generation,
							   snapshot_ticks - first_ticks);
	return 0;
}

static int go_generation__add_cpu_samples(struct go_generation *generation, struct cursor *c,
					  struct error *err)
{
	while (cursor__left(c)) {
		u8 type = cursor__u8(c);
		struct go_cpu_sample sample = { .time = go_generation__ns(generation,
									  cursor__uleb(c)) };

		cursor__uleb(c); /* the thread */
		cursor__uleb(c); /* the proc */
		sample.goroutine = cursor__uleb(c);
		sample.stack = cursor__uleb(c);
		if (type != GO_WIRE_CPU_SAMPLE || cursor__overrun(c) || sample.time == GO_TIME_MAX)
			return error__set(err, -EBADMSG, "its CPU samples are malformed");
		if (array__push(&generation->cpu_samples, sample))
			return error__nomem(err);
	}
	return 0;
}

/* A sample starts with its time. */
static int compare_times(const void *a, const void *b)
{
	return compare_values(*(const u64 *)a, *(const u64 *)b);
}

static int go_generation__read_strings(struct go_generation *generation, struct error *err)
{
	/* They are written last, so without an end marker they are the sign that all is there. */
	bool complete = generation->version >= GO_VERSION_END_MARKER;

	array__for_each(batch, &generation->side_batches) {
		struct cursor c = go_generation__batch(generation, batch);

		if (cursor__u8(&c) != GO_WIRE_STRINGS)
			continue;
		if (go_tables__add_strings(&generation->tables, &c, err))
			return error__code(err);
		complete = true;
	}
	return complete ? 0 : error__set(err, -EBADMSG, "it breaks off before its strings");
}

static int go_generation__read_stacks_and_samples(struct go_generation *generation,
						  struct error *err)
{
	array__for_each(batch, &generation->side_batches) {
		struct cursor c = go_generation__batch(generation, batch);
		u8 type = cursor__u8(&c);
		int ret = 0;

		if (type == GO_WIRE_STACKS)
			ret = go_tables__add_stacks(&generation->tables, &c, err);
		else if (type == GO_WIRE_CPU_SAMPLES)
			ret = go_generation__add_cpu_samples(generation, &c, err);
		else if (type != GO_WIRE_STRINGS && type != GO_WIRE_FREQUENCY &&
			 type != GO_WIRE_SYNC)
			ret = error__set(err, -EBADMSG, "a batch begins with event type %u", type);
		if (ret)
			return ret;
	}
	array__sort(&generation->cpu_samples, compare_times);
	return 0;
}

int go_generation__load(struct go_generation *generation, struct input *in, struct error *err)
{
	u64 first_ticks = ~0ULL;
	int ret;

	go_tables__reset(&generation->tables);
	generation->bytes.nr = 0;
	generation->batches.nr = 0;
	generation->cpu_samples.nr = 0;
	generation->side_batches.nr = 0;
	ret = go_generation__take_batches(generation, in, &first_ticks, err);
	if (ret <= 0)
		return ret;
	if (go_generation__set_clocks(generation, first_ticks, err) ||
	    go_generation__read_strings(generation, err) ||
	    go_generation__read_stacks_and_samples(generation, err))
		return error__code(err);
	return 1;
}
