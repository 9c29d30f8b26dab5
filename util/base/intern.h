/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_INTERN_H
#define XTOP_BASE_INTERN_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/base/arena.h"
#include "util/base/array.h"

/*
 * A hash table that only grows: equal byte strings get equal ids, counted from
 * 0 in order of arrival. Each key may carry a value of fixed size, zeroed at
 * first. Keys and values are aligned to 8 and never move, and a NUL follows
 * each key. Padding inside a struct that serves as a key must be zeroed.
 *
 * A zeroed struct is an empty table without values. One thread at a time.
 */
struct intern {
	u32 value_size;
	u32 mask;
	struct intern_slot *slots;
	ARRAY(struct intern_entry *) entries;
	struct arena arena;
};

struct intern_entry {
	u32 key_size;
	u64 data[]; /* the value, then the key */
};

#define INTERN_INIT(value_type) ((struct intern){ .value_size = (sizeof(value_type) + 7) & ~7U })

/* Returns the id of @key, adding it if it is new, or -ENOMEM. @added may be NULL. */
s64 intern__add(struct intern *table, const void *key, size_t size, bool *added);

/* Returns the id of @key, or -ENOENT. */
s64 intern__find(const struct intern *table, const void *key, size_t size);

/* Returns the table's own copy of @text, so that equal texts are equal pointers, or NULL. */
const char *intern__string(struct intern *table, const char *text);

/*
 * Makes @view a table that holds what @table holds now, for reading by id alone.
 * Another thread may read it while @table grows. It must not outlast @table.
 */
int intern__view(struct intern *view, const struct intern *table);

/* Bytes of heap in use. */
size_t intern__memory(const struct intern *table);

/* Frees everything and leaves the table empty, ready for use. */
void intern__exit(struct intern *table);

static inline u32 intern__nr(const struct intern *table)
{
	return table->entries.nr;
}

static inline void *intern__value(const struct intern *table, u32 id)
{
	return table->entries.items[id]->data;
}

static inline const void *intern__key(const struct intern *table, u32 id)
{
	return (const char *)intern__value(table, id) + table->value_size;
}

static inline u32 intern__key_size(const struct intern *table, u32 id)
{
	return table->entries.items[id]->key_size;
}

/* The value of @key, which is added if it is new, or NULL. */
static inline void *intern__get(struct intern *table, const void *key, size_t size)
{
	s64 id = intern__add(table, key, size, NULL);

	return id < 0 ? NULL : intern__value(table, id);
}

#endif /* XTOP_BASE_INTERN_H */
