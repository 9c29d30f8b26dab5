/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_JIT_MAP_H
#define XTOP_SYMBOL_JIT_MAP_H

#include "util/base/intern.h"
#include "util/symbol/jit-code.h"

/*
 * A perf-PID.map file: lines of START SIZE NAME, to which a JIT compiler keeps
 * adding. Where entries overlap the later one wins, since code is moved and
 * replaced. A zeroed struct is an empty map. One thread at a time.
 */
struct jit_map {
	u64 since; /* the caller's to set: the time from which the lines read next count */
	u64 now;   /* likewise: the time at which those of a file that was rewritten end */

	struct jit_codes codes;
	struct intern strings; /* each name once, however often the file is rewritten */
	u64 inode;
	u64 offset;    /* of the first line not yet read */
	u64 tail_hash; /* of the bytes just before that */
};

/* A larger file is refused. */
#define JIT_MAP_SIZE_MAX ((u64)1 << 30)

/*
 * Reads what is new in @fd, or all of it if it is another file or has been rewritten.
 * Returns 1 if the map changed, 0 if not, or a negative errno. A @growing file
 * may end in half a line. Names that were handed out stay valid.
 */
int jit_map__update(struct jit_map *map, int fd, bool growing);

/* What was at @addr at @time. A line may be written late, so else the next there; or NULL. */
const struct jit_code *jit_map__code(const struct jit_map *map, u64 addr, u64 time);
void jit_map__exit(struct jit_map *map);

#endif /* XTOP_SYMBOL_JIT_MAP_H */
