/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SORTED_RAW_RING_MAP_H
#define SORTED_RAW_RING_MAP_H

#include "plugins/sorted-raw/page.h"

/*
 * The pages of one CPU's ring, seen without consuming them (Linux 6.10 or later).
 * While it is mapped, the ring's owner cannot resize it or take a snapshot.
 */
struct ring_map {
	u8 *base;
	size_t size;
	u8 *pages; /* the kernel's reader page, then the ring from its oldest; some are empty */
	u32 nr_pages;
	u64 overrun; /* the events that were overwritten after the reader page */
};

/* Maps the trace_pipe_raw at @fd. Returns NULL, or why its events cannot be seen this way. */
const char *ring_map__open(struct ring_map *map, int fd, const struct page_layout *layout);

/* Call it even if opening failed. */
void ring_map__close(struct ring_map *map);

#endif /* SORTED_RAW_RING_MAP_H */
