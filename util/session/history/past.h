/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_PAST_H
#define XTOP_SESSION_HISTORY_PAST_H

#include "util/session/history/journal.h"
#include "util/session/history/slice.h"

/*
 * A history as it stood at one time. It never changes and it is counted, so any thread
 * may read it under no lock, for as long as the session lasts.
 */
struct past {
	atomic_uint refs;
	struct lexicon *lexicon;
	ARRAY(struct time_slice *) slices; /* end to end and oldest first; the fine ones are last */
	struct time_slice *open;	   /* the spans that had not ended yet; or NULL */
	ARRAY(struct tally_event) events;
	struct run_facts facts;
	size_t bytes;	   /* of its slices and names, once it is published */
	u64 times_full;	   /* how often it has reached its bound, and made room */
	u64 times_renamed; /* how often the names of slow files have replaced placeholders */
};

/* A counted copy of @past, with a view of its lexicon; or NULL without memory. */
struct past *past__copy(const struct past *past);
struct past *past__get(struct past *past);
void past__put(struct past *past);

/* Drops all that a past holds, for one that is not counted. */
void past__exit(struct past *past);

/* The bytes that its fine or its coarse slices take. */
size_t past__slice_memory(const struct past *past, bool fine);

/* The bytes of its coarse slices and its lexicon, for one that is not published. */
size_t past__memory(const struct past *past);

#endif /* XTOP_SESSION_HISTORY_PAST_H */
