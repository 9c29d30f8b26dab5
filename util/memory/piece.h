/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_PIECE_H
#define XTOP_MEMORY_PIECE_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/array.h"
#include "util/base/intern.h"

enum memory_detail {
	MEMORY_DETAIL_UNKNOWN,
	MEMORY_DETAIL_BACKGROUND,
	MEMORY_DETAIL_LIGHT,
	MEMORY_DETAIL_DETAILED,
	NR_MEMORY_DETAILS,
};

enum memory_total {
	MEMORY_RESIDENT,
	MEMORY_PEAK_RESIDENT,
	MEMORY_PRIVATE_FOOTPRINT,
	MEMORY_PROPORTIONAL,
	NR_MEMORY_TOTALS,
};

enum region_stat {
	REGION_PSS,
	REGION_PRIVATE_DIRTY,
	REGION_PRIVATE_CLEAN,
	REGION_SHARED_DIRTY,
	REGION_SHARED_CLEAN,
	REGION_SWAPPED,
	NR_REGION_STATS,
};

enum region_protection {
	REGION_EXEC = 1 << 0,
	REGION_WRITE = 1 << 1,
	REGION_READ = 1 << 2,
	REGION_MAY_SHARE = 1 << 7,
};

/* How a trace spells each of the above. An unknown level of detail is NULL. */
extern const char *const memory_detail_keys[NR_MEMORY_DETAILS];
extern const char *const memory_total_keys[NR_MEMORY_TOTALS];
extern const char *const region_stat_keys[NR_REGION_STATS];

struct memory_totals {
	u64 bytes[NR_MEMORY_TOTALS];
	unsigned int known; /* a bit for each */
};

struct memory_region {
	u64 start;
	u64 size;
	u64 stats[NR_REGION_STATS];
	const char *file;
	u32 protection;
};

struct memory_attr {
	const char *name;
	const char *units;
	const char *text; /* NULL for a scalar */
	u64 value;
};

/* The bit of a node's "flags". */
#define MEMORY_NODE_WEAK 1

/* An allocator, or a part of one, such as "malloc/partitions". */
struct memory_node {
	const char *name;
	const char *guid; /* may be NULL */
	u32 first_attr;
	u32 nr_attrs;
	u32 arrival; /* for whoever merges nodes */
	bool weak;   /* it counts only if it is also dumped without this mark */
};

/* The node @source owns, or merely keeps alive, the node @target. Both are guids. */
struct memory_edge {
	const char *source;
	const char *target;
	s32 importance;
	bool owns;
};

/* What is known of a process's memory: one event's share, or all of them together. */
struct memory_content {
	enum memory_detail detail;
	struct memory_totals totals;
	ARRAY(struct memory_region) regions;
	ARRAY(struct memory_node) nodes;
	ARRAY(struct memory_attr) attrs;
	ARRAY(struct memory_edge) edges;
};

/*
 * A part of one process's memory dump. A source fills it and uses it again for
 * the next. The texts of its content are kept in @strings, which belongs to
 * whoever takes the pieces, so they outlive it and equal texts are equal pointers.
 */
struct memory_piece {
	struct intern *strings;
	const char *dump_id;
	bool id_is_number;
	s64 pid;
	s64 time;
	struct memory_content content;
};

/* The lasting copy of @len bytes of @text, or NULL without memory. */
const char *memory_piece__string(struct memory_piece *piece, const char *text, size_t len);

void memory_totals__set(struct memory_totals *totals, enum memory_total total, u64 bytes);

static inline bool memory_totals__has(const struct memory_totals *totals, enum memory_total total)
{
	return totals->known & (1U << total);
}

/* Empties the content and keeps its room. */
void memory_content__clear(struct memory_content *content);
void memory_content__exit(struct memory_content *content);

/* The attribute @name of @node if that is a number of bytes, or NULL. */
const struct memory_attr *memory_content__bytes(const struct memory_content *content,
						const struct memory_node *node, const char *name);

#endif /* XTOP_MEMORY_PIECE_H */
