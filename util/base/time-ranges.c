// SPDX-License-Identifier: GPL-2.0
#include "util/base/time-ranges.h"

#include <ctype.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "util/base/text.h"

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
	bool bare_fraction = **text == '.' && isdigit((u8)(*text)[1]);
	u64 seconds = 0;

	if ((!bare_fraction && !take_whole(text, &seconds)) || seconds > SECONDS_MAX)
		return false;
	*ns = seconds * NSEC_PER_SEC;
	if (take_char(text, '.'))
		for (u64 unit = NSEC_PER_SEC / 10; isdigit((u8)(*text)[0]); unit /= 10)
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

/* It may be left out. */
static bool take_bound(const char **text, u64 *ns, bool *is_offset)
{
	size_t len = strcspn(*text, ", ");
	char offset[64];

	*is_offset = **text == '+';
	if (!*is_offset)
		return !len || take_seconds(text, ns);
	snprintf(offset, sizeof(offset), "%.*s", (int)len - 1, *text + 1);
	*text += len;
	return len <= sizeof(offset) && text__parse_duration(offset, ns);
}

/* As in perf, a stop of 0 is none. */
static bool take_bounds(const char **text, struct time_range *range)
{
	if (!take_bound(text, &range->first, &range->first_is_offset) || !take_char(text, ',') ||
	    !take_bound(text, &range->last, &range->last_is_offset))
		return false;
	if (!range->last && !range->last_is_offset)
		range->last = UINT64_MAX;
	return (range->first_is_offset != range->last_is_offset || range->first <= range->last) &&
	       (!**text || **text == ' ');
}

static bool take_shares(const char **text, struct time_range *range)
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
	ranges->relative = strpbrk(text, "%+");
	do {
		struct time_range range = {};

		if (!(strchr(text, '%') ? take_shares : take_bounds)(&rest, &range)) {
			error__set(err, -EINVAL, "'%s' is not a range of time", text);
			return error__fix(
				err,
				"Give START,STOP in seconds as perf script prints them, or from the start as in +10ms,+2s, or a share such as 10%%/2 or 0%%-10%%.");
		}
		if (array__push(&ranges->all, range))
			return error__nomem(err);
		rest += strspn(rest, " ");
	} while (*rest);
	return 0;
}

/* 0% and 100% are open, for what a recording has before its first sample and after its last. */
static void time_range__anchor_shares(struct time_range *range, struct extent whole)
{
	u64 span = extent__duration(&whole);
	double from = round(range->from * span), to = round(range->to * span);

	range->first = from < span ? whole.start_ns + (u64)from : whole.end_ns;
	if (!range->from)
		range->first = 0;
	/* The instant between two slices belongs to the second. */
	range->last = to < span ? whole.start_ns + (u64)to - 1 : UINT64_MAX;
	range->last = max(range->first, range->last);
}

static u64 add_saturating(u64 a, u64 b)
{
	return a + min(b, (u64)~a);
}

static void time_range__anchor_bounds(struct time_range *range, u64 start, u64 bias)
{
	if (range->first || range->first_is_offset)
		range->first = add_saturating(range->first, range->first_is_offset ? start : bias);
	range->last = add_saturating(range->last, range->last_is_offset ? start : bias);
}

static int compare_ranges(const void *left, const void *right)
{
	return compare_values(((const struct time_range *)left)->first,
			      ((const struct time_range *)right)->first);
}

static void time_ranges__normalise(struct time_ranges *ranges)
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

int time_ranges__anchor(struct time_ranges *ranges, struct extent whole, struct error *err)
{
	array__for_each(range, &ranges->all) {
		if (range->to)
			time_range__anchor_shares(range, whole);
		else
			time_range__anchor_bounds(range, whole.start_ns, ranges->bias);
		if (range->first <= range->last)
			continue;
		error__set(err, -ERANGE, "a range of --time ends before it starts");
		return error__fix(err, "Give both its ends in seconds, or both with a +.");
	}
	time_ranges__normalise(ranges);
	return 0;
}

int time_ranges__check(const struct time_ranges *ranges, const char *name, struct extent whole,
		       struct error *err)
{
	u64 first = whole.start_ns, last = whole.end_ns, zero;

	if (!time_ranges__given(ranges) || !last)
		return 0;
	array__for_each(range, &ranges->all)
		if (range->first <= last && range->last >= first)
			return 0;
	zero = ranges->bias;
	error__set(err, -ERANGE, "--time lies outside %s, which runs from %s%s to %s%s", name,
		   first < zero ? "-" : "", text__seconds(max(first, zero) - min(first, zero)).text,
		   last < zero ? "-" : "", text__seconds(max(last, zero) - min(last, zero)).text);
	return error__fix(
		err,
		"Give seconds between those, a time from the start such as +1s,+2s, or a share such as 0%%-10%%.");
}

bool time_ranges__has(const struct time_ranges *ranges, u64 time)
{
	if (!time_ranges__given(ranges))
		return true;
	array__for_each(range, &ranges->all)
		if (time >= range->first && time <= range->last)
			return true;
	return false;
}

u64 __time_ranges__overlap(const struct time_ranges *ranges, u64 start, u64 end)
{
	u64 picked = 0;

	array__for_each(range, &ranges->all)
		picked += clamp(time_range__end(range), start, end) -
			  clamp(range->first, start, end);
	return picked;
}

struct extent time_ranges__narrow(const struct time_ranges *ranges, struct extent whole)
{
	struct extent extent = whole;
	bool found = false;

	if (!time_ranges__given(ranges))
		return whole;
	array__for_each(range, &ranges->all) {
		u64 start = clamp(range->first, whole.start_ns, whole.end_ns);
		u64 end = clamp(time_range__end(range), whole.start_ns, whole.end_ns);

		if (!found)
			extent.start_ns = start;
		if (!found || end > start)
			extent.end_ns = end;
		found |= end > start;
	}
	return extent;
}

void time_ranges__exit(struct time_ranges *ranges)
{
	array__exit(&ranges->all);
}
