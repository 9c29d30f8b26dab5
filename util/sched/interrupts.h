/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_INTERRUPTS_H
#define XTOP_SCHED_INTERRUPTS_H

#include "util/base/time-ranges.h"
#include "util/event/tracepoint.h"
#include "util/sched/interrupt-times.h"
#include "util/sched/times.h"

/* Past this many, the handlers of a kind share one called "[other]". */
#define INTERRUPT_HANDLERS_MAX 8192
/* Stands in for the handler of an interrupt that was seen only to begin or to end. */
#define INTERRUPT_UNPAIRED 0

/* What can run on top of what. None of them nests in one of its own level. */
enum interrupt_level {
	LEVEL_SOFTIRQ,
	LEVEL_VECTOR, /* one of the CPU's own, such as its timer */
	LEVEL_HANDLER,
	NR_INTERRUPT_LEVELS,
};

/* The layout of a tracepoint at either end of an interrupt. It borrows from its event. */
struct interrupt_format {
	enum interrupt_level level;
	bool is_exit;
	const char *event;
	struct tracepoint_field number, name;
};

/* One run of a handler. */
struct interrupt {
	u64 start, end;
	u64 ns; /* without those on top of it, and without the time that is not picked */
	u32 cpu;
	u16 handler;
};

/* @thread is the one that it landed on, or NULL for an idle CPU. Returns 0 or -ENOMEM. */
typedef int (*interrupt_fn)(void *context, const struct thread_facts *thread,
			    const struct interrupt *interrupt);

/* Pairs the entries and exits of each CPU's interrupts. Only the processing thread may call. */
struct interrupts;

/* It borrows @picked, which may be NULL. NULL without memory. */
struct interrupts *interrupts__new(const struct time_ranges *picked, interrupt_fn fn,
				   void *context);
void interrupts__delete(struct interrupts *interrupts);

/* The handlers by id. They never move, so any thread may read one whose id has reached it. */
const struct interrupt_handler *interrupts__handlers(const struct interrupts *interrupts);

/* @event is an entry or an exit of the system irq or irq_vectors. It adds to @coverage. */
struct interrupt_format interrupt_format__of(struct tep_event *event,
					     struct sched_coverage *coverage);

/*
 * Takes one end of an interrupt, if the observer of @times has a struct interrupts. @times has
 * just been given @event, which says what thread was on which CPU. Returns 0, -ENOMEM, or
 * -EBADMSG if the payload is too short.
 */
int thread_times__interrupt(struct thread_times *times, const struct sched_event *event,
			    const struct interrupt_format *format, const void *data, size_t size);

#endif /* XTOP_SCHED_INTERRUPTS_H */
