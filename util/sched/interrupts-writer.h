/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_INTERRUPTS_WRITER_H
#define XTOP_SCHED_INTERRUPTS_WRITER_H

#include "util/output/json.h"
#include "util/sched/summary.h"

/* The parts of a summary that are about interrupts. Each writes nothing unless those were traced. */

/* The tables of CPUs and of handlers. Returns 0 or -ENOMEM. */
int thread_summary__write_interrupts(const struct thread_summary *summary, FILE *out);

/* These add members to an open object: the totals, those and the handlers, and all CPUs. */
void json__interrupt_ns(struct json *json, const struct cpu_interrupts *traced,
			const u64 ns[NR_INTERRUPT_KINDS]);
void json__interrupt_times(struct json *json, const struct cpu_interrupts *traced,
			   const struct interrupt_times *times);
void json__cpu_interrupts(struct json *json, const struct cpu_interrupts *cpus);

#endif /* XTOP_SCHED_INTERRUPTS_WRITER_H */
