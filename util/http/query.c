// SPDX-License-Identifier: GPL-2.0
#include "util/http/query.h"

#include <ctype.h>
#include <limits.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/text.h"

struct parser {
	struct query *query;
	unsigned int keys, formats;
	struct error *err;
};

/* Returns the number from @min to @max that @value is, or fails. */
static int parse_number(const char *key, const char *value, int min, int max, struct error *err)
{
	unsigned long number = strtoul(value, NULL, 10);

	if (value[strspn(value, "0123456789")] || number < (unsigned long)min ||
	    number > (unsigned long)max)
		return error__set(err, -EINVAL, "%s must be a whole number from %d to %d, not '%s'",
				  key, min, max, value);
	return number;
}

/* The byte that @text starts with an escape for, or 0. Printable ASCII is never escaped. */
static u8 escaped_byte(const char *text)
{
	u8 byte;

	if (strncmp(text, "\\x", 2) || !isxdigit((u8)text[2]) || !isxdigit((u8)text[3]))
		return 0;
	byte = strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
	return byte < ' ' || byte > '~' ? byte : 0;
}

/* Takes a name as pages and pprof show it, such as one that the kernel cut inside a character. */
static int parse_name(struct parser *parser, const char *value)
{
	struct query *query = parser->query;
	char *to = query->unescaped;

	query->name = value;
	if (strlen(value) >= sizeof(query->unescaped))
		return 0;
	while (*value) {
		u8 byte = escaped_byte(value);

		*to++ = byte ?: *value;
		value += byte ? strlen("\\x00") : 1;
	}
	*to = '\0';
	query->name = query->unescaped;
	return 0;
}

static int parse_count(struct parser *parser, const char *key, const char *value, int min, int max,
		       u32 *count)
{
	int number = parse_number(key, value, min, max, parser->err);

	if (number < 0)
		return number;
	*count = number;
	return 0;
}

static int parse_seconds(struct parser *parser, const char *value)
{
	return parse_count(parser, "seconds", value, 1, QUERY_SECONDS_MAX, &parser->query->seconds);
}

static int parse_strips(struct parser *parser, const char *value)
{
	return parse_count(parser, "strips", value, 0, QUERY_STRIPS_MAX, &parser->query->strips);
}

static int parse_wait(struct parser *parser, const char *value)
{
	return parse_count(parser, "wait", value, 0, QUERY_WAIT_MAX, &parser->query->wait);
}

static int parse_invert(struct parser *parser, const char *value)
{
	int invert = parse_number("invert", value, 0, 1, parser->err);

	parser->query->invert = invert > 0;
	return min(invert, 0);
}

static int parse_function(struct parser *parser, const char *value)
{
	parser->query->function = value;
	return 0;
}

static int parse_state(struct parser *parser, const char *value)
{
	parser->query->state = value;
	return 0;
}

static int parse_time(struct parser *parser, const char *key, const char *value, u64 *ns)
{
	errno = 0;
	*ns = strtoull(value, NULL, 10);
	if (!errno && !value[strspn(value, "0123456789")])
		return 0;
	error__set(parser->err, -EINVAL, "%s must be a whole number of nanoseconds, not '%s'", key,
		   value);
	return error__fix(parser->err,
			  "Give a time like the start_ns and end_ns of /?format=json.");
}

static int parse_from(struct parser *parser, const char *value)
{
	parser->query->has_range = true;
	return parse_time(parser, "from", value, &parser->query->from);
}

static int parse_to(struct parser *parser, const char *value)
{
	int ret = parse_time(parser, "to", value, &parser->query->to);

	/* That is before any run, and must not read as a range without an end. */
	parser->query->to = parser->query->to ?: 1;
	parser->query->has_range = true;
	return ret;
}

static int parse_base_from(struct parser *parser, const char *value)
{
	return parse_time(parser, "base_from", value, &parser->query->base_from);
}

static int parse_base_to(struct parser *parser, const char *value)
{
	return parse_time(parser, "base_to", value, &parser->query->base_to);
}

static int parse_last(struct parser *parser, const char *value)
{
	parser->query->has_range = true;
	if (text__parse_duration(value, &parser->query->last_ns) && parser->query->last_ns)
		return 0;
	return error__set(parser->err, -EINVAL,
			  "last must be a number of seconds above zero, not '%s'", value);
}

