/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_JOURNAL_H
#define XTOP_SESSION_HISTORY_JOURNAL_H

#include "util/base/idmap.h"
#include "util/base/time-ranges.h"
#include "util/profile/tally.h"
#include "util/sched/interrupts.h"
#include "util/session/history/lexicon.h"
#include "util/session/history/lock-waits.h"
#include "util/session/history/weights.h"

/* What holds for a whole run, as of one time. A plain value. */
struct run_facts {
	struct extent run;
	struct extent waits; /* since they were last attached; zeroed if they never were */
	const struct time_ranges *picked; /* by a filter, which outlasts the session; or NULL */
	u64 wall_clock_offset; /* added to a time of a live run, gives that of the wall clock; else 0 */
	unsigned int blind; /* the states, as bits, that the source cannot profile */
	const struct interrupt_handler *handlers; /* by id; NULL unless interrupts are timed */
	u8 interrupts;	     /* the kinds that are, as in struct sched_coverage */
	bool trusts_hearsay; /* threads that had no event of their own are watched too */
	bool truncated;
	bool open_ended; /* as in struct health */
};

/* The actors that a thread last was, which spares hashing them. */
struct recent_actors {
	u32 thread;
	u32 waker;
	u32 sampled;
};

/*
 * All that the processing thread has found since the last cut, not yet named. It
 * refers to nothing that the machine changes, so it can go to the namer. One thread at
 * a time. Failures are -ENOMEM.
 */
struct journal {
	struct tally *tally; /* the stacks and events, and the sums of a standing table */
	u64 start;	     /* the end of the one before; 0 for the first */
	u64 end;
	bool keeps_moments; /* else only those that began before it did are kept apart */
	struct run_facts facts;

	struct intern actors;
	ARRAY(u64) stacks; /* by id: the tally's, perhaps with JOURNAL_OF_SAMPLE */
	struct idmap stack_ids;
	ARRAY(struct moment) moments; /* about in the order in which they ended */
	ARRAY(struct moment) open;    /* the spans that had not ended by the cut */
	struct weight_table sums;
	struct intern lock_waits;

	size_t nr_threads;	      /* that it has been fitted to */
	struct recent_actors *recent; /* by a thread's key or id */
	size_t recent_mask;
	struct span_shortcuts *shortcuts; /* or NULL */
};

#define JOURNAL_OF_SAMPLE (1ULL << 63)

struct journal *journal__new(u64 start, bool keeps_moments);
void journal__delete(struct journal *journal);

/* The id for a span of the stack that is @stack in the tally. */
s64 journal__add_stack(struct journal *journal, u64 stack);

/* Adds the stack @id of @from, and returns its id here. */
s64 journal__copy_stack(struct journal *journal, const struct journal *from, u32 id);

/* @thread is the key of the sample's thread, or 0. @stack is the tally's id. */
int journal__add_sample(struct journal *journal, const struct tally_key *key, u64 thread, u64 stack,
			const struct perf_sample *sample);
int journal__add_span(struct journal *journal, const struct thread_facts *thread,
		      const struct thread_span *span);
int journal__add_open_span(struct journal *journal, const struct thread_facts *thread,
			   const struct thread_span *span);
int journal__add_exit(struct journal *journal, const struct thread_facts *thread);
int journal__add_interrupt(struct journal *journal, const struct thread_facts *thread,
			   const struct interrupt *interrupt);
int journal__add_health(struct journal *journal, const struct health *health, u64 time);

/* Says how many threads are alive, each of which will have an open span at the cut. */
int journal__fit(struct journal *journal, size_t nr_threads);

/* Whether it has reached the size at which it should be handed on. */
bool journal__is_full(const struct journal *journal);

#endif /* XTOP_SESSION_HISTORY_JOURNAL_H */
