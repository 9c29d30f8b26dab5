/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_WATCH_H
#define XTOP_MEMORY_WATCH_H

#include <sys/types.h>

#include "util/memory/dumps.h"

/* Takes memory dumps of running processes at a steady pace. One thread at a time. */
struct memory_watch;

struct memory_watch_options {
	u64 interval_ns;
	u64 duration_ns; /* 0 is no limit, as for the number of dumps */
	u64 max_dumps;
	bool latest_only; /* each dump replaces the one before, so that memory does not grow */
	int stop_fd;	  /* ends the watch once it is readable; may be -1 */
};

/* Returns NULL without memory. */
struct memory_watch *memory_watch__new(const struct memory_watch_options *options,
				       struct notes *notes);
void memory_watch__delete(struct memory_watch *watch);

/* Adds a process. Unless it is @required, the first dump may leave it out, with a note. */
int memory_watch__add(struct memory_watch *watch, pid_t pid, bool required, struct error *err);

/*
 * Waits until a dump is due, which the first is at once, and takes it. @dump is
 * NULL when the watch is over: a limit was reached, or every process has gone.
 * Earlier dumps keep their sums, and lose their single regions.
 */
int memory_watch__next(struct memory_watch *watch, const struct global_dump **dump,
		       struct error *err);

/* The dumps that are kept, composed. They are the watch's, and valid until the next is taken. */
const struct memory_dumps *memory_watch__dumps(const struct memory_watch *watch);

#endif /* XTOP_MEMORY_WATCH_H */
