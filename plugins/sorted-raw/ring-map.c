// SPDX-License-Identifier: GPL-2.0
#include "plugins/sorted-raw/ring-map.h"

#include <sys/mman.h>
#include <unistd.h>

/* How a mapping begins, as in <linux/trace_mmap.h>, which older systems lack. */
struct ring_meta {
	u32 size, struct_size;
	u32 page_size, nr_pages;
	u64 reader_lost;
	u32 reader_id, reader_offset;
	u64 flags;
	u64 entries, overrun, consumed;
};

static bool ring_map__resize(struct ring_map *map, int fd, size_t size)
{
	void *base = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return false;
	ring_map__close(map);
	*map = (struct ring_map){ .base = base, .size = size };
	return true;
}

/* Pages are numbered in order by the first mapping, which may be an older one of another's. */
static bool ring_map__is_in_order(const struct ring_map *map, const struct page_layout *layout)
{
	u64 last = 0;

	for (size_t i = 0; i < map->nr_pages; i++) {
		const struct page page = { map->pages + i * layout->size, layout->size, 0 };

		if (page__is_empty(&page, layout))
			continue;
		if (page__time(&page, layout) < last)
			return false;
		last = page__time(&page, layout);
	}
	return true;
}

const char *ring_map__open(struct ring_map *map, int fd, const struct page_layout *layout)
{
	static const char unmappable[] = "the kernel will not map it";
	struct ring_meta meta;

	*map = (struct ring_map){};
	if (!ring_map__resize(map, fd, getpagesize()))
		return unmappable;
	meta = *(const struct ring_meta *)map->base;
	/* Consumed events stay in their pages, and nothing marks them. */
	if (meta.consumed)
		return "a reader has taken some of them already";
	if (meta.page_size != layout->size ||
	    !ring_map__resize(map, fd, meta.size + (size_t)meta.nr_pages * meta.page_size))
		return unmappable;
	map->pages = map->base + meta.size;
	map->nr_pages = meta.nr_pages;
	map->overrun = meta.overrun;
	if (meta.reader_id || !ring_map__is_in_order(map, layout))
		return "its pages are not in order";
	return NULL;
}

void ring_map__close(struct ring_map *map)
{
	if (map->base)
		munmap(map->base, map->size);
	map->base = NULL;
}
