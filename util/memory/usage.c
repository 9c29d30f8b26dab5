// SPDX-License-Identifier: GPL-2.0
#include "util/memory/usage.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#define SHARED_ROOT "global"

static const struct {
	const char *attr;
	const char *prefix;
} node_keys[] = {
	{ "size", "allocator_" },
	{ "allocated_objects_size", "allocated_objects_" },
	{ "memtrack_pss", "" },
};

static const struct {
	const char *key;
	enum map_class class;
	enum region_stat stat;
} map_keys[] = {
	{ "mmaps_overall_pss", MAP_ALL, REGION_PSS },
	{ "mmaps_private_dirty", MAP_ALL, REGION_PRIVATE_DIRTY },
	{ "mmaps_native_heap", MAP_NATIVE_HEAP, REGION_PSS },
	{ "mmaps_java_heap", MAP_JAVA_SPACES, REGION_PSS },
	{ "mmaps_ashmem", MAP_ASHMEM, REGION_PSS },
};

/* What follows @parent and a slash in @name, or NULL. */
static const char *below(const char *name, const char *parent)
{
	size_t len = strlen(parent);

	return !strncmp(name, parent, len) && name[len] == '/' ? name + len + 1 : NULL;
}

bool memory_node__is_shared(const char *name)
{
	return !strcmp(name, SHARED_ROOT) || below(name, SHARED_ROOT);
}

/* A node counts for its allocator, except that each of Android's GPU trackers stands alone. */
static const char *key_of_node(const char *prefix, const char *name, struct intern *strings)
{
	const char *tracker = below(name, "gpu/android_memtrack"), *key;
	char *text;
	int len;

	if (tracker && !strchr(tracker, '/'))
		len = asprintf(&text, "%sandroid_memtrack_%s", prefix, tracker);
	else
		len = asprintf(&text, "%s%.*s", prefix, (int)strcspn(name, "/"), name);
	if (len < 0)
		return NULL;
	key = intern__string(strings, text);
	free(text);
	return key;
}

static int memory_usage__add_node(struct memory_usage *usage, const struct memory_content *content,
				  const struct memory_node *node, struct intern *strings)
{
	for (size_t i = 0; i < ARRAY_SIZE(node_keys); i++) {
		const struct memory_attr *attr = memory_content__bytes(content, node,
								       node_keys[i].attr);
		const char *key;

		if (!attr)
			continue;
		key = key_of_node(node_keys[i].prefix, node->name, strings);
		if (!key || array__push(&usage->entries, (struct usage_entry){ key, attr->value }))
			return -ENOMEM;
	}
	return 0;
}

int memory_usage__roll_up(struct memory_usage *usage, const struct memory_content *content,
			  const struct memory_maps *maps, struct intern *strings)
{
	struct usage_entry *heap, *tracing;
	const char *sized = NULL; /* the last node taken, if its size stands for all below it */

	array__for_each(node, &content->nodes) {
		if (memory_node__is_shared(node->name) || (sized && below(node->name, sized)))
			continue;
		sized = memory_content__bytes(content, node, "size") ? node->name : NULL;
		if (memory_usage__add_node(usage, content, node, strings))
			return -ENOMEM;
	}
	for (size_t i = 0; maps && i < ARRAY_SIZE(map_keys); i++) {
		s64 bytes = maps->classes[map_keys[i].class].stats[map_keys[i].stat];

		if (array__push(&usage->entries, (struct usage_entry){ map_keys[i].key, bytes }))
			return -ENOMEM;
	}
	memory_usage__combine(usage);

	heap = memory_usage__find(usage, "allocator_malloc");
	tracing = memory_usage__find(usage, "allocator_tracing");
	if (heap && tracing)
		heap->bytes -= (u64)tracing->bytes;
	return 0;
}

static int compare_entries(const void *a, const void *b)
{
	const struct usage_entry *x = a, *y = b;

	return strcmp(x->key, y->key);
}

void memory_usage__combine(struct memory_usage *usage)
{
	struct usage_entry *entries = usage->entries.items;
	size_t nr = 0;

	array__sort(&usage->entries, compare_entries);
	array__for_each(entry, &usage->entries) {
		if (nr && !compare_entries(&entries[nr - 1], entry))
			entries[nr - 1].bytes += (u64)entry->bytes;
		else
			entries[nr++] = *entry;
	}
	usage->entries.nr = nr;
}

struct usage_entry *memory_usage__find(const struct memory_usage *usage, const char *key)
{
	struct usage_entry wanted = { .key = key };

	if (!usage->entries.nr)
		return NULL;
	return bsearch(&wanted, usage->entries.items, usage->entries.nr, sizeof(wanted),
		       compare_entries);
}

void memory_usage__exit(struct memory_usage *usage)
{
	array__exit(&usage->entries);
}
