/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_COUNTERS_H
#define XTOP_PERF_LIVE_COUNTERS_H

#include "util/perf/live/core-pmus.h"
#include "util/perf/live/event-open.h"
#include "util/perf/live/rings.h"
#include "util/perf/live/twins.h"

/*
 * The open events of a session. A counter is one event at one site: a CPU, or a
 * thread on a CPU. Beside those of the evlist, each site has a tracking event for
 * COMM, FORK, EXIT, MMAP2, KSYMBOL and CGROUP records, whose ids map to the
 * first evsel. One thread at a time. What the pointers point to is borrowed.
 */
struct counter {
	int fd;
	int cpu;
	enum ring_kind kind;
	u64 id;
};

struct counters {
	const struct target *target;
	struct evlist *evlist;
	struct rings *rings;
	struct notes *notes;
	bool default_event; /* the user named none */

	u32 nr_events; /* of the evlist; later ones are another source's */
	struct perf_event_attr tracking;
	struct core_pmus core_pmus;
	ARRAY(struct counter) open;
	struct twins twins;
	bool settled;		     /* the evsels may change no more */
	bool enabled[NR_RING_KINDS]; /* new counters are, too */
	u64 lost_by_closed;
};

/* Completes a struct whose first five members are set, and the rest zeroed. */
int counters__init(struct counters *counters, struct error *err);
void counters__exit(struct counters *counters);

/*
 * Opens the tracking event, and with @sampled the others, for the thread @tid (-1:
 * the target's cgroup, or all) on the CPU of the @index'th rings. Until they are
 * settled, evsels that the kernel refuses fall back. Returns -ESRCH if the
 * thread has gone, and -ENODEV if the CPU has.
 */
int counters__open(struct counters *counters, pid_t tid, int index, bool sampled,
		   struct error *err);

/* Closes those on @cpu, or with -1 all of them. */
void counters__close_cpu(struct counters *counters, int cpu);

/* Closes those whose thread has exited along with all its descendants. */
void counters__close_finished(struct counters *counters);

/* Those of a command are enabled by its exec instead. */
void counters__enable(struct counters *counters, enum ring_kind kind);
void counters__disable(struct counters *counters);

bool counters__is_tracking(const struct counters *counters, u64 id);

/* How many records the kernel could not write, or 0 if it is too old to say. */
u64 counters__lost(const struct counters *counters);

#endif /* XTOP_PERF_LIVE_COUNTERS_H */
