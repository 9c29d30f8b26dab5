/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_DLFILTER_TAP_H
#define XTOP_DLFILTER_TAP_H

#include "util/base/input.h"
#include "util/perf/data/perf-data.h"

/*
 * A second way into the recording that perf script reads, for all that it does not
 * hand to a filter: formats, switch records, maps and user stacks. A file is found
 * among perf's descriptors. A pipe is led through a thread of ours, which copies
 * it to an unlinked file on its way to perf. Only perf's thread may call.
 */
struct tap;

/* For start(), when perf has read the header and no more. @name is its guess at the file's. */
struct tap *tap__new(const char *name, struct error *err);
void tap__delete(struct tap *tap);

bool tap__is_pipe(const struct tap *tap);

/* Opens the recording anew. Of a pipe, it has at least what perf has read. */
struct input *tap__open(const struct tap *tap, struct error *err);

/* Lets the rest of a pipe pass without a copy. */
void tap__stop_copying(struct tap *tap);

/* What a recording says before its first sample. */
struct preamble {
	const struct evlist *evlist;
	const char *name;
	bool has_samples;
	struct input *in;
	struct perf_data *data;
};

/* Even after a failure, @preamble is to be ended. */
int preamble__read(struct preamble *preamble, const struct tap *tap, struct error *err);
void preamble__exit(struct preamble *preamble);

#endif /* XTOP_DLFILTER_TAP_H */
