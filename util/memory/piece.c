// SPDX-License-Identifier: GPL-2.0
#include "util/memory/piece.h"

#include <string.h>

const char *const memory_detail_keys[NR_MEMORY_DETAILS] = {
	[MEMORY_DETAIL_BACKGROUND] = "background",
	[MEMORY_DETAIL_LIGHT] = "light",
	[MEMORY_DETAIL_DETAILED] = "detailed",
};

const char *const memory_total_keys[NR_MEMORY_TOTALS] = {
	[MEMORY_RESIDENT] = "resident_set_bytes",
	[MEMORY_PEAK_RESIDENT] = "peak_resident_set_bytes",
	[MEMORY_PRIVATE_FOOTPRINT] = "private_footprint_bytes",
	[MEMORY_PROPORTIONAL] = "proportional_set_bytes",
};

const char *const region_stat_keys[NR_REGION_STATS] = {
	[REGION_PSS] = "pss",	      [REGION_PRIVATE_DIRTY] = "pd", [REGION_PRIVATE_CLEAN] = "pc",
	[REGION_SHARED_DIRTY] = "sd", [REGION_SHARED_CLEAN] = "sc",  [REGION_SWAPPED] = "sw",
};

const char *memory_piece__string(struct memory_piece *piece, const char *text, size_t len)
{
	s64 id = intern__add(piece->strings, text, strnlen(text, len), NULL);

	return id < 0 ? NULL : intern__key(piece->strings, id);
}

void memory_totals__set(struct memory_totals *totals, enum memory_total total, u64 bytes)
{
	totals->bytes[total] = bytes;
	totals->known |= 1U << total;
}

void memory_content__clear(struct memory_content *content)
{
	content->detail = MEMORY_DETAIL_UNKNOWN;
	content->totals = (struct memory_totals){};
	content->regions.nr = 0;
	content->nodes.nr = 0;
	content->attrs.nr = 0;
	content->edges.nr = 0;
}

void memory_content__exit(struct memory_content *content)
{
	array__exit(&content->regions);
	array__exit(&content->nodes);
	array__exit(&content->attrs);
	array__exit(&content->edges);
}

const struct memory_attr *memory_content__bytes(const struct memory_content *content,
						const struct memory_node *node, const char *name)
{
	for (u32 i = 0; i < node->nr_attrs; i++) {
		const struct memory_attr *attr = &content->attrs.items[node->first_attr + i];

		if (attr->name[0] == name[0] && !strcmp(attr->name, name))
			return !attr->text && !strcmp(attr->units, "bytes") ? attr : NULL;
	}
	return NULL;
}
