/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_CALLTREE_TEXT_H
#define XTOP_PROFILE_WRITER_CALLTREE_TEXT_H

#include <stdio.h>

#include "util/profile/calltree.h"

/*
 * Draws @tree under a row of a table, as perf report does, with percentages of
 * @total and at most @branches at each fork, or all if that is 0. A tree that is
 * no more than one frame is not worth drawing, and is not.
 */
void calltree__print(const struct calltree *tree, u64 total, u32 branches, FILE *out);

#endif /* XTOP_PROFILE_WRITER_CALLTREE_TEXT_H */
