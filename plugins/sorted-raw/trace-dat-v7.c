// SPDX-License-Identifier: GPL-2.0
/*
 * Version 7: sections, which a chain of option sections points to. The end of
 * that chain is written last, so it is what a cut file lacks. The sections are
 * then found by walking from each to the next.
 */
#include <inttypes.h>
#include <linux/kernel.h>

#include "plugins/sorted-raw/trace-dat.h"

#define START_BYTES 256
#define SECTION_HEADER_BYTES 16
#define SECTION_COMPRESSED 1
#define SECTIONS_MAX 4096
#define OPTIONS_BYTES_MAX ((u64)64 << 20)
#define NR_PARTS (ID_COMMS - ID_HEADERS + 1)

struct section {
	u16 id;
	struct extent body;
};

struct v7 {
	struct trace_dat *dat;
	u64 part_offsets[NR_PARTS];
	struct buffer parts[NR_PARTS];
	struct extent unindexed; /* the first buffer that the walk met */
	u64 options_end;
};

static int cut_short(const struct file *file, u64 offset, struct error *err)
{
	return error__set(err, -EBADMSG,
			  "the file ends at byte %" PRIu64 ", short of the section at %" PRIu64,
			  file->size, offset);
}

static bool section__is_whole(const struct section *section, const struct file *file)
{
	return section->body.size <= file->size - section->body.offset;
}

static bool section__read(struct section *section, const struct file *file, u64 offset)
{
	u8 header[SECTION_HEADER_BYTES];
	struct cursor c = file__peek(file, offset, header, sizeof(header));

	section->id = cursor__u16(&c);
	section->body.compressed = cursor__u16(&c) & SECTION_COMPRESSED;
	cursor__u32(&c); /* its description */
	section->body.size = cursor__u64(&c);
	section->body.offset = offset + sizeof(header);
	return !cursor__overrun(&c);
}

static int section__expect(struct section *section, const struct file *file, u64 offset, u16 id,
			   struct error *err)
{
	if (!section__read(section, file, offset))
		return cut_short(file, offset, err);
	if (section->id != id)
		return error__set(err, -EBADMSG, "the section at byte %" PRIu64 " is corrupt",
				  offset);
	return 0;
}

static int load_section(struct file *file, u64 offset, u16 id, struct buffer *body, u64 *end,
			struct error *err)
{
	struct section section;

	if (section__expect(&section, file, offset, id, err))
		return error__code(err);
	if (!section__is_whole(&section, file))
		return cut_short(file, offset, err);
	*end = section.body.offset + section.body.size;
	if (section.body.compressed)
		return file__unpack(file, &section.body.offset, body, err);
	return file__read(file, section.body.offset, section.body.size, body, err);
}

static int read_buffer_option(struct trace_dat *dat, struct cursor *c, struct error *err)
{
	struct section section;
	struct track track;

	if (section__expect(&section, dat->file, cursor__u64(c), ID_BUFFER, err))
		return error__code(err);
	track.extent.compressed = section.body.compressed;
	track.buffer = cursor__string(c);
	track.clock = trace_clock__parse(cursor__string(c));
	track.page_size = cursor__u32(c);
	for (u32 left = cursor__u32(c); left && !cursor__overrun(c); left--) {
		track.cpu = cursor__u32(c);
		track.extent.offset = cursor__u64(c);
		track.extent.size = cursor__u64(c);
		if (trace_dat__add_track(dat, &track, err))
			return error__code(err);
	}
	return cursor__overrun(c) ? error__set(err, -EBADMSG, "an index of CPUs is cut short") : 0;
}

/* Takes in one section of options, and sets @next to where the chain goes on. */
static int v7__parse_options(struct v7 *v7, struct cursor c, u64 *next, struct error *err)
{
	for (int ret = 0; !ret;) {
		u16 id = cursor__u16(&c);
		struct cursor option = cursor__slice(&c, cursor__u32(&c));

		if (cursor__overrun(&c))
			return error__set(err, -EBADMSG, "a section of options is corrupt");
		if (id == ID_OPTIONS) {
			*next = cursor__u64(&option);
			return 0;
		}
		if (id >= ID_HEADERS && id <= ID_COMMS)
			v7->part_offsets[id - ID_HEADERS] = cursor__u64(&option);
		else if (id == ID_BUFFER)
			ret = read_buffer_option(v7->dat, &option, err);
		else
			ret = trace_dat__option(v7->dat, id, option, err);
	}
	return error__code(err);
}

