/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_DESTINATION_H
#define XTOP_OUTPUT_DESTINATION_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/*
 * Where a path leads, and whether a result may go there: the one place that says
 * what may be replaced. The folder is held open, so that what is checked is what
 * is written, whatever happens to the path meanwhile. One thread at a time.
 *
 * The functions return 0 or a negative errno. A refusal is -EPERM with a @refusal.
 */
struct destination {
	int dir;
	char name[NAME_MAX + 1];
	char path[PATH_MAX]; /* with its last links followed; for messages only */
	bool exists;
	bool for_recording;  /* a perf.data may be replaced; set it before a check */
	bool is_descriptor;  /* as /dev/fd/3 is */
	struct stat st;	     /* if it exists */
	uid_t guide;	     /* the stranger whose link led here, or 0 */
	const char *refusal; /* what it is, as in "a recording" */
};

/* From now on no result replaces the file at @path, by any of its names. Nor ever standard input. */
void destination__protect(const char *path);

/* Follows @path. The caller closes @dest->dir unless it is negative, even after a failure. */
int destination__find(struct destination *dest, const char *path);

/* Looks at what has the name now. Call it before the work, and again before replacing. */
int destination__check(struct destination *dest);

/* Whether it is written where it is, as a device or a pipe is, and not replaced. */
static inline bool destination__is_stream(const struct destination *dest)
{
	return dest->exists && (dest->is_descriptor || !S_ISREG(dest->st.st_mode));
}

/* Opens the very file that was checked. Returns a descriptor for the caller to close. */
int destination__open(const struct destination *dest, int flags);

#endif /* XTOP_OUTPUT_DESTINATION_H */
