// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/history.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <pthread.h>

#include "util/session/history/compact.h"
#include "util/session/history/renaming.h"
#include "util/session/history/why-feed.h"

#define SLICE_NS ((u64)NSEC_PER_SEC)
/* A slice may grow to this part of its age, so an hour has about 150. */
#define SLICES_PER_AGE 16
/* Names that may have been forgotten are collected from this size on. */
#define COLLECT_FROM ((size_t)1 << 20)
/* A steady history makes room for this long, at the rate at which it has grown. */
#define STEADY_NS (10.0 * NSEC_PER_SEC)
#define LEEWAY_MIN 0.5
#define LEEWAY_MAX 4.0

struct history {
	struct history_options options;
	/* The adding thread's own. */
	struct past own;
	struct late_objects late;
	size_t threshold; /* the size at which to shrink next */
	size_t shrunk_to; /* the size after the last time */
	u64 shrunk_at;
	double leeway;	  /* what to ask of a compaction, over what is to be left */
	size_t collected; /* the size of the lexicon when it last had no garbage */

	pthread_mutex_t lock; /* of all that follows */
	struct past *published;
	ARRAY(u64) marks;
};

static int history__publish(struct history *history)
{
	struct past *fresh = past__copy(&history->own), *stale;

	if (!fresh)
		return -ENOMEM;
	pthread_mutex_lock(&history->lock);
	stale = history->published;
	history->published = fresh;
	pthread_mutex_unlock(&history->lock);
	past__put(stale);
	return 0;
}

struct history *history__new(const struct history_options *options)
{
	struct history *history = calloc(1, sizeof(*history));

	if (!history)
		return NULL;
	history->options = *options;
	history->threshold = options->memory;
	/* To keep too much costs another try, while what is folded cannot be had back. */
	history->leeway = options->steady ? LEEWAY_MAX : 1;
	pthread_mutex_init(&history->lock, NULL);
	history->own.lexicon = lexicon__new();
	if (history->own.lexicon && !history__publish(history))
		return history;
	history__delete(history);
	return NULL;
}

void history__delete(struct history *history)
{
	if (!history)
		return;
	past__put(history->published);
	past__exit(&history->own);
	late_objects__exit(&history->late);
	array__exit(&history->marks);
	pthread_mutex_destroy(&history->lock);
	free(history);
}

struct past *history__past(struct history *history)
{
	struct past *past;

	pthread_mutex_lock(&history->lock);
	past = past__get(history->published);
	pthread_mutex_unlock(&history->lock);
	return past;
}

int history__mark(struct history *history, u64 time)
{
	int ret;

	pthread_mutex_lock(&history->lock);
	ret = array__push(&history->marks, time);
	pthread_mutex_unlock(&history->lock);
	return ret;
}

void history__unmark(struct history *history, u64 time)
{
	pthread_mutex_lock(&history->lock);
	array__for_each(mark, &history->marks) {
		if (*mark == time) {
			*mark = history->marks.items[--history->marks.nr];
			break;
		}
	}
	pthread_mutex_unlock(&history->lock);
}

/* The first mark from @time on, or UINT64_MAX. */
static u64 history__next_mark(struct history *history, u64 time)
{
	u64 next = UINT64_MAX;

	pthread_mutex_lock(&history->lock);
	array__for_each(mark, &history->marks)
		next = *mark >= time ? min(next, *mark) : next;
	pthread_mutex_unlock(&history->lock);
	return next;
}

static int history__append(struct history *history, const struct slice_parts *parts)
{
	struct time_slice *slice = time_slice__new(parts);

	if (slice && !array__push(&history->own.slices, slice))
		return 0;
	time_slice__put(slice);
	return -ENOMEM;
}

/* A fine slice ends with the second in which its first moment did. */
static int history__append_moments(struct history *history, const struct journal *journal,
				   u64 start)
{
	const struct moment *moments = journal->moments.items;
	size_t next = 0;

	do {
		struct slice_parts parts = { .fine = true, .start = start, .end = journal->end };
		size_t first = next;

		if (next < journal->moments.nr) {
			u64 time = max(moment__end(&moments[next]), start + 1);
			u64 rest = (SLICE_NS - time % SLICE_NS) % SLICE_NS;

			parts.moments = moments + next;
			if (time < journal->end && rest < journal->end - time)
				parts.end = time + rest;
		}
		while (next < journal->moments.nr && moment__end(&moments[next]) <= parts.end)
			next++;
		parts.nr_moments = next - first;
		if (history__append(history, &parts))
			return -ENOMEM;
		start = parts.end;
	} while (start < journal->end);
	return 0;
}

