/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_DECODER_H
#define XTOP_BASE_DECODER_H

#include <iconv.h>
#include <sys/types.h>

#include "util/base/array.h"

/*
 * Turns the bytes of a text file into UTF-8. A byte order mark names the encoding, which
 * is UTF-8 or UTF-16. A file without one is UTF-8. Bytes of UTF-8 pass unchecked and
 * uncopied, since whatever shows a name escapes it.
 */
struct decoder {
	iconv_t utf16; /* NULL for UTF-8 */
	ARRAY(char) utf8;
};

#define DECODER_MARK_MAX 3

/*
 * Takes the first bytes of a file, DECODER_MARK_MAX or more if it has them. Returns the size
 * of the mark, for the caller to pass over, or a negative errno. Call decoder__exit() even then.
 */
int decoder__init(struct decoder *decoder, const void *head, size_t size);
void decoder__exit(struct decoder *decoder);

/*
 * Points @text at what @bytes say, up to a character that is cut or invalid. It lasts until
 * the next call, and no longer than @bytes. Returns its length, or -ENOMEM.
 */
ssize_t decoder__run(struct decoder *decoder, const void *bytes, size_t size, const char **text);

/* How many bytes of the file gave these @len bytes of text. */
size_t decoder__size_in_file(const struct decoder *decoder, const char *text, size_t len);

/*
 * All of that for the first @size bytes of a file. Returns a string of @len bytes for the
 * caller to free, or NULL with errno set. U+FFFD stands for a rest that cannot be decoded.
 */
char *decode_text(const void *bytes, size_t size, size_t *len);

#endif /* XTOP_BASE_DECODER_H */
