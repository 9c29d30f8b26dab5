// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/naming.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/profile/resolver.h"
#include "util/sched/reasons.h"
#include "util/session/history/wait-frames.h"

/* So many evenly spaced samples are named before the rest. */
#define HOT_TRIES 8

struct named_stack {
	u32 stack; /* 0 until it is named */
	union {
		u32 instruction; /* of a sample */
		u32 clue;	 /* of a wait */
	};
};

struct naming {
	const struct journal *journal;
	struct lexicon *lexicon;
	const struct naming_options *options;
	struct resolver of_samples, of_waits;
	u32 *actors;		    /* by the journal's id */
	struct named_stack *stacks; /* likewise */
	struct idmap calls;	    /* a named stack and a syscall -> the stack that ends in that */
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

static int naming__add_wait_stack(struct naming *naming, u32 id, const u32 *frames, u32 depth)
{
	const struct frames *names = naming->lexicon->frames;
	bool is_live = naming->journal->facts.wall_clock_offset;
	u32 hidden = wait_frames__nr_hidden(names, frames, depth, is_live);
	s64 stack = lexicon__add_stack(naming->lexicon, frames + hidden, depth - hidden);

	if (stack < 0)
		return stack;
	naming->stacks[id] =
		(struct named_stack){ .stack = stack,
				      .clue = wait_frames__clue(names, frames, depth) };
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
	s64 stack, instruction = 0;

	if (depth < 0)
		return depth;
	if (!of_sample)
		return naming__add_wait_stack(naming, id, frames, depth);
	stack = lexicon__add_stack(naming->lexicon, frames, depth);
	if (naming->options->instructions) {
		struct location leaf = stack_table__location(table,
							     stack_table__stack(table, raw).leaf);

		instruction = lexicon__add_instruction(naming->lexicon, &leaf);
	}
	if (stack < 0 || instruction < 0)
		return -ENOMEM;
	naming->stacks[id] = (struct named_stack){ .stack = stack, .instruction = instruction };
	return 0;
}

/* Puts the name of its syscall in place of the kernel's frames, which are the same in every call. */
static noinline int naming__name_call(struct naming *naming, struct weight_key *key)
{
	u64 call = (u64)key->stack << 16 | key->detail;
	s64 id = idmap__get_index(&naming->calls, call);

	if (id < 0) {
		u32 frames[PROFILE_DEPTH_MAX], depth;
		const u32 *stack = lexicon__stack(naming->lexicon, key->stack, &depth);
		int nr = wait_frames__end_in_syscall(naming->lexicon->frames, stack, depth,
						     key->detail, frames);

		id = nr < 0 ? nr : lexicon__add_stack(naming->lexicon, frames, nr);
		if (id < 0 || idmap__set_index(&naming->calls, call, id))
			return -ENOMEM;
	}
	key->stack = id;
	key->detail = DETAIL_NONE;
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
	if (key->kind == THREAD_SYSCALL && key->detail && key->stack)
		return naming__name_call(naming, key);
	if (thread_state__is_blocked(key->kind) && named->clue) {
		struct wait_reason reason = { key->kind, key->detail };

		reason = wait_reason__add_waiter(reason, named->clue);
		key->kind = reason.state;
		key->detail = reason.detail;
	}
	return 0;
}

static int naming__name_lock_waits(struct naming *naming, u32 id)
{
	const struct lock_waits_key *key = intern__key(&naming->journal->lock_waits, id);
	struct lock_waits *waits = intern__value(&naming->journal->lock_waits, id);
	const struct named_stack *waiter = &naming->stacks[key->waiter];
	const struct named_stack *releaser = &naming->stacks[key->releaser];

	if ((key->waiter && !waiter->stack && naming__name_stack(naming, key->waiter)) ||
	    (key->releaser && !releaser->stack && naming__name_stack(naming, key->releaser)))
		return -ENOMEM;
	waits->waiter = waiter->stack;
	waits->releaser = releaser->stack;
	waits->clue = waiter->clue;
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
	for (u32 i = 0; !ret && i < intern__nr(&journal->lock_waits); i++)
		ret = naming__name_lock_waits(&naming, i);
	resolver__exit(&naming.of_samples);
	resolver__exit(&naming.of_waits);
	idmap__exit(&naming.calls);
	free(naming.stacks);
	free(naming.actors);
	return ret;
}
