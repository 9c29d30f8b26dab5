// SPDX-License-Identifier: GPL-2.0
#include "util/profile/tally.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/hash.h"
#include "util/base/slots.h"

/* Holds the distinct stacks of most programs, and keeps a few queued tallies affordable. */
#define TALLY_FULL_BYTES ((size_t)16 << 20)

/* The part of a slot that is not hash. It counts several times the entries of a full tally. */
#define SLOT_INDEX ((1U << 22) - 1)

struct late_name {
	char comm[TASK_COMM_LEN];
};

struct tally *tally__new(void)
{
	struct tally *tally = calloc(1, sizeof(*tally));

	if (!tally)
		return NULL;
	tally->late_names = INTERN_INIT(struct late_name);
	tally->field_values = INTERN_INIT(const char *);
	tally->stacks = stack_table__new();
	if (tally->stacks)
		return tally;
	free(tally);
	return NULL;
}

void tally__delete(struct tally *tally)
{
	if (!tally)
		return;
	stack_table__delete(tally->stacks);
	array__exit(&tally->events);
	intern__exit(&tally->keys);
	array__exit(&tally->entries);
	free(tally->slots);
	intern__exit(&tally->late_names);
	intern__exit(&tally->field_values);
	idmap__exit(&tally->field_numbers);
	intern__exit(&tally->field_texts);
	free(tally);
}

static u32 *tally__slot(const struct tally *tally, u32 position)
{
	return &tally->slots[position & (tally->nr_slots - 1)];
}

static u32 slot_of(u32 hash, size_t index)
{
	return (hash & ~SLOT_INDEX) | (index + 1);
}

static noinline int tally__grow(struct tally *tally)
{
	size_t nr = tally->nr_slots ? 4 * tally->nr_slots : 1024;
	u32 *slots = tally->entries.nr < SLOT_INDEX / 2 ? slots__new(nr, sizeof(*slots)) : NULL;

	if (!slots)
		return -ENOMEM;
	free(tally->slots);
	tally->slots = slots;
	tally->nr_slots = nr;
	for (size_t i = 0; i < tally->entries.nr; i++) {
		u32 hash = tally->entries.items[i].hash, position = hash;

		while (*tally__slot(tally, position))
			position++;
		*tally__slot(tally, position) = slot_of(hash, i);
	}
	return 0;
}

int tally__expect_name(struct tally *tally, s32 tid)
{
	return intern__get(&tally->late_names, &tid, sizeof(tid)) ? 0 : -ENOMEM;
}

/* Sets last_key to the id of @key. Samples come in runs from one thread. */
static int tally__enter_key(struct tally *tally, const struct tally_key *key)
{
	s64 id;

	if (intern__nr(&tally->keys) &&
	    !memcmp(intern__key(&tally->keys, tally->last_key), key, sizeof(*key)))
		return 0;
	id = intern__add(&tally->keys, key, sizeof(*key), NULL);
	if (id < 0 || (!key->comm[0] && tally__expect_name(tally, key->tid)))
		return -ENOMEM;
	tally->last_key = id;
	return 0;
}

static void tally__settle(struct tally *tally, const struct tally_entry *pending)
{
	u32 position = pending->hash, slot;

	for (; (slot = *tally__slot(tally, position)); position++) {
		struct tally_entry *entry = &tally->entries.items[(slot & SLOT_INDEX) - 1];

		if ((slot ^ pending->hash) <= SLOT_INDEX && entry->stack == pending->stack &&
		    entry->key == pending->key) {
			entry->count += pending->count;
			entry->value += pending->value;
			return;
		}
	}
	*tally__slot(tally, position) = slot_of(pending->hash, tally->entries.nr);
	tally->entries.items[tally->entries.nr++] = *pending;
}

/* By half-way through its wait, the slot of an addition has come, and tells its likely entry. */
static __always_inline void tally__prefetch_entry(const struct tally *tally,
						  const struct tally_entry *pending)
{
	u32 slot = *tally__slot(tally, pending->hash);
	u32 index = (slot ^ pending->hash) <= SLOT_INDEX ? slot & SLOT_INDEX : 0;

	__builtin_prefetch(tally->entries.items + index - !!index, 1);
}

int tally__add(struct tally *tally, const struct tally_key *key, u64 stack, u64 count, u64 value)
{
	struct tally_entry *pending = &tally->pending[tally->nr_added % TALLY_PENDING];

	if (tally__enter_key(tally, key) ||
	    array__reserve(&tally->entries, tally->entries.nr + 1) ||
	    (tally->entries.nr >= tally->nr_slots / 2 && tally__grow(tally)))
		return -ENOMEM;
	if (tally->nr_added++ >= TALLY_PENDING)
		tally__settle(tally, pending);
	*pending = (struct tally_entry){
		.stack = stack,
		.key = tally->last_key,
		.hash = hash__u64(stack + tally->last_key * HASH_ODD_A),
		.count = count,
		.value = value,
	};
	__builtin_prefetch(tally__slot(tally, pending->hash), 1);
	tally__prefetch_entry(
		tally, &tally->pending[(tally->nr_added + TALLY_PENDING / 2) % TALLY_PENDING]);
	return 0;
}

int tally__walk(const struct tally *tally, int (*fn)(const struct tally_entry *, void *), void *arg)
{
	const struct tally_entry *entries = tally->entries.items;
	int ret = 0;

	for (size_t i = 0; !ret && i < tally->entries.nr; i++) {
		if (i + TALLY_PENDING < tally->entries.nr)
			stack_table__prefetch(tally->stacks, entries[i + TALLY_PENDING].stack);
		ret = fn(&entries[i], arg);
	}
	for (size_t i = 0; !ret && i < TALLY_PENDING && i < tally->nr_added; i++)
		ret = fn(&tally->pending[i], arg);
	return ret;
}

bool tally__is_full(const struct tally *tally)
{
	return stack_table__memory(tally->stacks) + intern__memory(&tally->keys) +
		       intern__memory(&tally->field_values) +
		       tally->field_numbers.mask * sizeof(struct idmap_slot) +
		       intern__memory(&tally->field_texts) +
		       tally->entries.nr * sizeof(struct tally_entry) +
		       tally->nr_slots * sizeof(*tally->slots) >=
	       TALLY_FULL_BYTES;
}

static struct late_name *tally__late_name(const struct tally *tally, s32 tid)
{
	s64 id = intern__find(&tally->late_names, &tid, sizeof(tid));

	return id < 0 ? NULL : intern__value(&tally->late_names, id);
}

void tally__name_thread(struct tally *tally, s32 tid, const char *comm)
{
	struct late_name *name = tally__late_name(tally, tid);

	if (name && !name->comm[0])
		snprintf(name->comm, sizeof(name->comm), "%s", comm);
}

const char *tally__comm(const struct tally *tally, s32 tid, const char *comm,
			char buf[TASK_COMM_LEN])
{
	const struct late_name *name;

	if (comm[0])
		return comm;
	name = tally__late_name(tally, tid);
	if (name && name->comm[0])
		return name->comm;
	snprintf(buf, TASK_COMM_LEN, ":%d", tid);
	return buf;
}
