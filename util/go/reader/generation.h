/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_READER_GENERATION_H
#define XTOP_GO_READER_GENERATION_H

#include <stdint.h>

#include "util/base/input.h"
#include "util/go/reader/tables.h"

/*
 * About a second of a Go trace: the batches of events of each thread, and the
 * tables that they refer to. The tables come last, so it is loaded whole. One
 * struct serves every generation in turn, and keeps its memory.
 */
struct go_generation {
	int version; /* the minor version in the header */
	u64 number;
	double ns_per_tick;
	u64 whole_ns_per_tick; /* the same, where it is a small integer, or else 0 */
	u64 start_time;	       /* of the earliest batch */
	u64 wall_time;	       /* at start_time, or 0 */
	struct go_tables tables;
	ARRAY(u8) bytes;
	ARRAY(struct go_batch) batches;		 /* of events, in the order of the file */
	ARRAY(struct go_cpu_sample) cpu_samples; /* in order of time */
	ARRAY(struct go_batch) side_batches;
};

struct go_cpu_sample {
	u64 time;
	u64 goroutine;
	u64 stack; /* an id in the tables */
};

struct go_batch {
	u64 thread;
	u64 ticks;
	u32 offset; /* in the generation's bytes */
	u32 size;   /* never 0 */
};

#define GO_GENERATION_SIZE_MAX ((size_t)1 << 30)
/* No sum or difference of two times overflows. */
#define GO_TIME_MAX (1ULL << 62)

void go_generation__init(struct go_generation *generation, int version);
void go_generation__exit(struct go_generation *generation);

/*
 * Loads the next generation. Returns 1, 0 at the end of the trace, -EBADMSG with
 * a clause that says what is wrong with the generation, or another error.
 */
int go_generation__load(struct go_generation *generation, struct input *in, struct error *err);

static inline struct cursor go_generation__batch(const struct go_generation *generation,
						 const struct go_batch *batch)
{
	return cursor__of(generation->bytes.items + batch->offset, batch->size);
}

/* Rounds as Go does, and gives GO_TIME_MAX for anything beyond. */
static inline u64 go_generation__ns(const struct go_generation *generation, u64 ticks)
{
	double ns;

	/* The usual case needs no rounding. */
	if (likely(generation->whole_ns_per_tick && ticks <= UINT32_MAX))
		return ticks * generation->whole_ns_per_tick;
	ns = (double)ticks * generation->ns_per_tick;
	return ns < (double)GO_TIME_MAX ? (u64)(s64)ns : GO_TIME_MAX;
}

#endif /* XTOP_GO_READER_GENERATION_H */
