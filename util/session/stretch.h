/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_STRETCH_H
#define XTOP_SESSION_STRETCH_H

#include "util/sched/summary.h"

/* The first parts are the profiles of enum wait_kind. */
enum stretch_part {
	PART_CPU = WAIT_KINDS,
	PART_SLICES,
	NR_STRETCH_PROFILES,
	PART_THREADS = NR_STRETCH_PROFILES,
	NR_STRETCH_PARTS,
};

#define STRETCH_ALL_PARTS ((1U << NR_STRETCH_PARTS) - 1)

/*
 * What is known of one stretch of time. A part is NULL until something is added
 * to it. Stretches share nothing, not even frames, so each may be with another
 * thread. Start from one that is zeroed but for the first four fields.
 */
struct stretch {
	unsigned int parts;  /* those to keep, as bits */
	const char *name;    /* keep only the stacks of this origin; NULL for all */
	size_t stack_memory; /* for each profile; 0 is no limit */
	size_t exited_max;   /* as in a thread summary */
	struct profile *profiles[NR_STRETCH_PROFILES];
	struct thread_summary *threads; /* without stacks */
};

/* Frees the parts, and leaves the stretch empty, ready for use. */
void stretch__exit(struct stretch *stretch);

static inline bool stretch__has(const struct stretch *stretch, unsigned int part)
{
	return part == PART_THREADS ? !!stretch->threads : !!stretch->profiles[part];
}

/* These append the time that follows, with its duration and health. They return 0 or -ENOMEM. */
int stretch__add_profile(struct stretch *stretch, unsigned int part, const struct profile *next);
int stretch__add(struct stretch *stretch, const struct stretch *next);

/*
 * Gives a stretch that has no threads yet those of @summary, which it takes over
 * even on failure, and the wait profiles that its stacks make. Returns 0 or -ENOMEM.
 */
int stretch__take_threads(struct stretch *stretch, struct thread_summary *summary);

#endif /* XTOP_SESSION_STRETCH_H */
