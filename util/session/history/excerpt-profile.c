// SPDX-License-Identifier: GPL-2.0
/* The profiles of samples and of waits that an excerpt makes, and its histograms. */
#include <errno.h>
#include <stdio.h>

#include "util/session/history/profile-builder.h"

/* Threads are told apart by name, and by tid only where they have none. */
static struct origin origin_of(const struct thread_id *id, char buf[THREAD_NAME_SIZE])
{
	if (id->name[0])
		return ORIGIN_NAMED(id->name);
	return (struct origin){ .name = thread_id__label(id, buf),
				.pid = id->pid,
				.tid = id->tid,
				.cpu = -1 };
}

static void add_weight(struct profile_builder *builder, const struct actor *actor,
		       const struct weight *weight)
{
	char buf[THREAD_NAME_SIZE];
	const struct origin origin = origin_of(&actor->facts.id, buf);

	profile_builder__add(builder, &origin, weight->key.stack, &unknown_frame, weight->count,
			     weight->value, weight->longest);
}

struct profile *excerpt__sample_profile(const struct excerpt *excerpt, u32 event,
					const char *wanted, const struct profile_request *request)
{
	const struct profile_info info = excerpt__event_info(excerpt, event, wanted);
	struct profile_builder builder;

	profile_builder__init(&builder, excerpt, &info, excerpt->extent, request->stack_memory);
	builder.copier.skipped = FRAME_INLINED;
	array__for_each(weight, &excerpt->sums.all) {
		const struct actor *actor = lexicon__actor(builder.lexicon, weight->key.actor);

		if (weight->key.kind == WEIGHT_SAMPLE &&
		    excerpt__joins_event(excerpt, event, weight->key.event, wanted) &&
		    thread_choice__has(&request->threads, &actor->facts))
			add_weight(&builder, actor, weight);
	}
	return profile_builder__finish(&builder);
}

struct profile *excerpt__wait_profile(const struct excerpt *excerpt, unsigned int states,
				      const char *name, const struct profile_request *request)
{
	struct profile_info info = { .kind = PROFILE_WAIT, .has_longest = true };
	struct profile_builder builder;

	snprintf(info.name, sizeof(info.name), "%s", name);
	profile_builder__init(&builder, excerpt, &info, excerpt__waits_extent(excerpt),
			      request->stack_memory);
	array__for_each(weight, &excerpt->sums.all) {
		const struct actor *actor = lexicon__actor(builder.lexicon, weight->key.actor);

		if (weight_key__is_span(&weight->key) && (states & 1U << weight->key.kind) &&
		    weight->value && excerpt__thread(excerpt, actor) &&
		    thread_choice__has(&request->threads, &actor->facts))
			add_weight(&builder, actor, weight);
	}
	return profile_builder__finish(&builder);
}

struct profile *excerpt__profile(const struct excerpt *excerpt, enum wait_kind kind,
				 const struct profile_request *request)
{
	if (kind == WAIT_WALL)
		return excerpt__wall_profile(excerpt, request);
	return excerpt__wait_profile(excerpt, wait_kind__thread_states(kind), wait_kind__name(kind),
				     request);
}

unsigned int wait_kind__weights(enum wait_kind kind)
{
	/* Running time tells which threads were watched. */
	return wait_kind__thread_states(kind) | 1U << THREAD_RUNNING | 1U << WEIGHT_EXIT |
	       (kind == WAIT_WALL ? 1U << WEIGHT_SAMPLE : 0);
}

static int add_to_hists(struct hists *hists, const struct sort_order *keys,
			const struct lexicon *lexicon, struct frame_copier *copier,
			const struct weight *weight)
{
	const struct actor *actor = lexicon__actor(lexicon, weight->key.actor);
	const struct origin origin = {
		.name = actor->facts.id.name,
		.cgroup = actor->cgroup,
		.pid = sort_order__has(keys, SORT_PID) ? actor->facts.id.pid : -1,
		.tid = sort_order__has(keys, SORT_TID) ? actor->facts.id.tid : -1,
		.cpu = actor->cpu,
	};
	u32 frames[PROFILE_DEPTH_MAX], depth;
	const u32 *stack = lexicon__stack(lexicon, weight->key.stack, &depth);
	const struct profile_sample sample = { .frames = frames,
					       .depth = depth,
					       .count = weight->count,
					       .value = weight->value };

	if (frame_copier__copy(copier, stack, depth, frames) < 0)
		return -ENOMEM;
	return hists__add_sample(hists, weight->key.event, &origin, &sample,
				 lexicon__instruction(lexicon, weight->key.instruction));
}

int excerpt__add_to_hists(const struct excerpt *excerpt, struct hists *hists)
{
	const struct past *past = excerpt->past;
	const struct sort_order keys = hists_options__keys(hists__options(hists));
	struct frame_copier copier = { .from = past->lexicon->frames, .to = hists__frames(hists) };
	int ret = hists__begin(hists, past->events.items, past->events.nr);

	array__for_each(weight, &excerpt->sums.all)
		if (!ret && weight->key.kind == WEIGHT_SAMPLE)
			ret = add_to_hists(hists, &keys, past->lexicon, &copier, weight);
	frame_copier__exit(&copier);
	return ret;
}
