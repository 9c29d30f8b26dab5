// SPDX-License-Identifier: GPL-2.0
#include "util/sched/mix.h"

#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/sched/event.h"

/* A longer wait is found in /proc while it lasts, so the mix need only stand for its ends. */
#define SPAN_MAX_NS (10 * NSEC_PER_MSEC)
/* Waits from this length on are kept apart from the shorter ones at their place. */
#define LONG_NS (2 * NSEC_PER_MSEC)
#define MEMORY_NS (400 * NSEC_PER_MSEC)
/* With nothing else to go by, a mix stands for at most so many times its own length. */
#define REACH 30
#define AGED_WEIGHT 0.5F
/* A prime, by which a time stands in for a random number. */
#define DITHER 1021

/* The three things that the kernel's own counts tell apart. */
enum activity {
	ACTIVITY_RUNNING = THREAD_RUNNING,
	ACTIVITY_RUNNABLE = THREAD_RUNNABLE,
	ACTIVITY_BLOCKED,
	NR_ACTIVITIES,
};

#define mix__for_each(part, mix) \
	for (typeof(&(mix)->parts[0]) part = (mix)->parts; part < (mix)->parts + MIX_PARTS; part++)

static enum activity activity_of(u8 state)
{
	return min_t(u8, state, ACTIVITY_BLOCKED);
}

static bool is_long(const struct thread_span *span)
{
	return thread_state__is_blocked(span->state) && span->end - span->start >= LONG_NS;
}

void mix__age(struct mix *mix)
{
	mix->ns *= AGED_WEIGHT;
	mix__for_each(part, mix) {
		part->ns *= AGED_WEIGHT;
		part->waits *= AGED_WEIGHT;
		part->lent_ns = 0;
	}
}

static void mix__add_part(struct mix *mix, const struct mix_part *added)
{
	struct mix_part *lightest = mix->parts;

	if (mix->ns > MEMORY_NS)
		mix__age(mix);
	mix->ns += added->ns;
	mix__for_each(part, mix) {
		if (part->place.stack == added->place.stack &&
		    part->place.state == added->place.state &&
		    part->place.detail == added->place.detail && part->is_long == added->is_long) {
			part->ns += added->ns;
			part->waits += added->waits;
			return;
		}
		if (part->ns < lightest->ns)
			lightest = part;
	}
	mix->ns -= lightest->ns;
	*lightest = *added;
}

void mix__add(struct mix *mix, const struct thread_span *span)
{
	if (span->state >= THREAD_UNKNOWN || span->end == span->start)
		return;
	mix__add_part(mix, &(struct mix_part){
				   .place = { span->stack, span->state, span->detail },
				   .ns = min_t(u64, span->end - span->start, SPAN_MAX_NS),
				   .waits = span->state != THREAD_RUNNING,
				   .is_long = is_long(span),
			   });
}

void mix__merge(struct mix *mix, const struct mix *other)
{
	mix__for_each(part, other)
		if (part->ns > 0)
			mix__add_part(mix, part);
}

/* Whether @span may well be one of the waits of @part. Its length is all there is to go by. */
static bool mix_part__suits(const struct mix_part *part, const struct thread_span *span)
{
	return part->place.stack && part->ns > 0 &&
	       activity_of(part->place.state) == activity_of(span->state) &&
	       part->is_long == is_long(span);
}

const struct mix_place *mix__lend(struct mix *mix, const struct thread_span *span)
{
	struct mix_part *best = NULL;

	mix__for_each(part, mix)
		if (mix_part__suits(part, span) &&
		    (!best || part->lent_ns * best->ns < best->lent_ns * part->ns))
			best = part;
	if (!best)
		return NULL;
	best->lent_ns += span->end - span->start;
	return &best->place;
}

struct division {
	const struct thread_span *shed;
	struct thread_span *pieces;
	unsigned int nr;
	u64 until;
};

