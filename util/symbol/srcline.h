/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_SRCLINE_H
#define XTOP_SYMBOL_SRCLINE_H

#include <limits.h>

#include "util/symbol/dso.h"

/* More inlined calls than this at one address are left out, from the outermost on. */
#define INLINE_DEPTH_MAX 64

struct srcline {
	char text[2 * NAME_MAX + 32];
};

/*
 * Spells the first of the @nr @lines of dso__lines() as FILE:LINE. A line of a system's or
 * a language's library is followed by " in FILE:LINE" of the program's own code that it was
 * inlined into. Returns NULL if the line is not known.
 */
const char *srcline__spell(struct srcline *buf, const struct source_line *lines, int nr);

#endif /* XTOP_SYMBOL_SRCLINE_H */
