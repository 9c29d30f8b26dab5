/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_FOOTING_H
#define XTOP_PERF_LIVE_FOOTING_H

#include "util/perf/live/counters.h"

/*
 * An event on a thread takes a descriptor for each CPU, so many threads on many CPUs can
 * need more than a process may have. This chooses how a group of events gets by.
 */
struct footing {
	bool on_cpus;	     /* it is opened for whole CPUs, whatever the target */
	bool hosts_tracking; /* its first event also tracks tasks and maps */
	bool may_resize;     /* there is room for one event of each size of copy */
};

/* For the group of @kind, which has been added to @counters, and is opened along with @kinds. */
struct footing footing__choose(const struct counters *counters, enum ring_kind kind,
			       unsigned int kinds, const struct target *target);

#endif /* XTOP_PERF_LIVE_FOOTING_H */
