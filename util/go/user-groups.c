// SPDX-License-Identifier: GPL-2.0
#include "util/go/user-groups.h"

#include <errno.h>

/* Sums are gathered under @pending, and then added up under @owner, and under neither. */
struct user_group_key {
	const char *const *pending;
	const char *owner;
	const char *name;
};

static struct go_group *go_user_groups__find(struct go_user_groups *groups,
					     const struct user_group_key *key)
{
	struct go_group *group = intern__get(&groups->sums, key, sizeof(*key));

	if (group) {
		group->name = key->name;
		group->owner = key->owner;
	}
	return group;
}

struct go_group *go_user_groups__get(struct go_user_groups *groups, const char *const *owner,
				     const char *name)
{
	return go_user_groups__find(groups, &(struct user_group_key){ owner, NULL, name });
}

static int go_user_groups__add(struct go_user_groups *groups, const char *owner,
			       const struct go_group *part)
{
	struct go_group *sum =
		go_user_groups__find(groups, &(struct user_group_key){ NULL, owner, part->name });

	if (!sum)
		return -ENOMEM;
	go_latency__add(&sum->latency, &part->latency);
	sum->regions += part->regions;
	sum->logs += part->logs;
	return go_times__add(&sum->times, &part->times, 1);
}

int go_user_groups__finish(struct go_user_groups *groups, struct go_groups *all,
			   struct go_groups *owned)
{
	u32 nr_parts = intern__nr(&groups->sums);

	for (u32 i = 0; i < nr_parts; i++) {
		const struct user_group_key *key = intern__key(&groups->sums, i);
		const struct go_group *part = intern__value(&groups->sums, i);

		if (go_user_groups__add(groups, *key->pending, part) ||
		    go_user_groups__add(groups, NULL, part))
			return -ENOMEM;
	}
	for (u32 i = nr_parts; i < intern__nr(&groups->sums); i++) {
		struct go_group *sum = intern__value(&groups->sums, i);
		struct go_groups *list = sum->owner ? owned : all;

		go_times__tidy(&sum->times);
		if (sum->latency.count && array__push(list, sum))
			return -ENOMEM;
	}
	return 0;
}

void go_user_groups__exit(struct go_user_groups *groups)
{
	for (u32 i = 0; i < intern__nr(&groups->sums); i++)
		go_times__exit(&((struct go_group *)intern__value(&groups->sums, i))->times);
	intern__exit(&groups->sums);
}
