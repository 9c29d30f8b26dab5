/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_TRUST_H
#define XTOP_BASE_TRUST_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * What may be trusted. Each check is of an open descriptor, which stays the
 * caller's: a path may change hands at any time. Any thread may call.
 */

enum distrust {
	TRUSTED,
	DISTRUST_LINK,
	DISTRUST_OWNER,
	DISTRUST_WRITABLE,
	DISTRUST_READABLE,
	DISTRUST_AGE,
	DISTRUST_LATER,
};

#define TRUST_NOBODY ((uid_t)-1)

/* Who may have written a file, besides the users of invoker__trusts(). */
struct authors {
	uid_t user;
	gid_t group;
};

#define NO_AUTHORS ((struct authors){ TRUST_NOBODY, TRUST_NOBODY })

/* What is wrong with a file, as the end of a sentence: "is a link". */
const char *distrust__text(enum distrust distrust);

/* A file or folder that no stranger can have written. A user's private group is that user. */
enum distrust trust__content(int fd, struct authors authors);

/*
 * The same, for a file that a process of @user has left in a shared folder. It also has
 * no other name, and was last written at or after @since, and before @until unless that
 * is 0. Both are nanoseconds of CLOCK_REALTIME.
 */
enum distrust trust__left_by(int fd, uid_t user, u64 since, u64 until);

/* A file that no stranger can have written or read. Root may share one with a group. */
enum distrust trust__secret(int fd);

/* Whether a file may be shown on the say-so of @user: we read for them only what they can. */
bool trust__may_show(int fd, uid_t user);

#endif /* XTOP_BASE_TRUST_H */
