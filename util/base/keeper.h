/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_KEEPER_H
#define XTOP_BASE_KEEPER_H

#include <sys/types.h>

#define KEEPER_COMM "ftrace-keeper"

/*
 * A child that cleans up in a folder if this process dies, even by SIGKILL.
 *
 * It sleeps in a session of its own, with all signals blocked and none of our
 * descriptors, under the name KEEPER_COMM. A plain wait() does not see it.
 */
struct keeper {
	pid_t pid; /* 0 if there is none */
	int socket;
};

/* Runs in the keeper, in its folder. It may make only async-signal-safe calls. */
typedef void keeper_fn(const char *name, void *context);

/* Returns once the keeper is ready: 0, or -1 with errno set. It sees @context as that is now. */
int keeper__start(struct keeper *keeper, const char *folder, keeper_fn *clean_up, void *context);

/* Makes @name the entry of the folder to clean up. Returns 0, or -1 with errno set. */
int keeper__entrust(struct keeper *keeper, const char *name);

/* Ends the keeper, if there is one, without its cleaning up. */
void keeper__dismiss(struct keeper *keeper);

#endif /* XTOP_BASE_KEEPER_H */
