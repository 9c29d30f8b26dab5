/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_DEADLOCKS_H
#define XTOP_SCHED_WHY_DEADLOCKS_H

#include "util/output/json.h"
#include "util/sched/why/lanes.h"

/* One thread of a cycle of waits. Its ids and its string are those of some lanes. */
struct deadlocked {
	struct thread_id id;
	s32 waits_for;
	u32 cycle; /* the same for the threads of one, which follow each other */
	enum wait_detail detail;
	u32 stack;
	u64 since;	  /* or 0 if the start of its wait was not seen */
	u64 address;	  /* of the lock, or 0 */
	const char *lock; /* its name, or NULL */
};

/* A zeroed struct is empty. */
struct deadlocks {
	ARRAY(struct deadlocked) threads;
};

/* These write the member "deadlocks", and a paragraph for each. Write errors stay in the file. */
void deadlocks__write_json(const struct deadlocks *deadlocks, const struct lanes *lanes,
			   struct json *json);
void deadlocks__write_text(const struct deadlocks *deadlocks, const struct lanes *lanes, FILE *out);

#endif /* XTOP_SCHED_WHY_DEADLOCKS_H */
