// SPDX-License-Identifier: GPL-2.0
#include "util/base/time-ranges.h"

#include <ctype.h>
#include <linux/time64.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define SECONDS_MAX (UINT64_MAX / NSEC_PER_SEC - 1)
/* What rounding may add to a last slice, such as the thousandth of 0.1%. */
#define SHARE_SLACK 1e-9

/* Each of these takes something off the front of @text, and returns whether it was there. */

static bool take_char(const char **text, char wanted)
{
	if (**text != wanted)
		return false;
	++*text;
	return true;
}

static bool take_whole(const char **text, u64 *value)
{
	char *end;

	if (!isdigit((u8)(*text)[0]))
		return false;
	*value = strtoull(*text, &end, 10);
	*text = end;
	return true;
}

/* A double would lose the nanoseconds of a machine that has been up for months. */
static bool take_seconds(const char **text, u64 *ns)
{
	u64 seconds;

	if (!take_whole(text, &seconds) || seconds > SECONDS_MAX)
		return false;
	*ns = seconds * NSEC_PER_SEC;
	if (take_char(text, '.'))
		for (u64 unit = NSEC_PER_SEC / 10; unit && isdigit((u8)(*text)[0]); unit /= 10)
			*ns += unit * (*(*text)++ - '0');
	return true;
}

static bool take_percentage(const char **text, double *share)
{
	size_t len = strspn(*text, "0123456789.");
	char *end;

	*share = strtod(*text, &end) / 100;
	if (!len || end != *text + len)
		return false;
	*text = end;
	return take_char(text, '%');
}

/* Either end may be left out, and a stop of 0 is none. */
static bool take_absolute(const char **text, struct time_range *range)
{
	if ((**text != ',' && !take_seconds(text, &range->first)) || !take_char(text, ','))
		return false;
	if (**text && **text != ' ' && !take_seconds(text, &range->last))
		return false;
	range->last = range->last ?: UINT64_MAX;
	return range->first <= range->last && (!**text || **text == ' ');
}

static bool take_relative(const char **text, struct time_range *range)
{
	u64 slice = 1;
	double share;

	if (!take_percentage(text, &share))
		return false;
	if (take_char(text, '-')) {
		range->from = share;
		if (!take_percentage(text, &range->to))
			return false;
	} else {
		if (take_char(text, '/') && (!take_whole(text, &slice) || !slice))
			return false;
		range->from = share * (slice - 1);
		range->to = share * slice;
	}
	return range->from < range->to && range->to <= 1 + SHARE_SLACK &&
	       (!**text || take_char(text, ','));
}

int time_ranges__parse(struct time_ranges *ranges, const char *text, struct error *err)
{
	const char *rest = text + strspn(text, " ");

	ranges->all.nr = 0;
	ranges->relative = strchr(text, '%');
	do {
		struct time_range range = {};

		if (!(ranges->relative ? take_relative : take_absolute)(&rest, &range)) {
			error__set(err, -EINVAL, "'%s' is not a range of time", text);
			return error__fix(
				err,
				"Give START,STOP in seconds as perf script prints them, or a share such as 10%%/2 or 0%%-10%%.");
		}
		if (array__push(&ranges->all, range))
			return error__nomem(err);
		rest += strspn(rest, " ");
	} while (*rest);
	return 0;
}

void time_ranges__anchor(struct time_ranges *ranges, u64 first, u64 last)
{
	u64 span = last - first;

	array__for_each(range, &ranges->all) {
		double from = round(range->from * span), to = round(range->to * span);

		range->first = from < span ? first + (u64)from : last;
		/* The instant between two slices belongs to the second. */
		range->last = to < span ? first + (u64)to - 1 : last;
	}
}

static int compare_ranges(const void *left, const void *right)
{
	return compare_values(((const struct time_range *)left)->first,
			      ((const struct time_range *)right)->first);
}

void time_ranges__normalise(struct time_ranges *ranges)
{
	struct time_range *kept = ranges->all.items;

	array__sort(&ranges->all, compare_ranges);
	array__for_each(range, &ranges->all) {
		if (range->first > kept->last) {
			*++kept = *range;
		} else if (range->last > kept->last) {
			kept->last = range->last;
			kept->to = range->to;
		}
	}
	if (ranges->all.nr)
		ranges->all.nr = kept - ranges->all.items + 1;
}

bool time_ranges__has(const struct time_ranges *ranges, u64 time)
{
	array__for_each(range, &ranges->all)
		if (time >= range->first && time <= range->last)
			return true;
	return false;
}

void time_ranges__exit(struct time_ranges *ranges)
{
	array__exit(&ranges->all);
}
