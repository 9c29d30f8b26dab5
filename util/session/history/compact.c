// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/compact.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/sched/summary.h"

/* About what a thread with its actors, a stack without its frames, and a frame with its names take. */
#define THREAD_BYTES 320
#define STACK_BYTES 48
#define FRAME_BYTES 160

enum fate {
	FATE_FOLDED,
	FATE_LEAF, /* of a stack: it keeps its first frame */
	FATE_KEPT,
};

/* What is known of one stack, or of one thread with all of its actors. */
struct standing {
	double share; /* summed over the kinds, so that no unit outweighs another */
	u32 nr_weights;
	u32 latest; /* of a thread: the actor with its last name */
	u8 fate;
	bool used;
	bool recent;
};

struct compaction {
	const struct past *past;
	const struct lexicon *old;
	struct lexicon *lexicon;
	struct frame_copier copier;
	double totals[NR_WEIGHT_KINDS];
	struct standing *stacks;  /* by id */
	struct standing *threads; /* by the id of their first actor */
	u32 *thread_of;		  /* by actor */
	u32 *new_stacks;	  /* by id; 0 until it is copied, as is the next */
	u32 *new_actors;
	struct idmap folded_names;
};

static int compaction__find_threads(struct compaction *c)
{
	struct idmap by_key = {};
	int ret = 0;

	for (u32 id = 0; !ret && id < intern__nr(&c->old->actors); id++) {
		const struct actor *actor = lexicon__actor(c->old, id);
		s64 first = actor->facts.key ? idmap__get_index(&by_key, actor->facts.key) : -1;
		const struct actor *latest;

		if (first < 0) {
			first = c->threads[id].latest = id;
			ret = actor->facts.key ? idmap__set_index(&by_key, actor->facts.key, id) :
						 0;
		}
		c->thread_of[id] = first;
		latest = lexicon__actor(c->old, c->threads[first].latest);
		if (!actor->is_sampled &&
		    (latest->is_sampled || actor->facts.version > latest->facts.version))
			c->threads[first].latest = id;
	}
	idmap__exit(&by_key);
	return ret;
}

static void standing__add(struct standing *standing, double share, bool recent)
{
	standing->share += share;
	standing->nr_weights += !recent;
	standing->used = true;
	standing->recent |= recent;
}

static void compaction__add_up(struct compaction *c, const struct weight_key *key, u64 value,
			       bool recent __maybe_unused)
{
	c->totals[key->kind] += value;
}

static void compaction__weigh(struct compaction *c, const struct weight_key *key, u64 value,
			      bool recent)
{
	double share = value ? value / c->totals[key->kind] : 0;

	standing__add(&c->stacks[key->stack], share, recent);
	standing__add(&c->threads[c->thread_of[key->actor]], share, recent);
	if (weight_key__is_span(key) && key->waker)
		standing__add(&c->threads[c->thread_of[key->waker]], share, recent);
}

static void compaction__walk(struct compaction *c,
			     void (*fn)(struct compaction *, const struct weight_key *, u64, bool))
{
	for (size_t n = 0; n <= c->past->slices.nr; n++) {
		const struct time_slice *slice = n < c->past->slices.nr ? c->past->slices.items[n] :
									  c->past->open;

		for (size_t i = 0; slice && i < slice->nr_weights; i++)
			fn(c, &slice->weights[i].key, slice->weights[i].value, false);
		for (size_t i = 0; slice && i < slice->nr_moments; i++)
			fn(c, &slice->moments[i].key, slice->moments[i].value, slice->fine);
	}
}

static int compare_shares(const void *left, const void *right)
{
	const struct standing *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(b->share, a->share) ?: compare_values(a, b);
}

struct ranking {
	ARRAY(struct standing *) all;
};

/* Lists those that are in use, heaviest first. */
static int ranking__fill(struct ranking *ranking, struct standing *standings, u32 nr)
{
	for (u32 id = 1; id < nr; id++)
		if (standings[id].used && array__push(&ranking->all, &standings[id]))
			return -ENOMEM;
	array__sort(&ranking->all, compare_shares);
	return 0;
}

static bool spend(size_t *budget, size_t bytes)
{
	if (bytes > *budget)
		return false;
	*budget -= bytes;
	return true;
}

