// SPDX-License-Identifier: GPL-2.0
#include "util/profile/wait-kind.h"

#include <string.h>

static const char *const names[] = {
	[WAIT_IO] = "io",	[WAIT_BLOCK] = "block", [WAIT_SYSCALL] = "syscall",
	[WAIT_SCHED] = "sched", [WAIT_WALL] = "wall",
};

const char *wait_kind__name(enum wait_kind kind)
{
	return names[kind];
}

int wait_kind__parse(const char *name, struct error *err)
{
	for (int kind = 0; kind <= WAIT_WALL; kind++)
		if (!strcmp(name, names[kind]))
			return kind;
	error__set(err, -EINVAL, "there is no profile called '%s'", name);
	return error__fix(err, "Choose one of: io, block, syscall, sched, wall.");
}
