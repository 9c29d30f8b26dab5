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
	u32 nr_skipped;			      /* by thinning, since the last sample that was kept */
	u64 skipped_period;
};

struct cpu_rings {
	int cpu;
	struct ring ring[NR_RING_KINDS];
};

/*
 * Lowers the rate of samples as they are drained. The kernel's own rate cannot be used for
 * that: a new period does not reach the events that children have inherited.
 */
struct thinning {
	u32 period_at; /* the offset of the period in a sample, or 0 if none may be left out */
	u32 one_in;    /* so many are kept, each with the periods of the others; 0 is as 1 */
	u64 nr_skipped;
};

struct rings {
	const struct target *target;
	u64 size[NR_RING_KINDS];
	u64 rate[NR_RING_KINDS]; /* bytes a second on a busy CPU, as guessed */
	u32 large_copy
		[NR_RING_KINDS]; /* samples that end in a copy of this size are trimmed; or 0 */
	atomic_uint kinds;	 /* those that are open on every CPU, as bits */
	struct cpu_rings *cpus;	 /* never moves */
	atomic_int nr;
	struct thinning thinning;      /* of RING_SAMPLES */
	bool were_full[NR_RING_KINDS]; /* a drain found one without room for the largest record */
	unsigned int
		just_full; /* the kinds, as bits, that were found about full; for the owner to clear */
};

/* The size that rings__open() tries first, on a machine with @nr_cpus. */
u64 rings__default_size(enum ring_kind kind, const struct evlist *evlist, u32 first, int nr_cpus);

/* How much a ring of @size gathers before it wakes the reader, for events that write @rate bytes a second. */
u64 rings__batch(u64 size, u64 rate, int nr_cpus);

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
