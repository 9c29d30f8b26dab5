// SPDX-License-Identifier: GPL-2.0
#include "util/sched/interrupts-writer.h"

#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/percent.h"
#include "util/base/text.h"

#define LINES_SHOWN 20
#define NAME_COLUMNS 16

/* A line of a table: all of a CPU's time, or that of one handler on a CPU or in a row. */
struct interrupt_line {
	u64 ns;
	size_t index; /* of the CPU, or of the row */
	const struct interrupt_time *time;
};

struct interrupt_lines {
	ARRAY(struct interrupt_line) all;
};

typedef void write_line_fn(const struct thread_summary *summary, const struct interrupt_line *line,
			   FILE *out);

static int compare_lines(const void *left, const void *right)
{
	const struct interrupt_line *a = left, *b = right;

	return compare_values(b->ns, a->ns)		  ?:
		       compare_values(a->index, b->index) ?:
							    compare_values(a->time, b->time);
}

static int interrupt_lines__add(struct interrupt_lines *lines, size_t index,
				const struct interrupt_times *times)
{
	array__for_each(time, &times->handlers)
		if (array__push(&lines->all, (struct interrupt_line){ time->ns, index, time }))
			return -ENOMEM;
	return 0;
}

static void interrupt_lines__write(struct interrupt_lines *lines,
				   const struct thread_summary *summary, write_line_fn *write_line,
				   FILE *out)
{
	array__sort(&lines->all, compare_lines);
	for (size_t i = 0; i < lines->all.nr && i < LINES_SHOWN; i++)
		write_line(summary, &lines->all.items[i], out);
	if (lines->all.nr > LINES_SHOWN)
		fprintf(out, "    and %zu more, which --format json has\n",
			lines->all.nr - LINES_SHOWN);
}

static void write_cpu(const struct thread_summary *summary, const struct interrupt_line *line,
		      FILE *out)
{
	const u64 *ns = summary->interrupts.by_cpu.items[line->index].ns;

	fprintf(out, "%7zu %6.2f%%", line->index, percent__of(line->ns, summary->duration_ns));
	for (int kind = 0; kind < NR_INTERRUPT_KINDS; kind++)
		if (cpu_interrupts__has(&summary->interrupts, kind))
			fprintf(out, " %9s", ns[kind] ? text__duration(ns[kind]).text : "-");
	fputc('\n', out);
}

static void write_handler(const struct interrupt_time *time, FILE *out)
{
	const struct interrupt_handler *handler = time->handler;

	fprintf(out, " %9s %9" PRIu64 " %9s  %s ", text__duration(time->ns).text, time->count,
		text__duration(time->max_ns).text, interrupt_kind__name(handler->kind));
	if (handler->kind == INTERRUPT_HARD && handler->number >= 0)
		fprintf(out, "%d ", handler->number);
	text__print(out, handler->name, 0);
	fputc('\n', out);
}

static void write_handler_of_cpu(const struct thread_summary *summary __maybe_unused,
				 const struct interrupt_line *line, FILE *out)
{
	fprintf(out, "%7zu", line->index);
	write_handler(line->time, out);
}

static void write_handler_of_row(const struct thread_summary *summary,
				 const struct interrupt_line *line, FILE *out)
{
	const struct thread_id *id = &summary->rows.items[line->index]->id;
	char buf[THREAD_NAME_SIZE];

	if (id->tid > 0)
		fprintf(out, "%7d ", id->tid);
	else
		fprintf(out, "%7s ", "-");
	text__print(out, thread_id__label(id, buf), NAME_COLUMNS);
	write_handler(line->time, out);
}

struct interrupt_tables {
	struct interrupt_lines cpus, by_cpu, by_row;
};

static int interrupt_tables__fill(struct interrupt_tables *tables,
				  const struct thread_summary *summary)
{
	for (size_t cpu = 0; cpu < summary->interrupts.by_cpu.nr; cpu++) {
		const struct interrupt_times *times = &summary->interrupts.by_cpu.items[cpu];
		const struct interrupt_line all = { .ns = times->ns[INTERRUPT_HARD] +
							  times->ns[INTERRUPT_SOFT],
						    .index = cpu };

		if (times->handlers.nr && (array__push(&tables->cpus.all, all) ||
					   interrupt_lines__add(&tables->by_cpu, cpu, times)))
			return -ENOMEM;
	}
	/* In a tree, each handler would come again for every ancestor. */
	for (size_t i = 0; !summary->is_tree && i < summary->rows.nr; i++)
		if (interrupt_lines__add(&tables->by_row, i, &summary->rows.items[i]->interrupts))
			return -ENOMEM;
	return 0;
}

