/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SORTED_RAW_PAGE_H
#define SORTED_RAW_PAGE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/base/error.h"

/*
 * One sub-buffer of an ftrace ring. libtraceevent's kbuffer follows the lengths
 * in a page wherever they lead, so each page is checked before it gets there.
 */

#define PAGE_SIZE_MIN 64U
#define PAGE_SIZE_MAX (8U << 20)
#define PAGE_LOST_UNKNOWN (~0ULL)

struct page_layout {
	u32 size;
	u8 long_size;
	bool big_endian;
};

struct page {
	u8 *data;
	u32 present; /* less than a whole page if the input was cut */
	u64 overrun; /* after a loss, all that the kernel says this CPU has overwritten; or 0 */
};

/* Takes the size of a page and of a long from the header_page file, where it has them. */
int page_layout__parse(struct page_layout *layout, const char *text, size_t size,
		       struct error *err);

int page_layout__check(const struct page_layout *layout, struct error *err);

/* These need only the page's header to be present. */
u64 page__time(const struct page *page, const struct page_layout *layout);
bool page__follows_loss(const struct page *page, const struct page_layout *layout);
bool page__is_empty(const struct page *page, const struct page_layout *layout);
void page__mark_loss(struct page *page, const struct page_layout *layout, u64 overrun);

/*
 * Makes @page safe for kbuffer, leaving it the events that are wholly present,
 * and moves the count of those lost before it to @lost. Returns false if it is
 * corrupt.
 */
bool page__prepare(struct page *page, const struct page_layout *layout, u64 *lost);

#endif /* SORTED_RAW_PAGE_H */
