/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_LOCK_WAITS_H
#define XTOP_SESSION_HISTORY_LOCK_WAITS_H

#include "util/machine/variable.h"
#include "util/sched/locks.h"
#include "util/session/history/lexicon.h"

/*
 * A journal's waits that may be for locks: only the names of a waiter's frames tell a
 * lock from a condition variable. The key has no padding.
 */
struct lock_waits_key {
	struct lock_id id;
	u32 waiter, releaser; /* stacks of the journal */
	u64 was_woken;	      /* by a thread, whether or not that has a stack */
};

struct lock_waits {
	struct lock_sums sums;
	struct variable variable;
	char *path; /* of a file, and its own; or NULL */

	/* Naming fills in these, with the ids of a lexicon. */
	u32 waiter, releaser;
	u32 clue;
};

/* @table leads from a struct lock_waits_key to a struct lock_waits. */
void lock_waits__exit(struct intern *table);

/* Adds those of the named @table that were contention. @locks may be NULL. It reads files. Returns 0 or -ENOMEM. */
int lock_waits__feed(const struct intern *table, const struct lexicon *lexicon,
		     struct locks *locks);

#endif /* XTOP_SESSION_HISTORY_LOCK_WAITS_H */
