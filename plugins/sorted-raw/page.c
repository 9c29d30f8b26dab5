// SPDX-License-Identifier: GPL-2.0
#include "plugins/sorted-raw/page.h"

#include <endian.h>
#include <linux/kernel.h>
#include <traceevent/kbuffer.h>

#include "util/base/cursor.h"
#include "util/event/tracepoint-format.h"

#define COMMIT_OFFSET 8
#define COMMIT_EVENTS_LOST (1U << 31)
#define COMMIT_COUNT_STORED (1U << 30)
#define TYPE_BITS 5
#define WORD 4

int page_layout__parse(struct page_layout *layout, const char *text, size_t size, struct error *err)
{
	unsigned int commit_offset, commit_size, data_offset, data_size;

	if (!tracepoint_format__find_field(text, size, "commit", &commit_offset, &commit_size) ||
	    !tracepoint_format__find_field(text, size, "data", &data_offset, &data_size))
		return 0;
	if (commit_offset != COMMIT_OFFSET || (commit_size != 4 && commit_size != 8) ||
	    data_offset != COMMIT_OFFSET + commit_size)
		return error__set(err, -EBADMSG,
				  "header_page describes pages of an unknown layout");
	layout->long_size = commit_size;
	layout->size = data_offset + data_size;
	return 0;
}

int page_layout__check(const struct page_layout *layout, struct error *err)
{
	if (layout->size >= PAGE_SIZE_MIN && layout->size <= PAGE_SIZE_MAX &&
	    !(layout->size & (layout->size - 1)))
		return 0;
	return error__set(err, -EBADMSG, "the size of a page, %u, is no power of two from %u to %u",
			  layout->size, PAGE_SIZE_MIN, PAGE_SIZE_MAX);
}

static struct cursor page__cursor(const struct page *page, const struct page_layout *layout)
{
	struct cursor c = cursor__of(page->data, page->present);

	c.swap = layout->big_endian != (__BYTE_ORDER == __BIG_ENDIAN);
	return c;
}

static u64 read_long(struct cursor *c, const struct page_layout *layout)
{
	return layout->long_size == 8 ? cursor__u64(c) : cursor__u32(c);
}

u64 page__time(const struct page *page, const struct page_layout *layout)
{
	struct cursor c = page__cursor(page, layout);

	return cursor__u64(&c);
}

static u32 page__commit(const struct page *page, const struct page_layout *layout)
{
	struct cursor c = page__cursor(page, layout);

	cursor__bytes(&c, COMMIT_OFFSET);
	return read_long(&c, layout);
}

bool page__follows_loss(const struct page *page, const struct page_layout *layout)
{
	return page__commit(page, layout) & COMMIT_EVENTS_LOST;
}

bool page__is_empty(const struct page *page, const struct page_layout *layout)
{
	return !page__commit(page, layout);
}

/* Steps over one entry. Returns false at the padding that fills the rest of a page. */
static bool skip_entry(struct cursor *c, bool big_endian)
{
	u32 header = cursor__u32(c), length;
	u32 type = big_endian ? header >> TS_SHIFT : header & ((1U << TYPE_BITS) - 1);
	u32 delta = big_endian ? header & ((1U << TS_SHIFT) - 1) : header >> TYPE_BITS;

	if (likely(type && type < KBUFFER_TYPE_PADDING)) {
		cursor__bytes(c, (u64)type * WORD);
		return true;
	}
	if (type == KBUFFER_TYPE_PADDING && !delta)
		return false;
	length = cursor__u32(c);
	if (type > KBUFFER_TYPE_PADDING)
		return true;
	/* The length counts its own word. */
	if (length < WORD || (type && length % WORD))
		cursor__fail(c);
	else
		cursor__bytes(c, round_up((u64)length, (u64)WORD) - WORD);
	return true;
}

static void page__set_commit(struct page *page, const struct page_layout *layout, u32 size)
{
	u32 word = layout->big_endian ? htobe32(size) : htole32(size);
	u8 *commit = page->data + COMMIT_OFFSET;

	memset(commit, 0, layout->long_size);
	memcpy(commit + (layout->big_endian ? layout->long_size - WORD : 0), &word, WORD);
}

void page__mark_loss(struct page *page, const struct page_layout *layout, u64 overrun)
{
	page__set_commit(page, layout, page__commit(page, layout) | COMMIT_EVENTS_LOST);
	page->overrun = overrun;
}

bool page__prepare(struct page *page, const struct page_layout *layout, u64 *lost)
{
	struct cursor c = page__cursor(page, layout), entries;
	u64 time = cursor__u64(&c);
	u32 commit = read_long(&c, layout);
	u32 size = commit & ~(COMMIT_EVENTS_LOST | COMMIT_COUNT_STORED);
	const u8 *start = c.pos, *good = c.pos;
	bool cut = size > cursor__left(&c);

	if (cursor__overrun(&c) || size > layout->size - (start - page->data) || (!time && !commit))
		return false;

	entries = cursor__slice(&c, cut ? cursor__left(&c) : size);
	while (cursor__left(&entries) && skip_entry(&entries, layout->big_endian) &&
	       !cursor__overrun(&entries))
		good = entries.pos;
	if (cursor__overrun(&entries) && !cut)
		return false;

	*lost = 0;
	if (commit & COMMIT_EVENTS_LOST)
		*lost = (commit & COMMIT_COUNT_STORED ? read_long(&c, layout) : 0) ?:
				PAGE_LOST_UNKNOWN;
	page__set_commit(page, layout, good - start);
	return true;
}
