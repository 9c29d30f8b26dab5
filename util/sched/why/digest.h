/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_DIGEST_H
#define XTOP_SCHED_WHY_DIGEST_H

#include "util/sched/why/why.h"

/*
 * A list of causes, cut down to what one screen can say. The causes of one thread, chain
 * and state become a few findings, each at the deepest call that still has a good part of them.
 */
struct finding {
	struct cause_key key; /* of its heaviest cause */
	u64 ns;
	u32 frame;	 /* the index in that stack of the call that all its causes share */
	bool has_others; /* not all of them have the other thread of that key */
};

struct digest {
	ARRAY(struct finding) findings; /* heaviest first */
};

/* Leaves out what has less than @least_ns. Returns 0 or -ENOMEM. Call digest__exit() either way. */
int digest__init(struct digest *digest, const struct why *why, const struct cause_list *list,
		 u64 least_ns);
void digest__exit(struct digest *digest);

/* The index of the innermost frame of @stack, from @first on, that is the program's own; else @first. */
u32 lanes__telling_frame(const struct lanes *lanes, u32 stack, u32 first);

#endif /* XTOP_SCHED_WHY_DIGEST_H */
