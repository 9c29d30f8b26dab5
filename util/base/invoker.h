/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_INVOKER_H
#define XTOP_BASE_INVOKER_H

#include <stdbool.h>
#include <sys/types.h>

/* The user that a run is for: the one who called sudo, or else our own. */
struct invoker {
	uid_t uid;
	gid_t gid;
};

struct invoker invoker__get(void);

/*
 * Whether @uid is one of the users that this run belongs to: our own, root and
 * the invoker. They may read its results, and their files are no stranger's.
 */
bool invoker__trusts(uid_t uid);

#endif /* XTOP_BASE_INVOKER_H */
