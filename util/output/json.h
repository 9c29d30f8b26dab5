/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_JSON_H
#define XTOP_OUTPUT_JSON_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>

#include "util/base/extent.h"
#include "util/base/health.h"

/*
 * A streaming JSON writer. Start from `struct json json = { .out = file };`.
 * Every call takes the member's @key, which is NULL in an array and at the top.
 * Closing the outermost value ends the line.
 *
 * Strings come out as valid UTF-8 whatever went in, with bad bytes as U+FFFD.
 * Control characters and '<' are escaped, so the text is safe on a terminal and
 * inside a <script> element. yajl's generator offers neither.
 */
struct json {
	FILE *out;
	int depth;
	bool need_comma;
};

void json__begin_object(struct json *json, const char *key);
void json__end_object(struct json *json);
void json__begin_array(struct json *json, const char *key);
void json__end_array(struct json *json);

/* A NULL @value is written as null. */
void json__string(struct json *json, const char *key, const char *value);
void json__stringn(struct json *json, const char *key, const char *value, size_t len);
void json__u64(struct json *json, const char *key, u64 value);
void json__s64(struct json *json, const char *key, s64 value);
void json__bool(struct json *json, const char *key, bool value);

/* Writes @literal, which must be valid JSON, as it is. */
void json__raw(struct json *json, const char *key, const char *literal);

/* The members "start_ns" and "end_ns", and "widened" if that is true. */
void json__extent(struct json *json, const struct extent *extent);

/* The "health" member that every document carries. */
void json__health(struct json *json, const struct health *health);

#endif /* XTOP_OUTPUT_JSON_H */
