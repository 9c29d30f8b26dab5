/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_PID_LIST_H
#define XTOP_TARGET_PID_LIST_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/base/array.h"
#include "util/base/error.h"

/* Ids of processes or of threads: an ARRAY() with a name, so that it can be passed on. */
struct pid_list {
	pid_t *items;
	size_t nr;
	size_t cap;
};

bool pid_list__has(const struct pid_list *list, pid_t pid);

/*
 * Appends the ids in @text, the value of @option. Commas part them, and so does
 * white space, as pidof and pgrep print them. @kind is "process" or "thread".
 * @lowest is 1, or 0 where the idle task may be meant.
 */
int pid_list__parse(struct pid_list *list, const char *text, const char *kind, const char *option,
		    pid_t lowest, struct error *err);

#endif /* XTOP_TARGET_PID_LIST_H */