static int history__append_journal(struct history *history, const struct journal *journal)
{
	struct slice_parts parts = {
		/* An instant belongs to the time that ends with it, even the first of a run. */
		.start = journal->start ?:
					  journal->facts.run.start_ns - !!journal->facts.run.start_ns,
		.end = journal->end,
		.weights = journal->sums.all.items,
		.nr_weights = journal->sums.all.nr,
		.moments = journal->moments.items,
		.nr_moments = journal->moments.nr,
	};
	struct past *own = &history->own;

	time_slice__put(own->open);
	own->open = time_slice__new(&(struct slice_parts){ .fine = true,
							   .start = journal->end,
							   .end = journal->end,
							   .moments = journal->open.items,
							   .nr_moments = journal->open.nr });
	own->facts = journal->facts;
	own->events.nr = 0;
	array__for_each(event, &journal->tally->events)
		if (array__push(&own->events, *event))
			return -ENOMEM;
	if (!own->open)
		return -ENOMEM;
	return journal->keeps_moments ? history__append_moments(history, journal, parts.start) :
					history__append(history, &parts);
}

/* Puts one coarse slice in place of the @nr from @first on. */
static int history__merge(struct history *history, size_t first, size_t nr)
{
	struct time_slice **slices = history->own.slices.items + first;
	struct time_slice *merged = time_slice__merge(slices, nr);

	if (!merged)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		time_slice__put(slices[i]);
	slices[0] = merged;
	history->own.slices.nr -= nr - 1;
	memmove(slices + 1, slices + nr, (history->own.slices.nr - first - 1) * sizeof(void *));
	return 0;
}

static int history__coarsen_oldest(struct history *history)
{
	const struct history_options *options = &history->options;
	const struct past *own = &history->own;
	size_t bytes = past__slice_memory(own, true);

	for (size_t i = 0; i < own->slices.nr; i++) {
		const struct time_slice *slice = own->slices.items[i];

		if (!slice->fine)
			continue;
		if (bytes <= options->recent_memory &&
		    (!options->recent_ns ||
		     own->facts.run.end_ns - slice->end <= options->recent_ns))
			break;
		bytes -= time_slice__memory(slice);
		if (history__merge(history, i, 1))
			return -ENOMEM;
	}
	return 0;
}

/* Merges coarse slices up to one @divisor'th of their age; with 0, as far as the marks allow. */
static int history__merge_old(struct history *history, unsigned int divisor)
{
	const struct past *own = &history->own;

	for (size_t first = 0; first < own->slices.nr && !own->slices.items[first]->fine; first++) {
		const struct time_slice *oldest = own->slices.items[first];
		u64 mark = history__next_mark(history, oldest->end);
		size_t end = first + 1;

		for (; end < own->slices.nr; end++) {
			const struct time_slice *next = own->slices.items[end];
			u64 age = own->facts.run.end_ns - next->end;

			if (next->fine || next->start >= mark ||
			    (divisor && next->end - oldest->start > max(SLICE_NS, age / divisor)))
				break;
		}
		if (end - first > 1 && history__merge(history, first, end - first))
			return -ENOMEM;
	}
	return 0;
}

static void history__forget(struct history *history)
{
	struct past *own = &history->own;
	u64 mark = history__next_mark(history, 0);
	size_t kept = 0;

	array__for_each(slice, &own->slices) {
		if (mark != UINT64_MAX && (*slice)->end <= mark)
			time_slice__put(*slice);
		else
			own->slices.items[kept++] = *slice;
	}
	own->slices.nr = kept;
}

/*
 * Merges ever more boldly until the coarse slices take @bytes. Slices that have little in
 * common, as where threads come and go, would only lose their times. So unless it @insists,
 * it stops at the first step that saves little.
 */
static int history__merge_down_to(struct history *history, size_t bytes, bool insists)
{
	size_t now = past__slice_memory(&history->own, false);

	for (unsigned int divisor = SLICES_PER_AGE; divisor && now > bytes;) {
		size_t before = now;

		divisor /= 2;
		if (history__merge_old(history, divisor))
			return -ENOMEM;
		now = past__slice_memory(&history->own, false);
		if (!insists && now > before - before / 8)
			break;
	}
	return 0;
}

