/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_TRACEFS_H
#define XTOP_EVENT_TRACEFS_H

#include <limits.h>
#include <stdbool.h>

#include "util/base/error.h"

/*
 * The way to tracefs. Where it is not mounted, root gets a mount that is attached
 * to no folder: no other process sees it, and it goes when the descriptor does.
 */
struct tracefs {
	char path[PATH_MAX];
	int mount_fd; /* or -1 */
};

/* Call tracefs__close() even if it fails. */
int tracefs__open(struct tracefs *tracefs, struct error *err);
void tracefs__close(struct tracefs *tracefs);

/* Adds the fix to a recorded error if its cause is a lack of privileges, and returns its code. */
int tracefs__explain(struct error *err);

/* Adds the fix to the error that tracefs is not mounted, and returns its code. */
int tracefs__explain_absence(struct error *err);

/* The path of a struct tracefs as a user could name it, which that of a private mount is not. */
const char *tracefs__public_path(const char *path);

/* Whether @path is in a tracefs. */
bool tracefs__holds(const char *path);

/* Whether this process numbers threads as ftrace does, which knows no pid namespaces. */
bool tracefs__shares_pids(void);

#endif /* XTOP_EVENT_TRACEFS_H */
