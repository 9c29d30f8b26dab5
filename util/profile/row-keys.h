/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_ROW_KEYS_H
#define XTOP_PROFILE_ROW_KEYS_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/profile/hists.h"
#include "util/base/intern.h"

/*
 * Decides which row a frame counts in. A row has two halves: its "owner" is what
 * the sort keys keep of the sample's origin, and its "place" what they keep of
 * the frame. Each half is numbered from 0 for good. One thread at a time.
 */
struct row_keys {
	struct sort_order sort;
	struct frames *frames;
	struct intern owners; /* struct origin -> the cells of its fields */
	struct intern places; /* struct place */
	ARRAY(u32) by_frame;  /* places, or ROW_KEY_NONE */
	const regex_t *parent;
	ARRAY(bool) is_parent; /* by frame */
	bool names_all;	       /* even what is in no row needs its symbol */
	/* The names to keep, with commas between. NULL keeps all. */
	const char *comms;
	const char *dsos;
	const char *symbols;
	const char *symbol_part;
	const struct idmap *pids, *tids;
};

struct place {
	const char *dso;
	const char *sym;
	const char *srcline;
	const char *srcfile;
	const char *symoff;
	unsigned long kernel; /* a symbol's [k] is part of its cell; a word, as this is hashed */
};

/* In place of a half, for what the filters leave out. */
#define ROW_KEY_NONE 0xffffffffU
/* In place of an owner, for all of them together. */
#define ROW_KEY_POOLED 0xfffffffeU

/* It borrows @frames, and the lists of names in @options. */
void row_keys__init(struct row_keys *keys, const struct hists_options *options,
		    struct frames *frames);
void row_keys__exit(struct row_keys *keys);

/* Whether the filters keep the object called @dso, and whether its rows depend on its symbols. */
bool row_keys__keeps_dso(const struct row_keys *keys, const char *dso);
bool row_keys__needs_symbols(const struct row_keys *keys, const char *dso);

/* The owner of @origin, whose strings are the frames' own, or -ENOMEM. */
s64 row_keys__owner(struct row_keys *keys, const struct origin *origin);

/* Brings by_frame up to date with the frames. Returns 0 or -ENOMEM. */
int row_keys__place_new_frames(struct row_keys *keys);

/* The innermost function of @sample, whose frames are placed, that is a parent; or NULL. */
const char *row_keys__parent(const struct row_keys *keys, const struct profile_sample *sample);

static inline u64 row_keys__id(u32 owner, u32 place)
{
	return (u64)owner << 32 | place;
}

/* Fills in the keys of @row from its id. */
void row_keys__describe(const struct row_keys *keys, struct hists_row *row);

#endif /* XTOP_PROFILE_ROW_KEYS_H */
