/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TESTS_LIB_HISTORY_GEN_H
#define XTOP_TESTS_LIB_HISTORY_GEN_H

#include "tests/lib/model.h"
#include "util/session/history/history.h"

/*
 * Feeds a history with the seeded lives of threads, as a scribe would. Each frame is in an
 * object of its own, which is called by its number. Failures abort.
 */

#define HISTORY_GEN_START (1000 * NSEC_PER_SEC + 12345)
#define HISTORY_GEN_OBJECTS 4096

/* A span, a sample, an exit or a loss, as it was generated. */
struct generated {
	u64 thread; /* its key, or 0 */
	u64 start, end;
	u64 value; /* unless it is a span */
	s32 waker; /* a tid, or 0 */
	s32 leaf;  /* the number of an object, or -1 */
	u8 kind, flags;
};

struct gen_thread {
	struct thread_facts facts;
	struct generated open;
	u64 code; /* picks the callers */
};

struct history_gen {
	/* The owner sets these, and zeroes the rest. */
	struct history_options options;
	u64 seed;
	u32 nr_threads;	  /* that live at a time; the last of them seldom change their state */
	u32 nr_stacks;	  /* of each thread */
	u64 step_ns;	  /* the mean time between events */
	u32 lifetime;	  /* the mean number of a thread's spans; 0 is for ever */
	u32 first_leaf;	  /* leaves are the 64 objects from this one on; it may change */
	bool has_hearsay; /* every fourth thread is not one of those that are watched */
	bool logs;

	ARRAY(struct generated) log; /* all but the open spans */
	struct gen_thread *threads;
	u64 now;
	u64 nr_born;
	struct history *history;
	struct journal *journal;
	struct model model;
};

void history_gen__init(struct history_gen *gen);
void history_gen__exit(struct history_gen *gen);

/* Generates @ns more and adds that to the history as one journal, perhaps with a mark at its end. */
void history_gen__run(struct history_gen *gen, u64 ns, bool mark);

#endif /* XTOP_TESTS_LIB_HISTORY_GEN_H */
