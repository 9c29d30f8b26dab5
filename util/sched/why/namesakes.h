/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_NAMESAKES_H
#define XTOP_SCHED_WHY_NAMESAKES_H

#include "util/sched/why/why.h"

/* The time that all threads of one name spent in one state, as the compilers of a build do. */
struct namesakes {
	const struct lane *first;
	enum thread_state state;
	bool are_several;
	u64 ns;
};

struct namesakes_list {
	ARRAY(struct namesakes) all; /* heaviest first */
};

/* Returns 0 or -ENOMEM. Free the array either way. */
int namesakes_list__init(struct namesakes_list *list, const struct why *why,
			 const struct cause_list *causes);

#endif /* XTOP_SCHED_WHY_NAMESAKES_H */
