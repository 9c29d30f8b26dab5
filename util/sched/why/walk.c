// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/walk.h"

#include <errno.h>
#include <linux/kernel.h>

struct piece lanes__piece(const struct lanes *lanes, const struct lane *lane, u64 from, u64 to)
{
	size_t nr = lane__spans_before(lane, to);
	const struct lane_span *span = nr ? &lane->spans.items[nr - 1] : NULL;

	if (!span && to <= lane->facts.born)
		return (struct piece){ .start = from, .next = lanes__creator(lanes, lane) };
	if (!span || span->end < to)
		return (struct piece){ .start = max(from, span ? span->end : lane->facts.born) };
	return (struct piece){
		.span = span,
		.start = max(from, span->start),
		.next = thread_state__is_blocked(span->state) ? lanes__waker(lanes, lane, span) :
								NULL,
	};
}

int piece__count(const struct piece *piece, struct lanes *lanes, const struct lane *lane, u32 via,
		 u64 to, struct causes *causes)
{
	const struct cause_key unknown = { .lane = lane->index,
					   .via = via,
					   .state = THREAD_UNKNOWN };

	if (!piece->span)
		return causes__add(causes, &unknown, to - piece->start);
	return causes__add_span(causes, lanes, lane, piece->span, via, piece->start, to);
}

/* A thread whose time is being explained, from @to back to @from. */
struct step {
	struct lane *lane;
	u64 from, to;
	u32 via;
	u32 lock; /* that the thread before it on the path waits for */
	u32 hops;
};

struct walk {
	struct lanes *lanes;
	struct intern *links;
	struct causes *causes;
	ARRAY(struct step) path;
};

static int walk__push(struct walk *walk, struct step step)
{
	if (array__push(&walk->path, step))
		return -ENOMEM;
	step.lane->on_path = true;
	return 0;
}

static int walk__take_piece(struct walk *walk, struct step *step)
{
	const struct piece piece = lanes__piece(walk->lanes, step->lane, step->from, step->to);
	u32 lock = piece.span ? piece.span->lock : 0;
	u64 to = step->to;
	s64 via;

	/*
	 * In a convoy, the waker had itself waited for that lock. What it did before then kept
	 * nobody waiting, so the walk stays with the lock and goes on to the holder before.
	 */
	if (piece.next && !piece.next->on_path && lock && lock == step->lock &&
	    step->hops++ < WALK_HOPS_MAX) {
		step->lane->on_path = false;
		step->lane = piece.next;
		step->lane->on_path = true;
		return 0;
	}
	step->to = piece.start;
	step->hops = 0;
	if (!piece.next || piece.next->on_path)
		return piece__count(&piece, walk->lanes, step->lane, step->via, to, walk->causes);
	via = links__add(walk->links, step->via, step->lane, piece.span);
	if (via < 0)
		return via;
	return walk__push(walk, (struct step){ .lane = piece.next,
					       .from = piece.start,
					       .to = to,
					       .via = via,
					       .lock = lock });
}

int lanes__explain(struct lanes *lanes, struct intern *links, struct lane *lane, u64 from, u64 to,
		   struct causes *causes)
{
	struct walk walk = { .lanes = lanes, .links = links, .causes = causes };
	int ret = walk__push(&walk, (struct step){ .lane = lane, .from = from, .to = to });

	while (walk.path.nr) {
		struct step *step = &walk.path.items[walk.path.nr - 1];

		if (!ret && step->to > step->from) {
			ret = walk__take_piece(&walk, step);
		} else {
			step->lane->on_path = false;
			walk.path.nr--;
		}
	}
	array__exit(&walk.path);
	return ret;
}
