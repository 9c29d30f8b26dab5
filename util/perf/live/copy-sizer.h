/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_COPY_SIZER_H
#define XTOP_PERF_LIVE_COPY_SIZER_H

#include "util/event/evlist.h"

/*
 * Chooses how much of the stack the samples of one kind of ring copy. It starts with the
 * largest size, so that a short run is whole. It goes down once samples have done with less
 * for a while, or come too fast for the ring, and up as soon as some are cut.
 *
 * An event's size is fixed when it is opened. So there is one event for each size, of which
 * one is enabled: unlike new events, those reach every descendant of the target. At a change
 * both run for a moment, and one instant divides their records. Processing thread only.
 */
struct copy_sizer {
	struct copy_sizes sizes; /* all 0 where the size is fixed */
	u64 ring_size;
	bool floods; /* nothing bounds the rate of samples */
	int size;    /* an index in the sizes */
	u64 changed; /* the instant from which it holds */
	u64 overlap_from, overlap_until;
	u64 since;    /* when the counts of needs began */
	u64 patience; /* how long less must do before it is taken */
	u64 last_look;
	u64 last_samples; /* of those counted, how many there were by then */
};

static inline bool copy_sizer__is_on(const struct copy_sizer *sizer)
{
	return sizer->sizes.bytes[0];
}

/* Whether any sample has been counted. */
bool copy_sizer__has_begun(const struct copy_sizer *sizer);

/* For events that take at most @rate samples a second on a CPU, or with 0 any number. */
void copy_sizer__init(struct copy_sizer *sizer, u32 usual, u32 largest, u64 ring_size, u64 rate);

/* The index of the size to use, now that all samples up to @time have been counted. */
int copy_sizer__choose(struct copy_sizer *sizer, u64 time);

/* Whether at @time the events of two sizes may have been enabled. */
static inline bool copy_sizer__overlaps(const struct copy_sizer *sizer, u64 time)
{
	return time >= sizer->overlap_from && time < sizer->overlap_until;
}

/* Whether a record at such a @time, of the event with the @size'th size, is the one that counts. */
static inline bool copy_sizer__admits(const struct copy_sizer *sizer, int size, u64 time)
{
	return (size == sizer->size) == (time >= sizer->changed);
}

#endif /* XTOP_PERF_LIVE_COPY_SIZER_H */
