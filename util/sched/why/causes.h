/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_CAUSES_H
#define XTOP_SCHED_WHY_CAUSES_H

#include "util/sched/why/lanes.h"

/* What the other thread of a cause has to do with it. */
enum cause_relation {
	RELATION_NONE,
	RELATION_WOKEN_BY, /* it is not watched, so the path ends here */
	RELATION_HAD_CPU,
	RELATION_PREEMPTED_BY, /* it is not watched, and had the CPU first; for how long is not known */
	RELATION_THROTTLED, /* there is none: the CPU went idle, though this one could run */
};

/* A link of the chain that leads from the subject to a cause: a thread, and the wait that was followed. */
struct link {
	u32 before; /* the id of the link nearer to the subject; 0 is none */
	u32 lane;
	u32 stack;
	u8 state; /* THREAD_RUNNING where no wait was followed, as from a thread to its creator */
	u8 detail;
	u16 length;
};

/* Longer chains keep their first links. */
#define CHAIN_MAX 16

/* Where some time really went. It has no padding. */
struct cause_key {
	u32 lane;
	u32 via; /* the id of the last link; 0 is none */
	u32 stack;
	u32 other; /* an id in the wakers, by the relation */
	u8 state;
	u8 detail;
	u16 relation;
};

struct cause {
	struct cause_key key;
	u64 ns;
};

/*
 * Time by cause. While it is counted, a thread's running time and the samples that fell
 * in it are kept apart; causes__list() spreads the one over the other. A zeroed struct
 * is empty. Failures are -ENOMEM.
 */
struct causes {
	struct intern sums;
	bool periods_are_ns;
};

struct cause_list {
	ARRAY(struct cause) all; /* heaviest first */
	u64 total_ns;
};

int causes__add(struct causes *causes, const struct cause_key *key, u64 ns);

/* Counts the part from @from to @to of @span, which @lane spent waiting for no watched thread. */
int causes__add_span(struct causes *causes, struct lanes *lanes, const struct lane *lane,
		     const struct lane_span *span, u32 via, u64 from, u64 to);

/* Moves all of @from to @causes. */
int causes__absorb(struct causes *causes, struct causes *from);
int causes__list(const struct causes *causes, struct cause_list *list);
void causes__exit(struct causes *causes);

/* The id in @links of the chain @before with one more link, from 1 on. @wait may be NULL. */
s64 links__add(struct intern *links, u32 before, const struct lane *lane,
	       const struct lane_span *wait);

static inline const struct link *links__at(const struct intern *links, u32 id)
{
	return intern__key(links, id - 1);
}

#endif /* XTOP_SCHED_WHY_CAUSES_H */
