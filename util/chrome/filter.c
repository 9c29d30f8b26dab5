// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/filter.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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
