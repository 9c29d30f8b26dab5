// SPDX-License-Identifier: GPL-2.0
/* The formats are described in CPython's Objects/lnotab_notes.txt and Objects/locations.md. */
#include "util/python/line-table.h"

#include <stdint.h>

#include "util/base/cursor.h"

#define NO_LINE_DELTA (-128)

/* The forms of an entry, from 3.11 on. Those below the first stay on the line. */
enum {
	FORM_ONE_LINE = 10, /* to 12, which go on by 0 to 2 lines */
	FORM_NO_COLUMNS = 13,
	FORM_LONG,
	FORM_NONE,
};

static int line_table__add(struct line_table *table, u32 end, u32 line)
{
	size_t nr = table->runs.nr;

	if (!nr || table->runs.items[nr - 1].line != line)
		return array__push(&table->runs, (struct line_run){ end, line });
	table->runs.items[nr - 1].end = end;
	return 0;
}

/* Pairs of steps in bytes and in lines. 3.9 steps to a run's start, and 3.10 over its length. */
static int line_table__decode_pairs(struct line_table *table, u32 minor, u32 line, struct cursor *c)
{
	u32 offset = 0;
	int ret = 0;

	while (!ret) {
		u8 length = cursor__u8(c);
		s8 delta = cursor__u8(c);
		u32 before = line;

		if (cursor__overrun(c))
			return minor == 9 ? line_table__add(table, UINT32_MAX, line) : 0;
		offset += length;
		if (minor == 9 || delta != NO_LINE_DELTA)
			line += delta;
		if (length && minor == 9)
			ret = line_table__add(table, offset / 2, before);
		else if (length)
			ret = line_table__add(table, offset / 2, delta == NO_LINE_DELTA ? 0 : line);
	}
	return ret;
}

/* Six bits to a byte, lowest first, and the sign in the lowest bit. */
static u32 read_signed(struct cursor *c)
{
	u32 value = 0;
	u8 byte = 0x40;

	for (int shift = 0; byte & 0x40 && shift < 32; shift += 6) {
		byte = cursor__u8(c);
		value |= (u32)(byte & 0x3f) << shift;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

static int line_table__decode_locations(struct line_table *table, u32 line, struct cursor *c)
{
	u32 end = 0;
	int ret = 0;

	while (!ret) {
		u8 head = cursor__u8(c), form = head >> 3 & 15;

		if (cursor__overrun(c))
			break;
		/* Only the first byte of an entry has the top bit. The rest tell of columns. */
		if (!(head & 0x80))
			continue;
		if (form == FORM_NO_COLUMNS || form == FORM_LONG)
			line += read_signed(c);
		else if (form >= FORM_ONE_LINE && form != FORM_NONE)
			line += form - FORM_ONE_LINE;
		end += (head & 7) + 1;
		ret = line_table__add(table, end, form == FORM_NONE ? 0 : line);
	}
	return ret;
}

int line_table__decode(struct line_table *table, u32 minor, u32 first_line, const u8 *data,
		       size_t size)
{
	struct cursor c = cursor__of(data, size);

	return minor < 11 ? line_table__decode_pairs(table, minor, first_line, &c) :
			    line_table__decode_locations(table, first_line, &c);
}

u32 line_table__find(const struct line_table *table, u32 unit)
{
	size_t low = 0, high = table->runs.nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->runs.items[middle].end <= unit)
			low = middle + 1;
		else
			high = middle;
	}
	return low < table->runs.nr ? table->runs.items[low].line : 0;
}
