// SPDX-License-Identifier: GPL-2.0
#include "util/python/ballot.h"

/* A frame in which no place contradicts another counts for more. */
#define CLEAR_VOTE 8
#define VOTES_TO_WIN (8 * CLEAR_VOTE)
/* Old votes fade, and voting goes on now and then, so that a place that won by chance loses again. */
#define VOTES_MAX (128 * CLEAR_VOTE)
#define POLL_PERIOD 64
#define POLL_PERIOD_IN_DOUBT 2

/* Witnesses are tested on all of the first cases, and then on one in so many. */
#define FIRST_CASES 256
#define CASE_PERIOD 8
#define RIGHT_TO_TRUST 16
#define RIGHT_FOR_EACH_WRONG 64
#define CASES_KEPT 4096

static bool ballot__is_won(const struct ballot *ballot)
{
	return ballot->votes[ballot->winner] >= VOTES_TO_WIN;
}

u64 ballot__value(const struct ballot *ballot, const struct places *places)
{
	return ballot__is_won(ballot) ? places->values[ballot->winner] : 0;
}

u64 ballot__pick(struct ballot *ballot, const struct places *places, u32 nr, ballot_judge judge,
		 void *context)
{
	u64 meanings[NR_PLACES], value = ballot__value(ballot, places);
	bool clear = true;
	int best = -1;

	if (ballot__is_won(ballot) && ++ballot->nr_asked % POLL_PERIOD) {
		if (value && judge(context, value))
			return value;
		if (ballot->nr_asked % POLL_PERIOD_IN_DOUBT)
			return 0;
	}
	for (u32 i = 0; i < nr; i++) {
		meanings[i] = places->values[i] ? judge(context, places->values[i]) : 0;
		if (!meanings[i])
			continue;
		clear &= best < 0 || meanings[i] == meanings[best];
		if (best < 0 || ballot->votes[i] > ballot->votes[best])
			best = i;
	}
	if (best < 0)
		return 0;
	for (u32 i = 0; i < nr; i++)
		if (meanings[i])
			ballot->votes[i] += clear ? CLEAR_VOTE : 1;
	if (ballot->votes[best] > ballot->votes[ballot->winner])
		ballot->winner = best;
	if (ballot->votes[best] > VOTES_MAX)
		for (u32 i = 0; i < nr; i++)
			ballot->votes[i] /= 2;
	return (ballot__is_won(ballot) ? (u32)best == ballot->winner : clear) ?
		       places->values[best] :
		       0;
}

bool witnesses__are_due(struct witnesses *witnesses)
{
	return ++witnesses->nr_cases < FIRST_CASES || !(witnesses->nr_cases % CASE_PERIOD);
}

void witnesses__note(struct witnesses *witnesses, u32 place, bool is_right)
{
	witnesses->right[place] += is_right;
	witnesses->wrong[place] += !is_right;
	if (witnesses->right[place] + witnesses->wrong[place] < CASES_KEPT)
		return;
	witnesses->right[place] /= 2;
	witnesses->wrong[place] /= 2;
}

bool witnesses__trust(const struct witnesses *witnesses, u32 place)
{
	return witnesses->right[place] >=
	       RIGHT_TO_TRUST + RIGHT_FOR_EACH_WRONG * witnesses->wrong[place];
}
