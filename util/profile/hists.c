// SPDX-License-Identifier: GPL-2.0
#include "util/profile/hists.h"

#include <stdlib.h>
#include <string.h>

#include "util/profile/histogram.h"
#include "util/profile/resolver.h"
#include "util/profile/row-trees.h"
#include "util/profile/tally.h"

struct hists {
	struct hists_options options;
	struct frames *frames;
	struct row_keys keys;
	ARRAY(struct histogram *) events;
	enum hists_aging aging;
};

/* What one key of a tally comes to. */
struct source {
	struct histogram *histogram;
	u32 origin;
	u32 owner;
};

struct sort_order hists_options__keys(const struct hists_options *options)
{
	const bool filtered[NR_SORT_KEYS] = {
		[SORT_COMM] = options->comms,
		[SORT_PID] = options->pids,
		[SORT_TID] = options->tids,
	};
	struct sort_order keys = options->sort;

	for (enum sort_key key = 0; key < NR_SORT_KEYS; key++)
		if (filtered[key])
			sort_order__add(&keys, key);
	return keys;
}

enum resolver_lines hists_options__lines(const struct hists_options *options)
{
	const struct sort_order *sort = &options->sort;
	enum resolver_lines lines = options->lines ? LINES_OF_FUNCTION : LINES_NONE;

	if (sort_order__has(sort, SORT_SRCLINE) || sort_order__has(sort, SORT_SRCFILE) ||
	    options->tree_key != CALLTREE_BY_FUNCTION)
		lines = LINES_OF_INSTRUCTION;
	if (sort_order__has(sort, SORT_SYMOFF) || options->tree_key == CALLTREE_BY_ADDRESS)
		lines |= LINES_WITH_OFFSETS;
	return lines;
}

bool hists_options__needs_callers(const struct hists_options *options)
{
	return options->children || options->stacks || options->parent;
}

struct hists *hists__new(const struct hists_options *options)
{
	struct hists *hists = calloc(1, sizeof(*hists));

	if (!hists)
		return NULL;
	hists->options = *options;
	hists->frames = frames__new();
	if (!hists->frames) {
		free(hists);
		return NULL;
	}
	row_keys__init(&hists->keys, options, hists->frames);
	return hists;
}

void hists__delete(struct hists *hists)
{
	if (!hists)
		return;
	array__for_each(histogram, &hists->events)
		histogram__delete(*histogram);
	array__exit(&hists->events);
	row_keys__exit(&hists->keys);
	frames__put(hists->frames);
	free(hists);
}

static int hists__age(struct hists *hists)
{
	array__for_each(histogram, &hists->events) {
		if (hists->aging == HISTS_CLEAR)
			histogram__clear(*histogram);
		else if (hists->aging == HISTS_DECAY && histogram__decay(*histogram))
			return -ENOMEM;
	}
	hists->aging = HISTS_KEEP;
	return 0;
}

/* A pipe may add and rename events as it goes. */
int hists__begin(struct hists *hists, const struct tally_event *events, size_t nr)
{
	if (hists__age(hists) || array__reserve(&hists->events, nr))
		return -ENOMEM;
	while (hists->events.nr < nr) {
		struct histogram *histogram = histogram__new(&hists->keys, &hists->options);

		if (!histogram)
			return -ENOMEM;
		profile__set_limit(histogram->profile, hists->options.stack_memory / nr);
		hists->events.items[hists->events.nr++] = histogram;
	}
	for (size_t i = 0; i < nr; i++) {
		struct profile_info *info = profile__info(hists->events.items[i]->profile);
		u64 duration_ns = info->duration_ns;

		*info = events[i].info;
		info->duration_ns += duration_ns;
		hists->events.items[i]->has_callchains = events[i].has_callchains;
		hists->events.items[i]->kin = i - events[i].kin_distance;
		hists->events.items[i]->leader = i - events[i].leader_distance;
		hists->events.items[i]->unmeasured = events[i].unmeasured;
	}
	return 0;
}

static int source__set_origin(struct source *source, struct row_keys *keys,
			      const struct origin *origin)
{
	struct profile *profile = source->histogram->profile;
	s64 id = profile__add_origin(profile, origin);
	s64 owner = id < 0 ? id : row_keys__owner(keys, profile__origin(profile, id));

	source->origin = id;
	source->owner = owner;
	return owner < 0 ? -ENOMEM : 0;
}

static int hists__find_source(struct hists *hists, u32 event, const struct origin *origin,
			      struct source *source)
{
	source->histogram = hists->events.items[event];
	return source__set_origin(source, &hists->keys, origin);
}

