// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/lexicon.h"

#include <string.h>

#include "util/symbol/dso.h"

static struct lexicon *lexicon__alloc(void)
{
	struct lexicon *lexicon = calloc(1, sizeof(*lexicon));

	if (lexicon)
		lexicon->refs = 1;
	return lexicon;
}

/* Returns the lexicon that it was a view of, whose reference passes to the caller. */
static struct lexicon *lexicon__delete(struct lexicon *lexicon)
{
	struct lexicon *viewed = lexicon->viewed;

	for (u32 id = 1; !viewed && id < intern__nr(&lexicon->instructions); id++)
		dso__put(lexicon__instruction(lexicon, id)->dso);
	intern__exit(&lexicon->instructions);
	intern__exit(&lexicon->stacks);
	intern__exit(&lexicon->actors);
	frames__put(lexicon->frames);
	free(lexicon);
	return viewed;
}

struct lexicon *lexicon__new(void)
{
	static const struct actor nobody;
	struct lexicon *lexicon = lexicon__alloc();

	if (!lexicon)
		return NULL;
	lexicon->frames = frames__new();
	if (lexicon->frames && !lexicon__add_actor(lexicon, &nobody) &&
	    !lexicon__add_stack(lexicon, NULL, 0) &&
	    !lexicon__add_instruction(lexicon, &(struct location){}))
		return lexicon;
	lexicon__delete(lexicon);
	return NULL;
}

struct lexicon *lexicon__view(struct lexicon *lexicon)
{
	struct lexicon *view = lexicon__alloc();

	if (!view)
		return NULL;
	lexicon->refs++;
	view->viewed = lexicon;
	view->frames = frames__view(lexicon->frames);
	if (view->frames && !intern__view(&view->actors, &lexicon->actors) &&
	    !intern__view(&view->stacks, &lexicon->stacks) &&
	    !intern__view(&view->instructions, &lexicon->instructions))
		return view;
	lexicon__put(lexicon__delete(view));
	return NULL;
}

void lexicon__put(struct lexicon *lexicon)
{
	while (lexicon && !--lexicon->refs)
		lexicon = lexicon__delete(lexicon);
}

s64 lexicon__add_actor(struct lexicon *lexicon, const struct actor *actor)
{
	return intern__add(&lexicon->actors, actor, sizeof(*actor), NULL);
}

s64 lexicon__add_stack(struct lexicon *lexicon, const u32 *frames, u32 depth)
{
	return intern__add(&lexicon->stacks, frames, depth * sizeof(*frames), NULL);
}

s64 lexicon__add_instruction(struct lexicon *lexicon, const struct location *location)
{
	struct location key;
	bool added;
	s64 id;

	memset(&key, 0, sizeof(key));
	key.dso = location->dso;
	key.addr = location->addr;
	key.flags = location->flags;
	id = intern__add(&lexicon->instructions, &key, sizeof(key), &added);
	if (id >= 0 && added)
		dso__get(key.dso);
	return id;
}

size_t lexicon__memory(const struct lexicon *lexicon)
{
	return frames__memory(lexicon->frames) + intern__memory(&lexicon->actors) +
	       intern__memory(&lexicon->stacks) + intern__memory(&lexicon->instructions);
}
