// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/renaming.h"

#include <errno.h>

struct renaming {
	struct lexicon *lexicon;
	struct resolver resolver;
	u32 *new_stacks; /* by id; 0 until it has been looked at */
};

static s64 renaming__stack(struct renaming *renaming, u32 id)
{
	u32 named[PROFILE_DEPTH_MAX], depth;
	const u32 *frames = lexicon__stack(renaming->lexicon, id, &depth);
	int nr = resolver__rename(&renaming->resolver, frames, depth, named);

	return nr < 0 ? nr : lexicon__add_stack(renaming->lexicon, named, nr);
}

static int renaming__change_key(void *context, struct weight_key *key)
{
	struct renaming *renaming = context;
	u32 *known = &renaming->new_stacks[key->stack];

	if (key->stack && !*known) {
		s64 id = renaming__stack(renaming, key->stack);

		if (id < 0)
			return id;
		*known = id;
	}
	key->stack = *known;
	return 0;
}

static int renaming__slice(struct renaming *renaming, struct time_slice **slice)
{
	struct time_slice *fresh = time_slice__rewrite(*slice, renaming__change_key, renaming);

	if (!fresh)
		return -ENOMEM;
	time_slice__put(*slice);
	*slice = fresh;
	return 0;
}

int past__rename(struct past *past, struct late_objects *late)
{
	struct renaming renaming = {
		.lexicon = past->lexicon,
		.resolver = { .frames = past->lexicon->frames, .late = late },
	};
	int ret;

	if (!late_objects__find_due(late))
		return 0;
	renaming.new_stacks = calloc(intern__nr(&past->lexicon->stacks), sizeof(u32));
	ret = renaming.new_stacks ? 0 : -ENOMEM;
	array__for_each(slice, &past->slices)
		ret = ret ?: renaming__slice(&renaming, slice);
	if (!ret && past->open)
		ret = renaming__slice(&renaming, &past->open);
	if (!ret)
		late_objects__drop_due(late);
	past->times_renamed++;
	resolver__exit(&renaming.resolver);
	free(renaming.new_stacks);
	return ret;
}
