/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_MAPS_H
#define XTOP_MEMORY_MAPS_H

#include "util/memory/piece.h"

/* The classes of memory map. They form a tree, here in the order of a walk from its root. */
enum map_class {
	MAP_ALL,
	MAP_ANDROID,
	MAP_JAVA_RUNTIME,
	MAP_JAVA_SPACES,
	MAP_JAVA_OTHERS,
	MAP_CURSOR,
	MAP_ASHMEM,
	MAP_NATIVE_HEAP,
	MAP_THREAD_STACK,
	MAP_FILES,
	MAP_SHARED_MEMORY,
	MAP_DEVICES,
	MAP_GPU,
	MAP_DMA,
	MAP_DEVICE_OTHERS,
	MAP_OTHERS,
	NR_MAP_CLASSES,
};

struct map_class_info {
	const char *path; /* such as "Devices/GPU" */
	enum map_class parent;
};

extern const struct map_class_info map_classes[NR_MAP_CLASSES];

struct map_sums {
	u64 regions;
	u64 size;
	s64 stats[NR_REGION_STATS];
};

/* A process's regions, summed up by class. Each class includes those below it. */
struct memory_maps {
	struct map_sums classes[NR_MAP_CLASSES];
};

/* Takes @overhead off the native heap, as private dirty memory. The caller frees the result. */
struct memory_maps *memory_maps__new(const struct memory_content *content, u64 overhead);

#endif /* XTOP_MEMORY_MAPS_H */
