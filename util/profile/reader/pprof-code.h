/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_READER_PPROF_CODE_H
#define XTOP_PROFILE_READER_PPROF_CODE_H

#include "util/base/idmap.h"
#include "util/profile/reader/pprof-file.h"
#include "util/profile/reader/stack-reader.h"

/* Finds the items of a file by their ids, which nearly always count from 1, but need not. */
struct pprof_ids {
	u32 *dense; /* 1 + an index */
	size_t nr_dense;
	struct idmap sparse;
};

/* The index of the item with that @id, or -1. */
static inline s64 pprof_ids__find(const struct pprof_ids *ids, u64 id)
{
	return likely(id < ids->nr_dense) ? (s64)ids->dense[id] - 1 :
					    idmap__get_index(&ids->sparse, id);
}

/* The locations of a pprof file, as frames. One thread at a time. */
struct pprof_code {
	struct pprof_ids location_ids;
	ARRAY(struct pprof_location {
		u32 depth; /* more than 1 where functions were inlined */
		u32 first; /* the frame if there is one, else an index in inlined */
	}) locations;
	ARRAY(u32) inlined; /* frames, innermost first */
};

/*
 * Fills a zeroed @code, and adds its frames to those of @reader. Returns 0, -ENOMEM, or
 * -EBADMSG with a flaw in @file. Call pprof_code__exit() either way.
 */
int pprof_code__init(struct pprof_code *code, struct pprof_file *file,
		     const struct stack_reader *reader);
void pprof_code__exit(struct pprof_code *code);

#endif /* XTOP_PROFILE_READER_PPROF_CODE_H */
