/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_CALLTREE_TEXT_H
#define XTOP_PROFILE_WRITER_CALLTREE_TEXT_H

#include <stdio.h>

#include "util/profile/calltree.h"

/* What perf's -g says of the look of a tree. A plain value. */
struct calltree_style {
	enum {
		CALLTREE_GRAPH,
		CALLTREE_FRACTAL, /* shares, and the limit, are of the fork above */
		CALLTREE_FLAT,	  /* each whole path, with a frame on each line */
		CALLTREE_FOLDED,  /* each whole path on one line */
	} layout;
	enum {
		CALLTREE_PERCENT,
		CALLTREE_PERIOD,
		CALLTREE_COUNT,
	} value;
	enum calltree_key key;
	u32 branches;	       /* the most at one fork, or the most paths; 0 is all */
	double limit;	       /* the percentage below which they are left out */
	const char *separator; /* between the frames of a folded path; NULL is a semicolon */
};

static inline bool calltree_style__lists_paths(const struct calltree_style *style)
{
	return style->layout == CALLTREE_FLAT || style->layout == CALLTREE_FOLDED;
}

/*
 * Draws @tree under a row of a table, as perf report does, with percentages of @total, or
 * periods that have so many @decimals.
 * A graph of no more than one frame is not worth drawing, and is not. Returns 0 or -ENOMEM.
 */
int calltree__print(const struct calltree *tree, u64 total, u8 decimals,
		    const struct calltree_style *style, FILE *out);

#endif /* XTOP_PROFILE_WRITER_CALLTREE_TEXT_H */
