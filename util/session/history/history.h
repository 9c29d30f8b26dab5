/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_HISTORY_H
#define XTOP_SESSION_HISTORY_HISTORY_H

#include "util/session/history/naming.h"
#include "util/session/history/past.h"

/*
 * A run over time, in bounded memory. The recent past keeps every moment. Older time
 * is summed into slices of a second, which merge as they age. When that is not enough,
 * the lightest stacks and the lightest threads that have gone are folded; the sums by
 * state stay exact.
 *
 * One thread adds, and publishes a struct past each time. Any thread may call the rest,
 * and never waits for more than a pointer to be swapped.
 */
struct history;
struct why;

/* The defaults of a live run that views can go back in. */
#define HISTORY_MEMORY ((size_t)32 << 20)
#define HISTORY_RECENT_MEMORY ((size_t)16 << 20)

struct history_options {
	size_t memory;	      /* bytes for the coarse slices and for all names */
	size_t recent_memory; /* bytes for moments; with 0 none are kept */
	u64 recent_ns;	      /* nor are they kept for longer than this, unless it is 0 */
	bool forgets;	      /* what is older than every mark goes */
	bool steady;	      /* when full it frees little and often, and so keeps its size */
	struct why *why; /* is given every moment, on that thread, and takes the spans; or NULL */
	struct locks *locks; /* is given the waits for locks, on that thread; or NULL */
	struct naming_options naming;
};

struct history *history__new(const struct history_options *options);
void history__delete(struct history *history);

/* Names @journal, which follows the one before, and takes it in. Returns 0 or -ENOMEM. */
int history__add(struct history *history, struct journal *journal);

/*
 * In place of journals, for a file that has only @sums of one @event, and no times: first
 * add their names to the lexicon, and then set them. That returns 0 or -ENOMEM.
 */
struct lexicon *history__lexicon(struct history *history);
int history__set_sums(struct history *history, const struct tally_event *event,
		      const struct weight_table *sums);

/* A reference to all that has been added. */
struct past *history__past(struct history *history);

/*
 * Keeps slices from merging across @time, the end of a journal that is yet to be added,
 * so that a range can begin or end there exactly. Returns 0 or -ENOMEM.
 */
int history__mark(struct history *history, u64 time);
void history__unmark(struct history *history, u64 time);

#endif /* XTOP_SESSION_HISTORY_HISTORY_H */
