// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/spine.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/sched/why/walk.h"

/* The paths of all threads are compared so many times in one walk, and those that have met go on as one. */
#define STAGES 256

/* The causes along some of a path, and the rest of it, which other paths may share. */
struct trail {
	u32 refs;
	struct causes causes;
	struct trail *before;
};

static struct trail *trail__get(struct trail *trail)
{
	if (trail)
		trail->refs++;
	return trail;
}

static void trail__put(struct trail *trail)
{
	while (trail && !--trail->refs) {
		struct trail *before = trail->before;

		causes__exit(&trail->causes);
		free(trail);
		trail = before;
	}
}

/* Joins the parts that no other path branches from. */
static int trail__shorten(struct trail *trail)
{
	while (trail && trail->before) {
		struct trail *before = trail->before;

		if (before->refs > 1) {
			trail = before;
			continue;
		}
		if (causes__absorb(&trail->causes, &before->causes))
			return -ENOMEM;
		trail->before = trail__get(before->before);
		trail__put(before);
	}
	return 0;
}

static s64 spine__ancestry(struct spine *spine, struct lane *lane)
{
	struct lane *creators[CHAIN_MAX];
	s64 via = 0;
	int nr = 0;

	if (lane->ancestry)
		return lane->ancestry - 1;
	for (struct lane *up = lane; nr < CHAIN_MAX && up->facts.id.tid != spine->pid &&
				     (up = lanes__creator(spine->lanes, up));)
		creators[nr++] = up;
	while (nr && via >= 0)
		via = links__add(spine->links, via, creators[--nr], NULL);
	if (via >= 0)
		lane->ancestry = via + 1;
	return via;
}

/* Walks from @to back to @from, and leaves in @lane the thread that the path is on by then. */
static int spine__walk(struct spine *spine, struct lane **lane, u64 from, u64 to,
		       struct causes *causes)
{
	for (unsigned int hops = 0; to > from;) {
		const struct piece piece = lanes__piece(spine->lanes, *lane, from, to);
		s64 via;

		if (piece.next && hops++ < WALK_HOPS_MAX) {
			*lane = piece.next;
			continue;
		}
		via = spine__ancestry(spine, *lane);
		if (via < 0 || piece__count(&piece, spine->lanes, *lane, via, to, causes))
			return -ENOMEM;
		to = piece.start;
		hops = 0;
	}
	return 0;
}

static u64 spine__stage_time(const struct spine *spine, u64 end, unsigned int stage)
{
	u64 from = max(spine->saved, spine->start);

	return stage == STAGES ? end : from + (end - min(from, end)) / STAGES * stage;
}

/* What @lane's path was up to the last save. A thread that got no trail then has an unknown one. */
static int spine__join_saved(struct spine *spine, struct lane *lane, struct trail *trail)
{
	const struct cause_key unknown = { .lane = lane->index, .state = THREAD_UNKNOWN };

	trail->before = trail__get(lane->trail);
	if (lane->trail || spine->saved <= spine->start)
		return 0;
	return causes__add(&trail->causes, &unknown, spine->saved - spine->start);
}

/* Makes in @link the path that ends on @lane at @end. @met has the trails so far, by stage and lane. */
static int spine__trace(struct spine *spine, struct lane *lane, u64 end, struct idmap *met,
			struct trail **link)
{
	struct trail *trail = NULL;

	for (unsigned int stage = STAGES; stage; stage--, link = &trail->before) {
		u64 place = (u64)stage << 32 | lane->index;

		*link = trail__get(idmap__get(met, place));
		if (*link)
			return 0;
		*link = trail = trail__get(calloc(1, sizeof(*trail)));
		if (!trail || idmap__set(met, place, trail))
			return -ENOMEM;
		/* A long wait of its own is one piece, however many stages it spans. */
		while (stage > 1 &&
		       lanes__piece(spine->lanes, lane, 0,
				    spine__stage_time(spine, end, place >> 32))
				       .start < spine__stage_time(spine, end, stage - 2))
			stage--;
		if (spine__walk(spine, &lane, spine__stage_time(spine, end, stage - 1),
				spine__stage_time(spine, end, place >> 32), &trail->causes))
			return -ENOMEM;
	}
	return spine__join_saved(spine, lane, trail);
}

/* Finds the start of the command, and returns the thread of its own process that was the last to end. */
static struct lane *spine__find_ends(struct spine *spine, u64 *end)
{
	struct lane *last = NULL;

	*end = 0;
	array__for_each(item, &spine->lanes->all) {
		struct lane *lane = *item;
		u64 until = lane->facts.died ?: spine->lanes->last;

		if (lane->facts.id.pid != spine->pid)
			continue;
		spine->start = spine->start ? min(spine->start, lane->facts.born) :
					      lane->facts.born;
		/* A process ends with its first thread, and takes the others along. */
		if (last && last->facts.id.tid == spine->pid && until < *end + NSEC_PER_SEC / 100)
			continue;
		if (until > *end ||
		    (lane->facts.id.tid == spine->pid && until + NSEC_PER_SEC / 100 > *end)) {
			last = lane;
			*end = until;
		}
	}
	return last;
}

int spine__save(struct spine *spine)
{
	const struct lanes *lanes = spine->lanes;
	struct trail **trails;
	struct idmap met = {};
	int ret = 0;
	u64 end;

	/* The path of a command that has ended must stop at that end. */
	if (!spine__find_ends(spine, &end) || end <= spine->saved)
		return 0;
	trails = calloc(lanes->all.nr + 1, sizeof(*trails));
	if (!trails)
		return -ENOMEM;
	for (size_t i = 0; !ret && i < lanes->all.nr; i++) {
		struct lane *lane = lanes->all.items[i];

		if (!lane->facts.died || lane->facts.died + NSEC_PER_SEC > end)
			ret = spine__trace(spine, lane, end, &met, &trails[i]);
	}
	for (size_t i = 0; i < lanes->all.nr; i++) {
		trail__put(lanes->all.items[i]->trail);
		lanes->all.items[i]->trail = trails[i];
	}
	for (size_t i = 0; !ret && i < lanes->all.nr; i++)
		ret = trail__shorten(trails[i]);
	spine->saved = end;
	idmap__exit(&met);
	free(trails);
	return ret;
}

int spine__finish(struct spine *spine, struct causes *causes)
{
	struct trail *path = NULL;
	struct idmap met = {};
	u64 end;
	struct lane *last = spine__find_ends(spine, &end);
	int ret = last ? spine__trace(spine, last, max(end, spine->saved), &met, &path) : 0;

	for (struct trail *trail = path; trail && !ret; trail = trail->before)
		ret = causes__absorb(causes, &trail->causes);
	trail__put(path);
	idmap__exit(&met);
	return ret;
}

void spine__exit(struct spine *spine)
{
	array__for_each(lane, &spine->lanes->all) {
		trail__put((*lane)->trail);
		(*lane)->trail = NULL;
	}
}
