// SPDX-License-Identifier: GPL-2.0
/* Version 6: one header, whose length is not known until it has been read, then the pages. */
#include <inttypes.h>

#include "plugins/sorted-raw/trace-dat.h"

#define HEADER_FIRST_GUESS ((u64)256 << 10)
#define CLOCK_BYTES_MAX 512
#define LABEL_BYTES 10
#define INDEX_ENTRY_BYTES 16

struct header {
	u32 nr_cpus;
	struct cursor options;
	const char *label; /* of what follows the options */
	u64 label_offset;
};

static bool is_label(const char *label, const char *text)
{
	return label && !memcmp(label, text, LABEL_BYTES);
}

/* Takes the next option. Returns its id, which is 0 at the end. */
static u16 next_option(struct cursor *c, struct cursor *option)
{
	u16 id = cursor__u16(c);

	*option = cursor__slice(c, id ? cursor__u32(c) : 0);
	return cursor__overrun(c) ? 0 : id;
}

static int parse_header(struct trace_dat *dat, struct header *header, struct cursor *c,
			struct error *err)
{
	struct cursor option;

	*header = (struct header){};
	if (tracing_data__read_parts(&dat->data, c, err))
		return error__code(err);
	header->nr_cpus = cursor__u32(c);
	header->label = cursor__bytes(c, LABEL_BYTES);
	if (is_label(header->label, "options  ")) {
		header->options = *c;
		while (next_option(c, &option))
			;
		header->label = cursor__bytes(c, LABEL_BYTES);
	}
	return cursor__overrun(c) ? error__set(err, -EBADMSG, "the header is cut short") : 0;
}

static int read_header(struct trace_dat *dat, u64 offset, struct buffer *bytes,
		       struct header *header, struct error *err)
{
	for (u64 size = HEADER_FIRST_GUESS;; size *= 2) {
		struct cursor c;
		int ret;

		if (file__read(dat->file, offset, size, bytes, err))
			return error__code(err);
		c = file__cursor(dat->file, bytes);
		ret = parse_header(dat, header, &c, err);
		if (!ret)
			header->label_offset = offset + ((const u8 *)header->label - bytes->data);
		if (!cursor__overrun(&c) || bytes->size < size)
			return ret;
	}
}

/* After an index come a size and the file trace_clock, or in old files the padding before the pages. */
static struct trace_clock read_clock(struct trace_dat *dat, u64 offset)
{
	char bytes[CLOCK_BYTES_MAX + 1] = "", *text = bytes + sizeof(u64);
	struct cursor c = file__peek(dat->file, offset, (u8 *)bytes, CLOCK_BYTES_MAX);
	u64 size = cursor__u64(&c);

	if (size > cursor__left(&c))
		size = 0;
	text[size] = '\0';
	return trace_clock__parse(strchr(text, '['));
}

/* At @offset is a label, then the offset and size of each CPU's pages. */
static int read_index(struct trace_dat *dat, const char *name, u64 offset, u32 nr_cpus,
		      struct error *err)
{
	struct track track = { .buffer = name };
	struct buffer bytes = {};
	struct cursor c;
	int ret;

	ret = file__read(dat->file, offset, LABEL_BYTES + (u64)nr_cpus * INDEX_ENTRY_BYTES, &bytes,
			 err);
	track.clock = read_clock(dat, offset + bytes.size);
	c = file__cursor(dat->file, &bytes);
	if (!is_label(cursor__bytes(&c, LABEL_BYTES), "flyrecord"))
		cursor__fail(&c);
	for (; !ret && track.cpu < nr_cpus && !cursor__overrun(&c); track.cpu++) {
		track.extent.offset = cursor__u64(&c);
		track.extent.size = cursor__u64(&c);
		ret = trace_dat__add_track(dat, &track, err);
	}
	if (!ret && cursor__overrun(&c))
		ret = error__set(err, -EBADMSG, "the index of CPUs at byte %" PRIu64 " is damaged",
				 offset);
	file__release(dat->file, &bytes);
	return ret;
}

static int read_buffers(struct trace_dat *dat, struct header *header, struct error *err)
{
	u64 entries = header->nr_cpus;
	struct cursor option;
	int ret = 0;

	if (is_label(header->label, "latency  ")) {
		dat->has_text = true;
		return 0;
	}
	if (entries && entries <= MERGE_STREAMS_MAX)
		ret = read_index(dat, "", header->label_offset, header->nr_cpus, err);
	for (u16 id; !ret && entries <= MERGE_STREAMS_MAX &&
		     (id = next_option(&header->options, &option));) {
		if (id == ID_BUFFER) {
			u64 offset = cursor__u64(&option);

			entries += header->nr_cpus ?: 1;
			ret = read_index(dat, cursor__string(&option), offset, header->nr_cpus,
					 err);
		} else {
			ret = trace_dat__option(dat, id, option, err);
		}
	}
	if (!ret && (!entries || entries > MERGE_STREAMS_MAX))
		return error__set(err, -EBADMSG, "the header claims %" PRIu64 " CPUs, not 1 to %d",
				  entries, MERGE_STREAMS_MAX);
	return ret;
}

int trace_dat__read_v6(struct trace_dat *dat, u64 offset, struct error *err)
{
	struct buffer bytes = {};
	struct header header;
	int ret;

	ret = read_header(dat, offset, &bytes, &header, err) ?: trace_dat__describe(dat, err);
	if (!ret)
		ret = read_buffers(dat, &header, err);
	file__release(dat->file, &bytes);
	return ret;
}
