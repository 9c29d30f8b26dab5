/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_PROC_MEMORY_H
#define XTOP_MEMORY_PROC_MEMORY_H

#include <stdio.h>
#include <sys/types.h>

#include "util/base/error.h"
#include "util/memory/piece.h"

#define PROC_NAME_SIZE 64

/*
 * The memory of a running process, from /proc, as the pieces of a dump. It holds
 * on to the process's directory, so a reused pid is not mistaken for it.
 */
struct proc_memory {
	pid_t pid;
	int dir;
	char name[PROC_NAME_SIZE]; /* as of the last reading of the totals */
};

/* Fails with -ESRCH if there is no such process. */
int proc_memory__open(struct proc_memory *proc, pid_t pid, struct error *err);
void proc_memory__close(struct proc_memory *proc);

/*
 * Each replaces the pid, time and content of @piece. They fail with -ESRCH for a
 * process without memory: one that has exited, or a kernel thread.
 */
int proc_memory__read_totals(struct proc_memory *proc, struct memory_piece *piece,
			     struct error *err);
int proc_memory__read_regions(struct proc_memory *proc, struct memory_piece *piece,
			      struct error *err);

/* Adds the regions in @smaps to @piece. Returns 0, or a negative errno. */
int smaps__parse(FILE *smaps, struct memory_piece *piece);

#endif /* XTOP_MEMORY_PROC_MEMORY_H */
