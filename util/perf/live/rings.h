/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_RINGS_H
#define XTOP_PERF_LIVE_RINGS_H

#include <stdatomic.h>

#include "util/event/evlist.h"
#include "util/perf/live/record-queue.h"
#include "util/target/target.h"

/*
 * The kernel's ring buffers, two for each CPU, which all events share. One takes
 * the samples, and wakes its reader only when much has gathered. The other takes
 * the records that track tasks and maps. It wakes its reader at once, and a flood
 * of samples cannot push anything out of it.
 *
 * Each ring belongs to a dummy event on our own process, so it outlives any
 * thread of the target and any CPU's time offline.
 *
 * One thread drains, and one other may add CPUs meanwhile.
 */
enum ring_kind {
	RING_TRACKING,
	RING_SAMPLES,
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
	u64 batch; /* the most samples, in bytes, that a ring gathers before it wakes the reader */
	struct cpu_rings *cpus; /* never moves */
	atomic_int nr;
	bool were_full; /* a drain found one without room for the largest record */
};

/*
 * Opens the rings of every CPU of @target, online or not. Sample rings have @size
 * bytes, or with 0 a size that suits @evlist and the limit on locked memory.
 */
int rings__init(struct rings *rings, const struct target *target, const struct evlist *evlist,
		u64 size, struct error *err);
void rings__exit(struct rings *rings);

/* Opens rings for CPUs that have been plugged in since. */
int rings__add_new_cpus(struct rings *rings, struct error *err);

/*
 * Moves all that the rings of one kind hold to @queue, with a struct ring_full_record
 * after the samples of a ring that was full. Returns 0 or -ENOMEM.
 */
int rings__drain(struct rings *rings, enum ring_kind kind, struct record_queue *queue);

#endif /* XTOP_PERF_LIVE_RINGS_H */
