/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_FLAME_GRAPH_H
#define XTOP_PROFILE_WRITER_FLAME_GRAPH_H

#include <stdio.h>

#include "util/profile/profile.h"

/* A profile as a flame graph in HTML. These return 0 or -ENOMEM, and write errors stay in @out. */

/* A whole page. */
int flame_graph__write(const struct profile *profile, FILE *out);

/* The view of a page that the caller has begun with web_page__begin(). */
int flame_graph__write_view(const struct profile *profile, FILE *out);

#endif /* XTOP_PROFILE_WRITER_FLAME_GRAPH_H */
