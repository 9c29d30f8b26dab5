/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_JIT_CODE_H
#define XTOP_SYMBOL_JIT_CODE_H

#include <linux/types.h>

#include "util/base/array.h"
#include "util/base/idmap.h"

#define JIT_FOREVER (~0ULL)
/* A time after all that has happened. */
#define JIT_LATEST (JIT_FOREVER - 1)

/* One function at one address. It hides what was there before, from @since on. */
struct jit_code {
	u64 start;
	u64 size;
	u64 since;
	u64 until;
	const char *name; /* borrowed */
	u32 first_line;	  /* in its jitdump */
	u32 nr_lines;
};

/*
 * What a JIT compiler has put where, and when. Adding and finding may alternate. A zeroed
 * struct is empty. One thread at a time. A pointer to a code lasts until the next is added.
 */
struct jit_codes {
	ARRAY(struct jit_code) all; /* oldest first */
	ARRAY(struct jit_place) places;
	struct idmap cells;
	u64 orders; /* a bit for each power of two that sizes were rounded down to */
};

/* A code is never older than the one before. An empty one is ignored. Returns 0 or -ENOMEM. */
int jit_codes__add(struct jit_codes *codes, struct jit_code code);

/* The newest code with just this start and size, or NULL. */
struct jit_code *jit_codes__last_at(const struct jit_codes *codes, u64 start, u64 size);

/* The code that was at @addr at @time, or NULL. */
const struct jit_code *jit_codes__find(const struct jit_codes *codes, u64 addr, u64 time);

/* The code that was at @addr when it was next known to hold any after @time, or NULL. */
const struct jit_code *jit_codes__find_next(const struct jit_codes *codes, u64 addr, u64 time);

/* Whether @code took the very place of a function of another name, and no time tells when. */
bool jit_codes__is_contested(const struct jit_codes *codes, const struct jit_code *code);

/* The last moment before a code is next added after @time, or JIT_LATEST. */
u64 jit_codes__same_until(const struct jit_codes *codes, u64 time);
void jit_codes__exit(struct jit_codes *codes);

#endif /* XTOP_SYMBOL_JIT_CODE_H */
