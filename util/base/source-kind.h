/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_SOURCE_KIND_H
#define XTOP_BASE_SOURCE_KIND_H

#include "util/base/error.h"
#include "util/base/input.h"

/* The kinds of recording that xtop reads, as bits. */
enum source_kind {
	SOURCE_PERF_DATA = 1 << 0,
	SOURCE_TRACE_DAT = 1 << 1,
	SOURCE_GO_TRACE = 1 << 2,
	SOURCE_CHROME_TRACE = 1 << 3,
	SOURCE_PPROF = 1 << 4,
	SOURCE_FOLDED = 1 << 5,
};

/* The kinds that hold only weights by named stack, and no events. */
#define SOURCES_OF_STACKS (SOURCE_PPROF | SOURCE_FOLDED)

/*
 * Tells the kind of @in from its first bytes, which stay unread. Returns it if
 * it is among @accepted. Otherwise it fails, saying what the file is and which
 * command reads it.
 */
int source_kind__detect(struct input *in, unsigned int accepted, struct error *err);

#endif /* XTOP_BASE_SOURCE_KIND_H */
