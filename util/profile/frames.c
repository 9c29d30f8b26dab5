// SPDX-License-Identifier: GPL-2.0
#include "util/profile/frames.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/intern.h"

struct frames {
	atomic_uint refs;
	struct intern strings;
	struct intern frames;
	struct frames *viewed; /* owns the frames of a view */
};

struct frames *frames__new(void)
{
	struct frames *frames = calloc(1, sizeof(*frames));

	return frames ? frames__get(frames) : NULL;
}

struct frames *frames__get(struct frames *frames)
{
	frames->refs++;
	return frames;
}

void frames__put(struct frames *frames)
{
	if (!frames || --frames->refs)
		return;
	intern__exit(&frames->strings);
	intern__exit(&frames->frames);
	frames__put(frames->viewed);
	free(frames);
}

const char *frames__string(struct frames *frames, const char *text)
{
	return intern__string(&frames->strings, text);
}

/* Replaces a string, which may be NULL, by the table's copy. */
static bool frames__own(struct frames *frames, const char **text)
{
	if (!*text)
		return true;
	*text = frames__string(frames, *text);
	return *text;
}

s64 frames__add(struct frames *frames, const struct frame *frame)
{
	struct frame key;

	memset(&key, 0, sizeof(key));
	key.function = frame->function;
	key.dso = frame->dso;
	key.file = frame->file;
	key.build_id = frame->build_id;
	key.srcline = frame->srcline;
	key.address = frame->address;
	key.line = frame->line;
	key.flags = frame->flags;
	if (!frames__own(frames, &key.function) || !frames__own(frames, &key.dso) ||
	    !frames__own(frames, &key.file) || !frames__own(frames, &key.build_id) ||
	    !frames__own(frames, &key.srcline))
		return -ENOMEM;
	return intern__add(&frames->frames, &key, sizeof(key), NULL);
}

const struct frame *frames__at(const struct frames *frames, u32 id)
{
	return intern__key(&frames->frames, id);
}

u32 frames__nr(const struct frames *frames)
{
	return intern__nr(&frames->frames);
}

size_t frames__memory(const struct frames *frames)
{
	return intern__memory(&frames->strings) + intern__memory(&frames->frames);
}

struct frames *frames__view(struct frames *frames)
{
	struct frames *view = frames__new();

	if (!view)
		return NULL;
	view->viewed = frames__get(frames);
	if (!intern__view(&view->frames, &frames->frames))
		return view;
	frames__put(view);
	return NULL;
}

#define SKIPPED UINT32_MAX

static int frame_copier__learn(struct frame_copier *copier, u32 theirs)
{
	const struct frame *frame = frames__at(copier->from, theirs);
	s64 id = frame->flags & copier->skipped ? SKIPPED - 1 : frames__add(copier->to, frame);

	if (id < 0)
		return id;
	copier->ids[theirs] = id + 1;
	return 0;
}

int frame_copier__copy(struct frame_copier *copier, const u32 *stack, u32 depth, u32 *copy)
{
	int nr = 0;

	if (!copier->ids)
		copier->ids = calloc(frames__nr(copier->from) + 1, sizeof(*copier->ids));
	if (!copier->ids)
		return -ENOMEM;
	for (u32 i = 0; i < depth; i++) {
		if (unlikely(!copier->ids[stack[i]]) && frame_copier__learn(copier, stack[i]))
			return -ENOMEM;
		if (copier->ids[stack[i]] != SKIPPED)
			copy[nr++] = copier->ids[stack[i]] - 1;
	}
	return nr;
}

void frame_copier__exit(struct frame_copier *copier)
{
	free(copier->ids);
	copier->ids = NULL;
}
