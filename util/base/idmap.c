// SPDX-License-Identifier: GPL-2.0
#include "util/base/idmap.h"

#include <errno.h>
#include <stdlib.h>

#include "util/base/slots.h"

static int idmap__grow(struct idmap *map)
{
	struct idmap bigger = { .mask = map->slots ? map->mask * 2 + 1 : 15, .nr = map->nr };

	bigger.slots = slots__new(bigger.mask + 1, sizeof(*bigger.slots));
	if (!bigger.slots)
		return -ENOMEM;
	idmap__for_each(slot, map)
		*idmap__probe(&bigger, slot->key) = *slot;
	free(map->slots);
	*map = bigger;
	return 0;
}

int idmap__set(struct idmap *map, u64 key, void *value)
{
	struct idmap_slot *slot;

	if ((!map->slots || map->nr >= map->mask / 2) && idmap__grow(map))
		return -ENOMEM;
	slot = idmap__probe(map, key);
	map->nr += !slot->value;
	*slot = (struct idmap_slot){ .key = key, .value = value };
	return 0;
}

void *idmap__remove(struct idmap *map, u64 key)
{
	void *value = idmap__get(map, key);
	size_t hole;

	if (!value)
		return NULL;
	/* Pull back each later entry of the run that the hole would cut off from its home. */
	hole = idmap__probe(map, key) - map->slots;
	for (size_t i = (hole + 1) & map->mask; map->slots[i].value; i = (i + 1) & map->mask) {
		size_t home = idmap__home(map, map->slots[i].key);

		if (((i - home) & map->mask) >= ((i - hole) & map->mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = NULL;
	map->nr--;
	return value;
}

void idmap__exit(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){};
}

struct idmap_slot *idmap__next(const struct idmap *map, struct idmap_slot *slot)
{
	if (!map->slots)
		return NULL;
	for (size_t i = slot ? slot - map->slots + 1 : 0; i <= map->mask; i++)
		if (map->slots[i].value)
			return &map->slots[i];
	return NULL;
}
