/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_READER_JSON_STREAM_H
#define XTOP_CHROME_READER_JSON_STREAM_H

#include <string.h>

#include "util/base/error.h"
#include "util/base/input.h"

/*
 * The tokens of one JSON document, from yajl, within limits of size and depth.
 * The text is in any encoding that `struct decoder` reads. A document
 * that is an array may lack its closing bracket. That array, or one that is a
 * member of the document, may end in a comma. NaN and the infinities, as Python,
 * printf() and Go spell them, come as null, down to JSON_REOPEN_DEPTH_MAX.
 */

#define JSON_DEPTH_MAX 1000
/* Each NaN costs a new parser, which has to be led through all the open containers. */
#define JSON_REOPEN_DEPTH_MAX 32
#define JSON_STRING_MAX ((size_t)64 << 20)

enum json_type {
	JSON_NULL,
	JSON_FALSE,
	JSON_TRUE,
	JSON_NUMBER,
	JSON_STRING,
	JSON_OBJECT,
	JSON_ARRAY,
};

/* A key, a scalar, or the start of a container. The text has no NUL, and lasts for one call. */
struct json_token {
	enum json_type type;
	const char *text;
	size_t len;
};

#define json_token__is(token, literal)          \
	((token)->len == sizeof(literal) - 1 && \
	 !memcmp((token)->text, literal, sizeof(literal) - 1))

/* From key(), passes over the member's value. From value(), over a container and its end. */
#define JSON_SKIP 1

/* To be embedded in a decoder. Each call returns 0, JSON_SKIP or -ENOMEM. */
struct json_handler {
	int (*key)(struct json_handler *handler, const struct json_token *key);
	int (*value)(struct json_handler *handler, const struct json_token *value);
	int (*end)(struct json_handler *handler);
};

/* Where and why a document broke off. @why is empty if it did not. */
struct json_damage {
	char why[128];
	u64 offset;
	u64 nr_not_finite; /* numbers that came as null, which breaks nothing */
};

/* Reads all of @in. Broken JSON is no failure: it ends the reading and fills @damage. */
int json_stream__read(struct input *in, struct json_handler *handler, struct json_damage *damage,
		      struct error *err);

#endif /* XTOP_CHROME_READER_JSON_STREAM_H */
