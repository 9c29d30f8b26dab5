// SPDX-License-Identifier: GPL-2.0
#include "util/ui/feed.h"

#include <linux/string.h>

#include "util/profile/writer/hists-writer.h"

static void feed__drop_views(struct feed *feed)
{
	array__for_each(view, &feed->views)
		free(*view);
	array__exit(&feed->views);
}

void feed__drop_baseline(struct feed *feed)
{
	array__for_each(view, &feed->baselines)
		free(*view);
	array__exit(&feed->baselines);
}

static int feed__copy_views(struct feed *feed, const struct hists *hists)
{
	feed__drop_views(feed);
	for (u32 event = 0; event < hists__nr_events(hists); event++) {
		struct hists_view *view = hists__view(hists, event);

		if (!view || array__push(&feed->views, view)) {
			free(view);
			return -ENOMEM;
		}
	}
	return 0;
}

int feed__refresh(struct feed *feed, bool last, enum hists_aging aging, struct error *err)
{
	struct hists *hists;
	int ret;

	/* The final interval may be too short to stand alone. */
	if (last) {
		hists__age_before_next_add(profiler__lock(feed->profiler), HISTS_KEEP);
		profiler__unlock(feed->profiler);
	}
	ret = profiler__refresh(feed->profiler, err);
	if (ret)
		return ret;
	hists = profiler__lock(feed->profiler);
	ret = feed__copy_views(feed, hists);
	hists__note_merged_stacks(hists, feed->notes);
	hists__age_before_next_add(hists, last ? HISTS_KEEP : aging);
	profiler__unlock(feed->profiler);
	return ret ? error__nomem(err) : 0;
}

int feed__mark_baseline(struct feed *feed, int event)
{
	feed__drop_baseline(feed);
	for (size_t i = 0; i < feed->views.nr; i++) {
		const struct hists_view *view = feed->views.items[event < 0 ? i : (size_t)event];
		struct hists_view *copy =
			memdup(view, sizeof(*view) + view->nr_rows * sizeof(*view->rows));

		if (!copy || array__push(&feed->baselines, copy)) {
			free(copy);
			return -ENOMEM;
		}
	}
	return 0;
}

const struct hists_view *feed__view(const struct feed *feed, u32 event)
{
	return event < feed->views.nr ? feed->views.items[event] : NULL;
}

const struct hists_view *feed__baseline(const struct feed *feed, u32 event)
{
	return event < feed->baselines.nr ? feed->baselines.items[event] : NULL;
}

void feed__exit(struct feed *feed)
{
	feed__drop_views(feed);
	feed__drop_baseline(feed);
}
