/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_SELECTION_H
#define XTOP_FTRACE_SELECTION_H

#include <stdbool.h>

#include "util/base/arena.h"
#include "util/base/array.h"
#include "util/base/error.h"
#include "util/base/notes.h"

/* The events that -e and --filter ask for. A zeroed struct asks for nothing in particular. */
struct trace_choice {
	const char *pattern; /* a glob: SYSTEM:NAME, SYSTEM/NAME, or either part alone */
	const char *filter;  /* or NULL */
};

struct trace_selection {
	ARRAY(struct trace_choice) choices;
	size_t last_list;   /* where the choices of the latest list begin */
	const char *filter; /* one that came before any list, and holds for all */
	struct arena arena;
};

/* Adds a list of patterns with commas between them. Returns 0 or -ENOMEM. */
int trace_selection__add(struct trace_selection *selection, const char *list);

/* Narrows the latest list down. Returns 0 or -ENOMEM. */
int trace_selection__add_filter(struct trace_selection *selection, const char *filter);

void trace_selection__exit(struct trace_selection *selection);

bool trace_choice__matches(const struct trace_choice *choice, const char *full_name);

/* Where events come from, as trace_selection__apply() needs it. */
struct event_menu {
	const char *const *names; /* "system:name" */
	size_t nr;
	const char *hint; /* how the user can list them */
	/* Takes event @index. Fails with -ENOENT if @filter needs a field that it lacks. */
	int (*take)(void *context, size_t index, const char *filter, struct error *err);
	void *context;
};

/*
 * Takes each event that is asked for, under the last choice that matches it. An
 * event that lacks a field of its filter is left out, with a note. It fails if a
 * choice matches no event, or its filter fits none.
 */
int trace_selection__apply(const struct trace_selection *selection, const struct event_menu *menu,
			   struct notes *notes, struct error *err);

#endif /* XTOP_FTRACE_SELECTION_H */
