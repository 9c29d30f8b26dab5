// SPDX-License-Identifier: GPL-2.0
/*
 * Codes of the same start and size share a place. Places are sorted by the order of
 * their size, and within an order hashed by the cell that they start in. A cell is larger
 * than its places, so an address lies in those of its own cell or of the one before.
 */
#include "util/symbol/jit-code.h"

#include <errno.h>
#include <linux/kernel.h>

#include "util/base/hash.h"

struct jit_place {
	u64 start;
	u64 size;
	s64 next;	  /* in its cell, or -1 */
	ARRAY(u32) codes; /* oldest first */
};

static int order_of(u64 size)
{
	return 63 - __builtin_clzll(size);
}

static u64 cell_of(u64 addr, int order)
{
	return addr >> order >> 1;
}

static u64 cell_key(u64 cell, int order)
{
	return hash__u64(cell) + order;
}

static struct jit_place *jit_codes__place(const struct jit_codes *codes, u64 start, u64 size)
{
	int order = order_of(size);
	s64 at = idmap__get_index(&codes->cells, cell_key(cell_of(start, order), order));

	for (; at >= 0; at = codes->places.items[at].next)
		if (codes->places.items[at].start == start && codes->places.items[at].size == size)
			return &codes->places.items[at];
	return NULL;
}

static struct jit_place *jit_codes__add_place(struct jit_codes *codes, u64 start, u64 size)
{
	int order = order_of(size);
	u64 key = cell_key(cell_of(start, order), order);
	struct jit_place place = { start, size, .next = idmap__get_index(&codes->cells, key) };

	if (array__push(&codes->places, place) ||
	    idmap__set_index(&codes->cells, key, codes->places.nr - 1))
		return NULL;
	codes->orders |= 1ULL << order;
	return &codes->places.items[codes->places.nr - 1];
}

int jit_codes__add(struct jit_codes *codes, struct jit_code code)
{
	size_t nr = codes->all.nr;
	struct jit_place *place;

	if (code.start + code.size <= code.start)
		return 0;
	if (nr)
		code.since = max(code.since, codes->all.items[nr - 1].since);
	code.until = JIT_FOREVER;
	place = jit_codes__place(codes, code.start, code.size) ?:
			jit_codes__add_place(codes, code.start, code.size);
	if (!place || nr == UINT32_MAX || array__reserve(&codes->all, nr + 1) ||
	    array__push(&place->codes, nr))
		return -ENOMEM;
	return array__push(&codes->all, code);
}

struct jit_code *jit_codes__last_at(const struct jit_codes *codes, u64 start, u64 size)
{
	const struct jit_place *place = size ? jit_codes__place(codes, start, size) : NULL;

	if (!place || !place->codes.nr)
		return NULL;
	return &codes->all.items[place->codes.items[place->codes.nr - 1]];
}

/* How many of the @nr codes in @indices, or without those of all, are there by @time. */
static size_t jit_codes__count(const struct jit_codes *codes, const u32 *indices, size_t nr,
			       u64 time)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = low + (nr - low) / 2;

		if (codes->all.items[indices ? indices[middle] : middle].since <= time)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}

struct search {
	u64 addr;
	u64 time;
	const struct jit_code *found;
	u64 next_time;
};

static void jit_codes__search_cell(const struct jit_codes *codes, u64 key, struct search *search)
{
	const struct jit_place *place;

	for (s64 at = idmap__get_index(&codes->cells, key); at >= 0; at = place->next) {
		const struct jit_code *code;
		size_t nr;

		place = &codes->places.items[at];
		if (search->addr - place->start >= place->size)
			continue;
		nr = jit_codes__count(codes, place->codes.items, place->codes.nr, search->time);
		code = nr ? &codes->all.items[place->codes.items[nr - 1]] : NULL;
		if (code && search->time < code->until && (!search->found || code > search->found))
			search->found = code;
		if (nr < place->codes.nr)
			search->next_time = min(search->next_time,
						codes->all.items[place->codes.items[nr]].since);
	}
}

static struct search jit_codes__search(const struct jit_codes *codes, u64 addr, u64 time)
{
	struct search search = { addr, time, NULL, JIT_FOREVER };

	for (u64 orders = codes->orders; orders; orders &= orders - 1) {
		int order = __builtin_ctzll(orders);
		u64 cell = cell_of(addr, order);

		jit_codes__search_cell(codes, cell_key(cell, order), &search);
		jit_codes__search_cell(codes, cell_key(cell - 1, order), &search);
	}
	return search;
}

const struct jit_code *jit_codes__find(const struct jit_codes *codes, u64 addr, u64 time)
{
	return jit_codes__search(codes, addr, time).found;
}

const struct jit_code *jit_codes__find_next(const struct jit_codes *codes, u64 addr, u64 time)
{
	return jit_codes__find(codes, addr, jit_codes__search(codes, addr, time).next_time);
}

bool jit_codes__is_contested(const struct jit_codes *codes, const struct jit_code *code)
{
	const struct jit_place *place = jit_codes__place(codes, code->start, code->size);
	const struct jit_code *first = &codes->all.items[place->codes.items[0]];

	return first->since == code->since && first->name != code->name;
}

u64 jit_codes__same_until(const struct jit_codes *codes, u64 time)
{
	size_t nr = jit_codes__count(codes, NULL, codes->all.nr, time);

	return nr < codes->all.nr ? codes->all.items[nr].since - 1 : JIT_LATEST;
}

void jit_codes__exit(struct jit_codes *codes)
{
	array__for_each(place, &codes->places)
		array__exit(&place->codes);
	array__exit(&codes->places);
	array__exit(&codes->all);
	idmap__exit(&codes->cells);
	codes->orders = 0;
}
