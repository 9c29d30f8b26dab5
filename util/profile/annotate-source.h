/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_ANNOTATE_SOURCE_H
#define XTOP_PROFILE_ANNOTATE_SOURCE_H

#include <linux/types.h>
#include <sys/types.h>

#include "util/base/intern.h"

/* Source files, each read when first asked for. One thread at a time. */
struct sources {
	struct intern files;
	uid_t author; /* who named the files: only what they can read is read */
	u64 built;    /* when the program was, on the wall clock; or 0 */
};

/* Stands for each line of a file that may no longer be what was compiled. */
#define SOURCE_EDITED "(the file is newer than the program)"

/* Larger files are not read. */
#define SOURCE_SIZE_MAX (32 << 20)

void sources__init(struct sources *sources);
void sources__exit(struct sources *sources);

/*
 * Line @line of @path, counted from 1, without its indentation and with spaces
 * for tabs. Returns NULL if there is none, or no such regular file.
 */
const char *sources__line(struct sources *sources, const char *path, u32 line);

#endif /* XTOP_PROFILE_ANNOTATE_SOURCE_H */
