/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_ROW_TREES_H
#define XTOP_PROFILE_ROW_TREES_H

#include "util/profile/row-keys.h"

/* The work of hists__calltrees(), on the stacks in @profile, whose rows @keys decides. */
int row_trees__build(struct row_keys *keys, const struct profile *profile,
		     const struct hists_trees *which, const struct hists_row *rows, size_t nr,
		     struct calltree **trees);

#endif /* XTOP_PROFILE_ROW_TREES_H */
