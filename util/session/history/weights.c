// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/weights.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/base/slots.h"

static __always_inline size_t weight_key__hash(const struct weight_key *key)
{
	u64 low = key->actor | (u64)key->stack << 32;
	u64 high = key->waker | (u64)key->kind << 32 | (u64)key->flags << 40 |
		   (u64)key->event << 48;
	u64 hash = low * HASH_ODD_A + high * HASH_ODD_B;

	return (hash ^ hash >> 32) * HASH_ODD_A >> 32;
}

static __always_inline bool weight_key__equal(const struct weight_key *a,
					      const struct weight_key *b)
{
	return a->actor == b->actor && a->stack == b->stack && a->waker == b->waker &&
	       a->kind == b->kind && a->flags == b->flags && a->event == b->event;
}

/*
 * The bits of a slot that its index does not need hold those of the hash, so that a probe
 * seldom has to fetch a weight that is not the right one. Without a @key it finds a free slot.
 */
static __always_inline u32 *weight_table__slot(const struct weight_table *table, u32 hash,
					       const struct weight_key *key)
{
	for (size_t i = hash;; i++) {
		u32 *slot = &table->slots[i & table->mask];

		if (!*slot ||
		    (key && (*slot ^ hash) <= table->mask &&
		     weight_key__equal(&table->all.items[(*slot & table->mask) - 1].key, key)))
			return slot;
	}
}

static noinline int weight_table__grow(struct weight_table *table)
{
	size_t nr = table->slots ? 2 * (table->mask + 1) : 256;
	u32 *slots = nr <= INT32_MAX ? slots__new(nr, sizeof(*slots)) : NULL;

	if (!slots || array__reserve(&table->all, nr / 2)) {
		free(slots);
		return -ENOMEM;
	}
	free(table->slots);
	table->slots = slots;
	table->mask = nr - 1;
	for (size_t i = 0; i < table->all.nr; i++) {
		u32 hash = weight_key__hash(&table->all.items[i].key);

		*weight_table__slot(table, hash, NULL) = (hash & ~table->mask) | (i + 1);
	}
	return 0;
}

static __always_inline s64 weight_table__find(struct weight_table *table, struct weight_key key)
{
	u32 hash = weight_key__hash(&key), *slot;

	if (unlikely(table->all.nr >= table->mask / 2) && weight_table__grow(table))
		return -ENOMEM;
	slot = weight_table__slot(table, hash, &key);
	if (unlikely(!*slot)) {
		table->all.items[table->all.nr++] = (struct weight){ .key = key };
		*slot = (hash & ~table->mask) | table->all.nr;
	}
	return (*slot & table->mask) - 1;
}

s64 weight_table__index(struct weight_table *table, struct weight_key key)
{
	return weight_table__find(table, key);
}

static __always_inline int weight_table__sum(struct weight_table *table, struct weight_key key,
					     u64 count, u64 value, u64 longest, u64 end)
{
	s64 index = weight_table__find(table, key);

	if (unlikely(index < 0))
		return index;
	weight__add(&table->all.items[index], count, value, longest, end);
	return 0;
}

int weight_table__add(struct weight_table *table, const struct weight *weight)
{
	return weight_table__sum(table, weight->key, weight->count, weight->value, weight->longest,
				 weight->longest_end);
}

int weight_table__add_moment(struct weight_table *table, const struct moment *moment, u64 from,
			     u64 to)
{
	struct weight_key key = moment->key;
	u64 end = moment__end(moment);
	bool counts = key.flags & SPAN_COUNTS;

	if (end <= from || moment->start > to)
		return 0;
	if (!weight_key__is_span(&key))
		return weight_table__sum(table, key, 1, moment->value,
					 key.kind == WEIGHT_INTERRUPT ? moment->value : 0, 0);
	key.flags &= WEIGHT_FLAGS;
	if (key.kind == THREAD_RUNNABLE)
		key.waker = 0;
	/* An estimate stands for many waits, of which none is known to be long. */
	if (unlikely(key.flags & SPAN_SHED)) {
		u64 ns = min(end, to) - max(moment->start, from);

		return ns ? weight_table__sum(table, key,
					      share__of(moment->nr_waits, ns, moment->value), ns, 0,
					      0) :
			    0;
	}
	if (unlikely(end > to)) {
		if (moment->start == to)
			return 0;
		key.waker = 0;
		key.flags &= ~SPAN_LATENCY;
		counts &= key.kind != THREAD_RUNNING;
		end = to;
	}
	if (key.flags & SPAN_LATENCY) {
		const struct weight_key bucket = { .kind = WEIGHT_LATENCY,
						   .bucket = latency__bucket(moment->value) };

		if (weight_table__sum(table, bucket, 1, 0, moment->value, end))
			return -ENOMEM;
	}
	return weight_table__sum(table, key, counts, end - max(moment->start, from), moment->value,
				 end);
}

size_t weight_table__memory(const struct weight_table *table)
{
	return table->all.nr * sizeof(struct weight) + table->mask * sizeof(*table->slots);
}

void weight_table__exit(struct weight_table *table)
{
	array__exit(&table->all);
	free(table->slots);
	*table = (struct weight_table){};
}
