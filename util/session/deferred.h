/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_DEFERRED_H
#define XTOP_SESSION_DEFERRED_H

#include "util/event/sample.h"

/*
 * With perf record --call-graph fp,defer, a sample's chain ends in a cookie. The user's
 * callers follow in a record with that cookie, once the thread returns from the kernel.
 * This is a queue in which such a sample waits for them. All later records wait behind
 * it, so that maps and switches keep their order.
 *
 * A zeroed struct is empty. One thread at a time.
 */
struct deferred {
	struct held_record *first, *last;
	struct held_record *taken; /* what deferred__next() gave last */
	size_t bytes;
	struct idmap chains; /* tid -> its latest struct user_chain */
	ARRAY(u64) words;
	u64 nr_unjoined; /* samples that left without their callers */
};

/* Past this, the oldest sample waits no longer. */
#define DEFERRED_BYTES_MAX ((size_t)256 << 20)

static inline bool deferred__has_cookie(const struct perf_sample *sample)
{
	return sample->nr_callchain >= 2 &&
	       sample->callchain[sample->nr_callchain - 2] == CONTEXT_USER_DEFERRED;
}

/* Whether @record must go through the queue. From the first that does, all do. */
static inline bool deferred__takes(const struct deferred *deferred, const union perf_event *record,
				   const struct perf_sample *sample)
{
	return deferred->chains.slots || deferred__has_cookie(sample) ||
	       record->header.type == RECORD_CALLCHAIN_DEFERRED;
}

/* Copies @record, which @sample decodes. Returns 0, -ENOMEM or -EBADMSG. */
int deferred__add(struct deferred *deferred, const struct evlist *evlist,
		  const union perf_event *record, const struct perf_sample *sample);

/*
 * The oldest record, unless it still waits and this is not @the_end; else NULL. @sample
 * gets an ordinary chain, which is marked as cut if the callers never came. Both are valid
 * until the next call.
 */
const union perf_event *deferred__next(struct deferred *deferred, bool the_end,
				       struct perf_sample *sample);

void deferred__exit(struct deferred *deferred);

#endif /* XTOP_SESSION_DEFERRED_H */