static int hists__find_source_of_key(struct hists *hists, const struct tally *tally,
				     const struct tally_key *key, struct source *source)
{
	char unnamed[TASK_COMM_LEN];
	const struct origin origin = {
		.name = tally__comm(tally, key->tid, key->comm, unnamed),
		.cgroup = key->cgroup,
		.fields = key->fields,
		.pid = key->pid,
		.tid = key->tid,
		.cpu = key->cpu,
		.time = key->time,
	};

	return hists__find_source(hists, key->event, &origin, source);
}

static struct location leaf_of(const struct stack_table *stacks, const struct tally_entry *entry)
{
	return stack_table__location(stacks, stack_table__stack(stacks, entry->stack).leaf);
}

static __always_inline int hists__count_placed(struct hists *hists, const struct source *source,
					       const struct profile_sample *sample,
					       const struct location *leaf)
{
	struct histogram *histogram = source->histogram;
	int taken = histogram__add(histogram, source->owner, sample);

	if (taken <= 0)
		return taken;
	if (hists->options.stacks && profile__add(histogram->profile, sample))
		return -ENOMEM;
	if (!leaf || !hists->options.hits)
		return 0;
	return hits__add(&histogram->hits, frames__at(hists->frames, sample->frames[0]), leaf,
			 sample->count, sample->value);
}

/* For the options that look at the whole stack before they know its row. */
static noinline int hists__count_by_stack(struct hists *hists, struct source source,
					  struct profile_sample sample, const struct location *leaf)
{
	const u32 *stack = sample.frames, flags = frames__at(hists->frames, stack[0])->flags;
	u32 named[PROFILE_DEPTH_MAX], depth = 0;

	if (hists->options.hide_unresolved) {
		if (flags & FRAME_UNKNOWN)
			return 0;
		for (u32 i = 0; i < sample.depth; i++)
			if (!(frames__at(hists->frames, stack[i])->flags & FRAME_UNKNOWN))
				named[depth++] = stack[i];
		sample.frames = named;
		sample.depth = depth;
	}
	if (hists->options.parent && source.owner != ROW_KEY_NONE) {
		struct origin origin = *profile__origin(source.histogram->profile, source.origin);

		origin.parent = row_keys__parent(&hists->keys, &sample);
		if (!origin.parent && hists->options.only_parented)
			source.owner = ROW_KEY_NONE;
		else if (source__set_origin(&source, &hists->keys, &origin))
			return -ENOMEM;
		sample.origin = source.origin;
	}
	if (source.owner != ROW_KEY_NONE)
		return hists__count_placed(hists, &source, &sample, leaf);
	histogram__add_hidden(source.histogram, sample.count, sample.value, flags & FRAME_KERNEL);
	return 0;
}

/* @leaf may be NULL. Returns 0 or -ENOMEM. */
static __always_inline int hists__count(struct hists *hists, const struct source *source,
					const struct profile_sample *sample,
					const struct location *leaf)
{
	if (row_keys__place_new_frames(&hists->keys))
		return -ENOMEM;
	if (unlikely(hists->options.parent || hists->options.hide_unresolved ||
		     source->owner == ROW_KEY_NONE))
		return hists__count_by_stack(hists, *source, *sample, leaf);
	return hists__count_placed(hists, source, sample, leaf);
}

int hists__add_sample(struct hists *hists, u32 event, const struct origin *origin,
		      const struct profile_sample *sample, const struct location *leaf)
{
	struct profile_sample own = *sample;
	struct source source;

	if (hists__find_source(hists, event, origin, &source))
		return -ENOMEM;
	own.origin = source.origin;
	return hists__count(hists, &source, &own, leaf);
}

static int hists__add_named(struct hists *hists, struct resolver *resolver,
			    const struct source *source, const struct tally_entry *entry)
{
	u32 frames[PROFILE_DEPTH_MAX];
	int ret = resolver__stack(resolver, entry->stack, frames);
	const struct profile_sample sample = {
		.frames = frames,
		.depth = ret,
		.origin = source->origin,
		.count = entry->count,
		.value = entry->value,
	};
	struct location leaf;

	if (ret < 0)
		return ret;
	if (likely(!hists->options.hits))
		return hists__count(hists, source, &sample, NULL);
	leaf = leaf_of(resolver->stacks, entry);
	return hists__count(hists, source, &sample, &leaf);
}

/* So many evenly spaced samples of a tally are named before the rest. */
#define HOT_TRIES 8

/* The adding of one tally. */
struct batch {
	struct hists *hists;
	struct resolver *resolver;
	const struct source *sources; /* by key */
};

