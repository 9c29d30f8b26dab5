// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/file-header.h"

#include <linux/kernel.h>
#include <unistd.h>

#include "util/base/fd.h"
#include "util/base/perf-magic.h"

#define FILE_HEADER_SIZE_NO_FEATURES 72
#define ATTR_ENTRY_SIZE_MAX 4096
#define SECTION_SIZE_MAX INPUT_PEEK_MAX

struct section {
	u64 offset;
	u64 size;
};

struct file_header {
	struct recording *rec;
	int fd;
	u64 file_size;
	u64 attr_entry_size; /* a perf_event_attr, then the section of its ids */
	struct section attrs, data, event_types;
	u64 features[FEATURE_BITS / 64];
};

static struct section take_section(struct cursor *c)
{
	struct section section;

	section.offset = cursor__u64(c);
	section.size = cursor__u64(c);
	return section;
}

static bool file_header__holds(const struct file_header *header, struct section section)
{
	return !section.size || (section.offset <= header->file_size &&
				 section.size <= header->file_size - section.offset);
}

static bool file_header__has_feature(const struct file_header *header, unsigned int feature)
{
	return (header->features[feature / 64] >> (feature % 64)) & 1;
}

/* Reads a section that the file holds, for @c to run over. Returns the buffer to free, or NULL. */
static void *file_header__load(const struct file_header *header, struct section section,
			       struct cursor *c, struct error *err)
{
	ssize_t got;
	char *bytes;

	if (section.size > SECTION_SIZE_MAX) {
		recording__too_many(header->rec, "bytes in a section", SECTION_SIZE_MAX, err);
		return NULL;
	}
	bytes = malloc(section.size ?: 1);
	if (!bytes) {
		error__nomem(err);
		return NULL;
	}
	got = fd__read_at(header->fd, bytes, section.size, section.offset);
	if (got != (ssize_t)section.size) {
		errno = got < 0 ? errno : ENODATA;
		error__errno(err, "cannot read %s", header->rec->name);
		free(bytes);
		return NULL;
	}
	*c = recording__cursor(header->rec, bytes, section.size);
	return bytes;
}

/* Adds the event in @entry. @ids_left keeps sections that overlap from multiplying the work. */
static int file_header__read_event(const struct file_header *header, struct cursor entry,
				   u64 *ids_left, struct error *err)
{
	struct cursor ids,
		attr = cursor__slice(&entry, cursor__left(&entry) - sizeof(struct section));
	struct section section = take_section(&entry);
	void *bytes;
	int ret;

	if (!file_header__holds(header, section))
		return recording__refuse(header->rec, "lacks the ids of its events", err);
	if (section.size / sizeof(u64) > *ids_left)
		return recording__too_many(header->rec, "event ids", RECORDING_IDS_MAX, err);
	*ids_left -= section.size / sizeof(u64);

	bytes = file_header__load(header, section, &ids, err);
	if (!bytes)
		return error__code(err);
	ret = recording__add_event(header->rec, attr, ids, err);
	free(bytes);
	return ret;
}

static int file_header__read_events(const struct file_header *header, struct error *err)
{
	u64 size = header->attr_entry_size, ids_left = RECORDING_IDS_MAX;
	struct cursor c;
	void *bytes;
	int ret = 0;

	if (size < PERF_ATTR_SIZE_VER0 + sizeof(struct section) || size > ATTR_ENTRY_SIZE_MAX ||
	    header->attrs.size < size)
		return recording__refuse(header->rec, "has a header that describes no event", err);
	if (header->attrs.size / size > RECORDING_EVENTS_MAX)
		return recording__too_many(header->rec, "events", RECORDING_EVENTS_MAX, err);
	if (!file_header__holds(header, header->attrs))
		return recording__refuse(header->rec,
					 "is cut short before its events are described", err);

	bytes = file_header__load(header, header->attrs, &c, err);
	if (!bytes)
		return error__code(err);
	while (cursor__left(&c) >= size && !ret)
		ret = file_header__read_event(header, cursor__slice(&c, size), &ids_left, err);
	free(bytes);
	return ret;
}

static int file_header__read_event_types(const struct file_header *header, struct error *err)
{
	struct cursor c;
	void *bytes;
	int ret;

	if (!file_header__holds(header, header->event_types))
		return 0;
	bytes = file_header__load(header, header->event_types, &c, err);
	ret = bytes ? recording__read_event_types(header->rec, c, err) : error__code(err);
	free(bytes);
	return ret;
}

