/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_OBJECTS_H
#define XTOP_PYTHON_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/types.h>

#include "util/python/layout.h"

/* The memory of a running interpreter. It is untrusted, and changes while it is read. */

#define PYTHON_PAGE_SIZE 4096
/* In characters. Longer names are cut. */
#define PYTHON_TEXT_MAX 1024
#define PYTHON_TEXT_SIZE (4 * PYTHON_TEXT_MAX + 1)

enum python_type {
	TYPE_CODE,
	TYPE_BYTES,
	TYPE_STR,
	NR_PYTHON_TYPES,
};

struct python_memory {
	/* Reads all of @size bytes and returns 0, or returns a negative errno. */
	int (*read)(const struct python_memory *memory, u64 address, void *buf, size_t size);
	pid_t pid;
	const struct python_layout *layout;
	u64 runtime;		    /* the address of _PyRuntime */
	u64 types[NR_PYTHON_TYPES]; /* 0 until an object of the type has been seen */
};

/* The @read of a live process. */
int python_memory__read_process(const struct python_memory *memory, u64 address, void *buf,
				size_t size);

/* The word at @address, or 0. */
u64 python_memory__word(const struct python_memory *memory, u64 address);

/* Whether @object, a copy of its first bytes, is of @type and has not been freed. */
bool python_memory__is(struct python_memory *memory, const u8 *object, enum python_type type);

/* The length of the bytes object at @address, or -1. */
s64 python_memory__bytes_length(struct python_memory *memory, u64 address);

/* Writes the str at @address as UTF-8. */
bool python_memory__text(struct python_memory *memory, u64 address, char text[PYTHON_TEXT_SIZE]);

static inline u64 field__u64(const u8 *object, u32 offset)
{
	u64 value;

	memcpy(&value, object + offset, sizeof(value));
	return value;
}

static inline u32 field__u32(const u8 *object, u32 offset)
{
	u32 value;

	memcpy(&value, object + offset, sizeof(value));
	return value;
}

/* Whether @value can be the address of an object. */
static inline bool is_object_address(u64 value)
{
	return value >= PYTHON_PAGE_SIZE && !(value >> 56) && !(value % sizeof(u64));
}

#endif /* XTOP_PYTHON_OBJECTS_H */
