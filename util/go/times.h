/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_TIMES_H
#define XTOP_GO_TIMES_H

#include <linux/types.h>

#include "util/base/array.h"
#include "util/profile/wait-kind.h"

/* Where the time of a goroutine, or of several, went. Zeroed structs are empty. */

struct go_tally_entry {
	const char *name; /* borrowed, and told from the others by its address */
	u64 ns;
};

/* Nanoseconds by name, for a handful of names. */
struct go_tally {
	struct go_tally_entry *items;
	u32 nr;
	u32 cap;
};

struct go_times {
	u64 total;
	u64 exec;
	u64 sched_wait;
	u64 syscall;
	u64 syscall_blocked;
	struct go_tally block;	/* by reason */
	struct go_tally ranges; /* these overlap all the others */
};

/* How long some tasks or regions took. */
struct go_latency {
	u64 count;
	u64 complete; /* those that began and ended within the trace, which the rest is about */
	u64 sum;
	u64 min;
	u64 max;
};

u64 *go_tally__append(struct go_tally *tally, const char *name);

/* The counter of @name, which starts at 0, or NULL without memory. */
static inline u64 *go_tally__get(struct go_tally *tally, const char *name)
{
	for (u32 i = 0; i < tally->nr; i++)
		if (tally->items[i].name == name)
			return &tally->items[i].ns;
	return go_tally__append(tally, name);
}

/* Returns 0 or -ENOMEM. */
int go_tally__add(struct go_tally *tally, const char *name, u64 ns);
u64 go_tally__sum(const struct go_tally *tally);

/* Adds @part @factor times, where -1 subtracts it. Returns 0 or -ENOMEM. */
int go_times__add(struct go_times *sum, const struct go_times *part, int factor);

/* Drops the names that have no time, and puts the others in order, the longest first. */
void go_times__tidy(struct go_times *times);
void go_times__exit(struct go_times *times);

/* The profile that has the waits for @reason, or WAIT_KINDS if none does. */
enum wait_kind go_reason__kind(const char *reason);

/* The part of @times that the profile of @kind is about. */
u64 go_times__of_kind(const struct go_times *times, enum wait_kind kind);

void go_latency__add_complete(struct go_latency *latency, u64 ns);
void go_latency__add(struct go_latency *sum, const struct go_latency *part);

static inline u64 go_latency__mean(const struct go_latency *latency)
{
	return latency->complete ? latency->sum / latency->complete : 0;
}

#endif /* XTOP_GO_TIMES_H */
