/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_CALLTREE_TEXT_H
#define XTOP_PROFILE_WRITER_CALLTREE_TEXT_H

#include <stdio.h>

#include "util/profile/calltree.h"

/*
 * Draws @tree under a row of a table, as perf report does, with percentages of
 * @total. A tree that is no more than one frame is not worth drawing, and is not.
 */
void calltree__print(const struct calltree *tree, u64 total, FILE *out);

#endif /* XTOP_PROFILE_WRITER_CALLTREE_TEXT_H */
