// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/namesakes.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

static int compare_namesakes(const void *left, const void *right)
{
	const struct namesakes *a = left, *b = right;

	if (a->ns != b->ns)
		return compare_values(b->ns, a->ns);
	return compare_values(a->first->index, b->first->index) ?:
								  compare_values(a->state, b->state);
}

int namesakes_list__init(struct namesakes_list *list, const struct why *why,
			 const struct cause_list *causes)
{
	struct intern names = INTERN_INIT(struct namesakes[NR_THREAD_STATES]);
	int ret = 0;

	*list = (struct namesakes_list){};
	array__for_each(cause, &causes->all) {
		const struct lane *lane = why->lanes.all.items[cause->key.lane];
		char buf[THREAD_NAME_SIZE];
		const char *name = why__name(why, &lane->facts.id, buf);
		struct namesakes *sum = intern__get(&names, name, strlen(name));

		if (!sum) {
			ret = -ENOMEM;
			break;
		}
		sum += cause->key.state;
		sum->first = sum->first ?: lane;
		sum->state = cause->key.state;
		sum->are_several |= sum->first != lane;
		sum->ns += cause->ns;
	}
	for (u32 i = 0; i < intern__nr(&names); i++) {
		const struct namesakes *sums = intern__value(&names, i);

		for (int state = 0; !ret && state < NR_THREAD_STATES; state++)
			if (sums[state].ns && array__push(&list->all, sums[state]))
				ret = -ENOMEM;
	}
	array__sort(&list->all, compare_namesakes);
	intern__exit(&names);
	return ret;
}