/* How much to free when it is full. Each time costs a copy of all that is left. */
static size_t history__room(const struct history *history)
{
	const struct past *own = &history->own;
	double memory = history->options.memory, grown, ns;

	if (!history->options.steady)
		return memory / 2;
	grown = (double)past__memory(own) - history->shrunk_to;
	ns = own->facts.run.end_ns - max(history->shrunk_at, own->facts.run.start_ns) + 1;
	return clamp(grown / ns * STEADY_NS, memory / 32, memory / 2);
}

/*
 * Folds until it takes about @bytes, and at most @limit. A compaction can only estimate what
 * it keeps, so each one corrects the next.
 */
static int history__fold(struct history *history, size_t bytes, size_t limit)
{
	for (;;) {
		size_t left;

		if (past__compact(&history->own,
				  min(bytes * history->leeway, (double)(SIZE_MAX / 2))))
			return -ENOMEM;
		left = past__memory(&history->own);
		if (left <= limit) {
			history->leeway *= min((double)bytes / left, 1.5);
			history->leeway = clamp(history->leeway, LEEWAY_MIN, LEEWAY_MAX);
			return 0;
		}
		if (history->leeway <= LEEWAY_MIN)
			return history__merge_down_to(history, bytes / 2, true);
		history->leeway *= 0.8;
	}
}

/* Gives up the times of old moments first, and then the lightest of their names. */
static int history__make_room(struct history *history)
{
	struct past *own = &history->own;
	size_t memory = history->options.memory, room = history__room(history);
	size_t names = lexicon__memory(own->lexicon), goal = memory - room;

	/* Where names take next to nothing, to fold them would not help. */
	if (history__merge_down_to(history, max(memory / 4, goal - min(names, goal)),
				   names < memory / 16) ||
	    (past__memory(own) > goal && history__fold(history, goal, goal + room / 2)))
		return -ENOMEM;
	own->times_full++;
	history->shrunk_to = past__memory(own);
	history->shrunk_at = own->facts.run.end_ns;
	/* Live threads are never folded, so leave room to work in even if they alone pass the bound. */
	history->threshold = history->shrunk_to > goal + room / 2 ?
				     max(memory, history->shrunk_to / 2 * 3) :
				     memory;
	return 0;
}

static int history__shrink(struct history *history)
{
	struct past *own = &history->own;

	if (history->options.forgets &&
	    lexicon__memory(own->lexicon) > 2 * history->collected + COLLECT_FROM) {
		if (past__compact(own, SIZE_MAX))
			return -ENOMEM;
		history->collected = lexicon__memory(own->lexicon);
	}
	return past__memory(own) > history->threshold ? history__make_room(history) : 0;
}

/* Nobody asks for the spans again, so they need not be summed. */
static int history__feed_why(struct history *history, u64 since)
{
	if (past__feed_why(&history->own, since, history->options.why))
		return -ENOMEM;
	array__for_each(slice, &history->own.slices) {
		struct time_slice *whole = *slice, *rest;

		if (!whole->fine)
			continue;
		rest = time_slice__without_spans(whole);
		if (!rest)
			return -ENOMEM;
		*slice = rest;
		time_slice__put(whole);
	}
	return 0;
}

int history__add(struct history *history, struct journal *journal)
{
	/* Room is made beforehand, so that a view that keeps up sees nothing folded. */
	if (history->options.forgets)
		history__forget(history);
	if (past__rename(&history->own, &history->late) || history__shrink(history) ||
	    journal__name(journal, history->own.lexicon, &history->late,
			  &history->options.naming) ||
	    history__append_journal(history, journal) ||
	    lock_waits__feed(&journal->lock_waits, history->own.lexicon, history->options.locks) ||
	    (history->options.why && history__feed_why(history, journal->start)) ||
	    history__coarsen_oldest(history) || history__merge_old(history, SLICES_PER_AGE))
		return -ENOMEM;
	return history__publish(history);
}

struct lexicon *history__lexicon(struct history *history)
{
	return history->own.lexicon;
}

int history__set_sums(struct history *history, const struct tally_event *event,
		      const struct weight_table *sums)
{
	const struct extent *run = &event->info.extent;
	const struct slice_parts parts = { .start = run->start_ns,
					   .end = run->end_ns ?: 1,
					   .weights = sums->all.items,
					   .nr_weights = sums->all.nr };

	history->own.facts = (struct run_facts){ .run = *run,
						 .truncated = event->info.health.truncated };
	if (array__push(&history->own.events, *event) || history__append(history, &parts))
		return -ENOMEM;
	return history__publish(history);
}
