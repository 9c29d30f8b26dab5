// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/naming.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/profile/resolver.h"

/* So many evenly spaced samples are named before the rest. */
#define HOT_TRIES 8

struct named_stack {
	u32 stack; /* 0 until it is named */
	u32 instruction;
};

struct naming {
	const struct journal *journal;
	struct lexicon *lexicon;
	const struct naming_options *options;
	struct resolver of_samples, of_waits;
	u32 *actors;		    /* by the journal's id */
	struct named_stack *stacks; /* likewise */
};

static int naming__name_actors(struct naming *naming)
{
	const struct journal *journal = naming->journal;

	for (u32 i = 0; i < intern__nr(&journal->actors); i++) {
		struct actor actor = *(const struct actor *)intern__key(&journal->actors, i);
		struct thread_id *id = &actor.facts.id;
		char unnamed[TASK_COMM_LEN];
		s64 own;

		if (actor.is_sampled && !id->name[0]) {
			const char *name = tally__comm(journal->tally, id->tid, "", unnamed);

			memcpy(id->name, name, strnlen(name, sizeof(id->name) - 1));
		}
		own = lexicon__add_actor(naming->lexicon, &actor);
		if (own < 0)
			return own;
		naming->actors[i] = own;
	}
	return 0;
}

static noinline int naming__name_stack(struct naming *naming, u32 id)
{
	const struct stack_table *table = naming->journal->tally->stacks;
	u64 raw = naming->journal->stacks.items[id] & ~JOURNAL_OF_SAMPLE;
	bool of_sample = naming->journal->stacks.items[id] & JOURNAL_OF_SAMPLE;
	u32 frames[PROFILE_DEPTH_MAX];
	int depth = resolver__stack(of_sample ? &naming->of_samples : &naming->of_waits, raw,
				    frames);
	s64 stack = depth < 0 ? depth : lexicon__add_stack(naming->lexicon, frames, depth);
	s64 instruction = 0;

	if (of_sample && naming->options->instructions) {
		struct location leaf = stack_table__location(table,
							     stack_table__stack(table, raw).leaf);

		instruction = lexicon__add_instruction(naming->lexicon, &leaf);
	}
	if (stack < 0 || instruction < 0)
		return -ENOMEM;
	naming->stacks[id] = (struct named_stack){ stack, instruction };
	return 0;
}

static int naming__name_key(struct naming *naming, struct weight_key *key)
{
	const struct named_stack *named = &naming->stacks[key->stack];

	if (key->stack && unlikely(!named->stack) && naming__name_stack(naming, key->stack))
		return -ENOMEM;
	key->actor = naming->actors[key->actor];
	key->stack = named->stack;
	if (key->kind == WEIGHT_SAMPLE)
		key->instruction = named->instruction;
	else if (weight_key__is_span(key))
		key->waker = naming->actors[key->waker];
	return 0;
}

/* Only the first few objects that lack names get a note, and those should be where the time went. */
static void naming__try_hot_code(const struct naming *naming)
{
	const struct journal *journal = naming->journal;
	size_t step = journal->moments.nr / HOT_TRIES + 1;

	for (size_t i = step / 2; i < journal->moments.nr; i += step) {
		u64 raw = journal->stacks.items[journal->moments.items[i].key.stack];

		if (raw & JOURNAL_OF_SAMPLE)
			resolver__try_leaf(&naming->of_samples, raw & ~JOURNAL_OF_SAMPLE);
	}
}

int journal__name(struct journal *journal, struct lexicon *lexicon, struct late_objects *late,
		  const struct naming_options *options)
{
	const struct resolver resolver = { .stacks = journal->tally->stacks,
					   .frames = lexicon->frames,
					   .late = late };
	struct naming naming = {
		.journal = journal,
		.lexicon = lexicon,
		.options = options,
		.of_samples = resolver,
		.of_waits = resolver,
		.actors = calloc(intern__nr(&journal->actors), sizeof(u32)),
		.stacks = calloc(journal->stacks.nr, sizeof(struct named_stack)),
	};
	int ret = naming.actors && naming.stacks ? naming__name_actors(&naming) : -ENOMEM;

	naming.of_samples.lines = options->sample_lines;
	naming.of_samples.inlines = options->sample_inlines;
	naming.of_waits.lines = options->wait_lines;
	naming.of_waits.inlines = true;
	naming__try_hot_code(&naming);
	array__for_each(moment, &journal->moments)
		ret = ret ?: naming__name_key(&naming, &moment->key);
	array__for_each(moment, &journal->open)
		ret = ret ?: naming__name_key(&naming, &moment->key);
	array__for_each(weight, &journal->sums.all)
		ret = ret ?: naming__name_key(&naming, &weight->key);
	resolver__exit(&naming.of_samples);
	resolver__exit(&naming.of_waits);
	free(naming.stacks);
	free(naming.actors);
	return ret;
}
