/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_OFF_CPU_H
#define XTOP_EVENT_OFF_CPU_H

#include <string.h>

#include "util/event/sample.h"

/* The samples of perf record --off-cpu, whose period is the length of a wait. */

/* Totals that perf adds at the end have times from here on, only so that they sort last. */
#define OFF_CPU_TOTALS_TIME (~0ULL << 32)

static inline bool evsel__is_off_cpu(const struct evsel *evsel)
{
	return evsel->attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
	       evsel->attr.type == PERF_TYPE_SOFTWARE && !strcmp(evsel->name, "offcpu-time");
}

/*
 * A BPF program writes the sample while another task runs, so the thread, period, call
 * chain and cgroup are in its raw data. This moves them to their places, with the chain
 * in @words, which has room for all of the raw data. Returns 0 or -EBADMSG.
 */
int off_cpu__unpack(struct perf_sample *sample, u64 *words);

#endif /* XTOP_EVENT_OFF_CPU_H */
