/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_DIFF_WRITER_H
#define XTOP_PROFILE_DIFF_WRITER_H

#include <stdio.h>

#include "util/base/text.h"
#include "util/output/format.h"
#include "util/profile/diff/diff.h"

/*
 * Writes a concluded @diff as text, JSON or, if it keeps stacks, HTML. @entries is the most
 * rows, or 0 for the format's default. Returns 0 or -ENOMEM, and write errors stay in @out.
 */
int diff__write(const struct diff *diff, enum format format, u32 entries, FILE *out);

/* A change as a percentage of the old weight, such as "+12.5%"; or "new" or "gone". */
struct quantity diff_change__percent(const struct diff_change *change);

/* What --normalize calls it. NULL past the last. */
const char *diff_normalize__name(unsigned int normalize);

#endif /* XTOP_PROFILE_DIFF_WRITER_H */
