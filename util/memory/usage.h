/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_USAGE_H
#define XTOP_MEMORY_USAGE_H

#include "util/memory/maps.h"

struct usage_entry {
	const char *key;
	s64 bytes; /* below zero where tracing claims more than there is */
};

/*
 * The headline figures of a dump, under the names and by the rules of Chromium's
 * Telemetry: allocator_NAME, allocated_objects_NAME, android_memtrack_NAME and
 * mmaps_NAME. Edges play no part. A zeroed struct is empty.
 */
struct memory_usage {
	ARRAY(struct usage_entry) entries; /* by key */
};

/*
 * Works out @usage from @content, whose nodes are merged and in byte order, and
 * @maps, which may be NULL. The keys go into @strings. Returns 0 or -ENOMEM.
 */
int memory_usage__roll_up(struct memory_usage *usage, const struct memory_content *content,
			  const struct memory_maps *maps, struct intern *strings);

/* Sorts the entries and adds up those of one key. */
void memory_usage__combine(struct memory_usage *usage);

/* The entry for @key, or NULL. */
struct usage_entry *memory_usage__find(const struct memory_usage *usage, const char *key);

void memory_usage__exit(struct memory_usage *usage);

/* Whether @name is in the tree of nodes that all processes share. */
bool memory_node__is_shared(const char *name);

#endif /* XTOP_MEMORY_USAGE_H */
