/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_WRITTEN_FORMATS_H
#define XTOP_PERF_DATA_WRITTEN_FORMATS_H

#include "util/base/bytes.h"
#include "util/perf/data/writer.h"

/* What tracefs says of the tracepoints in a recording that is being written. Zero it first. */
struct written_formats {
	char **texts; /* by event; NULL for one that is no tracepoint */
	size_t nr;
	char *header_page, *header_event; /* NULL without any tracepoint */
};

/* Call written_formats__exit() either way. */
int written_formats__load(struct written_formats *formats, const struct written_events *events,
			  struct error *err);
void written_formats__exit(struct written_formats *formats);

/* Appends perf's tracing data, which util/event/tracing-data.h reads, if there are tracepoints. */
void written_formats__put(const struct written_formats *formats,
			  const struct written_events *events, struct bytes *b);

#endif /* XTOP_PERF_DATA_WRITTEN_FORMATS_H */
