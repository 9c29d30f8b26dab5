// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/selection.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define PATTERN_BYTES 1024

int trace_selection__add(struct trace_selection *selection, const char *list)
{
	char *rest = arena__strndup(&selection->arena, list, strlen(list));

	if (!rest)
		return -ENOMEM;
	selection->last_list = selection->choices.nr;
	while (rest) {
		char *pattern = strsep(&rest, ","), *slash = strchr(pattern, '/');

		if (slash)
			*slash = ':';
		if (array__push(&selection->choices,
				(struct trace_choice){ pattern, selection->filter }))
			return -ENOMEM;
	}
	return 0;
}

static int narrow(struct arena *arena, const char **filter, const char *more)
{
	size_t size = (*filter ? strlen(*filter) : 0) + strlen(more) + sizeof("() && ()");
	char *both = arena__alloc(arena, size);

	if (!both)
		return -ENOMEM;
	if (*filter)
		snprintf(both, size, "(%s) && (%s)", *filter, more);
	else
		snprintf(both, size, "%s", more);
	*filter = both;
	return 0;
}

int trace_selection__add_filter(struct trace_selection *selection, const char *filter)
{
	if (!selection->choices.nr)
		return narrow(&selection->arena, &selection->filter, filter);
	for (size_t i = selection->last_list; i < selection->choices.nr; i++)
		if (narrow(&selection->arena, &selection->choices.items[i].filter, filter))
			return -ENOMEM;
	return 0;
}

void trace_selection__exit(struct trace_selection *selection)
{
	array__exit(&selection->choices);
	arena__exit(&selection->arena);
}

bool trace_choice__matches(const struct trace_choice *choice, const char *full_name)
{
	char pattern[PATTERN_BYTES];

	if (strchr(choice->pattern, ':'))
		return !fnmatch(choice->pattern, full_name, 0);
	snprintf(pattern, sizeof(pattern), "%s:*", choice->pattern);
	if (!fnmatch(pattern, full_name, 0))
		return true;
	snprintf(pattern, sizeof(pattern), "*:%s", choice->pattern);
	return !fnmatch(pattern, full_name, 0);
}

/* Applies the first of @nr choices to the events that none of the others matches. */
static int apply_choice(const struct trace_choice *choice, size_t nr, const struct event_menu *menu,
			struct notes *notes, struct error *err)
{
	size_t matched = 0, taken = 0, unfit = 0;

	for (size_t i = 0; i < menu->nr; i++) {
		size_t later = 1;
		int ret;

		if (!trace_choice__matches(choice, menu->names[i]))
			continue;
		matched++;
		while (later < nr && !trace_choice__matches(choice + later, menu->names[i]))
			later++;
		if (later < nr)
			continue;
		ret = menu->take(menu->context, i, choice->filter, err);
		if (ret && ret != -ENOENT)
			return ret;
		taken += !ret;
		unfit += !!ret;
	}
	if (!matched) {
		error__set(err, -ENOENT, "no event matches '%s'", choice->pattern);
		return error__fix(err, "%s", menu->hint);
	}
	if (unfit && !taken)
		return error__code(err);
	if (unfit)
		notes__add(notes, "leaving out %zu events that lack a field of the filter '%s'",
			   unfit, choice->filter);
	return 0;
}

int trace_selection__apply(const struct trace_selection *selection, const struct event_menu *menu,
			   struct notes *notes, struct error *err)
{
	const struct trace_choice everything = { "*:*", selection->filter };
	size_t nr = selection->choices.nr;

	if (!nr)
		return menu->nr ? apply_choice(&everything, 1, menu, notes, err) : 0;
	for (size_t i = 0; i < nr; i++)
		if (apply_choice(&selection->choices.items[i], nr - i, menu, notes, err))
			return error__code(err);
	return 0;
}
