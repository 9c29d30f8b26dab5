// SPDX-License-Identifier: GPL-2.0
#include "util/python/objects.h"

#include <errno.h>
#include <iconv.h>
#include <linux/kernel.h>
#include <stdint.h>
#include <sys/uio.h>
#include <wchar.h>

#define STR_COMPACT 0x8
#define STR_ASCII 0x10
#define REPLACEMENT_CHARACTER 0xfffd

int python_memory__read_process(const struct python_memory *memory, u64 address, void *buf,
				size_t size)
{
	struct iovec local = { buf, size }, remote = { (void *)(uintptr_t)address, size };
	ssize_t got = process_vm_readv(memory->pid, &local, 1, &remote, 1, 0);

	if (got < 0)
		return -errno;
	return (size_t)got == size ? 0 : -EFAULT;
}

u64 python_memory__word(const struct python_memory *memory, u64 address)
{
	u64 word;

	return memory->read(memory, address, &word, sizeof(word)) ? 0 : word;
}

/* A type is known by its name: a program that links libpython may have its own copy of the symbol. */
static bool python_memory__is_type(struct python_memory *memory, u64 address, enum python_type type)
{
	static const char names[][8] = { "code", "bytes", "str" };
	size_t size = strlen(names[type]) + 1;
	char name[sizeof(names[0])];

	if (memory->types[type])
		return memory->types[type] == address;
	if (!is_object_address(address) ||
	    memory->read(memory, python_memory__word(memory, address + memory->layout->type_name),
			 name, size) ||
	    memcmp(name, names[type], size))
		return false;
	memory->types[type] = address;
	return true;
}

bool python_memory__is(struct python_memory *memory, const u8 *object, enum python_type type)
{
	u64 references = field__u64(object, 0);

	/* A freed object has 0 there, or the allocator's pointer. 3.14 has flags in the top bits. */
	return (u32)references && !(u16)(references >> 32) &&
	       python_memory__is_type(memory, field__u64(object, OBJECT_TYPE), type);
}

s64 python_memory__bytes_length(struct python_memory *memory, u64 address)
{
	u8 head[OBJECT_LENGTH + sizeof(u64)];

	if (memory->read(memory, address, head, sizeof(head)) ||
	    !python_memory__is(memory, head, TYPE_BYTES) ||
	    field__u64(head, OBJECT_LENGTH) > INT32_MAX)
		return -1;
	return field__u64(head, OBJECT_LENGTH);
}

/* Turns the @length characters of @width bytes in @text into UTF-8. */
static bool encode(char text[PYTHON_TEXT_SIZE], size_t length, u32 width)
{
	size_t left = length * sizeof(wchar_t), room = PYTHON_TEXT_SIZE - 1;
	iconv_t converter = iconv_open("UTF-8", "WCHAR_T");
	wchar_t wide[PYTHON_TEXT_MAX];
	char *from = (char *)wide;

	if (converter == (iconv_t)-1)
		return false;
	for (size_t i = 0; i < length; i++) {
		u32 ch = 0;

		memcpy(&ch, text + i * width, width);
		/* Python keeps the bytes of a path that are no UTF-8 as surrogates. */
		wide[i] = ch >= 0xd800 && ch < 0xe000 ? REPLACEMENT_CHARACTER : ch;
	}
	iconv(converter, &from, &left, &text, &room);
	iconv_close(converter);
	*text = '\0';
	return !left;
}

bool python_memory__text(struct python_memory *memory, u64 address, char text[PYTHON_TEXT_SIZE])
{
	const struct python_layout *layout = memory->layout;
	u8 head[PYTHON_STRUCT_MAX];
	u32 state, width;
	size_t length;

	if (memory->read(memory, address, head, layout->str_ascii_data) ||
	    !python_memory__is(memory, head, TYPE_STR))
		return false;
	state = field__u32(head, layout->str_state) >> layout->str_kind_shift;
	width = state & 7;
	length = min_t(u64, field__u64(head, OBJECT_LENGTH), PYTHON_TEXT_MAX);
	address += state & STR_ASCII ? layout->str_ascii_data : layout->str_wide_data;
	if (!(state & STR_COMPACT) || __builtin_popcount(width) != 1 ||
	    memory->read(memory, address, text, length * width))
		return false;
	text[length * width] = '\0';
	return state & STR_ASCII || encode(text, length, width);
}
