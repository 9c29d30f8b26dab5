// SPDX-License-Identifier: GPL-2.0
/* The profiles that are made from the stacks of a summary. */
#include <errno.h>
#include <string.h>

#include "util/sched/summary.h"

unsigned int wait_kind__thread_states(enum wait_kind kind)
{
	static const unsigned int states[WAIT_KINDS] = {
		[WAIT_IO] = 1U << THREAD_DISK | 1U << THREAD_NET,
		[WAIT_BLOCK] = 1U << THREAD_LOCK,
		[WAIT_SYSCALL] = 1U << THREAD_SYSCALL,
		[WAIT_SCHED] = 1U << THREAD_RUNNABLE,
	};

	return states[kind];
}

static struct profile *thread_summary__new_profile(const struct thread_summary *summary,
						   const char *name, struct frames *frames)
{
	struct profile *profile = profile__new(PROFILE_WAIT, name, frames);

	if (profile) {
		profile__info(profile)->duration_ns = summary->duration_ns;
		profile__info(profile)->health = summary->health;
	}
	return profile;
}

struct profile *thread_summary__profile(const struct thread_summary *summary, enum wait_kind kind,
					const char *name)
{
	struct profile *profile = thread_summary__new_profile(summary, wait_kind__name(kind), NULL);

	for (int state = 0; profile && state < NR_THREAD_TIMES; state++) {
		if (summary->stacks[state] && (wait_kind__thread_states(kind) & 1U << state) &&
		    profile__merge(profile, summary->stacks[state], name)) {
			profile__delete(profile);
			return NULL;
		}
	}
	return profile;
}

static bool row_has_origin(const struct thread_row *row, const struct origin *origin)
{
	if (row->id.tid >= 0 && origin->tid >= 0)
		return origin->tid == row->id.tid;
	/* The key of a process's row is its pid. */
	if (row->id.tid < 0 && row->key == (u32)row->id.pid && origin->pid >= 0)
		return origin->pid == row->id.pid;
	return origin->name && !strcmp(origin->name, row->id.name);
}

static int copy_stacks(struct profile *profile, const struct profile *from,
		       const struct thread_row *row)
{
	for (u32 i = 0; i < profile__nr(from); i++) {
		struct profile_sample sample = profile__at(from, i);
		const struct origin *origin = profile__origin(from, sample.origin);
		s64 id;

		if (!row_has_origin(row, origin))
			continue;
		id = profile__add_origin(profile, origin);
		sample.origin = id;
		if (id < 0 || profile__add(profile, &sample))
			return -ENOMEM;
	}
	return 0;
}

struct profile *thread_summary__stacks_of(const struct thread_summary *summary,
					  const struct thread_row *row, enum thread_state state)
{
	const struct profile *all = summary->stacks[state];
	struct profile *profile = thread_summary__new_profile(summary, thread_state__name(state),
							      all ? profile__frames(all) : NULL);

	if (!profile || !all || !copy_stacks(profile, all, row))
		return profile;
	profile__delete(profile);
	return NULL;
}
