/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_CODES_H
#define XTOP_PYTHON_CODES_H

#include "util/base/array.h"
#include "util/python/line-table.h"
#include "util/python/objects.h"

struct dso;

/*
 * The code objects of one process that have been read. A code object can be freed, and another
 * made in its place, so each is good for a span of time. A pointer to one lasts until the next call.
 */

#define CODE_UNIT 2
#define VACATED_MAX 64

struct python_code {
	u64 address;
	u64 start; /* of its bytecode, which before 3.11 lies apart, and may be shared */
	u64 end;
	u64 extent;   /* the end of the object itself */
	u64 body;     /* the first instruction at which its frame is complete */
	u64 function; /* its script address */
	u64 identity; /* a hash of what tells it from a later one at its address */
	u64 first_seen;
	u64 last_seen;
	u32 flags;
	u32 version;
	bool has_run;
	bool is_transient; /* it is young, and from exec() or in the place of freed code */
	u8 doubts; /* how many more reads must find it unchanged before samples are named by it */
	u64 last_doubted;
	struct line_table lines;
};

/* Start with all else zeroed. One thread at a time. */
struct python_codes {
	struct python_memory *memory;
	struct dso *script; /* borrowed; it takes the names */

	ARRAY(struct python_code *) sorted; /* by address; they never overlap */
	size_t nr_runs;			    /* in all their line tables */
	u64 last_freed;			    /* when one was last found to have gone */
	u64 vacated[VACATED_MAX];	    /* the addresses of some of those, by their hashes */
	/* Versions count up as code is made. The highest so far, and one that is known to be old. */
	u32 newest_version;
	u64 newest_seen;
	u32 settled_version;
};

void python_codes__exit(struct python_codes *codes);

/*
 * The code object at @address as it is @now, or NULL. It is @held if a frame has run it since
 * it was last asked for.
 */
const struct python_code *python_codes__at(struct python_codes *codes, u64 address, u64 now,
					   bool held);

/* When a sample was taken, and whether its thread has not run since. */
struct sampled {
	u64 time;
	bool is_frozen;
};

/* The code object that was at @address when a thread was @sampled, or NULL. */
const struct python_code *python_codes__was_at(struct python_codes *codes, u64 address,
					       struct sampled sampled);

/* The same for the one that @pointer points into. It looks for one that is new if it may @search. */
const struct python_code *python_codes__was_around(struct python_codes *codes, u64 pointer,
						   struct sampled sampled, bool search);

/* The script address of the line of the instruction at @pointer. */
u64 python_code__line_address(const struct python_code *code, u64 pointer);

/* Whether its frames live in generators or coroutines, and not on their thread's stack. */
bool python_code__is_resumable(const struct python_code *code);

#endif /* XTOP_PYTHON_CODES_H */
