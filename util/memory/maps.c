// SPDX-License-Identifier: GPL-2.0
#include "util/memory/maps.h"

#include <linux/kernel.h>
#include <linux/string.h>
#include <string.h>

const struct map_class_info map_classes[NR_MAP_CLASSES] = {
	[MAP_ALL] = { "Total", MAP_ALL },
	[MAP_ANDROID] = { "Android", MAP_ALL },
	[MAP_JAVA_RUNTIME] = { "Android/Java runtime", MAP_ANDROID },
	[MAP_JAVA_SPACES] = { "Android/Java runtime/Spaces", MAP_JAVA_RUNTIME },
	[MAP_JAVA_OTHERS] = { "Android/Java runtime/Others", MAP_JAVA_RUNTIME },
	[MAP_CURSOR] = { "Android/Cursor", MAP_ANDROID },
	[MAP_ASHMEM] = { "Android/Ashmem", MAP_ANDROID },
	[MAP_NATIVE_HEAP] = { "Native heap", MAP_ALL },
	[MAP_THREAD_STACK] = { "Stack", MAP_ALL },
	[MAP_FILES] = { "Files", MAP_ALL },
	[MAP_SHARED_MEMORY] = { "Shared memory", MAP_ALL },
	[MAP_DEVICES] = { "Devices", MAP_ALL },
	[MAP_GPU] = { "Devices/GPU", MAP_DEVICES },
	[MAP_DMA] = { "Devices/DMA", MAP_DEVICES },
	[MAP_DEVICE_OTHERS] = { "Devices/Others", MAP_DEVICES },
	[MAP_OTHERS] = { "Others", MAP_ALL },
};

/* The first rule that fits a region decides. Each of its parts is optional. */
static const struct map_rule {
	enum map_class class;
	bool is_private;
	/* How the name that Android's runtime gave the region starts. */
	const char *dalvik;
	const char *starts;
	const char *has;
	const char *ends;
} rules[] = {
	{ .class = MAP_JAVA_SPACES, .dalvik = "alloc space" },
	{ .class = MAP_JAVA_SPACES, .dalvik = "main space" },
	{ .class = MAP_JAVA_SPACES, .dalvik = "large object space" },
	{ .class = MAP_JAVA_SPACES, .dalvik = "free list large object space" },
	{ .class = MAP_JAVA_SPACES, .dalvik = "non moving space" },
	{ .class = MAP_JAVA_SPACES, .dalvik = "zygote space" },
	{ .class = MAP_JAVA_OTHERS, .dalvik = "" },
	{ .class = MAP_THREAD_STACK, .starts = "[anon:stack_and_tls:" },
	{ .class = MAP_THREAD_STACK, .starts = "[anon:thread signal stack" },
	{ .class = MAP_NATIVE_HEAP, .starts = "[heap]" },
	{ .class = MAP_NATIVE_HEAP, .starts = "[anon:" },
	{ .class = MAP_NATIVE_HEAP, .starts = "/dev/ashmem/libc malloc" },
	{ .class = MAP_NATIVE_HEAP, .starts = "/anon_hugepage", .is_private = true },
	{ .class = MAP_NATIVE_HEAP, .starts = "/dev/hugepages/", .is_private = true },
	{ .class = MAP_SHARED_MEMORY, .starts = "/dev/zero (deleted)" },
	{ .class = MAP_CURSOR, .starts = "/dev/ashmem", .has = "/CursorWindow" },
	{ .class = MAP_ASHMEM, .starts = "/dev/ashmem" },
	{ .class = MAP_THREAD_STACK, .starts = "[stack" },
	{ .class = MAP_FILES, .ends = ".so" },
	{ .class = MAP_FILES, .ends = ".so (deleted)" },
	{ .class = MAP_FILES, .has = ".so." },
	{ .class = MAP_FILES, .ends = ".jar" },
	{ .class = MAP_FILES, .ends = ".apk" },
	{ .class = MAP_FILES, .ends = ".ttf" },
	{ .class = MAP_FILES, .ends = ".odex" },
	{ .class = MAP_FILES, .ends = ".oat" },
	{ .class = MAP_FILES, .ends = ".art" },
	{ .class = MAP_FILES, .has = ".dex" },
	{ .class = MAP_SHARED_MEMORY, .starts = "[anon_shmem:" },
	{ .class = MAP_SHARED_MEMORY, .starts = "/anon_hugepage" },
	{ .class = MAP_SHARED_MEMORY, .starts = "/dev/hugepages/" },
	{ .class = MAP_SHARED_MEMORY, .starts = "/dev/shm/" },
	{ .class = MAP_SHARED_MEMORY, .starts = "/run/shm/" },
	{ .class = MAP_SHARED_MEMORY, .starts = "/SYSV" },
	{ .class = MAP_SHARED_MEMORY, .starts = "/memfd:" },
	{ .class = MAP_GPU, .starts = "/dev/nv" },
	{ .class = MAP_GPU, .starts = "/dev/mali" },
	{ .class = MAP_GPU, .starts = "/dev/kgsl" },
	{ .class = MAP_GPU, .starts = "/dev/dri/" },
	{ .class = MAP_DMA, .has = "anon_inode:dmabuf" },
	{ .class = MAP_DMA, .starts = "/dmabuf" },
	{ .class = MAP_DEVICE_OTHERS, .starts = "/dev/" },
};

