/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_CORE_PMUS_H
#define XTOP_PERF_LIVE_CORE_PMUS_H

#include <linux/perf_event.h>

#include "util/base/array.h"
#include "util/target/cpus.h"

/*
 * The PMUs of a machine with several kinds of core, each of which serves some of
 * the CPUs. Events are opened for one CPU at a time, so a generic one such as
 * cycles goes to whichever PMU that CPU has, and stays one event in the profile.
 */
struct core_pmu {
	u32 type;
	struct cpus cpus;
};

struct core_pmus {
	ARRAY(struct core_pmu) list;
};

/* Reads them, again if need be, from the PMU directory @dir. Returns 0 or -ENOMEM. */
int core_pmus__read(struct core_pmus *pmus, const char *dir);
void core_pmus__exit(struct core_pmus *pmus);

/* The type of a raw event on @cpu. On hybrid Intel, PERF_TYPE_RAW is that of the big cores alone. */
u32 core_pmus__raw_type(const struct core_pmus *pmus, int cpu);

/* Points @attr at the PMU of @cpu. Returns false if it is for a PMU that @cpu lacks. */
bool core_pmus__fit(const struct core_pmus *pmus, struct perf_event_attr *attr, int cpu);

#endif /* XTOP_PERF_LIVE_CORE_PMUS_H */
