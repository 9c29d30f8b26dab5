// SPDX-License-Identifier: GPL-2.0
#include "util/base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define ESCAPE_LEN 4

int text__decode(const char *text, size_t len, u32 *ch)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	size_t size;

	*ch = bytes[0];
	if (*ch < 0x80)
		return 1;
	if (*ch < 0xc0 || *ch >= 0xf8)
		return 0;
	size = 2 + (*ch >= 0xe0) + (*ch >= 0xf0);
	if (size > len)
		return 0;
	*ch &= 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*ch = *ch << 6 | (bytes[i] & 0x3f);
	}
	if (*ch < smallest[size] || *ch > 0x10ffff || (*ch >= 0xd800 && *ch <= 0xdfff))
		return 0;
	return size;
}

static bool is_control(u32 ch)
{
	return ch < 0x20 || (ch >= 0x7f && ch < 0xa0) || (ch >= 0x2028 && ch <= 0x202e) ||
	       (ch >= 0x2066 && ch <= 0x2069);
}

/* The safe form of one character. */
struct glyph {
	char bytes[ESCAPE_LEN + 1];
	int size;
	int columns;
	int consumed;
};

static struct glyph next_glyph(const char *text, size_t len)
{
	struct glyph glyph = { .size = ESCAPE_LEN, .columns = ESCAPE_LEN, .consumed = 1 };
	u32 ch;
	int size = text__decode(text, len, &ch);

	if (!size || is_control(ch)) {
		snprintf(glyph.bytes, sizeof(glyph.bytes), "\\x%02x", (u8)*text);
		return glyph;
	}
	memcpy(glyph.bytes, text, size);
	glyph.size = size;
	glyph.consumed = size;
	/* Outside a UTF-8 locale wcwidth() gives -1, which counts as one column. */
	glyph.columns = size == 1 ? 1 : abs(wcwidth(ch));
	return glyph;
}

int text__fit(char *buf, size_t size, const char *text, int columns)
{
	const char *end = text + strlen(text);
	int used = 0;

	while (text < end) {
		struct glyph glyph = next_glyph(text, end - text);

		if (used + glyph.columns > columns || (size_t)glyph.size >= size)
			break;
		buf = mempcpy(buf, glyph.bytes, glyph.size);
		size -= glyph.size;
		used += glyph.columns;
		text += glyph.consumed;
	}
	*buf = '\0';
	return used;
}

/* With no @out it only measures. */
int text__write(FILE *out, const char *text, size_t len)
{
	const char *end = text + len;
	int used = 0;

	while (text < end) {
		const char *plain = text;
		struct glyph glyph;

		while (text < end && *text >= ' ' && *text <= '~')
			text++;
		used += text - plain;
		if (out)
			fwrite_unlocked(plain, 1, text - plain, out);
		if (text == end)
			break;
		glyph = next_glyph(text, end - text);
		if (out)
			fwrite_unlocked(glyph.bytes, 1, glyph.size, out);
		used += glyph.columns;
		text += glyph.consumed;
	}
	return used;
}

int text__width(const char *text)
{
	return text__write(NULL, text, strlen(text));
}

void text__print(FILE *out, const char *text, int columns)
{
	for (int used = text__write(out, text, strlen(text)); used < columns; used++)
		putc_unlocked(' ', out);
}

static struct quantity scale(u64 value, const char *const *units, size_t nr_units, int step,
			     int decimals)
{
	struct quantity result;
	double scaled = value;
	size_t unit = 0;

	for (; scaled >= step && unit < nr_units - 1; unit++)
		scaled /= step;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit ? decimals : 0, scaled,
		 units[unit]);
	return result;
}

struct quantity text__duration(u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };

	return scale(ns, units, ARRAY_SIZE(units), 1000, 2);
}

struct quantity text__bytes(u64 bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };

	return scale(bytes, units, ARRAY_SIZE(units), 1024, 1);
}

struct quantity text__decimal(u64 value, unsigned int decimals)
{
	struct quantity decimal;
	int len;

	for (; decimals && !(value % 10); decimals--)
		value /= 10;
	len = snprintf(decimal.text, sizeof(decimal.text) - 1, "%0*" PRIu64, decimals + 1, value);
	if (decimals) {
		char *point = decimal.text + len - decimals;

		memmove(point + 1, point, decimals + 1);
		*point = '.';
	}
	return decimal;
}

struct quantity text__seconds(u64 ns)
{
	struct quantity quantity;

	snprintf(quantity.text, sizeof(quantity.text), "%llu.%09llu", ns / 1000000000ULL,
		 ns % 1000000000ULL);
	return quantity;
}

bool text__parse_duration(const char *text, u64 *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "", 1e9 },  { "ns", 1 },   { "us", 1e3 },   { "ms", 1e6 },
		{ "s", 1e9 }, { "m", 60e9 }, { "h", 3600e9 },
	};
	size_t digits = strspn(text, "0123456789.");
	char *end;
	double value = strtod(text, &end);

	if (!digits || end != text + digits)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strcmp(end, units[i].name) != 0)
			continue;
		value = value * units[i].ns + 0.5;
		if (value >= (double)(LLONG_MAX / 2))
			return false;
		*ns = value;
		return true;
	}
	return false;
}
