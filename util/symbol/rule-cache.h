/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_RULE_CACHE_H
#define XTOP_SYMBOL_RULE_CACHE_H

#include <linux/types.h>
#include <stdatomic.h>
#include <stddef.h>

#include "util/base/hash.h"

struct rule;

/*
 * Unwind rules by address. Any thread may look up, without a lock, while one adds: a slot is
 * written once, and a table that has been outgrown stays until the end. A zeroed cache is empty.
 */
struct rule_cache {
	struct rule_table *_Atomic table;
};

struct rule_table {
	struct rule_table *outgrown;
	u32 mask;
	u32 nr;
	struct rule_slot {
		u64 addr;
		const struct rule *_Atomic rule;
	} slots[];
};

static inline u32 rule_table__home(const struct rule_table *table, u64 addr)
{
	return addr * HASH_ODD_A >> 36 & table->mask;
}

/* The rule at @addr, or NULL. */
static inline const struct rule *rule_cache__find(const struct rule_cache *cache, u64 addr)
{
	const struct rule_table *table = atomic_load_explicit(&cache->table, memory_order_acquire);

	if (!table)
		return NULL;
	for (u32 i = rule_table__home(table, addr);; i = (i + 1) & table->mask) {
		const struct rule *rule = atomic_load_explicit(&table->slots[i].rule,
							       memory_order_acquire);

		if (!rule || table->slots[i].addr == addr)
			return rule;
	}
}

/* @addr is not there yet. Without memory it stays so. */
void rule_cache__add(struct rule_cache *cache, u64 addr, const struct rule *rule);
void rule_cache__exit(struct rule_cache *cache);

#endif /* XTOP_SYMBOL_RULE_CACHE_H */