static int compaction__judge_threads(struct compaction *c, size_t budget)
{
	struct ranking ranking = {};
	int ret = ranking__fill(&ranking, c->threads, intern__nr(&c->old->actors));

	array__for_each(item, &ranking.all) {
		struct standing *thread = *item;
		const struct thread_id *id = &lexicon__actor(c->old, thread->latest)->facts.id;

		if (thread->recent || id->tid <= 0 ||
		    spend(&budget, THREAD_BYTES + thread->nr_weights * sizeof(struct weight)))
			thread->fate = FATE_KEPT;
	}
	array__exit(&ranking.all);
	return ret;
}

/* Pays for the first @depth of @frames, as far as they are not @paid for. */
static bool spend_on_frames(size_t *budget, size_t bytes, bool *paid, const u32 *frames, u32 depth)
{
	for (u32 i = 0; i < depth; i++)
		bytes += paid[frames[i]] ? 0 : FRAME_BYTES;
	if (!spend(budget, bytes))
		return false;
	for (u32 i = 0; i < depth; i++)
		paid[frames[i]] = true;
	return true;
}

static int compaction__judge_stacks(struct compaction *c, size_t for_stacks, size_t for_leaves)
{
	bool *paid = calloc(frames__nr(c->old->frames) + 1, sizeof(*paid));
	struct ranking ranking = {};
	int ret = paid ? ranking__fill(&ranking, c->stacks, intern__nr(&c->old->stacks)) : -ENOMEM;

	array__for_each(item, &ranking.all) {
		struct standing *stack = *item;
		u32 depth;
		const u32 *frames = lexicon__stack(c->old, stack - c->stacks, &depth);
		size_t bytes = STACK_BYTES + depth * sizeof(u32) +
			       stack->nr_weights * sizeof(struct weight);

		if (spend_on_frames(&for_stacks, bytes, paid, frames, depth))
			stack->fate = FATE_KEPT;
		else if (spend_on_frames(&for_leaves, 0, paid, frames, 1))
			stack->fate = depth > 1 ? FATE_LEAF : FATE_KEPT;
	}
	array__exit(&ranking.all);
	free(paid);
	return ret;
}

static s64 compaction__copy_stack(struct compaction *c, u32 id)
{
	enum fate fate = c->stacks[id].fate;
	const struct frame marker = { .function = fate == FATE_LEAF ? PROFILE_MERGED_CALLERS :
								      FRAME_NAME_OTHER,
				      .flags = FRAME_MARKER };
	u32 copy[PROFILE_DEPTH_MAX], depth;
	const u32 *frames = lexicon__stack(c->old, id, &depth);
	int nr = frame_copier__copy(&c->copier, frames,
				    fate == FATE_KEPT ? depth : fate == FATE_LEAF, copy);
	s64 last = nr < 0 || fate == FATE_KEPT ? nr : frames__add(c->lexicon->frames, &marker);

	if (last < 0)
		return last;
	if (fate != FATE_KEPT)
		copy[nr++] = last;
	return lexicon__add_stack(c->lexicon, copy, nr);
}

/* Gives @id another name if there are too many already. Returns its key, or 0 without memory. */
static u64 compaction__admit_name(struct compaction *c, struct thread_id *id)
{
	u64 key = thread_id__key_of_name(id);

	if (idmap__get(&c->folded_names, key))
		return key;
	if (c->folded_names.nr < THREAD_FOLDED_MAX)
		return idmap__set(&c->folded_names, key, c) ? 0 : key;
	memcpy(id->name, THREAD_NAME_OTHERS, sizeof(id->name));
	return thread_id__key_of_name(id);
}

static s64 compaction__copy_actor(struct compaction *c, u32 id)
{
	const struct standing *thread = &c->threads[c->thread_of[id]];
	const struct actor *actor = lexicon__actor(c->old, id);
	const struct thread_facts *latest = &lexicon__actor(c->old, thread->latest)->facts;
	struct actor folded = {
		.facts = { .id = latest->id,
			   .hearsay = latest->hearsay && !c->past->facts.trusts_hearsay },
		.cpu = actor->cpu,
		.is_sampled = actor->is_sampled,
	};

	if (thread->fate == FATE_KEPT && !(actor->facts.key & THREAD_KEY_OF_NAME))
		return lexicon__add_actor(c->lexicon, actor);
	folded.cgroup = actor->cgroup;
	folded.facts.id.pid = folded.facts.id.tid = -1;
	folded.facts.key = compaction__admit_name(c, &folded.facts.id);
	if (!folded.facts.key)
		return -ENOMEM;
	/* Threads that are not shown must neither join those of their name nor hide them. */
	folded.facts.key ^= folded.facts.hearsay;
	return lexicon__add_actor(c->lexicon, &folded);
}

