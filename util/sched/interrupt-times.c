// SPDX-License-Identifier: GPL-2.0
#include "util/sched/interrupt-times.h"

#include <errno.h>
#include <linux/kernel.h>

const char *interrupt_kind__name(enum interrupt_kind kind)
{
	return kind == INTERRUPT_HARD ? "irq" : "softirq";
}

int interrupt_times__add(struct interrupt_times *times, const struct interrupt_time *time)
{
	times->ns[time->handler->kind] += time->ns;
	array__for_each(known, &times->handlers) {
		if (known->handler != time->handler)
			continue;
		known->count += time->count;
		known->ns += time->ns;
		known->max_ns = max(known->max_ns, time->max_ns);
		return 0;
	}
	return array__push(&times->handlers, *time);
}

int interrupt_times__add_all(struct interrupt_times *times, const struct interrupt_times *from)
{
	array__for_each(time, &from->handlers)
		if (interrupt_times__add(times, time))
			return -ENOMEM;
	return 0;
}

/* The handlers lie in one array, in the order in which they were first seen. */
static int compare_times(const void *left, const void *right)
{
	const struct interrupt_time *a = left, *b = right;

	return compare_values(b->ns, a->ns) ?: compare_values(a->handler, b->handler);
}

void interrupt_times__sort(struct interrupt_times *times)
{
	array__sort(&times->handlers, compare_times);
}

void interrupt_times__exit(struct interrupt_times *times)
{
	array__exit(&times->handlers);
}

int cpu_interrupts__add(struct cpu_interrupts *cpus, u32 cpu, const struct interrupt_time *time)
{
	while (cpus->by_cpu.nr <= cpu)
		if (array__push(&cpus->by_cpu, (struct interrupt_times){}))
			return -ENOMEM;
	return interrupt_times__add(&cpus->by_cpu.items[cpu], time);
}

int cpu_interrupts__copy(struct cpu_interrupts *cpus, const struct cpu_interrupts *from)
{
	cpus->kinds = from->kinds;
	cpus->unpaired = from->unpaired;
	for (size_t cpu = 0; cpu < from->by_cpu.nr; cpu++)
		array__for_each(time, &from->by_cpu.items[cpu].handlers)
			if (cpu_interrupts__add(cpus, cpu, time))
				return -ENOMEM;
	return 0;
}

void cpu_interrupts__exit(struct cpu_interrupts *cpus)
{
	array__for_each(times, &cpus->by_cpu)
		interrupt_times__exit(times);
	array__exit(&cpus->by_cpu);
}