/* Returns whether the file holds @section, which follows the records. If not, it is damaged. */
static bool file_header__expect(const struct file_header *header, struct section section)
{
	if (file_header__holds(header, section))
		return true;
	recording__damage(
		header->rec,
		"is cut short at byte %llu, after its last record: event names, build ids and tracepoint formats may be missing",
		(unsigned long long)header->file_size);
	return false;
}

static int file_header__read_feature(const struct file_header *header, unsigned int feature,
				     struct section section, struct error *err)
{
	struct cursor c;
	void *bytes;
	int ret;

	if (!file_header__expect(header, section) || !section.size ||
	    !recording__uses_feature(feature))
		return 0;
	bytes = file_header__load(header, section, &c, err);
	ret = bytes ? recording__read_feature(header->rec, feature, c, err) : error__code(err);
	free(bytes);
	return ret;
}

/* The records are followed by a table with one section for each feature that is set. */
static int file_header__read_features(const struct file_header *header, struct error *err)
{
	struct section table = { .offset = header->data.offset + header->data.size };
	struct cursor c;
	void *bytes;
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		table.size += __builtin_popcountll(header->features[i]) * sizeof(struct section);
	if (!file_header__expect(header, table))
		return 0;
	bytes = file_header__load(header, table, &c, err);
	if (!bytes)
		return error__code(err);
	for (unsigned int feature = 0; feature < FEATURE_BITS && !ret; feature++)
		if (file_header__has_feature(header, feature))
			ret = file_header__read_feature(header, feature, take_section(&c), err);
	free(bytes);
	return ret;
}

/*
 * The features are a bitmap of longs, whose width the file does not state. It
 * matters on a big-endian recorder, and the host name, always there, gives it away.
 */
static void file_header__take_features(struct file_header *header, struct cursor *c)
{
	bool halves_swapped;

	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		header->features[i] = cursor__u64(c);
	halves_swapped = !file_header__has_feature(header, FEATURE_HOSTNAME) &&
			 file_header__has_feature(header, FEATURE_HOSTNAME + 32);
	for (size_t i = 0; halves_swapped && i < ARRAY_SIZE(header->features); i++)
		header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

/* Parses what follows the magic number and @size in the header of a file. */
static int file_header__parse(struct file_header *header, struct cursor *c, u64 size,
			      struct error *err)
{
	header->attr_entry_size = cursor__u64(c);
	header->attrs = take_section(c);
	header->data = take_section(c);
	header->event_types = take_section(c);
	if (size >= FILE_HEADER_SIZE)
		file_header__take_features(header, c);

	if (cursor__overrun(c))
		return recording__refuse(header->rec, "is cut short within its header", err);
	if (size < FILE_HEADER_SIZE_NO_FEATURES || header->data.offset < size ||
	    header->data.size >= DATA_UNTIL_EOF - header->data.offset)
		return recording__refuse(header->rec, "has a damaged header", err);
	return 0;
}

static int file_header__read_sections(struct file_header *header, struct input *in,
				      struct error *err)
{
	header->fd = input__seekable(in, &header->file_size, err);
	if (header->fd < 0 || file_header__read_events(header, err) ||
	    file_header__read_event_types(header, err))
		return error__code(err);
	/* Where the records end early there are no features, and their reader tells of it. */
	if (!header->data.size || !file_header__holds(header, header->data))
		return 0;
	return file_header__read_features(header, err);
}

int file_header__read(struct input *in, struct recording *rec, struct file_layout *layout,
		      struct error *err)
{
	struct file_header header = { .rec = rec };
	const void *bytes;
	ssize_t got = input__peek(in, FILE_HEADER_SIZE, &bytes, err);
	struct cursor c;
	u64 magic, size;

	if (got < 0)
		return got;
	c = cursor__of(bytes, got);
	magic = cursor__u64(&c);
	c.swap = rec->swap = magic == bswap_64(PERF_MAGIC);
	if (!is_perf_magic(magic)) {
		error__set(err, -EINVAL, "%s is in a format that perf last wrote in 2012",
			   rec->name);
		return error__fix(err, "Convert it with: perf inject -i FILE -o NEW_FILE");
	}
	size = cursor__u64(&c);
	if (size == PERF_PIPE_HEADER_SIZE) {
		*layout = (struct file_layout){ .data_start = size, .data_end = DATA_UNTIL_EOF };
		return 0;
	}

	if (file_header__parse(&header, &c, size, err))
		return error__code(err);
	*layout = (struct file_layout){
		.data_start = header.data.offset,
		.data_end = header.data.size ? header.data.offset + header.data.size :
					       DATA_UNTIL_EOF,
		.unfinished = !header.data.size,
		.directory = file_header__has_feature(&header, FEATURE_DIR_FORMAT),
	};
	return file_header__read_sections(&header, in, err);
}
