/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_READER_RUNTIME_H
#define XTOP_GO_READER_RUNTIME_H

#include "util/go/reader/generation.h"
#include "util/go/reader/reader.h"
#include "util/go/reader/wire.h"

/*
 * A model of Go's scheduler: the state of each goroutine and proc, and which of
 * them each thread holds. Events on the wire leave all that implied. The model
 * says whether one can happen yet, and spells it out as go_events for the sink.
 * A zeroed struct is ready for use, and without a sink it only checks.
 */
struct go_runtime {
	struct go_sink sink;
	u64 now; /* the time of the latest event */
	struct go_generation *generation;
	u64 first_generation;
	struct idmap goroutines;
	struct idmap procs;
	struct idmap threads;
	struct arena arena; /* of procs and threads, which never end */
	bool gc_seen;
	u64 gc_sequence;
	struct error *err;
};

struct go_thread {
	u64 id;
	u64 goroutine;
	struct go_proc *proc;
};

/* An event must wait for one of another thread. */
#define GO_NOT_YET 1

/* How to read an event of one type, and what it does. */
struct go_rule {
	int (*apply)(struct go_runtime *runtime, struct go_thread *thread,
		     const struct go_wire_event *wire); /* NULL if the type is no timed event */
	u8 nr_args;
	u8 needs;
};

extern const struct go_rule go_rules[256];

void go_runtime__exit(struct go_runtime *runtime);

/* Takes up @generation. Failures go to @err from now on. */
int go_runtime__begin(struct go_runtime *runtime, struct go_generation *generation,
		      struct error *err);

/* Closes the trace, after its last generation. */
int go_runtime__end(struct go_runtime *runtime, struct error *err);

/* Finds or adds a thread. Returns NULL without memory. */
struct go_thread *go_runtime__thread(struct go_runtime *runtime, u64 id);

/* Returns 0, GO_NOT_YET with nothing changed, -EBADMSG if it can never happen, or -ENOMEM. */
int go_runtime__apply(struct go_runtime *runtime, struct go_thread *thread,
		      const struct go_wire_event *wire);

/* Every event, even one that tells the sink nothing, comes at least 1 ns after the one before. */
static inline u64 go_runtime__tick(struct go_runtime *runtime, u64 time)
{
	runtime->now = time > runtime->now ? time : runtime->now + 1;
	return runtime->now;
}

#endif /* XTOP_GO_READER_RUNTIME_H */
