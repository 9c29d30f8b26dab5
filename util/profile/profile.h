/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_PROFILE_H
#define XTOP_PROFILE_PROFILE_H

#include <linux/types.h>
#include <stddef.h>

#include "util/base/extent.h"
#include "util/base/health.h"
#include "util/profile/frames.h"

/*
 * Weights by named stack: what every source boils down to, and what folded text,
 * pprof, flame graphs and call trees are made from. One thread at a time.
 *
 * Under a memory limit the lightest stacks lose their callers, which become one
 * marker frame. The totals per leaf and per origin stay exact.
 */
struct profile;

#define PROFILE_MERGED_CALLERS "[other callers]"
/* The only frame of the stacks that a history has folded whole. */
#define FRAME_NAME_OTHER "[other]"
/* The deepest stack that profile__add() takes; frames nearer the root are left out. */
#define PROFILE_DEPTH_MAX 2048

enum profile_kind {
	PROFILE_CPU,  /* the count is samples, and the value their period */
	PROFILE_WAIT, /* the count is waits, and the value their nanoseconds */
	PROFILE_WALL, /* the count is samples or waits, and the value nanoseconds of any state */
	PROFILE_SPAN, /* the count is slices, and the value their self nanoseconds */
	PROFILE_CALL, /* the same for calls of functions */
};

/* What the numbers mean. The fields may be changed at any time, through profile__info(). */
struct profile_info {
	enum profile_kind kind;
	char name[128];	  /* the event, or io, block, syscall, sched or wall */
	bool value_is_ns; /* for PROFILE_CPU: the event is a clock */
	char unit[24];	  /* set where the value is no period, but such as a pprof file's "bytes" */
	u8 decimals;	  /* the value is a folded file's weight, times ten to this power */
	struct extent extent;
	u64 wall_clock_ns; /* at the start; 0 where it is not known */
	u64 duration_ns;
	bool has_longest; /* its samples tell their longest wait */
	bool show_lines;  /* text and JSON name a frame function:line */
	struct health health;
};

/* Whose stack it is. What is not known, or not told apart, is NULL or -1. */
struct origin {
	const char *name; /* of the thread, or of the goroutine's group */
	const char *cgroup;
	const char *state;  /* for PROFILE_WALL; a string that lasts, such as "running" */
	const char *parent; /* for --sort parent */
	const char *fields; /* those of a tracepoint that are sort keys, each with FIELD_KEYS_END */
	s32 pid;
	s32 tid;
	s32 cpu;
	u64 time; /* where its quantum begins, for --sort time; else 0 */
};

#define ORIGIN_NAMED(text) ((struct origin){ .name = (text), .pid = -1, .tid = -1, .cpu = -1 })

struct profile_sample {
	const u32 *frames; /* ids in profile__frames(), leaf first; there may be none */
	u32 depth;
	u32 origin;
	u64 count;
	u64 value;
	u64 longest; /* of its waits, or 0 if that is not known */
};

/* Shares @frames, or makes a table of its own if that is NULL. */
struct profile *profile__new(enum profile_kind kind, const char *name, struct frames *frames);
void profile__delete(struct profile *profile);

struct profile_info *profile__info(const struct profile *profile);
struct frames *profile__frames(const struct profile *profile);

/* Returns the id of @origin, whose strings are copied, or -ENOMEM. Ids count from 0 and last. */
s64 profile__add_origin(struct profile *profile, const struct origin *origin);
const struct origin *profile__origin(const struct profile *profile, u32 id);
u32 profile__nr_origins(const struct profile *profile);

/* Adds the weights of @sample to its stack and origin. Returns 0 or -ENOMEM. */
int profile__add(struct profile *profile, const struct profile_sample *sample);

/* The distinct samples, valid until the profile is next changed. */
u32 profile__nr(const struct profile *profile);
struct profile_sample profile__at(const struct profile *profile, u32 index);

/* Bounds the memory of the stacks at about @bytes. 0, the default, is no bound. */
void profile__set_limit(struct profile *profile, size_t bytes);

/* The count of the samples whose callers were merged to stay within the limit. */
u64 profile__merged(const struct profile *profile);

/* Fades every weight as perf top does, and forgets the stacks that reach zero. */
int profile__decay(struct profile *profile);

/* Forgets every stack. */
void profile__clear(struct profile *profile);

/*
 * Adds the samples of @from, which may have other frames, to @profile. With
 * @name or @state, only those whose origin has it. Returns 0 or -ENOMEM.
 */
int profile__merge_state(struct profile *profile, const struct profile *from, const char *name,
			 const char *state);

static inline int profile__merge(struct profile *profile, const struct profile *from,
				 const char *name)
{
	return profile__merge_state(profile, from, name, NULL);
}

/* One refresh's worth of perf top's decay. */
static inline u64 weight__decay(u64 weight)
{
	return weight - (weight / 8 + (weight % 8 != 0));
}

#endif /* XTOP_PROFILE_PROFILE_H */
