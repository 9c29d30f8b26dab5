// SPDX-License-Identifier: GPL-2.0
#include "util/profile/row-trees.h"

#include <stdlib.h>

#include "util/base/idmap.h"

/*
 * A stack through N rows is drawn under each, in N * N / 2 lines. Past so many rows, their
 * trees have only so many levels: the rest is under the row of the last function.
 */
#define WHOLE_TREES_MAX 128
#define BOUNDED_LEVELS 24

/* The stacks that pass through one row. */
struct passage {
	ARRAY(struct calltree_entry) entries;
	bool crowded;
};

struct collector {
	struct row_keys *keys;
	const struct hists_trees *which;
	struct idmap passages;		 /* by row id */
	ARRAY(struct passage *) entered; /* by the latest stack */
	bool *wanted;			 /* by place: whether any of the rows has it */
};

/* A recursive stack enters once: at the outermost frame for callees, at the innermost for callers. */
static int collector__visit(struct collector *c, u32 index, const struct profile_sample *sample,
			    u32 owner)
{
	bool to_leaf = c->which->direction == CALLTREE_CALLEES;
	u32 depth = c->which->self_only && sample->depth ? 1 : sample->depth;

	c->entered.nr = 0;
	for (u32 step = 0; step < depth; step++) {
		struct calltree_entry entry = { .sample = index,
						.frame = to_leaf ? depth - 1 - step : step };
		u32 place = c->keys->by_frame.items[sample->frames[entry.frame]];
		struct passage *passage;

		if (place == ROW_KEY_NONE || !c->wanted[place])
			continue;
		passage = idmap__get(&c->passages, row_keys__id(owner, place));
		if (!passage || (passage->entries.nr &&
				 passage->entries.items[passage->entries.nr - 1].sample == index))
			continue;
		if (to_leaf && (c->which->self_only || (c->which->own_whole && !entry.frame)))
			entry.frame = sample->depth - 1;
		if (array__push(&passage->entries, entry) || array__push(&c->entered, passage))
			return -ENOMEM;
	}
	if (c->which->bounded && c->entered.nr > WHOLE_TREES_MAX)
		array__for_each(passage, &c->entered)
			(*passage)->crowded = true;
	return 0;
}

static s64 collector__owner(struct collector *c, const struct origin *origin)
{
	if (!c->which->pools)
		return row_keys__owner(c->keys, origin);
	return c->which->pools(origin, c->which->context) ? ROW_KEY_POOLED : ROW_KEY_NONE;
}

static int collector__run(struct collector *c, const struct profile *profile)
{
	u32 origin = 0;
	s64 owner = -1;

	for (u32 i = 0; i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);

		if (owner < 0 || sample.origin != origin) {
			origin = sample.origin;
			owner = collector__owner(c, profile__origin(profile, origin));
		}
		if (owner < 0 || collector__visit(c, i, &sample, owner))
			return -ENOMEM;
	}
	return 0;
}

int row_trees__build(struct row_keys *keys, const struct profile *profile,
		     const struct hists_trees *which, const struct hists_row *rows, size_t nr,
		     struct calltree **trees)
{
	struct passage *passages = calloc(nr + 1, sizeof(*passages));
	struct collector c = { .keys = keys, .which = which };
	int ret = row_keys__place_new_frames(keys);
	size_t built = 0;

	c.wanted = calloc(intern__nr(&keys->places) + 1, sizeof(bool));
	if (!passages || !c.wanted)
		ret = -ENOMEM;
	for (size_t i = 0; !ret && i < nr; i++) {
		c.wanted[(u32)rows[i].id] = true;
		ret = idmap__set(&c.passages, rows[i].id, &passages[i]);
	}
	if (!ret && nr)
		ret = collector__run(&c, profile);
	for (; !ret && built < nr; built++) {
		trees[built] = calltree__new(profile, passages[built].entries.items,
					     passages[built].entries.nr, which->direction,
					     which->min_value,
					     passages[built].crowded ? BOUNDED_LEVELS : 0,
					     which->key);
		ret = trees[built] ? 0 : -ENOMEM;
	}
	while (ret && built--) {
		calltree__delete(trees[built]);
		trees[built] = NULL;
	}

	for (size_t i = 0; passages && i < nr; i++)
		array__exit(&passages[i].entries);
	free(passages);
	free(c.wanted);
	array__exit(&c.entered);
	idmap__exit(&c.passages);
	return ret;
}
