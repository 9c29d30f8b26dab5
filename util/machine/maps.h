/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_MAPS_H
#define XTOP_MACHINE_MAPS_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/reach.h"

struct dso;

/* A range of addresses and the object behind it. */
struct map {
	u64 start;
	u64 end;
	u64 offset;	 /* what start is to the dso */
	struct dso *dso; /* a counted reference */
	bool pinned;	 /* it has been hit, and in user space dso__pin() has been called for it */
};

/* The processing thread alone sets the flag, also while others search the maps. */
static inline bool map__is_pinned(const struct map *map)
{
	return __atomic_load_n(&map->pinned, __ATOMIC_ACQUIRE);
}

static inline void map__set_pinned(struct map *map)
{
	__atomic_store_n(&map->pinned, true, __ATOMIC_RELEASE);
}

/* The address that dso__symbol() takes for @ip. */
static inline u64 map__dso_addr(const struct map *map, u64 ip)
{
	return ip - map->start + map->offset;
}

/*
 * An address space: maps that do not overlap. A forked child shares with its parent
 * all that neither has changed. NULL is an empty one. Processing thread only.
 */
struct maps;

struct maps *maps__get(struct maps *maps);
void maps__put(struct maps *maps);

/*
 * Makes @map the meaning of its range in *@owner, which is first replaced if it is
 * shared and then takes @generation. It takes a reference to the map's dso; with
 * no dso, the range is unmapped. Returns 0 or -ENOMEM.
 */
int maps__replace(struct maps **owner, const struct map *map, u64 generation);

struct map *maps__find(struct maps *maps, u64 ip);

/* The same for any thread, as long as the processing thread holds a reference for it. */
const struct map *maps__search(const struct maps *maps, u64 ip);

/* The last map that starts at or below @address, or NULL. */
const struct map *maps__find_below(const struct maps *maps, u64 address);

/* Narrows @reach to the map, or the gap, that @ip lies in. */
void maps__reach(const struct maps *maps, u64 ip, struct reach *reach);

/* Address spaces of the same generation are the same. */
u64 maps__generation(const struct maps *maps);

#endif /* XTOP_MACHINE_MAPS_H */
