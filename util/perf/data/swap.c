// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/swap.h"

#include <linux/kernel.h>

#include "util/base/cursor.h"

/* A layout is a string with the size of each integer, up to the first text or bytes. */
static const char *const record_layouts[] = {
	[PERF_RECORD_MMAP] = "44888",
	[PERF_RECORD_LOST] = "88",
	[PERF_RECORD_COMM] = "44",
	[PERF_RECORD_EXIT] = "44448",
	[PERF_RECORD_THROTTLE] = "888",
	[PERF_RECORD_UNTHROTTLE] = "888",
	[PERF_RECORD_FORK] = "44448",
	[PERF_RECORD_READ] = "448",
	[PERF_RECORD_MMAP2] = "44888448844",
	[PERF_RECORD_AUX] = "888",
	[PERF_RECORD_ITRACE_START] = "44",
	[PERF_RECORD_LOST_SAMPLES] = "8",
	[PERF_RECORD_SWITCH_CPU_WIDE] = "44",
	[PERF_RECORD_NAMESPACES] = "448",
	[PERF_RECORD_KSYMBOL] = "8422",
	[PERF_RECORD_BPF_EVENT] = "224",
	[PERF_RECORD_CGROUP] = "8",
	[PERF_RECORD_TEXT_POKE] = "822",
	[PERF_RECORD_AUX_OUTPUT_HW_ID] = "8",
};

#define MMAP2_BUILD_ID_LAYOUT      \
	"44888"                    \
	"111111111111111111111111" \
	"44"
#define ATTR_LAYOUT \
	"448888"    \
	"11111111"  \
	"448888448422448"

struct field {
	u64 bit;
	const char *layout;
};

static const struct field sample_fields[] = {
	{ PERF_SAMPLE_IDENTIFIER, "8" }, { PERF_SAMPLE_IP, "8" },   { PERF_SAMPLE_TID, "44" },
	{ PERF_SAMPLE_TIME, "8" },	 { PERF_SAMPLE_ADDR, "8" }, { PERF_SAMPLE_ID, "8" },
	{ PERF_SAMPLE_STREAM_ID, "8" },	 { PERF_SAMPLE_CPU, "44" }, { PERF_SAMPLE_PERIOD, "8" },
};

static const struct field trailer_fields[] = {
	{ PERF_SAMPLE_TID, "44" },	{ PERF_SAMPLE_TIME, "8" }, { PERF_SAMPLE_ID, "8" },
	{ PERF_SAMPLE_STREAM_ID, "8" }, { PERF_SAMPLE_CPU, "44" }, { PERF_SAMPLE_IDENTIFIER, "8" },
};

/* The cursors here run over bytes that are ours to change. */
static void swap_integer(struct cursor *c, size_t size)
{
	u8 *bytes = (u8 *)cursor__bytes(c, size);

	for (size_t i = 0; bytes && i < size / 2; i++) {
		u8 byte = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = byte;
	}
}

static void swap_layout(struct cursor *c, const char *layout)
{
	for (; *layout; layout++)
		swap_integer(c, *layout - '0');
}

static void swap_fields(struct cursor *c, const struct field *fields, size_t nr, u64 type)
{
	for (size_t i = 0; i < nr; i++)
		if (type & fields[i].bit)
			swap_layout(c, fields[i].layout);
}

static void swap_words(struct cursor *c, u64 nr)
{
	for (; nr && cursor__left(c); nr--)
		swap_integer(c, sizeof(u64));
}

/* Swaps a count of @size bytes, and returns it. */
static u64 swap_count(struct cursor *c, size_t size)
{
	struct cursor at = *c;

	swap_integer(c, size);
	return size == sizeof(u32) ? cursor__u32(&at) : cursor__u64(&at);
}

static void swap_read(struct cursor *c, u64 format)
{
	u64 nr = format & PERF_FORMAT_GROUP ? swap_count(c, sizeof(u64)) : 1;

	swap_words(c, !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
			      !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING));
	swap_words(c, nr * (1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST)));
}

static void swap_sample(struct cursor *c, const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;

	swap_fields(c, sample_fields, ARRAY_SIZE(sample_fields), type);
	if (type & PERF_SAMPLE_READ)
		swap_read(c, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		swap_words(c, swap_count(c, sizeof(u64)));
	if (type & PERF_SAMPLE_RAW)
		cursor__bytes(c, swap_count(c, sizeof(u32)));
	swap_words(c, cursor__left(c) / sizeof(u64));
}

static const char *record_layout(const struct perf_event_header *header)
{
	if (header->type == PERF_RECORD_MMAP2 && (header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		return MMAP2_BUILD_ID_LAYOUT;
	return header->type < ARRAY_SIZE(record_layouts) ? record_layouts[header->type] ?: "" : "";
}

void perf_event__swap_body(union perf_event *record, const struct evlist *evlist)
{
	const struct evsel *evsel = evlist__record_evsel(evlist, record, true);
	struct cursor body, c = cursor__of(record, record->header.size);

	cursor__bytes(&c, sizeof(record->header));
	if (record->header.type == PERF_RECORD_SAMPLE) {
		if (evsel)
			swap_sample(&c, &evsel->attr);
		return;
	}
	body = cursor__slice(&c, cursor__left(&c) - (evsel ? evsel__trailer_size(evsel) : 0));
	if (record->header.type == RECORD_CALLCHAIN_DEFERRED)
		swap_words(&body, cursor__left(&body) / sizeof(u64));
	else
		swap_layout(&body, record_layout(&record->header));
	if (evsel)
		swap_fields(&c, trailer_fields, ARRAY_SIZE(trailer_fields),
			    evsel->attr.sample_type);
}

static u8 reverse_bits(u8 byte)
{
	u8 reversed = 0;

	for (int bit = 0; bit < 8; bit++)
		reversed = reversed << 1 | ((byte >> bit) & 1);
	return reversed;
}

void perf_event_attr__swap(struct perf_event_attr *attr)
{
	struct cursor c = cursor__of(attr, sizeof(*attr));
	u8 *flags = (u8 *)attr + offsetof(struct perf_event_attr, read_format) + sizeof(u64);

	swap_layout(&c, ATTR_LAYOUT);
	/* Bit fields fill the same bytes, from the other end of each. */
	for (size_t i = 0; i < sizeof(u64); i++)
		flags[i] = reverse_bits(flags[i]);
	attr->precise_ip = attr->precise_ip >> 1 | (attr->precise_ip & 1) << 1;
}