/* What the filters leave out is not named, as that would load symbols and warn of missing ones. */
static bool batch__names(const struct batch *batch, const struct tally_entry *entry)
{
	const struct hists *hists = batch->hists;

	if (hists->options.hide_unresolved)
		return true;
	return batch->sources[entry->key].owner != ROW_KEY_NONE &&
	       (!hists->options.dsos || resolver__reaches(batch->resolver, entry->stack,
							  &hists->keys, hists->options.children));
}

/*
 * Only the first few objects that lack names get a note. A tally is in order of arrival,
 * so those would be a shell and the loader, and not where the time went.
 */
static void batch__try_hot_code(const struct batch *batch, const struct tally *tally)
{
	u64 step = tally->nr_added / HOT_TRIES + 1, due = step / 2, seen = 0;

	array__for_each(entry, &tally->entries) {
		seen += entry->count;
		if (seen <= due)
			continue;
		due += DIV_ROUND_UP(seen - due, step) * step;
		if (batch__names(batch, entry))
			resolver__try_leaf(batch->resolver, entry->stack);
	}
}

static int batch__add_entry(const struct tally_entry *entry, void *arg)
{
	const struct batch *batch = arg;
	const struct source *source = &batch->sources[entry->key];

	if (batch__names(batch, entry))
		return hists__add_named(batch->hists, batch->resolver, source, entry);
	histogram__add_hidden(source->histogram, entry->count, entry->value,
			      leaf_of(batch->resolver->stacks, entry).flags & LOCATION_KERNEL);
	return 0;
}

static bool hists__shows_stacks(const struct hists *hists, const struct tally *tally)
{
	if (!hists->options.only_for_trees)
		return hists->options.stacks;
	array__for_each(event, &tally->events)
		if (event->has_callchains)
			return true;
	return false;
}

int hists__add(struct hists *hists, const struct tally *tally)
{
	bool rows_only = !hists__shows_stacks(hists, tally);
	struct resolver resolver = {
		.stacks = tally->stacks,
		.frames = hists->frames,
		.lines = hists_options__lines(&hists->options),
		.inlines = hists->options.inlines,
		.rows = rows_only ? &hists->keys : NULL,
	};
	struct source *sources = calloc(intern__nr(&tally->keys) + 1, sizeof(*sources));
	int ret = sources ? hists__begin(hists, tally->events.items, tally->events.nr) : -ENOMEM;

	for (u32 i = 0; !ret && i < intern__nr(&tally->keys); i++)
		ret = hists__find_source_of_key(hists, tally, intern__key(&tally->keys, i),
						&sources[i]);
	if (!ret) {
		struct batch batch = { hists, &resolver, sources };

		batch__try_hot_code(&batch, tally);
		ret = tally__walk(tally, batch__add_entry, &batch);
	}
	resolver__exit(&resolver);
	free(sources);
	return ret;
}

void hists__age_before_next_add(struct hists *hists, enum hists_aging aging)
{
	hists->aging = aging;
}

struct frames *hists__frames(const struct hists *hists)
{
	return hists->frames;
}

const struct hists_options *hists__options(const struct hists *hists)
{
	return &hists->options;
}

u32 hists__nr_events(const struct hists *hists)
{
	return hists->events.nr;
}

struct hists_view *hists__view(const struct hists *hists, u32 event)
{
	return histogram__view(hists->events.items[event]);
}

struct profile *hists__profile(const struct hists *hists, u32 event)
{
	return hists->events.items[event]->profile;
}

int hists__calltrees(struct hists *hists, const struct hists_trees *which,
		     const struct hists_row *rows, size_t nr, struct calltree **trees)
{
	return row_trees__build(&hists->keys, hists__profile(hists, which->event), which, rows, nr,
				trees);
}

struct hists_hits *hists__hits(const struct hists *hists, u32 event, const struct frame *frame)
{
	return hits__of_function(&hists->events.items[event]->hits, frame, NULL, 0);
}

int hists__walk_hits(const struct hists *hists, u32 event, const struct frame *frame,
		     int (*fn)(struct hists_hits *hits, void *arg), void *arg)
{
	ARRAY(struct dso *) done = {};
	int ret = 0;

	for (bool more = true; more && !ret;) {
		struct hists_hits *hits = hits__of_function(&hists->events.items[event]->hits,
							    frame, done.items, done.nr);

		more = hits && hits->nr;
		if (!hits || array__push(&done, hits->dso))
			ret = -ENOMEM;
		else if (more)
			ret = fn(hits, arg);
		hists_hits__delete(hits);
	}
	array__exit(&done);
	return ret;
}
