// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/rule-cache.h"

#include <stdlib.h>

#define SLOTS_MIN 64
/* As many as rule_table__home() has bits for. */
#define SLOTS_MAX (1U << 28)

static void rule_table__add(struct rule_table *table, u64 addr, const struct rule *rule)
{
	u32 i = rule_table__home(table, addr);

	while (atomic_load_explicit(&table->slots[i].rule, memory_order_relaxed))
		i = (i + 1) & table->mask;
	table->slots[i].addr = addr;
	atomic_store_explicit(&table->slots[i].rule, rule, memory_order_release);
	table->nr++;
}

static struct rule_table *rule_table__grow(struct rule_table *old)
{
	u32 size = old ? 2 * (old->mask + 1) : SLOTS_MIN;
	struct rule_table *table =
		size <= SLOTS_MAX ? calloc(1, sizeof(*table) + size * sizeof(struct rule_slot)) :
				    NULL;

	if (!table)
		return NULL;
	table->outgrown = old;
	table->mask = size - 1;
	for (u32 i = 0; old && i <= old->mask; i++)
		if (old->slots[i].rule)
			rule_table__add(table, old->slots[i].addr, old->slots[i].rule);
	return table;
}

void rule_cache__add(struct rule_cache *cache, u64 addr, const struct rule *rule)
{
	struct rule_table *table = cache->table;

	if (!table || table->nr > table->mask / 2) {
		table = rule_table__grow(table);
		if (!table)
			return;
		cache->table = table;
	}
	rule_table__add(table, addr, rule);
}

void rule_cache__exit(struct rule_cache *cache)
{
	for (struct rule_table *table = cache->table, *next; table; table = next) {
		next = table->outgrown;
		free(table);
	}
}
