/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_EVENT_OPEN_H
#define XTOP_PERF_LIVE_EVENT_OPEN_H

#include "util/base/notes.h"
#include "util/event/evlist.h"
#include "util/perf/live/core-pmus.h"
#include "util/target/target.h"

/* perf_event_open(), what to try when the kernel says no, and what to tell the user then. */

/* Where an event counts: a thread, or else a cgroup, or else everything, on one CPU. */
struct event_site {
	pid_t tid;     /* or -1 */
	int cgroup_fd; /* or -1 */
	int cpu;
	int leader_fd; /* of the group to join, or 0 */
};

/* Returns a descriptor, or a negative errno. */
int event__open(const struct perf_event_attr *attr, struct event_site site);

/* As event__open(), on the PMU of the site's CPU. Returns -EXDEV if @evsel is for another kind of core. */
int evsel__open(const struct evsel *evsel, const struct core_pmus *pmus, struct event_site site);

/* Raises the soft limits on descriptors and locked memory to the hard ones. */
void event__raise_limits(void);

/* An event that never samples and that needs no privileges, on CLOCK_MONOTONIC. */
struct perf_event_attr event__dummy(void);

/* What evsel__fall_back() has given up. */
enum fallback {
	FALLBACK_CPU_CLOCK = 1 << 0,
	FALLBACK_USER_ONLY = 1 << 1,
	FALLBACK_WITH_GUESTS = 1 << 2,
	FALLBACK_NO_INHERIT = 1 << 3,
};

/*
 * Changes @evsel, which was refused with @code, to something that asks for less,
 * and adds to @taken. Returns false if nothing is left to try. Only the default
 * event (@is_default) becomes another event.
 */
bool evsel__fall_back(struct evsel *evsel, int code, bool is_default, unsigned int *taken);

/* Once it has opened: renames @evsel after the fallbacks @taken, and tells the user of them. */
int evsel__accept_fallbacks(struct evsel *evsel, unsigned int taken, struct notes *notes);

/*
 * Puts the cause and fix of the refusal @code into @err, and returns @code. @evsel is
 * NULL for a dummy event, and @tid is -1 unless a thread of the target was refused.
 */
int event__explain(int code, const struct evsel *evsel, const struct target *target, pid_t tid,
		   struct error *err);

#endif /* XTOP_PERF_LIVE_EVENT_OPEN_H */
