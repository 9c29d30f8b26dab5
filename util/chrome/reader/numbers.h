/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_READER_NUMBERS_H
#define XTOP_CHROME_READER_NUMBERS_H

#include "util/chrome/reader/json-stream.h"

/*
 * The numbers of a trace, read in integers: a double has too few digits for
 * nanoseconds since 1970. They may be in quotes. Each returns false for a wrong type or range.
 */

/* A number of microseconds, to the nearest nanosecond, within +-CHROME_TIME_MAX. */
bool json_token__time(const struct json_token *token, s64 *ns);

/* A whole number. */
bool json_token__integer(const struct json_token *token, s64 *value);

/* A string of hexadecimal digits, or a whole number that is not negative. */
bool json_token__size(const struct json_token *token, u64 *value);

#endif /* XTOP_CHROME_READER_NUMBERS_H */
