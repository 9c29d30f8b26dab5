/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_LOCKS_H
#define XTOP_SCHED_LOCKS_H

#include <stdio.h>

#include "util/base/extent.h"
#include "util/base/health.h"
#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/profile/frames.h"
#include "util/sched/states.h"

/* At this many locks, the lighter half is left out and only counted. */
#define LOCKS_MAX 16384
/* Past this many stacks on one side of a lock, the lightest becomes [other]. */
#define LOCK_STACKS_MAX 64
/* Past this many bytes of stacks, new ones are [other]. */
#define LOCKS_STACK_MEMORY ((size_t)64 << 20)

/* Which lock. It has no padding. */
struct lock_id {
	u64 address; /* the inode of a file; 0 if it is not known */
	s32 pid;     /* -1 for the kernel's locks and for files */
	u32 device;  /* of a file, as the kernel numbers it */
	u64 detail;  /* enum wait_detail */
};

struct lock_sums {
	u64 waits;
	u64 ns;
	u64 longest;
};

struct lock_stack {
	u32 stack;
	u64 ns;
};

struct lock_stacks {
	ARRAY(struct lock_stack) all;
};

struct lock {
	struct lock_id id;
	char *name; /* untrusted; or NULL */
	struct lock_sums sums;
	struct lock_stacks waiters, releasers;
};

/* The contended locks of a run, in bounded memory. One thread at a time. Failures are -ENOMEM. */
struct locks {
	ARRAY(struct lock *) all;
	struct idmap by_hash;
	struct frames *frames;
	struct intern stacks; /* ids of frames, leaf first; the first is empty */
	u32 other;	      /* the stack [other] */
	struct lock_sums left_out;

	/* The source fills in these. */
	struct extent extent;
	struct health health;
};

struct locks *locks__new(void);
void locks__delete(struct locks *locks);

/* Whether a stack that is new must be @locks->other. */
bool locks__is_full(const struct locks *locks);

/* Returns an id. The frames are those of @locks->frames. */
s64 locks__add_stack(struct locks *locks, const u32 *frames, u32 depth);

/* @name is copied, and may be NULL. A @releaser of -1 is none. */
int locks__add(struct locks *locks, const struct lock_id *id, const char *name,
	       const struct lock_sums *sums, u32 waiter, s64 releaser);

/* Puts the locks, and the stacks of each, heaviest first. */
void locks__sort(struct locks *locks);

/* These take sorted locks. Write errors stay in @out. */
void locks__write_text(const struct locks *locks, FILE *out);
void locks__write_json(const struct locks *locks, FILE *out);

static inline void lock_sums__add(struct lock_sums *sums, const struct lock_sums *more)
{
	sums->waits += more->waits;
	sums->ns += more->ns;
	if (more->longest > sums->longest)
		sums->longest = more->longest;
}

#endif /* XTOP_SCHED_LOCKS_H */
