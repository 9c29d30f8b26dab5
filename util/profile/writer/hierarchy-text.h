/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_HIERARCHY_TEXT_H
#define XTOP_PROFILE_WRITER_HIERARCHY_TEXT_H

#include <stdio.h>

#include "util/profile/writer/hists-writer.h"

/*
 * Prints the headings and the rows as perf report --hierarchy does. The style's
 * limits count for the lines of every level. @trees has one for each row, or NULL
 * in its place. Returns 0 or -ENOMEM.
 */
int hierarchy_text__print(const struct hists_view *view, const struct hists_style *style,
			  struct calltree *const *trees, FILE *out);

#endif /* XTOP_PROFILE_WRITER_HIERARCHY_TEXT_H */