static int v7__follow_options(struct v7 *v7, u64 offset, struct error *err)
{
	struct file *file = v7->dat->file;
	struct buffer body = {};
	u64 bytes = 0;
	int ret = 0;

	if (!offset)
		return error__set(err, -EBADMSG, "the recording was never completed");
	for (int nr = 0; offset && !ret; nr++, bytes += body.size) {
		u64 current = offset;

		ret = load_section(file, offset, ID_OPTIONS, &body, &v7->options_end, err) ?:
			      v7__parse_options(v7, file__cursor(file, &body), &offset, err);
		if (!ret && (offset == current || nr >= SECTIONS_MAX || bytes > OPTIONS_BYTES_MAX))
			ret = error__set(err, -EBADMSG, "the sections of options do not end");
	}
	file__release(file, &body);
	return ret;
}

/* Notes the sections from @offset on that no option has pointed to. */
static int v7__walk_sections(struct v7 *v7, u64 offset, struct error *err)
{
	const struct file *file = v7->dat->file;
	struct section section;

	for (int nr = 0; offset < file->size && nr < SECTIONS_MAX; nr++) {
		if (!section__read(&section, file, offset))
			return cut_short(file, offset, err);
		if (section.id == ID_BUFFER && !v7->unindexed.offset)
			v7->unindexed = section.body;
		if (section.id >= ID_HEADERS && section.id <= ID_COMMS &&
		    !v7->part_offsets[section.id - ID_HEADERS])
			v7->part_offsets[section.id - ID_HEADERS] = offset;
		if (!section__is_whole(&section, file))
			return cut_short(file, offset, err);
		offset = section.body.offset + section.body.size;
	}
	return 0;
}

/* The body of a part, which is empty if the file lacks it or it is damaged. */
static struct cursor v7__part(struct v7 *v7, u16 id)
{
	struct buffer *body = &v7->parts[id - ID_HEADERS];
	u64 offset = v7->part_offsets[id - ID_HEADERS], end;
	struct error err;

	if (offset && load_section(v7->dat->file, offset, id, body, &end, &err))
		trace_dat__damaged(v7->dat, &err);
	return file__cursor(v7->dat->file, body);
}

static struct cursor v7__table(struct v7 *v7, u16 id)
{
	struct cursor c = v7__part(v7, id);
	struct error err;

	if (!cursor__left(&c))
		return c;
	c = cursor__slice(&c, id == ID_COMMS ? cursor__u64(&c) : cursor__u32(&c));
	if (cursor__overrun(&c)) {
		error__set(&err, -EBADMSG, "the table in section %u is cut short", id);
		trace_dat__damaged(v7->dat, &err);
	}
	return c;
}

static int v7__describe(struct v7 *v7, struct error *err)
{
	struct tracing_data *data = &v7->dat->data;
	struct cursor headers = v7__part(v7, ID_HEADERS);
	int ret = tracing_data__read_headers(data, &headers, err);

	if (!ret) {
		data->ftrace_formats = v7__part(v7, ID_FTRACE_FORMATS);
		data->event_formats = v7__part(v7, ID_EVENT_FORMATS);
		data->kallsyms = v7__table(v7, ID_KALLSYMS);
		data->printk_formats = v7__table(v7, ID_PRINTK_FORMATS);
		data->comms = v7__table(v7, ID_COMMS);
		ret = trace_dat__describe(v7->dat, err);
	}
	for (size_t i = 0; i < NR_PARTS; i++)
		file__release(v7->dat->file, &v7->parts[i]);
	return ret;
}

static int set_codec(struct file *file, const char *name, struct error *err)
{
	static const char *const names[] = {
		[CODEC_NONE] = "none",
		[CODEC_ZLIB] = "zlib",
		[CODEC_ZSTD] = "zstd",
	};

	for (file->codec = 0; file->codec < ARRAY_SIZE(names); file->codec++)
		if (!strcmp(name, names[file->codec]))
			return 0;
	error__set(err, -ENOTSUP, "this trace.dat is compressed with '%.32s'", name);
	return error__fix(
		err, "Convert it with: trace-cmd convert --compression zstd -i FILE -o NEW_FILE");
}

int trace_dat__read_v7(struct trace_dat *dat, u64 offset, struct error *err)
{
	struct v7 v7 = { .dat = dat };
	u8 start[START_BYTES];
	struct cursor c = file__peek(dat->file, offset, start, sizeof(start));
	const char *codec = cursor__string(&c);
	u64 options;
	int ret;

	cursor__string(&c); /* the codec's version */
	options = cursor__u64(&c);
	if (cursor__overrun(&c))
		return error__set(err, -EBADMSG, "the header is cut short");
	if (set_codec(dat->file, codec, err))
		return error__code(err);

	ret = v7__follow_options(&v7, options, err);
	if (ret && ret != -EBADMSG)
		return ret;
	if (ret)
		trace_dat__damaged(dat, err);
	if (v7__walk_sections(&v7, ret ? offset + (c.pos - start) : v7.options_end, err))
		trace_dat__damaged(dat, err);
	if (v7__describe(&v7, err))
		return error__code(err);
	return !dat->tracks.nr && v7.unindexed.offset ?
		       trace_dat__salvage(dat, &v7.unindexed, err) :
		       0;
}
