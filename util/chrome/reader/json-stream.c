// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/reader/json-stream.h"

#include <ctype.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <yajl/yajl_parse.h>

#include "util/base/decoder.h"

#define LONGEST_WORD (sizeof("-Infinity") - 1)
/* Enough for that word and any one character in UTF-16. */
#define CHUNK_MIN (2 * LONGEST_WORD + 4)

struct json_stream {
	struct json_handler *handler;
	struct json_damage *damage;
	yajl_handle parser;
	struct decoder decoder;
	int ret;
	int depth;
	int skip_depth; /* of the container that is being passed over, or 0 */
	int list_depth; /* of the open array that is the document or a member of it, or 0 */
	bool is_object[JSON_REOPEN_DEPTH_MAX + 1]; /* the open containers, by depth */
	bool skip_value;
	bool saw_token;
	char last; /* the last character that is not white space */
	/* Bytes since the last chunk that completed a token, which yajl holds and scans again. */
	size_t pending;
};

/* The callbacks return what yajl expects: true to go on. */

static bool json_stream__refuse(struct json_stream *stream, const char *what, size_t limit,
				const char *unit)
{
	snprintf(stream->damage->why, sizeof(stream->damage->why), "%s the limit of %zu %s", what,
		 limit, unit);
	return false;
}

static bool json_stream__refuse_string(struct json_stream *stream)
{
	return json_stream__refuse(stream, "a string is longer than", JSON_STRING_MAX >> 20, "MiB");
}

/* Whether the value that starts here is to be passed over. */
static bool json_stream__skips(struct json_stream *stream)
{
	bool skips = stream->skip_depth || stream->skip_value;

	stream->saw_token = true;
	stream->skip_value = false;
	return skips;
}

static int on_scalar(struct json_stream *stream, enum json_type type, const char *text, size_t len)
{
	struct json_token token = { type, text, len };

	if (unlikely(len > JSON_STRING_MAX))
		return json_stream__refuse_string(stream);
	if (json_stream__skips(stream))
		return true;
	stream->ret = stream->handler->value(stream->handler, &token);
	return stream->ret >= 0;
}

static int on_null(void *stream)
{
	return on_scalar(stream, JSON_NULL, "", 0);
}

static int on_boolean(void *stream, int value)
{
	return on_scalar(stream, value ? JSON_TRUE : JSON_FALSE, "", 0);
}

static int on_number(void *stream, const char *text, size_t len)
{
	return on_scalar(stream, JSON_NUMBER, text, len);
}

static int on_string(void *stream, const unsigned char *text, size_t len)
{
	return on_scalar(stream, JSON_STRING, (const char *)text, len);
}

static int on_key(void *context, const unsigned char *text, size_t len)
{
	struct json_token token = { JSON_STRING, (const char *)text, len };
	struct json_stream *stream = context;

	if (json_stream__skips(stream))
		return true;
	stream->ret = stream->handler->key(stream->handler, &token);
	stream->skip_value = stream->ret == JSON_SKIP;
	return stream->ret >= 0;
}

static int on_start(struct json_stream *stream, enum json_type type)
{
	struct json_token token = { type, "", 0 };

	if (unlikely(++stream->depth > JSON_DEPTH_MAX))
		return json_stream__refuse(stream, "nesting is deeper than", JSON_DEPTH_MAX,
					   "levels");
	if (stream->depth <= JSON_REOPEN_DEPTH_MAX)
		stream->is_object[stream->depth] = type == JSON_OBJECT;
	if (type == JSON_ARRAY && stream->depth <= 2 && !stream->list_depth)
		stream->list_depth = stream->depth;
	stream->ret = json_stream__skips(stream) ? JSON_SKIP :
						   stream->handler->value(stream->handler, &token);
	if (stream->ret == JSON_SKIP && !stream->skip_depth)
		stream->skip_depth = stream->depth;
	return stream->ret >= 0;
}

static int on_object(void *stream)
{
	return on_start(stream, JSON_OBJECT);
}

static int on_array(void *stream)
{
	return on_start(stream, JSON_ARRAY);
}

