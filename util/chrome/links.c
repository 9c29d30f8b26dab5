// SPDX-License-Identifier: GPL-2.0
/* Points are sorted by key and then time, so that those of one chain follow each other. */
#include "util/chrome/links.h"

#include "util/chrome/sort.h"

static inline bool point_before(const struct link_point *a, const struct link_point *b)
{
	return a->key != b->key ? a->key < b->key : a->time < b->time;
}

DEFINE_STABLE_SORT(sort_points, struct link_point, point_before)

/* Adds the slice from @begin to @end, and one from each step to what follows it. */
static int timeline__add_async(struct timeline *timeline, const struct link_point *begin,
			       const struct link_point *end)
{
	struct timeline_thread *thread = intern__value(&timeline->thread_table, begin->thread);
	s64 until = end->time;

	timeline->counts.async_slices++;
	for (const struct link_point *step = end - 1; step > begin; step--) {
		struct slice slice = { .start = step->time, .end = until, .label = step->label };

		if (step->role != LINK_STEP)
			continue;
		if (step->label != begin->label && array__push(&thread->async, slice))
			return -ENOMEM;
		until = step->time;
	}
	return array__push(&thread->async, (struct slice){ .start = begin->time,
							   .end = end->time,
							   .label = begin->label });
}

int timeline__match_async(struct timeline *timeline)
{
	struct timeline_counts *counts = &timeline->counts;
	const struct link_point *begin = NULL;

	if (sort_points(timeline->async_points.items, timeline->async_points.nr))
		return -ENOMEM;
	array__for_each(point, &timeline->async_points) {
		bool is_open = begin && begin->key == point->key;

		if (point->role == LINK_BEGIN && is_open) {
			counts->errors[IMPORT_ASYNC_REOPENED]++;
		} else if (point->role == LINK_BEGIN) {
			counts->unfinished_async++;
			begin = point;
		} else if (!is_open) {
			counts->errors[IMPORT_ASYNC_UNOPENED]++;
		} else if (point->role == LINK_END) {
			if (timeline__add_async(timeline, begin, point))
				return -ENOMEM;
			counts->unfinished_async--;
			begin = NULL;
		}
	}
	array__exit(&timeline->async_points);
	return 0;
}

int timeline__match_flows(struct timeline *timeline)
{
	struct timeline_counts *counts = &timeline->counts;
	const struct link_point *last = NULL;

	if (sort_points(timeline->flow_points.items, timeline->flow_points.nr))
		return -ENOMEM;
	array__for_each(point, &timeline->flow_points) {
		bool is_open = last && last->key == point->key;

		if (point->role == LINK_BEGIN) {
			counts->errors[IMPORT_FLOW_RESTARTED] += is_open;
			last = point;
		} else if (is_open) {
			counts->flow_links++;
			last = point->role == LINK_END ? NULL : point;
		} else {
			counts->errors[IMPORT_FLOW_UNSTARTED]++;
		}
	}
	array__exit(&timeline->flow_points);
	return 0;
}
