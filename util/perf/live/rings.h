/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_RINGS_H
#define XTOP_PERF_LIVE_RINGS_H

#include <stdatomic.h>

#include "util/event/evlist.h"
#include "util/perf/live/record-queue.h"
#include "util/target/target.h"

/*
 * The kernel's ring buffers, up to three for each CPU, which all events share. One
 * takes the records that track tasks and maps, and wakes its reader at once. One takes
 * the samples and one the events that tell of waits; these wake it only when much has
 * gathered. A flood in one ring cannot push anything out of another.
 *
 * Each ring belongs to a dummy event on our own process, so it outlives any
 * thread of the target and any CPU's time offline.
 *
 * One thread drains, and one other may add CPUs and kinds meanwhile.
 */
enum ring_kind {
	RING_TRACKING,
	RING_SAMPLES,
	RING_WAITS,
	NR_RING_KINDS,
};

struct ring {
	int fd;
	struct perf_event_mmap_page *control; /* NULL unless the ring is open */
};

struct cpu_rings {
	int cpu;
	struct ring ring[NR_RING_KINDS];
};

struct rings {
	const struct target *target;
	u64 size[NR_RING_KINDS];
	u64 batch
		[NR_RING_KINDS]; /* the most bytes that a ring gathers before it wakes the reader */
	u32 large_copy
		[NR_RING_KINDS]; /* samples that end in a copy of this size are trimmed; or 0 */
	atomic_uint kinds;	 /* those that are open on every CPU, as bits */
	struct cpu_rings *cpus;	 /* never moves */
	atomic_int nr;
	bool were_full[NR_RING_KINDS]; /* a drain found one without room for the largest record */
	unsigned int
		just_full; /* the kinds, as bits, that were found about full; for the owner to clear */
};

/* Lists the CPUs of @target, online or not, in a zeroed struct. No ring is open yet. */
int rings__init(struct rings *rings, const struct target *target, struct error *err);
void rings__exit(struct rings *rings);

/*
 * Opens the rings of @kind for the events of @evlist from @first on, and the tracking
 * rings if those are not open. They have @size bytes, or with 0 a size that suits the
 * events and the limit on locked memory.
 */
int rings__open(struct rings *rings, enum ring_kind kind, const struct evlist *evlist, u32 first,
		u64 size, struct error *err);

/* Closes those of @kinds, as bits. Nobody may drain meanwhile. */
void rings__close(struct rings *rings, unsigned int kinds);

/* Opens rings for CPUs that have been plugged in since. */
int rings__add_new_cpus(struct rings *rings, struct error *err);

/*
 * Moves all that the rings of one kind hold to @queue, with a struct ring_full_record
 * after those of a ring of waits that was full. Returns 0 or -ENOMEM.
 */
int rings__drain(struct rings *rings, enum ring_kind kind, struct record_queue *queue);

#endif /* XTOP_PERF_LIVE_RINGS_H */