static void interrupt_tables__write(struct interrupt_tables *tables,
				    const struct thread_summary *summary, FILE *out)
{
	static const char handler_headings[] = "      time     count   longest  handler";

	fprintf(out, "\nInterrupts on each CPU\n\n%7s %7s", "cpu", "share");
	for (int kind = 0; kind < NR_INTERRUPT_KINDS; kind++)
		if (cpu_interrupts__has(&summary->interrupts, kind))
			fprintf(out, " %9s", interrupt_kind__name(kind));
	fputc('\n', out);
	interrupt_lines__write(&tables->cpus, summary, write_cpu, out);

	fprintf(out, "\nTheir handlers\n\n%7s%s\n", "cpu", handler_headings);
	interrupt_lines__write(&tables->by_cpu, summary, write_handler_of_cpu, out);
	if (!tables->by_row.all.nr)
		return;
	fprintf(out, "\nWhat they took from threads\n\n%7s %-*s%s\n", "tid", NAME_COLUMNS, "thread",
		handler_headings);
	interrupt_lines__write(&tables->by_row, summary, write_handler_of_row, out);
}

int thread_summary__write_interrupts(const struct thread_summary *summary, FILE *out)
{
	struct interrupt_tables tables = {};
	int ret = summary->interrupts.kinds ? interrupt_tables__fill(&tables, summary) : 0;

	if (!ret && tables.cpus.all.nr)
		interrupt_tables__write(&tables, summary, out);
	if (summary->interrupts.unpaired)
		fprintf(out,
			"\nInterrupts whose time is missing, as they were not seen from end to end: %" PRIu64
			"\n",
			summary->interrupts.unpaired);
	array__exit(&tables.cpus.all);
	array__exit(&tables.by_cpu.all);
	array__exit(&tables.by_row.all);
	return ret;
}

void json__interrupt_ns(struct json *json, const struct cpu_interrupts *traced,
			const u64 ns[NR_INTERRUPT_KINDS])
{
	if (cpu_interrupts__has(traced, INTERRUPT_HARD))
		json__u64(json, "irq_ns", ns[INTERRUPT_HARD]);
	if (cpu_interrupts__has(traced, INTERRUPT_SOFT))
		json__u64(json, "softirq_ns", ns[INTERRUPT_SOFT]);
}

void json__interrupt_times(struct json *json, const struct cpu_interrupts *traced,
			   const struct interrupt_times *times)
{
	if (!traced->kinds)
		return;
	json__interrupt_ns(json, traced, times->ns);
	json__begin_array(json, "interrupts");
	array__for_each(time, &times->handlers) {
		json__begin_object(json, NULL);
		json__string(json, "kind", interrupt_kind__name(time->handler->kind));
		if (time->handler->number >= 0)
			json__s64(json, "number", time->handler->number);
		else
			json__raw(json, "number", "null");
		json__string(json, "name", time->handler->name);
		json__u64(json, "count", time->count);
		json__u64(json, "ns", time->ns);
		json__u64(json, "max_ns", time->max_ns);
		json__end_object(json);
	}
	json__end_array(json);
}

void json__cpu_interrupts(struct json *json, const struct cpu_interrupts *cpus)
{
	if (!cpus->kinds)
		return;
	json__begin_array(json, "cpus");
	for (size_t cpu = 0; cpu < cpus->by_cpu.nr; cpu++) {
		if (!cpus->by_cpu.items[cpu].handlers.nr)
			continue;
		json__begin_object(json, NULL);
		json__u64(json, "cpu", cpu);
		json__interrupt_times(json, cpus, &cpus->by_cpu.items[cpu]);
		json__end_object(json);
	}
	json__end_array(json);
	json__u64(json, "unpaired_interrupts", cpus->unpaired);
}
