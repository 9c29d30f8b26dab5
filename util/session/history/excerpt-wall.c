// SPDX-License-Identifier: GPL-2.0
/*
 * The wall profile. Waits have stacks of their own. A thread's running time is known
 * exactly, and its samples only say how that is shared, so the two add up to its life.
 */
#include <errno.h>

#include "util/base/percent.h"
#include "util/session/history/profile-builder.h"

struct runner {
	const struct thread_facts *thread;
	u32 origin; /* as in a role */
	u64 ns;	    /* what is yet to be shared out */
	u64 period; /* of the samples that are yet to get their share */
};

/* What has been found out about an actor, which may have hundreds of weights. */
struct role {
	const struct thread_facts *thread; /* NULL if it is left out */
	bool known;
	u32 runner;		       /* 1 + an index, as are the origins; 0 is none yet */
	u32 origins[NR_THREAD_STATES]; /* in the profile */
};

struct wall {
	const struct excerpt *excerpt;
	struct profile_builder builder;
	struct role *roles; /* by actor */
	ARRAY(struct runner) runners;
	struct idmap by_key, by_tid;
	const struct tally_event *clock; /* the first event of CPU time that has samples */
};

static u32 wall__origin(struct wall *wall, const struct thread_id *id, enum thread_state state)
{
	char buf[THREAD_NAME_SIZE];
	const struct origin origin = {
		.name = thread_id__label(id, buf),
		.state = thread_state__name(state),
		.pid = id->pid < 0 ? id->tid : id->pid,
		.tid = id->tid,
		.cpu = -1,
	};

	return profile_builder__origin(&wall->builder, &origin);
}

/* @origin remembers that of @thread in @state. */
static void wall__add(struct wall *wall, const struct thread_facts *thread, enum thread_state state,
		      u32 *origin, u32 stack, u64 count, u64 ns, u64 longest)
{
	static const struct frame no_samples = { .function = FRAME_NAME_NO_SAMPLES,
						 .flags = FRAME_MARKER };

	if (!ns)
		return;
	*origin = *origin ?: 1 + wall__origin(wall, &thread->id, state);
	profile_builder__add_to(&wall->builder, *origin - 1, stack,
				state == THREAD_RUNNING ? &no_samples : &unknown_frame, count, ns,
				longest);
}

static int wall__add_running(struct wall *wall, const struct thread_facts *thread, u64 ns)
{
	s64 index = idmap__get_index(&wall->by_key, thread->key);

	if (index < 0) {
		const struct runner runner = { .thread = thread };

		index = wall->runners.nr;
		if (array__push(&wall->runners, runner) ||
		    idmap__set_index(&wall->by_key, thread->key, index) ||
		    (!idmap__get(&wall->by_tid, (u32)thread->id.tid) &&
		     idmap__set_index(&wall->by_tid, (u32)thread->id.tid, index)))
			return -ENOMEM;
	}
	wall->runners.items[index].ns += ns;
	return 0;
}

static void wall__add_spans(struct wall *wall, const struct thread_choice *choice)
{
	array__for_each(weight, &wall->excerpt->sums.all) {
		const struct weight_key *key = &weight->key;
		/* Unlike a table, a profile shows estimates. */
		enum thread_state state = span__sure_state(key->kind, key->flags & SPAN_BLURRED);
		struct role *role = &wall->roles[key->actor];

		if (key->kind >= NR_THREAD_STATES)
			continue;
		if (!role->known) {
			const struct thread_facts *thread =
				excerpt__thread(wall->excerpt,
						lexicon__actor(wall->builder.lexicon, key->actor));

			role->thread = thread && thread_choice__has(choice, thread) ? thread : NULL;
			role->known = true;
		}
		if (!role->thread)
			continue;
		if (key->kind != THREAD_RUNNING)
			wall__add(wall, role->thread, state, &role->origins[state], key->stack,
				  weight->count, weight->value, weight->longest);
		else if (wall__add_running(wall, role->thread, weight->value))
			wall->builder.ret = -ENOMEM;
	}
}

/* The thread whose running time @weight is a sample of, or NULL. */
static struct runner *wall__runner(struct wall *wall, const struct weight *weight)
{
	struct role *role = &wall->roles[weight->key.actor];
	const struct tally_event *event;

	if (weight->key.kind != WEIGHT_SAMPLE)
		return NULL;
	event = &wall->excerpt->past->events.items[weight->key.event];
	if (!event->is_cpu_time)
		return NULL;
	/* Cycles and nanoseconds cannot be added up, while the cycles of two kinds of core can. */
	wall->clock = wall->clock ?: event;
	if (event->info.value_is_ns != wall->clock->info.value_is_ns)
		return NULL;
	if (!role->runner) {
		const struct thread_facts *facts =
			&lexicon__actor(wall->builder.lexicon, weight->key.actor)->facts;
		/* A sample has no key if it came before any scheduler event of its thread. */
		s64 index = facts->key ? idmap__get_index(&wall->by_key, facts->key) :
					 idmap__get_index(&wall->by_tid, (u32)facts->id.tid);

		if (index < 0)
			return NULL;
		role->runner = 1 + index;
	}
	return &wall->runners.items[role->runner - 1];
}

static void wall__share_out_running(struct wall *wall)
{
	struct runner *runner;

	array__for_each(weight, &wall->excerpt->sums.all) {
		runner = wall__runner(wall, weight);
		if (runner)
			runner->period += weight->value;
	}
	array__for_each(weight, &wall->excerpt->sums.all) {
		u64 ns;

		runner = wall__runner(wall, weight);
		if (!runner)
			continue;
		ns = share__of(runner->ns, weight->value, runner->period);
		wall__add(wall, runner->thread, THREAD_RUNNING, &runner->origin, weight->key.stack,
			  weight->count, ns, 0);
		runner->ns -= ns;
		runner->period -= weight->value;
	}
	array__for_each(unsampled, &wall->runners)
		wall__add(wall, unsampled->thread, THREAD_RUNNING, &unsampled->origin, 0, 0,
			  unsampled->ns, 0);
}

struct profile *excerpt__wall_profile(const struct excerpt *excerpt,
				      const struct profile_request *request)
{
	static const struct profile_info info = { .kind = PROFILE_WALL, .name = "wall" };
	struct wall wall = { .excerpt = excerpt,
			     .roles = calloc(intern__nr(&excerpt->past->lexicon->actors),
					     sizeof(*wall.roles)) };

	if (!wall.roles)
		return NULL;
	profile_builder__init(&wall.builder, excerpt, &info, excerpt__waits_extent(excerpt),
			      request->stack_memory);
	wall__add_spans(&wall, &request->threads);
	wall__share_out_running(&wall);
	free(wall.roles);
	array__exit(&wall.runners);
	idmap__exit(&wall.by_key);
	idmap__exit(&wall.by_tid);
	return profile_builder__finish(&wall.builder);
}
