/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_SIZES_H
#define XTOP_MEMORY_SIZES_H

#include "util/memory/tree.h"

/* Works out every size and effective size of a linked and ordered tree. Returns 0 or -ENOMEM. */
int memory_tree__measure(struct memory_tree *tree);

#endif /* XTOP_MEMORY_SIZES_H */
