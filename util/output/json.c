// SPDX-License-Identifier: GPL-2.0
#include "util/output/json.h"

#include <string.h>

#include "util/base/text.h"

static bool is_plain(u32 ch)
{
	if (ch < 0x80)
		return ch >= ' ' && ch != '"' && ch != '\\' && ch != '<' && ch != 0x7f;
	return ch >= 0xa0 && !(ch >= 0x2028 && ch <= 0x202e) && !(ch >= 0x2066 && ch <= 0x2069);
}

static void write_string(FILE *out, const char *text, size_t len)
{
	const char *end = text + len, *run = text;

	putc_unlocked('"', out);
	while (text < end) {
		u32 ch = (u8)*text;
		int size = ch < 0x80 ? 1 : text__decode(text, end - text, &ch);

		if (size && is_plain(ch)) {
			text += size;
			continue;
		}
		fwrite_unlocked(run, 1, text - run, out);
		if (size && (ch == '"' || ch == '\\'))
			fprintf(out, "\\%c", ch);
		else
			fprintf(out, "\\u%04x", size ? ch : 0xfffd);
		text += size ?: 1;
		run = text;
	}
	fwrite_unlocked(run, 1, text - run, out);
	putc_unlocked('"', out);
}

static void json__member(struct json *json, const char *key)
{
	if (json->need_comma)
		putc_unlocked(',', json->out);
	json->need_comma = true;
	if (key) {
		write_string(json->out, key, strlen(key));
		putc_unlocked(':', json->out);
	}
}

static void json__begin(struct json *json, const char *key, char bracket)
{
	json__member(json, key);
	putc_unlocked(bracket, json->out);
	json->need_comma = false;
	json->depth++;
}

static void json__end(struct json *json, char bracket)
{
	putc_unlocked(bracket, json->out);
	json->need_comma = --json->depth > 0;
	if (!json->depth)
		putc_unlocked('\n', json->out);
}

void json__begin_object(struct json *json, const char *key)
{
	json__begin(json, key, '{');
}

void json__end_object(struct json *json)
{
	json__end(json, '}');
}

void json__begin_array(struct json *json, const char *key)
{
	json__begin(json, key, '[');
}

void json__end_array(struct json *json)
{
	json__end(json, ']');
}

void json__stringn(struct json *json, const char *key, const char *value, size_t len)
{
	json__member(json, key);
	write_string(json->out, value, len);
}

void json__string(struct json *json, const char *key, const char *value)
{
	if (value)
		json__stringn(json, key, value, strlen(value));
	else
		json__raw(json, key, "null");
}

static void json__number(struct json *json, const char *key, u64 magnitude, bool negative)
{
	char digits[24], *first = digits + sizeof(digits) - 1;

	*first = '\0';
	do {
		*--first = '0' + magnitude % 10;
		magnitude /= 10;
	} while (magnitude);
	if (negative)
		*--first = '-';
	json__raw(json, key, first);
}

void json__u64(struct json *json, const char *key, u64 value)
{
	json__number(json, key, value, false);
}

void json__s64(struct json *json, const char *key, s64 value)
{
	json__number(json, key, value < 0 ? -(u64)value : (u64)value, value < 0);
}

void json__bool(struct json *json, const char *key, bool value)
{
	json__raw(json, key, value ? "true" : "false");
}

void json__raw(struct json *json, const char *key, const char *literal)
{
	json__member(json, key);
	fputs_unlocked(literal, json->out);
}

void json__extent(struct json *json, const struct extent *extent)
{
	json__u64(json, "start_ns", extent->start_ns);
	json__u64(json, "end_ns", extent->end_ns);
	if (extent->widened)
		json__bool(json, "widened", true);
}

static void json__share(struct json *json, const char *key, double share)
{
	char text[32];

	snprintf(text, sizeof(text), "%.6g", share);
	json__raw(json, key, text);
}

void json__health(struct json *json, const struct health *health)
{
	json__begin_object(json, "health");
	json__u64(json, "lost", health->lost);
	json__u64(json, "dropped", health->dropped);
	json__u64(json, "late", health->late);
	json__bool(json, "truncated", health->truncated);
	if (health->open_ended)
		json__bool(json, "open_ended", true);
	if (health->python_stacks) {
		json__u64(json, "python_stacks", health->python_stacks);
		json__u64(json, "unconfirmed", health->unconfirmed);
	}
	if (health__has_tracing(health)) {
		json__share(json, "coverage", health__coverage(health, TRACING_SHED));
		json__share(json, "overhead", health__overhead(health));
	}
	if (health->tracing[TRACING_NO_STACKS])
		json__share(json, "stack_coverage", health__coverage(health, TRACING_NO_STACKS));
	if (health->tracing[TRACING_NO_SYSCALLS])
		json__share(json, "syscall_coverage",
			    health__coverage(health, TRACING_NO_SYSCALLS));
	json__end_object(json);
}