/* Replaces @id by what @copy makes of it, which @known remembers. */
static __always_inline int compaction__move(struct compaction *c, u32 *id, u32 *known,
					    s64 (*copy)(struct compaction *, u32))
{
	if (*id && !known[*id]) {
		s64 own = copy(c, *id);

		if (own < 0)
			return own;
		known[*id] = own;
	}
	*id = known[*id];
	return 0;
}

static int compaction__change_key(void *context, struct weight_key *key)
{
	struct compaction *c = context;

	if (key->kind == WEIGHT_SAMPLE && key->instruction) {
		s64 id = c->stacks[key->stack].fate == FATE_FOLDED ?
				 0 :
				 lexicon__add_instruction(c->lexicon,
							  lexicon__instruction(c->old,
									       key->instruction));

		if (id < 0)
			return id;
		key->instruction = id;
	}
	if (weight_key__is_span(key) &&
	    compaction__move(c, &key->waker, c->new_actors, compaction__copy_actor))
		return -ENOMEM;
	return compaction__move(c, &key->actor, c->new_actors, compaction__copy_actor) ?:
		       compaction__move(c, &key->stack, c->new_stacks, compaction__copy_stack);
}

static int compaction__rewrite(struct compaction *c, struct past *fresh)
{
	if (array__reserve(&fresh->slices, c->past->slices.nr))
		return -ENOMEM;
	for (size_t i = 0; i < c->past->slices.nr; i++) {
		fresh->slices.items[i] = time_slice__rewrite(c->past->slices.items[i],
							     compaction__change_key, c);
		if (!fresh->slices.items[i])
			return -ENOMEM;
		fresh->slices.nr++;
	}
	fresh->open = c->past->open ?
			      time_slice__rewrite(c->past->open, compaction__change_key, c) :
			      NULL;
	return c->past->open && !fresh->open ? -ENOMEM : 0;
}

static int compaction__run(struct compaction *c, struct past *fresh, size_t bytes)
{
	if (!c->lexicon || !c->stacks || !c->threads || !c->thread_of || !c->new_stacks ||
	    !c->new_actors || compaction__find_threads(c))
		return -ENOMEM;
	c->copier = (struct frame_copier){ .from = c->old->frames, .to = c->lexicon->frames };
	compaction__walk(c, compaction__add_up);
	compaction__walk(c, compaction__weigh);
	if (compaction__judge_threads(c, bytes / 4) ||
	    compaction__judge_stacks(c, bytes / 8 * 5, bytes / 8))
		return -ENOMEM;
	return compaction__rewrite(c, fresh);
}

int past__compact(struct past *past, size_t bytes)
{
	u32 nr_stacks = intern__nr(&past->lexicon->stacks),
	    nr_actors = intern__nr(&past->lexicon->actors);
	struct past fresh = { .lexicon = lexicon__new(),
			      .facts = past->facts,
			      .times_full = past->times_full,
			      .times_renamed = past->times_renamed };
	struct compaction c = {
		.past = past,
		.old = past->lexicon,
		.lexicon = fresh.lexicon,
		.stacks = calloc(nr_stacks, sizeof(struct standing)),
		.threads = calloc(nr_actors, sizeof(struct standing)),
		.thread_of = calloc(nr_actors, sizeof(u32)),
		.new_stacks = calloc(nr_stacks, sizeof(u32)),
		.new_actors = calloc(nr_actors, sizeof(u32)),
	};
	int ret = compaction__run(&c, &fresh, bytes);

	if (!ret) {
		struct past stale = *past;

		fresh.events = past->events;
		stale.events.items = NULL;
		*past = fresh;
		fresh = stale;
	}
	past__exit(&fresh);
	frame_copier__exit(&c.copier);
	idmap__exit(&c.folded_names);
	free(c.stacks);
	free(c.threads);
	free(c.thread_of);
	free(c.new_stacks);
	free(c.new_actors);
	return ret;
}
