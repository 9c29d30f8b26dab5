/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_WEIGHTS_H
#define XTOP_SESSION_HISTORY_WEIGHTS_H

#include <linux/types.h>

#include "util/base/array.h"
#include "util/base/hash.h"
#include "util/sched/latency.h"
#include "util/sched/span.h"

/*
 * The two grains of history. A moment is one sample, span or loss, with its time. A
 * weight is the sum of the moments that have one key.
 */

/* The first kinds are the values of enum thread_state, THREAD_SYSCALL included. */
enum weight_kind {
	WEIGHT_SAMPLE = NR_THREAD_TIMES, /* the value is the period */
	WEIGHT_EXIT,
	WEIGHT_LATENCY, /* only as a weight, of nobody: one bucket of the waits for a CPU */
	WEIGHT_LOST,	/* of nobody; the value of these three is a number of events */
	WEIGHT_DROPPED,
	WEIGHT_LATE,
	WEIGHT_PYTHON, /* of nobody; the value of these two is a number of stacks */
	WEIGHT_UNCONFIRMED,
	WEIGHT_TRACING,	  /* of nobody; its detail is an enum tracing_time */
	WEIGHT_INTERRUPT, /* of the thread that it landed on, and again of nobody for its CPU */
	NR_WEIGHT_KINDS,
};

#define WEIGHTS_OF_THREADS \
	(((1U << NR_THREAD_TIMES) - 1) | 1U << WEIGHT_EXIT | 1U << WEIGHT_LATENCY)
/* The flags of a span that tell weights apart. */
#define WEIGHT_FLAGS (SPAN_BLURRED | SPAN_LATENCY | SPAN_SHED | SPAN_STACK_SHED)
#define WEIGHTS_OF_HEALTH                                                                     \
	(1U << WEIGHT_LOST | 1U << WEIGHT_DROPPED | 1U << WEIGHT_LATE | 1U << WEIGHT_PYTHON | \
	 1U << WEIGHT_UNCONFIRMED | 1U << WEIGHT_TRACING)

/* The ids are those of a lexicon, or before naming those of a journal. 0 is none. */
struct weight_key {
	u32 actor;
	u32 stack;
	union {
		u32 waker;	 /* of a span: an actor */
		u32 instruction; /* of a sample */
		u32 bucket;	 /* of WEIGHT_LATENCY */
		u32 cpu;	 /* of a WEIGHT_INTERRUPT of nobody */
	};
	u8 kind;
	u8 flags; /* of a span: enum span_flags */
	union {
		u16 event;   /* of a sample */
		u16 detail;  /* of a span: enum wait_detail */
		u16 handler; /* of WEIGHT_INTERRUPT */
	};
};

struct moment {
	struct weight_key key;
	u64 start;
	u64 value; /* for a span, its length */
	s32 cpu;
	union {
		u32 lock;     /* of a span: a hash of the futex that it waited on, or 0 */
		u32 nr_waits; /* instead, with SPAN_SHED */
	};
};

struct weight {
	struct weight_key key;
	u64 count; /* samples, waits, or for running the times that it ended in a switch */
	u64 value;
	u64 longest; /* of its spans or interrupts */
	u64 longest_end;
};

static inline bool weight_key__is_span(const struct weight_key *key)
{
	return key->kind < NR_THREAD_TIMES;
}

static inline void weight__add(struct weight *weight, u64 count, u64 value, u64 longest, u64 end)
{
	weight->count += count;
	weight->value += value;
	if (longest > weight->longest) {
		weight->longest = longest;
		weight->longest_end = end;
	}
}

static inline u64 moment__end(const struct moment *moment)
{
	return moment->start + (weight_key__is_span(&moment->key) ? moment->value : 0);
}

/* Whether all of @moment is later than @time. An instant belongs to the time that ends with it. */
static inline bool moment__is_after(const struct moment *moment, u64 time)
{
	return moment->start >= time && moment__end(moment) > time;
}

/* Weights by key. A zeroed table is empty. One thread at a time. Failures are -ENOMEM. */
struct weight_table {
	ARRAY(struct weight) all; /* in order of arrival */
	u32 *slots;		  /* open addressing: 1 + an index, under the mask */
	size_t mask;
};

int weight_table__add(struct weight_table *table, const struct weight *weight);

/* The index in @table->all of the weight of @key, which is added if it is new. */
s64 weight_table__index(struct weight_table *table, struct weight_key key);

/*
 * Adds the part of @moment that is later than @from and no later than @to. A wait
 * counts wherever some of it is. Its waker and its latency count where it ends, as
 * does a switch.
 */
int weight_table__add_moment(struct weight_table *table, const struct moment *moment, u64 from,
			     u64 to);

size_t weight_table__memory(const struct weight_table *table);
void weight_table__exit(struct weight_table *table);

#endif /* XTOP_SESSION_HISTORY_WEIGHTS_H */
