/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_TALLY_H
#define XTOP_PROFILE_TALLY_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/profile/profile.h"
#include "util/base/array.h"
#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/machine/stack-table.h"

struct tally_entry {
	u64 stack; /* an id in stacks */
	u32 key;   /* an id in keys */
	u32 hash;
	u64 count;
	u64 value;
};

#define TALLY_PENDING 16

/*
 * Weights by event, thread and unnamed stack, over a short stretch of time. It
 * refers to nothing that the machine changes, so the processing thread can fill
 * one and pass it to the thread that does the naming. One thread at a time.
 */
struct tally {
	struct stack_table *stacks;
	ARRAY(struct tally_event) events;
	struct intern keys; /* struct tally_key */
	u32 last_key;
	struct intern late_names;   /* tid -> its first name, for threads that had none */
	struct intern field_values; /* of a tracepoint's fields -> their text */
	struct idmap field_numbers; /* the same for one small number, with its event */
	struct intern field_texts;
	ARRAY(struct tally_entry) entries; /* in order of arrival, as are the stacks' callers */
	u32 *slots; /* open addressing: the top of an entry's hash, and 1 + its index */
	size_t nr_slots;
	/* The latest additions, which wait here while their slots come into the cache. */
	struct tally_entry pending[TALLY_PENDING];
	size_t nr_added;
};

struct tally_event {
	struct profile_info info;
	bool has_callchains;
	bool is_cpu_time; /* its samples say where running time went */
	u32 kin_distance; /* back to the first event that is the same on another kind of core, or 0 */
	u32 leader_distance; /* back to the leader of its group, or 0 */
	const char
		*unmeasured; /* "kernel" or "user" if none of its samples can be there, or NULL */
};

/* Whose samples, and of what. It has no padding. What is not told apart is -1 or NULL. */
struct tally_key {
	u32 event; /* an index in events */
	s32 pid;
	s32 tid; /* always set where the comm is empty */
	s32 cpu;
	char comm[TASK_COMM_LEN]; /* padded with NULs; empty if it is not known */
	union {
		const char *cgroup; /* must outlive the tally */
		u64 cgroup_bits;
	};
	u64 time; /* where its quantum begins, or 0 */
	union {
		const char *fields; /* as in struct origin; the tally's own */
		u64 fields_bits;
	};
};

struct tally *tally__new(void);
void tally__delete(struct tally *tally);

/* Returns 0 or -ENOMEM. */
int tally__add(struct tally *tally, const struct tally_key *key, u64 stack, u64 count, u64 value);

/*
 * Calls @fn for each entry, until it returns other than 0, and returns that. One
 * key and stack may have several entries.
 */
int tally__walk(const struct tally *tally, int (*fn)(const struct tally_entry *, void *),
		void *arg);

/* Whether it has reached the size at which it should be handed on. */
bool tally__is_full(const struct tally *tally);

/* Says that @tid has a sample, and no name yet. tally__add() does so itself. Returns 0 or -ENOMEM. */
int tally__expect_name(struct tally *tally, s32 tid);

/* Gives a name to the samples that @tid had before it had one, as perf does. */
void tally__name_thread(struct tally *tally, s32 tid, const char *comm);

/* The name of @tid, which had @comm. One that never had a name is ":TID", written to @buf. */
const char *tally__comm(const struct tally *tally, s32 tid, const char *comm,
			char buf[TASK_COMM_LEN]);

#endif /* XTOP_PROFILE_TALLY_H */
