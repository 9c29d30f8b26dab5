// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/reader/numbers.h"

#include <linux/time64.h>
#include <stdint.h>

#include "util/chrome/event.h"

#define NSEC_DIGITS 3
/* So many digits of microseconds cannot overflow. */
#define SAFE_DIGITS 15
/* Larger exponents are cut to this, which is still more than a number can have digits. */
#define EXPONENT_MAX ((s64)JSON_STRING_MAX * 2)

static bool is_digit(char ch)
{
	return ch >= '0' && ch <= '9';
}

static bool append_digit(u64 *value, unsigned int base, unsigned int digit)
{
	return !__builtin_mul_overflow(*value, base, value) &&
	       !__builtin_add_overflow(*value, digit, value);
}

static s64 parse_exponent(const char *pos, const char *end)
{
	bool negative = *pos == '-';
	s64 exponent = 0;

	for (pos += !is_digit(*pos); pos < end && exponent < EXPONENT_MAX; pos++)
		exponent = exponent * 10 + (*pos - '0');
	return negative ? -exponent : exponent;
}

/* A number times 10^@scale, rounded. @exact tells whether nothing was lost. */
static bool parse_scaled(const struct json_token *token, int scale, s64 *result, bool *exact)
{
	const char *first = token->text + (*token->text == '-'), *end = token->text + token->len;
	const char *pos = first;
	s64 wanted; /* digits in front of the point, once it has moved */
	u64 value = 0;

	while (pos < end && is_digit(*pos))
		pos++;
	wanted = pos - first + scale;
	while (pos < end && (is_digit(*pos) || *pos == '.'))
		pos++;
	if (pos < end)
		wanted += parse_exponent(pos + 1, end);

	*exact = true;
	for (end = pos, pos = first; pos < end; pos++) {
		if (*pos == '.')
			continue;
		if (wanted > 0 && (!append_digit(&value, 10, *pos - '0') || value > INT64_MAX))
			return false;
		value += !wanted && *pos >= '5';
		*exact &= wanted-- > 0 || *pos == '0';
	}
	for (; wanted > 0 && value; wanted--)
		if (!append_digit(&value, 10, 0))
			return false;
	*result = first == token->text ? value : -value;
	return value <= INT64_MAX;
}

/* The usual case: a few digits and nothing else. */
static bool parse_plain(const char *text, size_t len, s64 *result)
{
	s64 value = 0;

	if (!len || len > SAFE_DIGITS)
		return false;
	for (size_t i = 0; i < len; i++) {
		if (!is_digit(text[i]))
			return false;
		value = value * 10 + (text[i] - '0');
	}
	*result = value;
	return true;
}

/* A JSON number, or a string of digits with at most a sign and a point. */
static bool is_number(const struct json_token *token)
{
	size_t sign = token->len && *token->text == '-', points = 0;

	if (token->type == JSON_NUMBER)
		return true;
	for (size_t i = sign; i < token->len; i++)
		if (!is_digit(token->text[i]) && (token->text[i] != '.' || points++))
			return false;
	return token->len > sign + points;
}

bool json_token__time(const struct json_token *token, s64 *ns)
{
	bool exact;

	if (parse_plain(token->text, token->len, ns)) {
		*ns *= NSEC_PER_USEC;
		return true;
	}
	return is_number(token) && parse_scaled(token, NSEC_DIGITS, ns, &exact) &&
	       -CHROME_TIME_MAX < *ns && *ns < CHROME_TIME_MAX;
}

bool json_token__integer(const struct json_token *token, s64 *value)
{
	bool exact;

	if (parse_plain(token->text, token->len, value))
		return true;
	return is_number(token) && parse_scaled(token, 0, value, &exact) && exact;
}

bool json_token__size(const struct json_token *token, u64 *value)
{
	size_t i = token->len > 2 && !memcmp(token->text, "0x", 2) ? 2 : 0;

	if (token->type == JSON_NUMBER)
		return json_token__integer(token, (s64 *)value) && *value <= INT64_MAX;
	for (*value = 0; i < token->len; i++) {
		char ch = token->text[i], letter = ch | ('a' - 'A');

		if (!is_digit(ch) && (letter < 'a' || letter > 'f'))
			return false;
		if (!append_digit(value, 16, is_digit(ch) ? ch - '0' : letter - 'a' + 10))
			return false;
	}
	return token->len;
}
