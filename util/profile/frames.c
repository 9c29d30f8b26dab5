// SPDX-License-Identifier: GPL-2.0
#include "util/profile/frames.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/intern.h"

struct frames {
	atomic_uint refs;
	struct intern strings;
	struct intern frames;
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
	key.address = frame->address;
	key.line = frame->line;
	key.flags = frame->flags;
	if (!frames__own(frames, &key.function) || !frames__own(frames, &key.dso) ||
	    !frames__own(frames, &key.file))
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
