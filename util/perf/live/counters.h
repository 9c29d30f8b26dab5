/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_COUNTERS_H
#define XTOP_PERF_LIVE_COUNTERS_H

#include "util/perf/live/copy-sizer.h"
#include "util/perf/live/core-pmus.h"
#include "util/perf/live/event-open.h"
#include "util/perf/live/rings.h"
#include "util/perf/live/twins.h"

/*
 * The open events of a session. A counter is one event at one site: a CPU, or a
 * thread on a CPU. Beside those of the evlist, each site has a tracking event for
 * COMM, FORK, EXIT, MMAP2, KSYMBOL and CGROUP records. The events that
 * share a kind of ring come and go together. One thread at a time. What the pointers point to is borrowed.
 */
struct counter {
	int fd;
	int cpu;
	enum ring_kind kind;
	u64 id;
	int size; /* of its copy of the stack, as the group's sizer counts; -1 if that is fixed */
	u8 lost_word; /* where read() gives its lost records, or 0 */
	u32 member;   /* which of the group's events it is */
};

#define ALL_MEMBERS (~0U)

struct counters {
	const struct target *target;
	struct evlist *evlist;
	struct rings *rings;
	struct notes *notes;

	struct event_group {
		u32 first, nr;	    /* in the evlist */
		bool default_event; /* the user named none */
		bool settled;	    /* the evsels may change no more */
		bool on_exec;	    /* the command's exec enables them */
		bool enabled;	    /* new counters are, too */
		u32 paused;	    /* the members, as bits, that are off for now */
		u32 left_out;	    /* those of which no counters are opened */
		u64 lost_by_closed;
		struct copy_sizer sizer;
	} groups[NR_RING_KINDS];
	struct evsel tracking; /* is not in the evlist, though its ids are */
	enum ring_kind
		tracking_host; /* whose first event does its job, and whose ring takes its records */
	struct core_pmus core_pmus;
	ARRAY(struct counter) open;
	/* The ids of closed counters, oldest first. Their last records may be on the way. */
	ARRAY(struct closed_id {
		u64 id;
		u64 time;
	}) closed;
	bool stopped; /* by counters__disable() */
	struct twins twins;
	struct idmap sizes; /* id -> the size of its counter, unless that is fixed */
};

/* It needs no more than its first four members set, and the rest zeroed. */
void counters__exit(struct counters *counters);

/*
 * Makes the events of the evlist from @group->first on the group of @kind. The first
 * group brings the tracking event with it. Nothing is opened yet.
 */
int counters__add_group(struct counters *counters, enum ring_kind kind,
			const struct event_group *group, struct error *err);

/* Has the first event of @kind, which is not open yet, do the tracking event's job too. */
void counters__host_tracking(struct counters *counters, enum ring_kind kind);

/* Closes the counters of @kinds, as bits, and forgets their groups. */
void counters__remove_groups(struct counters *counters, unsigned int kinds);

/*
 * Opens the events of @kinds, as bits, for the thread @tid (-1: the target's cgroup,
 * or all) on the CPU of the @index'th rings. Until they are settled, evsels that the
 * kernel refuses fall back. Returns -ESRCH if the thread has gone, and -ENODEV if
 * the CPU has.
 */
int counters__open(struct counters *counters, pid_t tid, int index, unsigned int kinds,
		   struct error *err);

/* Closes those of @kinds on @cpu, or with -1 on all. */
void counters__close_cpu(struct counters *counters, int cpu, unsigned int kinds);

/* Closes those whose thread has exited along with all its descendants. */
void counters__close_finished(struct counters *counters);

/* Frees the ids of those that were closed from @from to @to, whose records must all have come. */
void counters__forget_closed(struct counters *counters, u64 from, u64 to);

/* Those of a command are enabled by its exec instead. */
void counters__enable(struct counters *counters, enum ring_kind kind);
void counters__disable(struct counters *counters);

/* Switches off the @members of the group of @kind, as bits, new counters included. */
void counters__pause(struct counters *counters, enum ring_kind kind, u32 members);

/* Closes those, and leaves them out from then on. */
void counters__close_members(struct counters *counters, enum ring_kind kind, u32 members);

/* Switches on all but the members that stay @paused, unless the counters are stopped. */
void counters__resume(struct counters *counters, enum ring_kind kind, u32 paused);

/* Hands the sampling of @kind over to the events with the @size'th size of copy. */
void counters__resize(struct counters *counters, enum ring_kind kind, int size);

/* Enables those from the @first of the open ones on, for a command whose exec is past. */
void counters__enable_from(const struct counters *counters, size_t first);

/* How many records of @kind the kernel could not write, or 0 if it is too old to say. */
u64 counters__lost(const struct counters *counters, enum ring_kind kind);

#endif /* XTOP_PERF_LIVE_COUNTERS_H */
