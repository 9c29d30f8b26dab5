// SPDX-License-Identifier: GPL-2.0
#include "util/ui/feed.h"

#include <linux/kernel.h>
#include <linux/string.h>

#include "util/base/percent.h"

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

static bool lexicon__is_folded(const struct lexicon *lexicon, u32 stack)
{
	u32 depth;
	const u32 *frames = lexicon__stack(lexicon, stack, &depth);
	const struct frame *root = depth ? frames__at(lexicon->frames, frames[depth - 1]) : NULL;

	return root && (root->flags & FRAME_MARKER) &&
	       (!strcmp(root->function, FRAME_NAME_OTHER) ||
		!strcmp(root->function, PROFILE_MERGED_CALLERS));
}

double excerpt__note_folding(const struct excerpt *excerpt, struct notes *notes)
{
	u64 all = 0, folded = 0;

	array__for_each(weight, &excerpt->sums.all) {
		if (weight->key.kind != WEIGHT_SAMPLE)
			continue;
		all += weight->count;
		if (lexicon__is_folded(excerpt->past->lexicon, weight->key.stack))
			folded += weight->count;
	}
	if (folded)
		notes__add(
			notes,
			"Children can be too low: the rarest stacks were folded to stay within --stack-memory. Those under " PROFILE_MERGED_CALLERS
			" no longer count for their callers. Those in the row " FRAME_NAME_OTHER
			" are missing from their function's Self too. The total is exact.");
	return percent__of(folded, all);
}

static void feed__note_merged_trees(const struct feed *feed)
{
	for (u32 event = 0; event < hists__nr_events(feed->hists); event++)
		if (profile__merged(hists__profile(feed->hists, event)))
			notes__add(feed->notes,
				   "Call trees and flame graphs show " PROFILE_MERGED_CALLERS
				   " for the rarest stacks, to stay within --stack-memory.");
}

/* Adds @excerpt to what the hists have after they have aged. */
static int feed__take(struct feed *feed, const struct excerpt *excerpt, struct error *err)
{
	feed->hists = feed->hists ?: session__new_hists(feed->session);
	if (!feed->hists || excerpt__add_to_hists(excerpt, feed->hists) ||
	    feed__copy_views(feed, feed->hists))
		return error__nomem(err);
	feed__note_merged_trees(feed);
	feed->facts = (struct feed_facts){ excerpt->extent, excerpt->health,
					   excerpt__note_folding(excerpt, feed->notes) };
	return 0;
}

static void feed__age(struct feed *feed, enum hists_aging aging)
{
	if (feed->hists)
		hists__age_before_next_add(feed->hists, aging);
}

int feed__refresh(struct feed *feed, u64 afresh_ns, enum hists_aging aging, struct error *err)
{
	const struct history_query query = { .last_ns = afresh_ns, .kinds = 1U << WEIGHT_SAMPLE };
	struct excerpt excerpt;
	int ret;

	if (afresh_ns)
		feed__age(feed, HISTS_CLEAR);
	ret = session__query_next(feed->session, &feed->mark, query, &excerpt, err) ?:
		      feed__take(feed, &excerpt, err);
	excerpt__exit(&excerpt);
	feed__age(feed, aging);
	return ret;
}

bool feed__names_have_come(struct feed *feed)
{
	struct past *past = session__past(feed->session);
	u64 seen = feed->times_renamed;

	feed->times_renamed = past->times_renamed;
	past__put(past);
	return feed->times_renamed != seen;
}

int feed__show(struct feed *feed, const struct extent *range, struct error *err)
{
	const struct history_query query = { .from = range->start_ns,
					     .to = range->end_ns,
					     .kinds = 1U << WEIGHT_SAMPLE };
	struct excerpt excerpt = {};
	int ret = 0;

	/* A range was chosen from what is there already. With a status, no older cut will do. */
	if (!range->end_ns)
		ret = session__sync(feed->session, &(struct session_status){}, err);
	feed__age(feed, HISTS_CLEAR);
	ret = ret ?: session__query(feed->session, &query, &excerpt, err);
	ret = ret ?: feed__take(feed, &excerpt, err);
	excerpt__exit(&excerpt);
	return ret;
}

struct load *feed__load(struct feed *feed, const struct time_axis *axis, u32 columns,
			struct load_request *request, struct error *err)
{
	struct past *past = session__past(feed->session);
	struct load *load;

	time_axis__divide(axis, &past->facts.run, columns, request);
	request->samples_only = session__lack_of_waits(feed->session);
	load = load__new(past, request);
	past__put(past);
	if (!load)
		error__nomem(err);
	return load;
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
	/* What an earlier watch saw lies before this mark. A refresh that failed has left one. */
	session__unmark(feed->session, feed->wall_start);
	if (session__mark(feed->session, &feed->wall_start, err))
		return error__code(err);
	if (!session__watch_waits(feed->session, waits, err))
		return 0;
	session__unmark(feed->session, feed->wall_start);
	feed->wall_start = 0;
	if (err->code == -ESRCH)
		error__fix(err, "Press w while it runs, or use: perf xtop summary -- COMMAND");
	return error__code(err);
}

int feed__refresh_wall(struct feed *feed, const struct wait_options *waits, bool zero,
		       const struct extent *range, struct error *err)
{
	struct history_query query = { .kinds = WEIGHTS_OF_THREADS };
	u64 last = feed->wall_mark;
	int ret;

	if (!feed->summary && feed__start_wall(feed, waits, err))
		return error__code(err);
	feed__drop_wall(feed);
	query.from = zero && last ? last : feed->wall_start;
	if (range->end_ns) {
		query.from = max(range->start_ns, feed->wall_start);
		query.to = max(range->end_ns, feed->wall_start);
	}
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
