/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SORTED_RAW_MERGE_H
#define SORTED_RAW_MERGE_H

#include "plugins/sorted-raw/trace-clock.h"
#include "plugins/sorted-raw/feed.h"
#include "util/base/array.h"

/*
 * Merges the events of several CPUs, oldest first, through a tournament between
 * each CPU's next event, in which only the last winner's matches are played again.
 * Of equal times, the stream added first wins.
 *
 * A stream that runs dry drops out, and is asked again at the start of the
 * next run. So order holds across runs if the caller runs only up to a time for
 * which all events were in the rings when the run began.
 *
 * A zeroed struct is an empty merge. One thread at a time.
 */

#define MERGE_STREAMS_MAX 16384

/* Events are decoded so many at a time, so that choosing the next need not wait for kbuffer. */
#define STREAM_BATCH 32

struct raw_event {
	u64 time;
	void *data; /* NULL at the end of a batch */
	u32 size;
	u32 entry_size; /* with its header in the page */
};

struct stream {
	/* What comes next: a loss if there is one, then the event. Both are at the event's time. */
	u64 lost;
	struct raw_event *event;

	u32 cpu;
	const char *instance;
	bool masked; /* left alone by merge__run() */

	bool ended;
	u32 bad_pages;
	u64 pages;
	u64 lost_so_far;
	struct kbuffer *kbuffer;
	struct feed *feed;
	struct page_layout layout;
	struct raw_event batch[STREAM_BATCH + 1];
};

struct contender {
	u64 time;
	u64 index; /* of its stream */
};

/* Turns the ring's times into the reader's: (time * mult >> shift) + offset. */
struct time_scale {
	u32 mult; /* 0 for none */
	u32 shift;
	u64 offset;
};

struct merge {
	struct trace_clock clock; /* of the times that it delivers */
	ARRAY(struct stream) streams;
	ARRAY(struct contender) losers; /* of each match; 1 is the final */
	struct time_scale scale;
	u64 latest;
	u64 delivered, lost, late;
	struct error damage; /* the first that was met, if its code is set */
};

enum merge_result {
	MERGE_ENDED,
	MERGE_WAITING, /* for the feeds */
	MERGE_HOLDING, /* events that are past the time */
	MERGE_STOPPED,
};

/* Takes the stream's loss if it has one, and otherwise its event. Returns 0 to go on. */
typedef int (*merge_fn)(const struct stream *stream, void *context);

/* Only before the first run. Takes over @feed, even on failure; NULL counts as lack of memory. */
int merge__add(struct merge *merge, struct feed *feed, const struct page_layout *layout, u32 cpu,
	       const char *instance, struct error *err);

/* Delivers what the feeds have up to @until. Returns a merge_result or a negative errno. */
int merge__run(struct merge *merge, u64 until, merge_fn fn, void *context, struct error *err);

/* Whether anything was read and has not been delivered. */
bool merge__holds_events(const struct merge *merge);

void merge__exit(struct merge *merge);

#endif /* SORTED_RAW_MERGE_H */
