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

static int feed__take_samples(struct feed *feed, bool last, struct error *err)
{
	const struct history_query samples = { .kinds = 1U << WEIGHT_SAMPLE };
	struct excerpt excerpt = {};
	int ret;

	if (last) {
		hists__age_before_next_add(feed->hists, HISTS_CLEAR);
		ret = session__sync(feed->session, &(struct session_status){}, err) ?:
			      session__query(feed->session, &samples, &excerpt, err);
	} else {
		ret = session__query_next(feed->session, &feed->mark, samples, &excerpt, err);
	}
	if (!ret && excerpt__add_to_hists(&excerpt, feed->hists))
		ret = error__nomem(err);
	excerpt__exit(&excerpt);
	return ret;
}

int feed__refresh(struct feed *feed, bool last, enum hists_aging aging, struct error *err)
{
	feed->hists = feed->hists ?: session__new_hists(feed->session);
	if (!feed->hists)
		return error__nomem(err);
	if (feed__take_samples(feed, last, err))
		return error__code(err);
	hists__note_merged_stacks(feed->hists, feed->notes);
	hists__age_before_next_add(feed->hists, aging);
	return feed__copy_views(feed, feed->hists) ? error__nomem(err) : 0;
}

static void feed__drop_wall(struct feed *feed)
{
	thread_summary__delete(feed->summary);
	feed->summary = NULL;
	excerpt__exit(&feed->wall);
}

static int feed__start_wall(struct feed *feed, const struct wait_options *waits, struct error *err)
{
	const struct error *lack = session__lack_of_waits(feed->session);

	if (lack) {
		*err = *lack;
		return error__code(err);
	}
	if (!session__status(feed->session).live)
		return 0;
	/* What an earlier watch saw lies before this mark. */
	if (session__mark(feed->session, &feed->wall_start, err))
		return error__code(err);
	if (!session__watch_waits(feed->session, waits, err))
		return 0;
	session__unmark(feed->session, feed->wall_start);
	if (err->code == -ESRCH)
		error__fix(err, "Press w while it runs, or use: perf xtop summary -- COMMAND");
	return error__code(err);
}

int feed__refresh_wall(struct feed *feed, const struct wait_options *waits, bool zero,
		       struct error *err)
{
	struct history_query query = { .kinds = WEIGHTS_OF_THREADS };
	u64 last = feed->wall_mark;
	int ret;

	if (!feed->summary && feed__start_wall(feed, waits, err))
		return error__code(err);
	feed__drop_wall(feed);
	query.from = zero && last ? last : feed->wall_start;
	ret = session__mark(feed->session, &feed->wall_mark, err) ?:
		      session__query(feed->session, &query, &feed->wall, err);
	session__unmark(feed->session, last);
	if (ret)
		return ret;
	feed->summary = excerpt__table(&feed->wall, &(struct thread_choice){}, 0);
	return feed->summary ? 0 : error__nomem(err);
}

int feed__close_wall(struct feed *feed, struct error *err)
{
	feed__drop_wall(feed);
	session__unmark(feed->session, feed->wall_start);
	session__unmark(feed->session, feed->wall_mark);
	feed->wall_start = feed->wall_mark = 0;
	return session__status(feed->session).live ? session__unwatch_waits(feed->session, err) : 0;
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
	feed__drop_wall(feed);
	hists__delete(feed->hists);
}