static int on_end(void *context)
{
	struct json_stream *stream = context;

	if (!json_stream__skips(stream))
		stream->ret = stream->handler->end(stream->handler);
	if (stream->list_depth == stream->depth)
		stream->list_depth = 0;
	if (stream->skip_depth == stream->depth--)
		stream->skip_depth = 0;
	return stream->ret >= 0;
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_boolean,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_start_map = on_object,
	.yajl_map_key = on_key,
	.yajl_end_map = on_end,
	.yajl_start_array = on_array,
	.yajl_end_array = on_end,
};

static void json_stream__break(struct json_stream *stream, const char *why)
{
	snprintf(stream->damage->why, sizeof(stream->damage->why), "%.*s", (int)strcspn(why, ".\n"),
		 why);
}

static bool json_stream__is_broken(const struct json_stream *stream)
{
	return stream->damage->why[0];
}

/* The last character before text[len] that is not white space. */
static char json_stream__last(const struct json_stream *stream, const char *text, size_t len)
{
	while (len--)
		if ((u8)text[len] > ' ')
			return text[len];
	return stream->last;
}

/*
 * Makes a new parser, since yajl cannot go on after an error. Unseen by the handler,
 * it enters the open containers and then reads @value. Returns 0 or -ENOMEM.
 */
static int json_stream__start(struct json_stream *stream, const char *value)
{
	char opening[JSON_REOPEN_DEPTH_MAX * sizeof("{\"\":") + sizeof("null")], *end = opening;
	struct json_stream saved;

	if (stream->parser)
		yajl_free(stream->parser);
	stream->parser = yajl_alloc(&callbacks, NULL, stream);
	if (!stream->parser)
		return -ENOMEM;
	/* A name in some other encoding is no reason to stop: the writers escape it. */
	yajl_config(stream->parser, yajl_dont_validate_strings, true);

	for (int depth = 1; depth <= stream->depth; depth++)
		end = stpcpy(end, stream->is_object[depth] ? "{\"\":" : "[");
	end = stpcpy(end, value);
	saved = *stream;
	stream->skip_depth = 1;
	yajl_parse(stream->parser, (const unsigned char *)opening, end - opening);
	*stream = saved;
	return 0;
}

static bool is_in_word(char ch)
{
	return isalpha((u8)ch) || ch == '-' || ch == '+';
}

/* The length of the NaN or the infinity that @text starts with, or 0. */
static size_t not_finite_length(const char *text, size_t size)
{
	static const char *const words[] = { "nan", "inf", "infinity" };
	size_t sign = *text == '-' || *text == '+', len = sign;

	while (len < size && is_in_word(text[len]))
		len++;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strlen(words[i]) == len - sign &&
		    !strncasecmp(text + sign, words[i], len - sign))
			return len;
	return 0;
}

/* Whether a value is due after the character @last, at a depth that can be reopened. */
static bool json_stream__awaits_value(const struct json_stream *stream, char last)
{
	if (!stream->depth || stream->depth > JSON_REOPEN_DEPTH_MAX)
		return false;
	return stream->is_object[stream->depth] ? last == ':' : last == '[' || last == ',';
}

/*
 * Deals with an error at text[fault], and returns where to go on. Simple tracers write
 * a comma before a list's closing bracket, and numbers that JSON has no way to spell.
 */
static size_t json_stream__recover(struct json_stream *stream, const char *text, size_t len,
				   size_t fault)
{
	size_t word = not_finite_length(text + fault, len - fault);
	char last = json_stream__last(stream, text, fault);
	unsigned char *why;

	if (text[fault] == ']' && last == ',' && stream->list_depth &&
	    stream->list_depth == stream->depth) {
		stream->ret = json_stream__start(stream, "");
		return fault;
	}
	if (word && json_stream__awaits_value(stream, last)) {
		stream->damage->nr_not_finite++;
		stream->ret = json_stream__start(stream, "null");
		if (!stream->ret)
			on_null(stream);
		return fault + word;
	}
	why = yajl_get_error(stream->parser, false, NULL, 0);
	json_stream__break(stream, why ? (const char *)why : "parse error");
	yajl_free_error(stream->parser, why);
	return fault;
}

