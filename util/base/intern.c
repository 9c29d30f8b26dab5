// SPDX-License-Identifier: GPL-2.0
#include "util/base/intern.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/hash.h"
#include "util/base/slots.h"

/* Open addressing, at most half full. A probe touches an entry only when the hashes agree. */
struct intern_slot {
	u32 hash;
	u32 id_plus_1;
};

static struct intern_slot *intern__probe(const struct intern *table, const void *key, size_t size,
					 u32 hash)
{
	for (u32 i = hash;; i++) {
		struct intern_slot *slot = &table->slots[i & table->mask];
		u32 id = slot->id_plus_1 - 1;

		if (!slot->id_plus_1)
			return slot;
		if (slot->hash == hash && intern__key_size(table, id) == size &&
		    (!size || !memcmp(intern__key(table, id), key, size)))
			return slot;
	}
}

static int intern__grow(struct intern *table)
{
	u32 mask = table->slots ? table->mask * 2 + 1 : 15;
	struct intern_slot *slots;

	if (mask > INT32_MAX)
		return -ENOMEM;
	slots = slots__new((size_t)mask + 1, sizeof(*slots));
	if (!slots)
		return -ENOMEM;
	for (u32 old = 0; table->slots && old <= table->mask; old++) {
		u32 i = table->slots[old].hash;

		if (!table->slots[old].id_plus_1)
			continue;
		while (slots[i & mask].id_plus_1)
			i++;
		slots[i & mask] = table->slots[old];
	}
	free(table->slots);
	table->slots = slots;
	table->mask = mask;
	return 0;
}

static int intern__append(struct intern *table, const void *key, size_t size)
{
	struct intern_entry *entry;
	char *copy;

	if (size >= UINT32_MAX)
		return -ENOMEM;
	entry = arena__alloc(&table->arena, sizeof(*entry) + table->value_size + size + 1);
	if (!entry)
		return -ENOMEM;
	entry->key_size = size;
	memset(entry->data, 0, table->value_size);
	copy = (char *)entry->data + table->value_size;
	if (size)
		memcpy(copy, key, size);
	copy[size] = '\0';
	return array__push(&table->entries, entry);
}

s64 intern__add(struct intern *table, const void *key, size_t size, bool *added)
{
	u32 hash = hash__bytes(key, size);
	struct intern_slot *slot;

	if (unlikely(intern__nr(table) >= table->mask / 2) && intern__grow(table))
		return -ENOMEM;
	slot = intern__probe(table, key, size, hash);
	if (added)
		*added = !slot->id_plus_1;
	if (!slot->id_plus_1) {
		if (intern__append(table, key, size))
			return -ENOMEM;
		*slot = (struct intern_slot){ .hash = hash, .id_plus_1 = intern__nr(table) };
	}
	return slot->id_plus_1 - 1;
}

s64 intern__find(const struct intern *table, const void *key, size_t size)
{
	const struct intern_slot *slot;

	if (!table->slots)
		return -ENOENT;
	slot = intern__probe(table, key, size, hash__bytes(key, size));
	return slot->id_plus_1 ? (s64)slot->id_plus_1 - 1 : -ENOENT;
}

const char *intern__string(struct intern *table, const char *text)
{
	s64 id = intern__add(table, text, strlen(text), NULL);

	return id < 0 ? NULL : intern__key(table, id);
}

int intern__view(struct intern *view, const struct intern *table)
{
	*view = (struct intern){ .value_size = table->value_size };
	if (array__reserve(&view->entries, table->entries.nr + 1))
		return -ENOMEM;
	array__for_each(entry, &table->entries)
		view->entries.items[view->entries.nr++] = *entry;
	return 0;
}

size_t intern__memory(const struct intern *table)
{
	return table->arena.size + table->entries.cap * sizeof(void *) +
	       table->mask * sizeof(*table->slots);
}

void intern__exit(struct intern *table)
{
	free(table->slots);
	array__exit(&table->entries);
	arena__exit(&table->arena);
	*table = (struct intern){ .value_size = table->value_size };
}
