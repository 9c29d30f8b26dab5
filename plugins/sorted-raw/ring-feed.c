// SPDX-License-Identifier: GPL-2.0
/* Pages from the kernel's ring of one CPU. */
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "plugins/sorted-raw/feed.h"
#include "plugins/sorted-raw/ring-map.h"
#include "util/base/sysfile.h"

#define STATS_BYTES 512

struct queued_page {
	struct queued_page *next;
	struct page page;
	u64 data[];
};

struct ring_feed {
	struct feed feed;
	struct page_layout layout;
	int fd;
	struct queued_page *first, **last, *current;
	size_t queued, queue_max;
	u64 newest;  /* when the last page read was begun */
	u64 cutoff;  /* 0 while following */
	bool copied; /* so the ring is never read */
	char dir[];
};

static struct ring_feed *ring_feed__of(struct feed *feed)
{
	return container_of(feed, struct ring_feed, feed);
}

static int ring_feed__open_pipe(const struct ring_feed *ring)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/trace_pipe_raw", ring->dir);
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

int ring_feed__open(struct feed *feed, struct error *err)
{
	struct ring_feed *ring = ring_feed__of(feed);

	if (ring->fd < 0)
		ring->fd = ring_feed__open_pipe(ring);
	if (ring->fd >= 0)
		return ring->fd;
	if (error__errno(err, "cannot open %s/trace_pipe_raw", ring->dir) == -EMFILE)
		error__fix(err, "Each CPU takes a descriptor: raise the limit with ulimit -n.");
	return error__code(err);
}

void ring_feed__close(struct feed *feed)
{
	struct ring_feed *ring = ring_feed__of(feed);

	if (ring->fd >= 0)
		close(ring->fd);
	ring->fd = -1;
}

u64 ring_feed__stat(struct feed *feed, const char *label)
{
	char text[STATS_BYTES], *pos;
	u64 value;

	sysfile__read(text, sizeof(text), "%s/stats", ring_feed__of(feed)->dir);
	pos = strstr(text, label);
	if (!pos)
		return 0;
	value = strtoull(pos + strlen(label), &pos, 10);
	if (*pos == '.')
		value = value * NSEC_PER_SEC + strtoull(pos + 1, NULL, 10) * NSEC_PER_USEC;
	return value;
}

static void ring_feed__enqueue(struct ring_feed *ring, struct queued_page *entry, u32 size)
{
	entry->next = NULL;
	entry->page = (struct page){ .data = (u8 *)entry->data, .present = size };
	*ring->last = entry;
	ring->last = &entry->next;
	ring->queued++;
}

/* Appends a page to the queue. Returns 1, or 0 if the ring has none. */
static int ring_feed__read(struct ring_feed *ring, struct error *err)
{
	struct queued_page *entry;
	ssize_t got;

	if (ring_feed__open(&ring->feed, err) < 0)
		return error__code(err);
	entry = malloc(sizeof(*entry) + ring->layout.size);
	if (!entry)
		return error__nomem(err);
	got = TEMP_FAILURE_RETRY(read(ring->fd, entry->data, ring->layout.size));
	if (got <= 0) {
		/* A CPU has no ring until it first comes online. */
		int ret = !got || errno == EAGAIN || errno == ENODEV ?
				  0 :
				  error__errno(err, "cannot read %s/trace_pipe_raw", ring->dir);

		free(entry);
		return ret;
	}
	ring_feed__enqueue(ring, entry, got);
	if (page__follows_loss(&entry->page, &ring->layout))
		entry->page.overrun = ring_feed__stat(&ring->feed, "\noverrun:");
	ring->newest = page__time(&entry->page, &ring->layout);
	return 1;
}

static int ring_feed__copy_pages(struct ring_feed *ring, const struct ring_map *map)
{
	u32 size = ring->layout.size;

	for (size_t i = 0; i < map->nr_pages; i++) {
		const struct page page = { map->pages + i * size, size, 0 };
		struct queued_page *entry;

		if (page__is_empty(&page, &ring->layout))
			continue;
		entry = malloc(sizeof(*entry) + size);
		if (!entry)
			return -ENOMEM;
		memcpy(entry->data, page.data, size);
		ring_feed__enqueue(ring, entry, size);
		if (i == 1 && map->overrun)
			page__mark_loss(&entry->page, &ring->layout, map->overrun);
	}
	return 0;
}

const char *ring_feed__copy(struct feed *feed)
{
	struct ring_feed *ring = ring_feed__of(feed);
	struct ring_map map;
	const char *why;

	ring->copied = true;
	ring->fd = ring_feed__open_pipe(ring);
	if (ring->fd < 0)
		return strerror(errno);
	if (!ring_feed__stat(feed, "entries:")) {
		ring_feed__close(feed);
		return NULL;
	}
	why = ring_map__open(&map, ring->fd, &ring->layout);
	if (!why && ring_feed__copy_pages(ring, &map))
		why = "there is no memory for a copy";
	ring_map__close(&map);
	ring_feed__close(feed);
	return why;
}

int ring_feed__collect(struct feed *feed, u64 now, struct error *err)
{
	struct ring_feed *ring = ring_feed__of(feed);
	int ret = 1;

	while (ret > 0 && ring->queued < ring->queue_max && ring->newest < now)
		ret = ring_feed__read(ring, err);
	return min(ret, 0);
}

void ring_feed__finish(struct feed *feed, u64 now)
{
	ring_feed__of(feed)->cutoff = now;
}

static int ring_feed__next(struct feed *feed, struct page *page, struct error *err)
{
	struct ring_feed *ring = ring_feed__of(feed);

	if (!ring->first && ring->copied)
		return 0;
	if (!ring->first && (!ring->cutoff || ring->newest <= ring->cutoff) &&
	    ring_feed__read(ring, err) < 0)
		return error__code(err);
	if (!ring->first)
		return ring->cutoff ? 0 : -EAGAIN;

	free(ring->current);
	ring->current = ring->first;
	ring->first = ring->first->next;
	if (!--ring->queued)
		ring->last = &ring->first;
	*page = ring->current->page;
	return 1;
}

static void ring_feed__delete(struct feed *feed)
{
	struct ring_feed *ring = ring_feed__of(feed);

	for (struct queued_page *entry = ring->first, *next; entry; entry = next) {
		next = entry->next;
		free(entry);
	}
	ring_feed__close(feed);
	free(ring->current);
	free(ring);
}

struct feed *ring_feed__new(const char *dir, const struct page_layout *layout, size_t queue_max)
{
	size_t dir_size = strlen(dir) + 1;
	struct ring_feed *ring = calloc(1, sizeof(*ring) + dir_size);

	if (!ring)
		return NULL;
	ring->feed = (struct feed){ .next = ring_feed__next, .delete = ring_feed__delete };
	ring->layout = *layout;
	ring->fd = -1;
	ring->last = &ring->first;
	ring->queue_max = queue_max;
	memcpy(ring->dir, dir, dir_size);
	return &ring->feed;
}
