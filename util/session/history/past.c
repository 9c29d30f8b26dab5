// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/past.h"

struct past *past__copy(const struct past *past)
{
	struct past *copy = calloc(1, sizeof(*copy));

	if (!copy)
		return NULL;
	copy->refs = 1;
	copy->facts = past->facts;
	copy->times_full = past->times_full;
	copy->times_renamed = past->times_renamed;
	copy->bytes = past__memory(past) + past__slice_memory(past, true);
	copy->open = past->open ? time_slice__get(past->open) : NULL;
	copy->lexicon = lexicon__view(past->lexicon);
	if (!copy->lexicon || array__reserve(&copy->slices, past->slices.nr) ||
	    array__reserve(&copy->events, past->events.nr)) {
		past__exit(copy);
		free(copy);
		return NULL;
	}
	for (size_t i = 0; i < past->slices.nr; i++)
		copy->slices.items[copy->slices.nr++] = time_slice__get(past->slices.items[i]);
	for (size_t i = 0; i < past->events.nr; i++)
		copy->events.items[copy->events.nr++] = past->events.items[i];
	return copy;
}

struct past *past__get(struct past *past)
{
	past->refs++;
	return past;
}

void past__exit(struct past *past)
{
	array__for_each(slice, &past->slices)
		time_slice__put(*slice);
	array__exit(&past->slices);
	array__exit(&past->events);
	time_slice__put(past->open);
	lexicon__put(past->lexicon);
}

void past__put(struct past *past)
{
	if (!past || --past->refs)
		return;
	past__exit(past);
	free(past);
}

size_t past__slice_memory(const struct past *past, bool fine)
{
	size_t bytes = 0;

	array__for_each(slice, &past->slices)
		bytes += (*slice)->fine == fine ? time_slice__memory(*slice) : 0;
	return bytes;
}

size_t past__memory(const struct past *past)
{
	return past__slice_memory(past, false) + lexicon__memory(past->lexicon);
}