static void division__add(struct division *division, struct mix_place place, double share,
			  double waits_per_ns)
{
	const struct thread_span *shed = division->shed;
	u64 ns = min((u64)(share * (shed->end - shed->start)), shed->end - division->until);
	struct thread_span *piece = &division->pieces[division->nr];

	if (!ns)
		return;
	*piece = *shed;
	piece->start = division->until;
	piece->end = division->until += ns;
	piece->stack = place.stack;
	piece->state = place.state;
	piece->detail = place.detail;
	/* Rare waits must not be rounded away. */
	piece->nr_waits = min(ns * waits_per_ns, (double)UINT32_MAX) +
			  (double)(piece->start % DITHER) / DITHER;
	division->nr++;
}

static void division__add_hinted(struct division *division, const struct shed_hint *hint,
				 enum activity activity, double share)
{
	const struct mix_place nowhere = { .state = activity == ACTIVITY_BLOCKED ?
							    THREAD_OTHER :
							    (enum thread_state)activity };
	double waits_per_ns = activity == ACTIVITY_RUNNING ? 0 : hint->waits_per_ns / share;

	if (activity == ACTIVITY_RUNNING || !hint->nr_waits) {
		division__add(division, nowhere, share, waits_per_ns);
		return;
	}
	for (u32 i = 0; i < hint->nr_waits; i++) {
		/* The wait for a CPU that follows a wait has its stack. */
		const struct mix_place woken = { hint->waits[i].stack, THREAD_RUNNABLE,
						 DETAIL_NONE };

		division__add(division, activity == ACTIVITY_BLOCKED ? hint->waits[i] : woken,
			      share / hint->nr_waits, waits_per_ns);
	}
}

static void find_shares(const struct shed_hint *hint, const double seen[NR_ACTIVITIES],
			double shares[NR_ACTIVITIES])
{
	double all = seen[ACTIVITY_RUNNING] + seen[ACTIVITY_RUNNABLE] + seen[ACTIVITY_BLOCKED];

	if (!hint->has_shares) {
		for (int i = 0; i < NR_ACTIVITIES; i++)
			shares[i] = hint->nr_waits ? i == ACTIVITY_BLOCKED :
				    all > 0	   ? seen[i] / all :
						     0;
		return;
	}
	shares[ACTIVITY_RUNNING] = hint->running;
	shares[ACTIVITY_RUNNABLE] = hint->runnable;
	shares[ACTIVITY_BLOCKED] = max(1.0 - hint->running - hint->runnable, 0.0);
	/* The kernel counts a wait for a CPU only once that is over. */
	if (hint->is_awake || (all > 0 && seen[ACTIVITY_BLOCKED] <= 0 && !hint->nr_waits)) {
		shares[ACTIVITY_RUNNABLE] += shares[ACTIVITY_BLOCKED];
		shares[ACTIVITY_BLOCKED] = 0;
	}
}

unsigned int mix__estimate(const struct mix *mix, const struct shed_hint *hint,
			   const struct thread_span *shed,
			   struct thread_span pieces[MIX_PIECES_MAX])
{
	struct division division = { .shed = shed, .pieces = pieces, .until = shed->start };
	double seen[NR_ACTIVITIES] = {}, shares[NR_ACTIVITIES] = {};

	mix__for_each(part, mix)
		seen[activity_of(part->place.state)] += part->ns;
	if (hint->has_shares || hint->nr_waits || shed->end - shed->start <= REACH * mix->ns)
		find_shares(hint, seen, shares);
	for (enum activity activity = 0; activity < NR_ACTIVITIES; activity++) {
		if (shares[activity] <= 0)
			continue;
		if (hint->nr_waits || seen[activity] <= 0) {
			division__add_hinted(&division, hint, activity, shares[activity]);
			continue;
		}
		mix__for_each(part, mix)
			if (part->ns > 0 && activity_of(part->place.state) == activity)
				division__add(&division, part->place,
					      shares[activity] * part->ns / seen[activity],
					      part->waits / part->ns);
	}
	if (!division.nr)
		pieces[division.nr++] = *shed;
	pieces[division.nr - 1].end = shed->end;
	return division.nr;
}

int mix__move_stacks(struct mix *mix, s64 (*fn)(void *context, u64 stack), void *context)
{
	mix__for_each(part, mix) {
		s64 moved = part->place.stack ? fn(context, part->place.stack) : SCHED_NO_STACK;

		if (moved < 0)
			return moved;
		part->place.stack = moved;
	}
	return 0;
}
