/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_EXCERPT_H
#define XTOP_SESSION_HISTORY_EXCERPT_H

#include "util/base/error.h"
#include "util/profile/hists.h"
#include "util/sched/summary.h"
#include "util/session/history/past.h"

/* A range of a past, and which of its weights to sum. A zeroed one is all of everything. */
struct history_query {
	u64 from;	    /* 0 is the start of the run */
	u64 to;		    /* 0 is the latest time known */
	u64 last_ns;	    /* in place of @from: so long before the end of the range */
	unsigned int kinds; /* of enum weight_kind, as bits; 0 is all */
	bool no_stacks;	    /* only a table is wanted, which is quicker */
};

/*
 * The answer to a query, from which tables and profiles are made. It holds on to its
 * past, and takes no lock. One thread at a time. Failures are -ENOMEM, or NULL.
 */
struct excerpt {
	struct past *past;
	struct extent extent;
	struct health health;
	struct weight_table sums;
	struct idmap threads; /* key -> the latest struct actor */
};

/* Fails with -ERANGE if the range lies outside the run. Call excerpt__exit() either way. */
int excerpt__init(struct excerpt *excerpt, struct past *past, const struct history_query *query,
		  struct error *err);
void excerpt__exit(struct excerpt *excerpt);

/* The part of the range in which waits were watched. */
struct extent excerpt__waits_extent(const struct excerpt *excerpt);

/* The latest facts of the thread of @actor, or NULL if it is not one that was watched. */
const struct thread_facts *excerpt__thread(const struct excerpt *excerpt,
					   const struct actor *actor);

/* Which threads a table or a profile is of. A zeroed one is all of them. */
struct thread_choice {
	const char *name;
	bool by_tid, by_pid;
	s32 tid, pid;
	u64 key;
	const struct idmap *except; /* the keys of threads to leave out; or NULL */
};

/* The threads that make up @row, which may be a group. It borrows the row's name. */
struct thread_choice thread_choice__of_row(const struct thread_row *row);
bool thread_choice__has(const struct thread_choice *choice, const struct thread_facts *thread);

/* A new, sorted table. @exited_max is as in struct thread_summary. */
struct thread_summary *excerpt__table(const struct excerpt *excerpt,
				      const struct thread_choice *choice, size_t exited_max);

struct profile_request {
	struct thread_choice threads;
	size_t stack_memory; /* as profile__set_limit() takes it */
};

/*
 * New profiles: of the samples of one @event and of its kin that are @wanted, without inlined
 * functions; of the waits in @states, as bits, which is called @name; and of all wall time, by
 * thread and state. The last spreads a thread's running time over its samples.
 */
struct profile *excerpt__sample_profile(const struct excerpt *excerpt, u32 event,
					const char *wanted, const struct profile_request *request);
struct profile *excerpt__wait_profile(const struct excerpt *excerpt, unsigned int states,
				      const char *name, const struct profile_request *request);
struct profile *excerpt__wall_profile(const struct excerpt *excerpt,
				      const struct profile_request *request);

/* The one of those that @kind is, and the kinds of weight that its query needs. */
struct profile *excerpt__profile(const struct excerpt *excerpt, enum wait_kind kind,
				 const struct profile_request *request);
unsigned int wait_kind__weights(enum wait_kind kind);

/* Adds all samples to @hists, with the options that the session's samples were counted for. */
int excerpt__add_to_hists(const struct excerpt *excerpt, struct hists *hists);

/*
 * The event that a view of one starts with: the one that the user has @wanted, or with
 * NULL any; of several, the first that has samples. Returns its index, or an error.
 */
int excerpt__first_event(const struct excerpt *excerpt, const char *wanted, struct error *err);

/* Whether @other is @event, or is the same on another kind of core and @wanted too. */
bool excerpt__joins_event(const struct excerpt *excerpt, u32 event, u32 other, const char *wanted);

/* The facts of @event, under a name that fits all that it is joined with. */
struct profile_info excerpt__event_info(const struct excerpt *excerpt, u32 event,
					const char *wanted);

#endif /* XTOP_SESSION_HISTORY_EXCERPT_H */
