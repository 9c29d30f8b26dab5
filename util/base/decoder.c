// SPDX-License-Identifier: GPL-2.0
#include "util/base/decoder.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static const struct {
	const char *bytes;
	const char *utf16;
} marks[] = {
	{ "\xef\xbb\xbf", NULL },
	{ "\xff\xfe", "UTF-16LE" },
	{ "\xfe\xff", "UTF-16BE" },
};

int decoder__init(struct decoder *decoder, const void *head, size_t size)
{
	*decoder = (struct decoder){};
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		size_t len = strlen(marks[i].bytes);
		iconv_t utf16;

		if (size < len || memcmp(head, marks[i].bytes, len) != 0)
			continue;
		utf16 = marks[i].utf16 ? iconv_open("UTF-8", marks[i].utf16) : NULL;
		if (utf16 == (iconv_t)-1)
			return -errno;
		decoder->utf16 = utf16;
		return len;
	}
	return 0;
}

void decoder__exit(struct decoder *decoder)
{
	if (decoder->utf16)
		iconv_close(decoder->utf16);
	array__exit(&decoder->utf8);
}

ssize_t decoder__run(struct decoder *decoder, const void *bytes, size_t size, const char **text)
{
	char *from = (char *)bytes, *to;
	size_t room = size * 2;

	*text = bytes;
	if (!decoder->utf16 || !size)
		return size;
	if (array__reserve(&decoder->utf8, room) || !decoder->utf8.items)
		return -ENOMEM;
	to = decoder->utf8.items;
	*text = to;
	iconv(decoder->utf16, &from, &size, &to, &room);
	return to - *text;
}

size_t decoder__size_in_file(const struct decoder *decoder, const char *text, size_t len)
{
	size_t size = 0;

	if (!decoder->utf16)
		return len;
	for (const u8 *byte = (const u8 *)text; len--; byte++)
		if ((*byte & 0xc0) != 0x80)
			size += *byte >= 0xf0 ? 4 : 2;
	return size;
}

char *decode_text(const void *bytes, size_t size, size_t *len)
{
	struct decoder decoder;
	int mark = decoder__init(&decoder, bytes, size);
	const char *text = NULL;
	ssize_t got = mark < 0 ? mark : decoder__run(&decoder, bytes + mark, size - mark, &text);
	char *copy = got < 0 ? NULL : malloc(got + sizeof(REPLACEMENT_CHARACTER));

	if (copy) {
		bool is_whole = mark + decoder__size_in_file(&decoder, text, got) == size;

		*len = stpcpy(mempcpy(copy, text, got), is_whole ? "" : REPLACEMENT_CHARACTER) -
		       copy;
	}
	decoder__exit(&decoder);
	if (got < 0)
		errno = -got;
	return copy;
}
