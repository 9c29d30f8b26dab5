/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_TAPE_H
#define XTOP_SESSION_RECORD_TAPE_H

#include "util/perf/data/writer.h"
#include "util/session/record/segment.h"
#include "util/session/session.h"

/*
 * The segments of a live run, between the processing thread and those that write files.
 * A flight recorder's tape keeps the latest, and any other keeps each until it is taken.
 * Any thread may call, and none holds its lock over file I/O.
 */
struct tape;

/* How long a segment lasts, and so how much more than was asked for a tape keeps. */
#define TAPE_SEGMENT_NS (200 * NSEC_PER_MSEC)

/* Segments in their order, with what it takes to make a file of them. */
struct reel {
	struct written_events events;
	u32 first_wait;
	ARRAY(struct segment *) segments;
	struct extent extent;
	bool is_short; /* it begins later than was asked for, for want of memory */
};

void reel__exit(struct reel *reel);

struct tape *tape__new(const struct tape_options *options);
void tape__delete(struct tape *tape);

/* These three are for the processing thread. They return 0 or -ENOMEM. */

/* Takes over @segment. A tape that holds back waits for room. */
int tape__add(struct tape *tape, struct segment *segment);
int tape__set_events(struct tape *tape, const struct written_events *events, u32 first_wait);

/* Lets all segments go, since their waits were watched by events that are closed now. */
int tape__rewind(struct tape *tape);

/*
 * Fills @reel. A flight recorder's gets all that is kept, and any other the segments since
 * the last call. Returns 0 or -ENOMEM, and wants reel__exit() either way.
 */
int tape__take(struct tape *tape, struct reel *reel);

enum tape_flow {
	TAPE_GROWS,	 /* past its bound; so it starts, as nobody may be taking yet */
	TAPE_HOLDS_BACK, /* the processing thread, at its bound */
	TAPE_DISCARDS,
};

/* For a tape that is not a flight recorder's. */
void tape__set_flow(struct tape *tape, enum tape_flow flow);

/* Readable while such a tape has segments. */
int tape__fd(const struct tape *tape);

/* The CPU time that the samples up to @time stand for. */
u64 tape__cpu_ns(struct tape *tape, u64 *time);

#endif /* XTOP_SESSION_RECORD_TAPE_H */