static int parse_slower_than(struct parser *parser, const char *value)
{
	struct query *query = parser->query;

	query->slower_than = value;
	if (text__parse_duration(value, &query->slower_than_ns) && query->slower_than_ns)
		return 0;
	return error__set(parser->err, -EINVAL,
			  "slower_than must be a time above zero, such as 10ms, not '%s'", value);
}

static int parse_tid(struct parser *parser, const char *value)
{
	int tid;

	parser->query->has_tid = true;
	parser->query->id = value;
	if ((parser->keys & QUERY_LONG_TID) && !value[strspn(value, "0123456789")])
		return 0;
	tid = parse_number("tid", value, 0, INT_MAX, parser->err);
	parser->query->tid = tid;
	return min(tid, 0);
}

static int parse_format(struct parser *parser, const char *value)
{
	int format = format__parse(value, parser->formats, parser->err);

	if (format < 0)
		return parser->err->code = -EINVAL;
	if (parser->query->format && (int)parser->query->format != format)
		return error__set(parser->err, -EINVAL, "the parameters ask for two formats");
	parser->query->format = format;
	return 0;
}

static int parse_raw(struct parser *parser, const char *value)
{
	int raw = parse_number("raw", value, 0, 1, parser->err);

	if (raw <= 0)
		return raw;
	return parse_format(parser, parser->formats & FORMAT_PPROF ? "pprof" : "json");
}

static int parse_debug(struct parser *parser, const char *value)
{
	int level = parse_number("debug", value, 0, 2, parser->err);

	return level <= 0 ? level : parse_format(parser, "text");
}

static const struct {
	const char *key;
	enum query_key kind;
	int (*parse)(struct parser *parser, const char *value);
} known[] = {
	{ "name", QUERY_NAME, parse_name },
	{ "seconds", QUERY_SECONDS, parse_seconds },
	{ "format", QUERY_FORMAT, parse_format },
	{ "raw", QUERY_FORMAT, parse_raw },
	{ "debug", QUERY_FORMAT, parse_debug },
	{ "from", QUERY_RANGE, parse_from },
	{ "to", QUERY_RANGE, parse_to },
	{ "last", QUERY_RANGE, parse_last },
	{ "tid", QUERY_TID, parse_tid },
	{ "slower_than", QUERY_SLOWER_THAN, parse_slower_than },
	{ "state", QUERY_STATE, parse_state },
	{ "base_from", QUERY_BASE, parse_base_from },
	{ "base_to", QUERY_BASE, parse_base_to },
	{ "invert", QUERY_SHAPE, parse_invert },
	{ "function", QUERY_SHAPE, parse_function },
	{ "strips", QUERY_STRIPS, parse_strips },
	{ "wait", QUERY_WAIT, parse_wait },
};

void query__write_keys(unsigned int keys, FILE *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (keys & known[i].kind)
			fprintf(out, "%s ", known[i].key);
}

/* The index of @key, if it is among @keys, or -1. */
static int find_key(const char *key, unsigned int keys)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if ((keys & known[i].kind) && !strcmp(key, known[i].key))
			return i;
	return -1;
}

int query__parse(struct query *query, const struct parameter *parameters, size_t nr,
		 unsigned int keys, unsigned int formats, struct error *err)
{
	struct parser parser = { .query = query, .keys = keys, .formats = formats, .err = err };
	unsigned int seen = 0;

	*query = (struct query){};
	for (size_t i = 0; i < nr; i++) {
		const char *key = parameters[i].key, *value = parameters[i].value;
		int index = find_key(key, keys);

		if (index < 0 && ((keys & QUERY_OTHERS) || !*key))
			continue;
		if (index < 0) {
			error__set(err, -EINVAL, "this route takes no parameter '%s'", key);
			return error__fix(err, "See perf-xtop-serve(1) for those that it takes.");
		}
		if (seen & 1U << index)
			return error__set(err, -EINVAL, "%s is given twice", key);
		if (!value)
			return error__set(err, -EINVAL, "%s needs a value", key);
		seen |= 1U << index;
		/* A form sends its empty fields too. */
		if (*value && known[index].parse(&parser, value))
			return error__code(err);
	}
	if (query->has_range && query->seconds)
		return error__set(
			err, -EINVAL,
			"seconds is the time to come, so it cannot go with from, to or last");
	if (query->from && query->last_ns)
		return error__set(err, -EINVAL,
				  "from and last both say where the range begins; give one");
	if (query->base_from && query->base_to <= query->base_from)
		return error__set(err, -EINVAL, "base_from needs a later base_to");
	return 0;
}
