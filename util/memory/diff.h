/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_DIFF_H
#define XTOP_MEMORY_DIFF_H

#include "util/memory/dumps.h"

enum change_kind {
	CHANGE_TOTAL,	  /* a process total */
	CHANGE_USAGE,	  /* a figure of the usage */
	CHANGE_ALLOCATOR, /* the effective size of a node of the allocator tree */
	CHANGE_MAPS,	  /* the proportional set size of a class of maps */
	NR_CHANGE_KINDS,
};

/* A figure that differs between two dumps. Where one of them lacks it, it is 0 there. */
struct memory_change {
	enum change_kind kind;
	bool is_overall; /* it is the sum over all processes, and has no pid */
	s64 pid;
	const char *name;
	u32 depth; /* of an allocator's node in its tree; otherwise 0 */
	s64 before;
	s64 after;
};

static inline s64 memory_change__growth(const struct memory_change *change)
{
	return (u64)change->after - change->before;
}

/* What changed from one composed dump to another. It borrows both. */
struct memory_diff {
	const struct global_dump *before;
	const struct global_dump *after;
	/* The overall ones, then by pid. Within each, by kind, and what grew most first. */
	ARRAY(struct memory_change) changes;
	struct intern figures; /* private */
};

/* Returns 0 or -ENOMEM. Call memory_diff__exit() either way. */
int memory_diff__init(struct memory_diff *diff, const struct global_dump *before,
		      const struct global_dump *after, struct notes *notes);
void memory_diff__exit(struct memory_diff *diff);

#endif /* XTOP_MEMORY_DIFF_H */
