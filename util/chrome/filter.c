// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/filter.h"

#include <ctype.h>
#include <inttypes.h>
#include <linux/time64.h>
#include <stdio.h>
#include <string.h>

#include "util/base/text.h"

#define TIME_TEXT_MAX 64

/* In integers, since a double cannot hold the nanoseconds of a date. */
static bool parse_seconds(const char *text, s64 *ns)
{
	const char *start = text;

	for (*ns = 0; isdigit((u8)*text); text++) {
		if (*ns >= CHROME_TIME_MAX / 10)
			return false;
		*ns = *ns * 10 + (*text - '0') * NSEC_PER_SEC;
	}
	if (*text == '.')
		for (s64 unit = NSEC_PER_SEC / 10; isdigit((u8)(*++text)); unit /= 10)
			*ns += (*text - '0') * unit;
	return !*text && strcmp(start, ".");
}

static bool time_bound__parse(struct time_bound *bound, const char *text, size_t len)
{
	char copy[TIME_TEXT_MAX];

	*bound = (struct time_bound){ TIME_OPEN, 0 };
	if (!len || len >= sizeof(copy))
		return !len;
	*(char *)mempcpy(copy, text, len) = '\0';
	bound->kind = copy[0] == '+' ? TIME_RELATIVE : TIME_ABSOLUTE;
	if (bound->kind == TIME_RELATIVE)
		return text__parse_duration(copy + 1, (u64 *)&bound->ns);
	return parse_seconds(copy, &bound->ns);
}

int timeline_filter__parse_time(struct timeline_filter *filter, const char *text, struct error *err)
{
	const struct time_bound *from = &filter->from, *to = &filter->to;
	const char *comma = strchr(text, ',');

	if (!comma || !time_bound__parse(&filter->from, text, comma - text) ||
	    !time_bound__parse(&filter->to, comma + 1, strlen(comma + 1)))
		error__set(err, -EINVAL, "'%s' is not a span of time", text);
	else if (from->kind == to->kind && from->ns > to->ns)
		error__set(err, -EINVAL, "the span '%s' ends before it starts", text);
	else
		return 0;
	return error__fix(err,
			  "Give START,STOP in seconds of the trace's clock, such as 815.2,816, "
			  "or from its start, such as +10ms,+2s. Either may be left out.");
}

static s64 time_bound__resolve(const struct time_bound *bound, s64 origin, s64 otherwise)
{
	if (bound->kind == TIME_OPEN)
		return otherwise;
	return bound->kind == TIME_RELATIVE ? origin + bound->ns : bound->ns;
}

void timeline_filter__window(const struct timeline_filter *filter, const struct timeline *timeline,
			     s64 *from, s64 *to)
{
	*from = time_bound__resolve(&filter->from, timeline->start, timeline->start);
	*to = time_bound__resolve(&filter->to, timeline->start, timeline->end);
}

static bool list_has(const char *list, const char *item, size_t len)
{
	for (const char *end;; list = end + 1) {
		end = strchrnul(list, ',');
		if (!strncmp(list, item, len) && (list[len] == ',' || !list[len]))
			return true;
		if (!*end)
			return false;
	}
}

static bool list_has_name(const char *list, const char *name)
{
	return name && list_has(list, name, strlen(name));
}

static bool list_has_task(const char *list, s64 number, const char *name)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRId64, number);
	return list_has_name(list, digits) || list_has_name(list, name);
}

bool timeline_filter__takes_process(const struct timeline_filter *filter,
				    const struct timeline *timeline,
				    const struct timeline_process *process)
{
	return !filter->processes ||
	       list_has_task(filter->processes, process->pid, process->name) ||
	       list_has_name(filter->processes, timeline__role(timeline, process));
}

bool timeline_filter__takes_thread(const struct timeline_filter *filter,
				   const struct timeline *timeline,
				   const struct timeline_thread *thread)
{
	return timeline_filter__takes_process(filter, timeline, thread->process) &&
	       (!filter->threads || list_has_task(filter->threads, thread->tid, thread->name));
}

bool timeline_filter__takes_category(const struct timeline_filter *filter, const char *categories)
{
	if (!filter->categories)
		return true;
	for (const char *end;; categories = end + 1) {
		end = strchrnul(categories, ',');
		if (list_has(filter->categories, categories, end - categories))
			return true;
		if (!*end)
			return false;
	}
}
