/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_TIMELINE_WRITER_H
#define XTOP_CHROME_TIMELINE_WRITER_H

#include <stdio.h>

#include "util/chrome/filter.h"
#include "util/base/health.h"
#include "util/output/format.h"

#define TIMELINE_FORMATS (FORMAT_TEXT | FORMAT_JSON | FORMATS_OF_STACKS)
#define TIMELINE_DEFAULT_ROWS 20

/* What to show of a finished timeline. It is only read, so several threads may write it at once. */
struct timeline_view {
	const struct timeline *timeline;
	const struct health *health;
	struct timeline_filter filter;
	size_t max_rows; /* of each table of slices; 0 is all */
};

/* Writes one of TIMELINE_FORMATS. Write errors stay in @out, for its owner to report. */
int timeline_view__write(const struct timeline_view *view, enum format format, FILE *out,
			 struct notes *notes, struct error *err);

#endif /* XTOP_CHROME_TIMELINE_WRITER_H */
