/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_USER_GROUPS_H
#define XTOP_GO_USER_GROUPS_H

#include "util/base/intern.h"
#include "util/go/summary.h"

/*
 * The sums of the user's tasks, or regions, by name and by the group of goroutines that
 * they belong to. It borrows the names, which are equal only if their addresses are.
 * One thread at a time.
 */
struct go_user_groups {
	struct intern sums;
};

#define GO_USER_GROUPS_INIT ((struct go_user_groups){ INTERN_INIT(struct go_group) })

/*
 * The sums to add to, or NULL without memory. A goroutine's name may show late, so
 * @owner is where that name will be found at the end.
 */
struct go_group *go_user_groups__get(struct go_user_groups *groups, const char *const *owner,
				     const char *name);

/* Appends the sums of each name to @all, and those of each owner to @owned. Returns 0 or -ENOMEM. */
int go_user_groups__finish(struct go_user_groups *groups, struct go_groups *all,
			   struct go_groups *owned);
void go_user_groups__exit(struct go_user_groups *groups);

#endif /* XTOP_GO_USER_GROUPS_H */
