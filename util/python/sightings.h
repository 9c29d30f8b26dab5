/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_SIGHTINGS_H
#define XTOP_PYTHON_SIGHTINGS_H

#include "util/base/intern.h"
#include "util/python/codes.h"
#include "util/python/frames.h"

/*
 * What the snapshots of one thread's frames have shown, and which callers of a sampled frame
 * follow from that. Documentation/python.md has the rules. One thread at a time.
 */

/*
 * Time is counted in the thread's moves: the snapshots that follow some running of it. Those of a
 * thread that sleeps, or waits for a CPU, tell nothing of how long its calls are.
 */

/* Raised when something has come and gone quickly, since that may also happen between snapshots. */
struct doubt {
	u32 left; /* in sightings that follow a move */
	u32 term; /* what @left began with; it grows whenever a doubt has ended too soon */
};

/* How one fact about a call has varied between snapshots. */
struct habit {
	u64 value;
	u64 since;	/* the time of the snapshot in which it changed to that, or 0 */
	u32 first_move; /* the thread's moves at that snapshot */
	u32 other_move; /* and at the last one with another value */
	u32 run;	/* the moves that have shown it since */
	u32 visits;	/* the weight of the snapshots that followed one without the call */
	struct doubt doubt;
};

/* One function with its frame at one address: all that a sample tells of a call. */
struct call {
	u64 function;
	u64 address;	     /* 0 for a generator, which may be anywhere */
	struct habit caller; /* its struct call, or CALLED_FROM_C */
	struct habit site;   /* the script address of the caller's line */
	u32 depth;	     /* in its latest snapshot */
	u32 last;	     /* the number of that */
	u32 first_move; /* the thread's moves at either end of the latest snapshots in a row that have it */
	u32 last_move;
	struct doubt doubt; /* after an absence that did not last */
};

struct sighted_frame {
	struct call *call;
	u64 line;	/* a script address */
	u32 first_move; /* of the call, at the time */
	bool is_entry;
};

struct snapshot {
	u64 start;
	u64 end;
	u64 last_ran; /* the last time before @end at which the thread is known to have run */
	u32 number;
	u32 nr_moves;
	bool is_whole; /* else inner frames changed while they were read, and are left out */
	u32 nr;
	struct sighted_frame frames[]; /* outermost first */
};

/* Start with sightings__init(). */
struct sightings {
	struct intern calls;
	ARRAY(struct snapshot *) snapshots; /* oldest first */
	u32 nr_taken;
	u32 nr_moves;
	u64 last_changed; /* the end of the last snapshot that differed from the one before */
	u32 nr_runs;	  /* the records of running since then that no move has been counted for */
	u64 last_ran;
};

void sightings__init(struct sightings *sightings);

/* Forgets all calls and snapshots, and stays ready for use. */
void sightings__exit(struct sightings *sightings);

/* One read of a thread's frames. */
struct sight {
	const struct python_frames *frames;
	u64 start;
	size_t nr_held; /* the outer frames that are as in the read before */
	size_t nr_sure; /* those, and those that a second read has borne out */
	bool has_changed;
};

/* Adds a snapshot. Returns 0 or -ENOMEM. */
int sightings__add(struct sightings *sightings, struct python_codes *codes,
		   const struct sight *sight);

/* Notes that the thread ran at @time. Times may come in any order. */
void sightings__note_run(struct sightings *sightings, u64 time);

/* Drops the snapshots that no sample from @time on needs. */
void sightings__trim(struct sightings *sightings, u64 time);

/* The call of @code with its frame at @address, if a snapshot has had it, or NULL. */
struct call *sightings__call(const struct sightings *sightings, const struct python_code *code,
			     u64 address);

/* The snapshots around a sample. Either may be NULL. It lasts until the sightings change. */
struct bracket {
	u64 time;
	const struct snapshot *before;
	const struct snapshot *after;
};

struct bracket sightings__bracket(const struct sightings *sightings, u64 time);

/* Whether both snapshots have @call, at its @depth. */
bool bracket__has(const struct bracket *bracket, const struct call *call);

/* Whether the frame at @depth has been there for long, around the sample and without a break. */
bool bracket__is_still(const struct bracket *bracket, u32 depth);

/* Whether a snapshot has had @leaf, which may be NULL, inside the call that is still at @depth. */
bool bracket__encloses(const struct bracket *bracket, u32 depth, const struct call *leaf);

/*
 * Whether it is confirmed what had made @call. If so, @caller is that, or NULL for C code, and
 * @line is its script address, with a line only if that is confirmed too. @leaf is the sample's
 * innermost call, or NULL if no snapshot has had that.
 */
bool bracket__caller(const struct bracket *bracket, const struct call *leaf,
		     const struct call *call, const struct call **caller, u64 *line);

#endif /* XTOP_PYTHON_SIGHTINGS_H */
