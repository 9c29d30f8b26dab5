/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WAIT_KIND_H
#define XTOP_PROFILE_WAIT_KIND_H

#include "util/base/error.h"

/* The four profiles of time spent waiting, for threads and goroutines alike. */
enum wait_kind {
	WAIT_IO,      /* the network, and for threads the disk */
	WAIT_BLOCK,   /* synchronisation */
	WAIT_SYSCALL, /* every syscall, blocked or not */
	WAIT_SCHED,   /* runnable, but not running */
	WAIT_KINDS,

	WAIT_WALL = WAIT_KINDS, /* a fifth, for threads: all of their time, running or not */
};

const char *wait_kind__name(enum wait_kind kind);

/* Returns the kind called @name, or fails with the list of names. */
int wait_kind__parse(const char *name, struct error *err);

#endif /* XTOP_PROFILE_WAIT_KIND_H */