/* Android's runtime names its maps in one of two ways, by version. */
static bool is_dalvik_map(const char *file, const char *name)
{
	static const char *const prefixes[] = { "/dev/ashmem/dalvik-", "[anon:dalvik-" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (strstarts(file, prefixes[i]))
			return strstarts(file + strlen(prefixes[i]), name);
	return false;
}

static bool map_rule__fits(const struct map_rule *rule, const char *file, size_t len)
{
	size_t tail = rule->ends ? strlen(rule->ends) : 0;

	return (!rule->starts || strstarts(file, rule->starts)) &&
	       (!rule->dalvik || is_dalvik_map(file, rule->dalvik)) &&
	       (!rule->has || strstr(file, rule->has)) &&
	       (!rule->ends || (len >= tail && !strcmp(file + len - tail, rule->ends)));
}

/* The narrowest class for a region that maps @file. */
static enum map_class map_class__of(const char *file, bool is_shared)
{
	size_t len = strlen(file);

	if (!len)
		return MAP_NATIVE_HEAP;
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (!(is_shared && rules[i].is_private) && map_rule__fits(&rules[i], file, len))
			return rules[i].class;
	return MAP_OTHERS;
}

static void memory_maps__add(struct memory_maps *maps, enum map_class class,
			     const struct memory_region *region, u64 regions)
{
	for (;; class = map_classes[class].parent) {
		struct map_sums *sums = &maps->classes[class];

		sums->regions += regions;
		sums->size += region->size;
		for (int i = 0; i < NR_REGION_STATS; i++)
			sums->stats[i] += region->stats[i];
		if (class == MAP_ALL)
			return;
	}
}

struct memory_maps *memory_maps__new(const struct memory_content *content, u64 overhead)
{
	struct memory_region discount = {
		.stats = { [REGION_PSS] = -overhead, [REGION_PRIVATE_DIRTY] = -overhead },
	};
	struct memory_maps *maps = calloc(1, sizeof(*maps));
	enum map_class class = map_class__of("", false);
	const char *file = "";
	bool was_shared = false;

	if (!maps)
		return NULL;
	array__for_each(region, &content->regions) {
		bool is_shared = region->protection & REGION_MAY_SHARE;

		if (region->file != file || is_shared != was_shared)
			class = map_class__of(region->file, is_shared);
		file = region->file;
		was_shared = is_shared;
		memory_maps__add(maps, class, region, 1);
	}
	memory_maps__add(maps, MAP_NATIVE_HEAP, &discount, 0);
	return maps;
}
