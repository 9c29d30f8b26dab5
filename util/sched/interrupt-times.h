/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_INTERRUPT_TIMES_H
#define XTOP_SCHED_INTERRUPT_TIMES_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/array.h"

/* Sums of the time that interrupts took. Zeroed ones are empty. Failures are -ENOMEM. */

enum interrupt_kind {
	INTERRUPT_HARD,
	INTERRUPT_SOFT,
	NR_INTERRUPT_KINDS,
};

/* "irq" or "softirq". */
const char *interrupt_kind__name(enum interrupt_kind kind);

struct interrupt_handler {
	enum interrupt_kind kind;
	s32 number;    /* of its line or its softirq; -1 for a vector of the CPU's own */
	char name[56]; /* untrusted, and padded with NULs */
};

struct interrupt_time {
	const struct interrupt_handler *handler; /* borrowed from a struct interrupts */
	u64 count, ns, max_ns;
};

/* Of one thread, one CPU, or a group of them. */
struct interrupt_times {
	u64 ns[NR_INTERRUPT_KINDS];
	ARRAY(struct interrupt_time) handlers;
};

int interrupt_times__add(struct interrupt_times *times, const struct interrupt_time *time);
int interrupt_times__add_all(struct interrupt_times *times, const struct interrupt_times *from);

/* Puts the heaviest handler first. */
void interrupt_times__sort(struct interrupt_times *times);
void interrupt_times__exit(struct interrupt_times *times);

struct cpu_interrupts {
	unsigned int kinds; /* those that were traced, as bits */
	u64 unpaired;	    /* those that were seen only to begin or to end */
	ARRAY(struct interrupt_times) by_cpu;
};

static inline bool cpu_interrupts__has(const struct cpu_interrupts *cpus, enum interrupt_kind kind)
{
	return cpus->kinds & 1U << kind;
}

int cpu_interrupts__add(struct cpu_interrupts *cpus, u32 cpu, const struct interrupt_time *time);

/* @cpus must be empty. */
int cpu_interrupts__copy(struct cpu_interrupts *cpus, const struct cpu_interrupts *from);
void cpu_interrupts__exit(struct cpu_interrupts *cpus);

#endif /* XTOP_SCHED_INTERRUPT_TIMES_H */
