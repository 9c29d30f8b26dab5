/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_PROTOBUF_H
#define XTOP_OUTPUT_PROTOBUF_H

#include <linux/types.h>
#include <stddef.h>
#include <string.h>

/*
 * The wire format of protocol buffers, for field numbers below 16. Each call
 * writes at @pos, where the caller has made room, and returns the new end.
 */

/* The most that a field takes, apart from the content of a length-delimited one. */
#define PROTOBUF_FIELD_MAX 11

enum protobuf_wire_type {
	PROTOBUF_VARINT = 0,
	PROTOBUF_FIXED64 = 1,
	PROTOBUF_DELIMITED = 2,
	PROTOBUF_FIXED32 = 5,
};

static inline u8 *protobuf__varint(u8 *pos, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*pos++ = value | 0x80;
	*pos++ = value;
	return pos;
}

/* Zero is every field's default, and is left out. */
static inline u8 *protobuf__number(u8 *pos, int field, u64 value)
{
	if (!value)
		return pos;
	*pos++ = field << 3 | PROTOBUF_VARINT;
	return protobuf__varint(pos, value);
}

/* What precedes the @size bytes of a string, a message or a packed array. */
static inline u8 *protobuf__header(u8 *pos, int field, size_t size)
{
	*pos++ = field << 3 | PROTOBUF_DELIMITED;
	return protobuf__varint(pos, size);
}

static inline u8 *protobuf__bytes(u8 *pos, int field, const u8 *start, const u8 *end)
{
	return mempcpy(protobuf__header(pos, field, end - start), start, end - start);
}

#endif /* XTOP_OUTPUT_PROTOBUF_H */
