/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_SWAP_H
#define XTOP_PERF_DATA_SWAP_H

#include "util/event/sample.h"

/* Turns what a machine of the other byte order wrote into ours, in place. */

void perf_event_attr__swap(struct perf_event_attr *attr);

/*
 * Swaps the body of a kernel record whose header has been swapped. The raw data
 * of a tracepoint stays as it is, since its format knows its byte order.
 */
void perf_event__swap_body(union perf_event *record, const struct evlist *evlist);

#endif /* XTOP_PERF_DATA_SWAP_H */
