/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_LANES_H
#define XTOP_SCHED_WHY_LANES_H

#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/profile/frames.h"
#include "util/sched/span.h"

/*
 * What threads or goroutines did lately, by thread and in order of time, for walks
 * along wake-ups. It refers to nothing of its source. One thread at a time. Failures
 * are -ENOMEM.
 */

struct lane_span {
	u64 start;
	u64 end;
	u32 stack; /* an id in the stacks; 0 is none */
	u32 waker; /* as in a struct thread_span: an id in the wakers; 0 is none */
	u32 lock;  /* the same for all waits on one lock; 0 is not known */
	s16 cpu;   /* or -1 */
	u8 state;
	u8 detail : 7;
	u8 is_shed : 1; /* its state or its stack was, to keep a budget */
};

struct lane_sample {
	u64 time;
	u64 period;
	u32 stack;
};

struct lane {
	struct thread_facts facts;
	u32 index;
	struct lane *older; /* the one that had its tid before */
	ARRAY(struct lane_span) spans;
	ARRAY(struct lane_sample) samples;
	bool has_open; /* the last span has not ended */
	bool unsorted;

	/* Only a goroutine has these. Its tid is 1 + its index. */
	u64 goroutine;
	const char *function; /* that it started in, or NULL; a string of the frames */
	bool never_stalls;    /* it is the runtime's own */

	/* These belong to the walks. */
	bool on_path;
	u32 ancestry; /* 1 + the chain of its creators, once that is known */
	u64 explained_until;
	struct turns *turns;
	struct trail *trail;
};

/* A time that a thread had a CPU. */
struct tenure {
	u64 start;
	u64 end;
	u32 lane;
};

struct cpu_lane {
	ARRAY(struct tenure) tenures;
};

struct lanes {
	ARRAY(struct lane *) all; /* a lane stays for good, though its spans go */
	struct idmap by_key, by_tid;
	ARRAY(struct cpu_lane) cpus;
	struct frames *frames;
	struct intern stacks; /* ids of frames, leaf first -> the site */
	struct intern wakers; /* struct thread_id */
	bool periods_are_ns;  /* those of the samples; for the source to set */
	size_t bytes;	      /* of spans, samples and tenures */
	u64 first, last;      /* they are whole from the one time to the other */
};

int lanes__init(struct lanes *lanes);
void lanes__exit(struct lanes *lanes);

/* The lane of @thread, which is made if it is new and takes these facts if they are later; or NULL. */
struct lane *lanes__lane(struct lanes *lanes, const struct thread_facts *thread);

/* These return an id. The frames are those of @lanes->frames. */
s64 lanes__add_stack(struct lanes *lanes, const u32 *frames, u32 depth);
s64 lanes__add_waker(struct lanes *lanes, const struct thread_id *waker);

/* An @open span must be its lane's last, and stays until lanes__drop_open(). */
int lanes__add_span(struct lanes *lanes, struct lane *lane, const struct lane_span *span,
		    bool open);
int lanes__add_sample(struct lanes *lanes, struct lane *lane, const struct lane_sample *sample);
void lanes__drop_open(struct lanes *lanes);

/* Call it before a walk. */
void lanes__sort(struct lanes *lanes);

/* Forgets about the older half of what the busy lanes hold. */
void lanes__forget_older(struct lanes *lanes);

/* The thread that had @tid at @time, or NULL if it is not watched. */
struct lane *lanes__find(const struct lanes *lanes, s32 tid, u64 time);

/* The watched thread other than @lane that ended its @span, or the one that created it; or NULL. */
struct lane *lanes__waker(const struct lanes *lanes, const struct lane *lane,
			  const struct lane_span *span);
struct lane *lanes__creator(const struct lanes *lanes, const struct lane *lane);

/* How many spans of @lane begin before @time, and how many of its samples were taken by then. */
size_t lane__spans_before(const struct lane *lane, u64 time);
size_t lane__samples_until(const struct lane *lane, u64 time);

/* How many tenures of @cpu have ended by @time. */
size_t cpu_lane__tenures_until(const struct cpu_lane *cpu, u64 time);

static inline const u32 *lanes__stack(const struct lanes *lanes, u32 id, u32 *depth)
{
	*depth = intern__key_size(&lanes->stacks, id) / sizeof(u32);
	return intern__key(&lanes->stacks, id);
}

/* The same for stacks whose functions are the same outside the kernel. */
static inline u64 lanes__site(const struct lanes *lanes, u32 stack)
{
	return *(const u64 *)intern__value(&lanes->stacks, stack);
}

/* Whether two stacks enter the kernel from one function. */
bool lanes__have_one_leaf(const struct lanes *lanes, u32 stack, u32 other);

/* Whether two stacks agree as far as both go. One that is cut short, or lost, may be of any site. */
bool lanes__may_be_one_site(const struct lanes *lanes, u32 stack, u32 other);

static inline const struct thread_id *lanes__waker_id(const struct lanes *lanes, u32 id)
{
	return intern__key(&lanes->wakers, id);
}

#endif /* XTOP_SCHED_WHY_LANES_H */
