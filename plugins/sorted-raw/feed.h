/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SORTED_RAW_FEED_H
#define SORTED_RAW_FEED_H

#include "plugins/sorted-raw/file.h"
#include "plugins/sorted-raw/page.h"

/* The pages of one CPU, in the order in which they were written. */
struct feed {
	/*
	 * Yields a page that lasts until the next call, and returns 1. Otherwise it returns
	 * 0 at the end, -EAGAIN if there is none yet, -EBADMSG if damage has ended the
	 * feed, or another negative errno.
	 */
	int (*next)(struct feed *feed, struct page *page, struct error *err);
	void (*delete)(struct feed *feed);
};

/* Where a CPU's pages lie in a file. */
struct extent {
	u64 offset;
	u64 size;
	bool compressed; /* a count, then that many chunks */
};

/* A feed from @extent of @file, which must outlive it. Returns NULL without memory. */
struct feed *file_feed__new(struct file *file, const struct extent *extent, u32 page_size);

/*
 * A feed from the trace_pipe_raw in the per-CPU folder @dir, which it opens when
 * it first has to. It holds up to @queue_max pages that were read ahead.
 */
struct feed *ring_feed__new(const char *dir, const struct page_layout *layout, size_t queue_max);

/* Returns the ring's descriptor. */
int ring_feed__open(struct feed *feed, struct error *err);

/* Closes it, so that the instance can be removed, and keeps what was read. */
void ring_feed__close(struct feed *feed);

/* Reads ahead the pages that were begun before @now, as far as there is room. */
int ring_feed__collect(struct feed *feed, u64 now, struct error *err);

/*
 * Copies all that a stopped ring holds, and leaves it there. The feed ends after
 * that. Returns NULL, or why it cannot be done.
 */
const char *ring_feed__copy(struct feed *feed);

/* Makes the feed end once the ring is empty or past @now. */
void ring_feed__finish(struct feed *feed, u64 now);

/* The number after @label in the ring's stats file, or 0. Seconds come as nanoseconds. */
u64 ring_feed__stat(struct feed *feed, const char *label);

#endif /* SORTED_RAW_FEED_H */
