// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/why-feed.h"

#include <errno.h>
#include <linux/kernel.h>

#include "util/profile/profile.h"

/* What an actor has come to. */
struct role {
	struct lane *lane;
	u32 waker;
};

struct why_feed {
	const struct past *past;
	struct lanes *lanes;
	struct frame_copier copier;
	u32 *stacks;	    /* by id; 0 until it is copied */
	struct role *roles; /* likewise */
	const struct tally_event *clock;
};

static s64 why_feed__stack(struct why_feed *feed, u32 id)
{
	u32 frames[PROFILE_DEPTH_MAX], depth;
	const u32 *stack;
	s64 own;

	if (likely(!id || feed->stacks[id]))
		return feed->stacks[id];
	stack = lexicon__stack(feed->past->lexicon, id, &depth);
	own = frame_copier__copy(&feed->copier, stack, depth, frames);
	own = own < 0 ? own : lanes__add_stack(feed->lanes, frames, depth);
	if (own > 0)
		feed->stacks[id] = own;
	return own;
}

static s64 why_feed__waker(struct why_feed *feed, u32 id)
{
	s64 own = feed->roles[id].waker;

	if (id && !own)
		own = lanes__add_waker(feed->lanes,
				       &lexicon__actor(feed->past->lexicon, id)->facts.id);
	if (own > 0)
		feed->roles[id].waker = own;
	return own;
}

static int why_feed__add_span(struct why_feed *feed, struct lane *lane, const struct moment *moment,
			      bool open)
{
	const struct weight_key *key = &moment->key;
	/* An estimate is right in sum, but not about the one wait that is to be explained. */
	bool is_shed = key->flags & (SPAN_SHED | SPAN_STACK_SHED);
	bool is_awake = key->flags & SPAN_AWAKE;
	s64 stack = why_feed__stack(feed, is_shed ? 0 : key->stack);
	s64 waker = why_feed__waker(feed, key->waker);
	const struct lane_span span = {
		.start = moment->start,
		.end = moment__end(moment),
		.stack = stack,
		.waker = waker,
		.lock = !is_shed && wait_detail__is_contention(key->detail) ? moment->lock : 0,
		.cpu = min(moment->cpu, INT16_MAX),
		.state = is_awake ? key->kind : span__sure_state(key->kind, key->flags),
		.detail = is_shed ? DETAIL_NONE : key->detail,
		.is_shed = is_shed,
	};

	return stack < 0 || waker < 0 ? -ENOMEM : lanes__add_span(feed->lanes, lane, &span, open);
}

static int why_feed__take_thread(struct why_feed *feed, const struct moment *moment, bool open)
{
	const struct weight_key *key = &moment->key;
	struct role *role = &feed->roles[key->actor];

	if ((key->kind >= NR_THREAD_STATES && key->kind != WEIGHT_EXIT) ||
	    (key->flags & SPAN_HEARSAY))
		return 0;
	if (unlikely(!role->lane)) {
		const struct thread_facts *thread =
			&lexicon__actor(feed->past->lexicon, key->actor)->facts;

		if (thread->hearsay && !feed->past->facts.trusts_hearsay)
			return 0;
		role->lane = lanes__lane(feed->lanes, thread);
		if (!role->lane)
			return -ENOMEM;
	}
	return key->kind == WEIGHT_EXIT ? 0 : why_feed__add_span(feed, role->lane, moment, open);
}

static int why_feed__take_sample(struct why_feed *feed, const struct moment *moment)
{
	const struct tally_event *event;
	struct lane *lane;
	s64 stack;

	if (moment->key.kind != WEIGHT_SAMPLE)
		return 0;
	event = &feed->past->events.items[moment->key.event];
	feed->clock = feed->clock ?: event->is_cpu_time ? event : NULL;
	if (!event->is_cpu_time || event->info.value_is_ns != feed->clock->info.value_is_ns)
		return 0;
	feed->lanes->periods_are_ns = event->info.value_is_ns;
	lane = lanes__find(feed->lanes,
			   lexicon__actor(feed->past->lexicon, moment->key.actor)->facts.id.tid,
			   moment->start);
	stack = lane ? why_feed__stack(feed, moment->key.stack) : 0;
	if (stack <= 0)
		return stack;
	return lanes__add_sample(feed->lanes, lane,
				 &(struct lane_sample){ moment->start, moment->value, stack });
}

/* A thread's samples come before the span that they lie in, so they wait until every thread has its lane. */
static int why_feed__take(struct why_feed *feed, u64 since)
{
	const struct past *past = feed->past;
	size_t first = past->slices.nr;
	int ret = 0;

	while (first && past->slices.items[first - 1]->fine &&
	       past->slices.items[first - 1]->end > since)
		first--;
	for (size_t n = first; n < past->slices.nr; n++)
		for (size_t i = 0; !ret && i < past->slices.items[n]->nr_moments; i++)
			ret = why_feed__take_thread(feed, &past->slices.items[n]->moments[i],
						    false);
	for (size_t i = 0; !ret && past->open && i < past->open->nr_moments; i++)
		ret = why_feed__take_thread(feed, &past->open->moments[i], true);
	for (size_t n = first; n < past->slices.nr; n++)
		for (size_t i = 0; !ret && i < past->slices.items[n]->nr_moments; i++)
			ret = why_feed__take_sample(feed, &past->slices.items[n]->moments[i]);
	return ret;
}

int past__feed_why(const struct past *past, u64 since, struct why *why)
{
	struct why_feed feed = {
		.past = past,
		.lanes = &why->lanes,
		.copier = { .from = past->lexicon->frames, .to = why->lanes.frames },
		.stacks = calloc(intern__nr(&past->lexicon->stacks), sizeof(u32)),
		.roles = calloc(intern__nr(&past->lexicon->actors), sizeof(struct role)),
	};
	int ret = -ENOMEM;

	lanes__drop_open(&why->lanes);
	if (feed.stacks && feed.roles)
		ret = why_feed__take(&feed, since) ?: why__end_batch(why);
	frame_copier__exit(&feed.copier);
	free(feed.stacks);
	free(feed.roles);
	return ret;
}
