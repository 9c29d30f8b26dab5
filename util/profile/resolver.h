/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_RESOLVER_H
#define XTOP_PROFILE_RESOLVER_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/profile/late-objects.h"
#include "util/profile/profile.h"
#include "util/base/array.h"
#include "util/base/idmap.h"
#include "util/machine/stack-table.h"

struct row_keys;

/*
 * Gives the stacks of one table their names, looking up each distinct location
 * at most once, and without lines each function once a page. Set the fields
 * above the gap and zero the rest. The table must not grow meanwhile.
 * It reads files, so it does not belong on the processing thread.
 */
struct resolver {
	const struct stack_table *stacks;
	struct frames *frames;
	enum resolver_lines lines;
	bool inlines;
	const struct row_keys *rows; /* if set, only what these rows need is named */
	struct late_objects *late;   /* if set, locations in slow objects get placeholders */

	struct page_names **pages; /* by id; NULL until a location there is looked up */
	struct idmap others;	   /* location -> its names, where its cell has others */
	struct named *recent;	   /* frames by the address of their function's name */
	ARRAY(u32) inlined;	   /* for locations with several frames: how many, and then those */
};

/* Whether the filters of @rows keep an object in stack @id, or in its leaf alone. No I/O. */
bool resolver__reaches(const struct resolver *resolver, u64 id, const struct row_keys *rows,
		       bool callers);

/* Looks up the symbol of the leaf of stack @id, so that its object says now if it lacks one. */
void resolver__try_leaf(const struct resolver *resolver, u64 id);

/* Fills @frames, leaf first, and returns how many: at least one. Or returns -ENOMEM. */
int resolver__stack(struct resolver *resolver, u64 id, u32 frames[PROFILE_DEPTH_MAX]);

/*
 * Copies the @depth frames of @stack, with names for the placeholders that are due. It needs
 * only the frames and the late objects, and returns as resolver__stack() does.
 */
int resolver__rename(struct resolver *resolver, const u32 *stack, u32 depth,
		     u32 frames[PROFILE_DEPTH_MAX]);
void resolver__exit(struct resolver *resolver);

#endif /* XTOP_PROFILE_RESOLVER_H */