/* What is left of @len without a short word at its end, which may go on in the next chunk. */
static size_t without_last_word(const char *text, size_t len)
{
	for (size_t end = len; end && len - end <= LONGEST_WORD; end--)
		if (!is_in_word(text[end - 1]))
			return end;
	return len;
}

/* Returns how much of @text was taken. */
static size_t json_stream__parse(struct json_stream *stream, const char *text, size_t len)
{
	size_t good = 0;

	len = without_last_word(text, len);
	stream->saw_token = false;
	while (good < len) {
		yajl_status status = yajl_parse(stream->parser, (const unsigned char *)text + good,
						len - good);

		if (status == yajl_status_ok)
			break;
		/* yajl has gone one byte past the fault. */
		good += min_t(size_t, yajl_get_bytes_consumed(stream->parser) ?: 1, len - good) - 1;
		if (status == yajl_status_error)
			good = json_stream__recover(stream, text, len, good);
		if (stream->ret < 0 || json_stream__is_broken(stream))
			return good;
	}
	stream->last = json_stream__last(stream, text, len);
	stream->pending = stream->saw_token ? 0 : stream->pending + len;
	if (stream->pending > JSON_STRING_MAX)
		json_stream__refuse_string(stream);
	return len;
}

/* Returns how much of @data was taken, or -ENOMEM. */
static ssize_t json_stream__decode(struct json_stream *stream, const void *data, size_t size)
{
	const char *text;
	ssize_t len = decoder__run(&stream->decoder, data, size, &text);

	if (!len)
		json_stream__break(stream, "the text is not valid UTF-16");
	if (len <= 0)
		return len;
	return decoder__size_in_file(&stream->decoder, text, json_stream__parse(stream, text, len));
}

static int json_stream__read_mark(struct json_stream *stream, struct input *in, struct error *err)
{
	const void *data;
	ssize_t size = input__peek(in, DECODER_MARK_MAX, &data, err);

	if (size < 0)
		return size;
	size = decoder__init(&stream->decoder, data, size);
	if (size < 0) {
		error__set(err, size, "cannot decode %s: %s", input__name(in), strerror(-size));
		return error__fix(err, "Save it as UTF-8.");
	}
	input__consume(in, size);
	return 0;
}

/* Supplies what an open array lacks, unseen by the handler, and checks that nothing else does. */
static void json_stream__finish(struct json_stream *stream)
{
	const char *rest = stream->last == ',' ? "{}]" : "]";

	if (stream->list_depth == 1 && stream->depth == 1 && strchr("[,}", stream->last)) {
		stream->skip_depth = 1;
		json_stream__parse(stream, rest, strlen(rest));
	}
	stream->skip_depth = 1;
	if (stream->depth || yajl_complete_parse(stream->parser) != yajl_status_ok)
		json_stream__break(stream, "the JSON is cut short");
}

static int json_stream__pump(struct json_stream *stream, struct input *in, struct error *err)
{
	while (!json_stream__is_broken(stream)) {
		/* Chunks grow with a long string, or scanning it anew would take quadratic time. */
		size_t want = min_t(size_t, stream->pending, JSON_STRING_MAX - stream->pending);
		const void *data;
		ssize_t size = input__peek(in, want + CHUNK_MIN, &data, err);

		if (size < 0)
			return size;
		if (!size) {
			json_stream__finish(stream);
			break;
		}
		size = json_stream__decode(stream, data, size);
		if (size < 0 || stream->ret < 0)
			return error__nomem(err);
		input__consume(in, size);
	}
	if (input__damage(in))
		json_stream__break(stream, input__damage(in));
	stream->damage->offset = input__offset(in);
	return 0;
}

int json_stream__read(struct input *in, struct json_handler *handler, struct json_damage *damage,
		      struct error *err)
{
	struct json_stream stream = { .handler = handler, .damage = damage };
	int ret;

	*damage = (struct json_damage){};
	if (json_stream__start(&stream, ""))
		return error__nomem(err);
	ret = json_stream__read_mark(&stream, in, err) ?: json_stream__pump(&stream, in, err);

	decoder__exit(&stream.decoder);
	if (stream.parser)
		yajl_free(stream.parser);
	return ret;
}
