/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_BYTES_H
#define XTOP_BASE_BYTES_H

#include <linux/kernel.h>
#include <linux/types.h>
#include <stdbool.h>
#include <string.h>

#include "util/base/array.h"

/*
 * A buffer to append to, the counterpart of struct cursor. Without memory it sets a flag
 * that stays set, so a writer appends a whole structure and then looks once. Integers are
 * in this machine's byte order. A zeroed struct is empty, and array__exit() frees it.
 */
struct bytes {
	u8 *items;
	size_t nr;
	size_t cap;
	bool failed;
};

#define ULEB_SIZE_MAX 10

/* Appends @size bytes that are yet to be filled, or returns NULL. */
static inline void *bytes__grow(struct bytes *b, size_t size)
{
	if (unlikely(b->failed || array__reserve(b, b->nr + size + 1))) {
		b->failed = true;
		return NULL;
	}
	b->nr += size;
	return b->items + b->nr - size;
}

static inline void bytes__put(struct bytes *b, const void *data, size_t size)
{
	void *room = bytes__grow(b, size);

	if (room && size)
		memcpy(room, data, size);
}

static inline void bytes__zeros(struct bytes *b, size_t size)
{
	void *room = bytes__grow(b, size);

	if (room)
		memset(room, 0, size);
}

/* Appends zeros until what began at the offset @start is a multiple of 8 long. */
static inline void bytes__align(struct bytes *b, size_t start)
{
	if ((b->nr - start) % sizeof(u64))
		bytes__zeros(b, -(b->nr - start) % sizeof(u64));
}

static inline void bytes__u32(struct bytes *b, u32 value)
{
	bytes__put(b, &value, sizeof(value));
}

static inline void bytes__u64(struct bytes *b, u64 value)
{
	bytes__put(b, &value, sizeof(value));
}

static inline void bytes__uleb(struct bytes *b, u64 value)
{
	u8 *pos = bytes__grow(b, ULEB_SIZE_MAX);

	if (!pos)
		return;
	for (; value >= 0x80; value >>= 7)
		*pos++ = value | 0x80;
	*pos++ = value;
	b->nr = pos - b->items;
}

/* Appends up to @max_len bytes of @text, and a NUL. */
static inline void bytes__text(struct bytes *b, const char *text, size_t max_len)
{
	bytes__put(b, text, strnlen(text, max_len));
	bytes__zeros(b, 1);
}

static inline void bytes__string(struct bytes *b, const char *text)
{
	bytes__put(b, text, strlen(text) + 1);
}

#endif /* XTOP_BASE_BYTES_H */
