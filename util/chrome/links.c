// SPDX-License-Identifier: GPL-2.0
/* Points are sorted by key and then time, so that those of one chain follow each other. */
#include "util/chrome/links.h"

#include "util/chrome/sort.h"

static inline bool point_before(const struct link_point *a, const struct link_point *b)
{
	if (a->key != b->key)
		return a->key < b->key;
	/* Threads write their slices in no common order, and a flow cannot arrive before it left. */
	return a->time != b->time ? a->time < b->time : a->is_bound && a->role < b->role;
}

DEFINE_STABLE_SORT(sort_points, struct link_point, point_before)

/* Adds the slice from @begin to @end, and one from each step to what follows it. */
static int timeline__add_async(struct timeline *timeline, const struct link_point *begin,
			       const struct link_point *end, bool is_inner)
{
	struct timeline_thread *thread = intern__value(&timeline->thread_table, begin->thread);
	s64 until = end->time;

	timeline->counts.async_slices++;
	for (const struct link_point *step = end - 1; !begin->nests && step > begin; step--) {
		struct slice slice = { .start = step->time, .end = until, .label = step->label };

		if (step->role != LINK_STEP)
			continue;
		if (step->label != begin->label && array__push(&thread->async, slice))
			return -ENOMEM;
		until = step->time;
	}
	return array__push(&thread->async, (struct slice){ .start = begin->time,
							   .end = end->time,
							   .label = begin->label,
							   .is_inner = is_inner });
}

/* Drops the points that have no place, so that every end that is left has a begin before it. */
static void timeline__drop_stray_async(struct timeline *timeline)
{
	struct link_point *points = timeline->async_points.items;
	size_t nr = 0, depth = 0;

	array__for_each(point, &timeline->async_points) {
		if (nr && points[nr - 1].key != point->key)
			depth = 0;
		if (point->role == LINK_BEGIN && depth && !point->nests) {
			timeline->counts.errors[IMPORT_ASYNC_REOPENED]++;
		} else if (point->role != LINK_BEGIN && !depth) {
			timeline->counts.errors[IMPORT_ASYNC_UNOPENED]++;
		} else {
			depth += (point->role == LINK_BEGIN) - (point->role == LINK_END);
			points[nr++] = *point;
		}
	}
	timeline->async_points.nr = nr;
}

/* It goes backwards, so that a slice is known to lie in another that does end. */
int timeline__match_async(struct timeline *timeline)
{
	const struct link_point *points = timeline->async_points.items;
	ARRAY(size_t) ends = {};
	int ret = 0;

	if (sort_points(timeline->async_points.items, timeline->async_points.nr))
		return -ENOMEM;
	timeline__drop_stray_async(timeline);
	for (size_t i = timeline->async_points.nr; !ret && i--;) {
		if (points[i].role == LINK_END) {
			ret = array__push(&ends, i);
		} else if (points[i].role == LINK_BEGIN && ends.nr) {
			ends.nr--;
			ret = timeline__add_async(timeline, &points[i],
						  &points[ends.items[ends.nr]], ends.nr);
		} else if (points[i].role == LINK_BEGIN) {
			timeline->counts.unfinished_async++;
		}
	}
	array__exit(&ends);
	array__exit(&timeline->async_points);
	return ret;
}

int timeline__match_flows(struct timeline *timeline)
{
	struct timeline_counts *counts = &timeline->counts;
	const struct link_point *last = NULL;

	if (sort_points(timeline->flow_points.items, timeline->flow_points.nr))
		return -ENOMEM;
	array__for_each(point, &timeline->flow_points) {
		bool is_open = last && last->key == point->key;

		if (point->is_bound) {
			/* Nothing closes such a flow: any number of slices may take it in. */
			counts->flow_links += is_open && point->role != LINK_BEGIN;
			last = point->role == LINK_END ? last : point;
		} else if (point->role == LINK_BEGIN) {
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
