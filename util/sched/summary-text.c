// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/text.h"
#include "util/sched/interrupts-writer.h"
#include "util/sched/summary-order.h"
#include "util/sched/summary-writer.h"

#define NAME_COLUMNS 16
#define WAKERS_SHOWN 20
#define BAR_COLUMNS 40
#define CMDLINE_COLUMNS 100
#define IDLE_NAMES_SHOWN 4
#define BRANCHES_SHOWN 30
#define INDENTS_MAX 12

struct table {
	const struct thread_summary *summary;
	bool folds_idle;
	bool counts; /* the second column has numbers of threads, not tids */
	FILE *out;
};

static bool table__hides(const struct table *table, const struct thread_row *row)
{
	return table->folds_idle && thread_summary__is_idle(table->summary, row);
}

static void write_time(u64 ns, FILE *out)
{
	fprintf(out, " %9s", ns ? text__duration(ns).text : "-");
}

static void write_id(s32 id, FILE *out)
{
	if (id > 0)
		fprintf(out, "%7d ", id);
	else
		fprintf(out, "%7s ", "-");
}

static void write_name(const struct thread_id *id, FILE *out)
{
	char buf[THREAD_NAME_SIZE];

	text__print(out, thread_id__label(id, buf), NAME_COLUMNS);
}

static void write_times(const struct thread_summary *summary, const struct thread_row *row,
			FILE *out)
{
	write_time(thread_row__total(row), out);
	for (int state = 0; state < NR_THREAD_TIMES; state++)
		write_time(row->ns[state], out);
	for (int kind = 0; kind < NR_INTERRUPT_KINDS; kind++)
		if (cpu_interrupts__has(&summary->interrupts, kind))
			write_time(row->interrupts.ns[kind], out);
}

static void write_time_headings(const struct thread_summary *summary, FILE *out)
{
	fprintf(out, " %9s", "total");
	for (int state = 0; state < NR_THREAD_TIMES; state++)
		fprintf(out, " %9s", thread_state__name(state));
	for (int kind = 0; kind < NR_INTERRUPT_KINDS; kind++)
		if (cpu_interrupts__has(&summary->interrupts, kind))
			fprintf(out, " %9s", interrupt_kind__name(kind));
}

/* A long one loses its middle, as commands differ mostly at their ends. */
static void write_cmdline(const char *cmdline, FILE *out)
{
	size_t len = strlen(cmdline), head = CMDLINE_COLUMNS / 2, tail = len - head + 3;

	if (len <= CMDLINE_COLUMNS) {
		text__write(out, cmdline, len);
		return;
	}
	while (head && (cmdline[head] & 0xc0) == 0x80)
		head--;
	while ((cmdline[tail] & 0xc0) == 0x80)
		tail++;
	text__write(out, cmdline, head);
	fputs("...", out);
	text__write(out, cmdline + tail, len - tail);
}

static void write_process(const struct row_process *process, FILE *out)
{
	if (process->ppid > 0)
		fprintf(out, " %7d", process->ppid);
	else if (process->cmdline)
		fprintf(out, " %7s", "-");
	if (!process->cmdline)
		return;
	fputc(' ', out);
	write_cmdline(process->cmdline, out);
}

static void table__write_row(const struct table *table, const struct thread_row *row)
{
	FILE *out = table->out;

	write_id(row->id.pid, out);
	if (row->id.tid < 0 && !table->counts)
		fprintf(out, "%6ux ", row->nr_threads);
	else
		write_id(table->counts ? (s32)row->nr_threads : row->id.tid, out);
	write_name(&row->id, out);
	write_times(table->summary, row, out);
	write_process(&row->process, out);
}

static void table__write_idle(const struct table *table)
{
	struct thread_row sum = { .id = { .pid = -1, .tid = -1, .name = "[idle threads]" } };
	const struct thread_id *named[IDLE_NAMES_SHOWN + 1];
	char buf[THREAD_NAME_SIZE];
	size_t nr_named = 0;

	array__for_each(item, &table->summary->rows) {
		const struct thread_row *row = *item;
		size_t i = 0;

		if (!table__hides(table, row))
			continue;
		sum.nr_threads += row->nr_threads;
		for (int time = 0; time < NR_THREAD_TIMES; time++)
			sum.ns[time] += row->ns[time];
		for (int kind = 0; kind < NR_INTERRUPT_KINDS; kind++)
			sum.interrupts.ns[kind] += row->interrupts.ns[kind];
		while (i < nr_named && strcmp(named[i]->name, row->id.name))
			i++;
		if (i == nr_named && i < ARRAY_SIZE(named))
			named[nr_named++] = &row->id;
	}
	table__write_row(table, &sum);
	for (size_t i = 0; i < nr_named; i++) {
		fputs(i ? ", " : "  ", table->out);
		text__print(table->out,
			    i < IDLE_NAMES_SHOWN ? thread_id__label(named[i], buf) : "...", 0);
	}
	fputs(" (--show-idle lists them)\n", table->out);
}

static void table__write(struct table *table)
{
	const struct thread_summary *summary = table->summary;
	bool has_processes = false;

	table->counts = summary->rows.nr;
	array__for_each(row, &summary->rows) {
		table->counts &= (*row)->id.tid < 0;
		has_processes |= (*row)->process.ppid > 0 || (*row)->process.cmdline;
	}
	fprintf(table->out, "%7s %7s %-*s", "pid", table->counts ? "threads" : "tid", NAME_COLUMNS,
		"name");
	write_time_headings(summary, table->out);
	fputs(has_processes ? "    ppid command\n" : "\n", table->out);
	array__for_each(row, &summary->rows) {
		if (table__hides(table, *row))
			continue;
		table__write_row(table, *row);
		fputc('\n', table->out);
	}
	if (table->folds_idle)
		table__write_idle(table);
}

/* No row weighs more than its parent. Waiting counts for a little, so that a long sleep shows. */
static u64 branch_weight(const struct thread_row *row)
{
	return thread_row__busy(row) + thread_row__total(row) / 16;
}

/* Marks the heaviest rows, and of equal ones the first, so that each has its parent. */
static void pick_branches(const struct thread_summary *summary, bool *shown)
{
	for (int nr = 0; nr < BRANCHES_SHOWN; nr++) {
		size_t best = summary->rows.nr;

		for (size_t i = 0; i < summary->rows.nr; i++)
			if (!shown[i] && (best == summary->rows.nr ||
					  branch_weight(summary->rows.items[i]) >
						  branch_weight(summary->rows.items[best])))
				best = i;
		shown[best] = true;
	}
}

static int branch_indent(const struct thread_row *row)
{
	return min_t(u32, row->branch.depth, INDENTS_MAX) * 2;
}

static void write_branch(const struct thread_summary *summary, const struct thread_row *row,
			 int columns, FILE *out)
{
	char buf[THREAD_NAME_SIZE];

	write_id(row->id.pid, out);
	fprintf(out, "%7u %*s", row->branch.nr_processes, branch_indent(row), "");
	text__print(out, thread_id__label(&row->id, buf), columns - branch_indent(row));
	write_time(row->branch.own_ns[THREAD_RUNNING], out);
	write_times(summary, row, out);
	if (row->process.cmdline) {
		fputc(' ', out);
		write_cmdline(row->process.cmdline, out);
	}
	fputc('\n', out);
}

static int write_tree(const struct thread_summary *summary, bool all, FILE *out)
{
	bool *shown = calloc(summary->rows.nr + 1, sizeof(*shown));
	int columns = NAME_COLUMNS;

	if (!shown)
		return -ENOMEM;
	all |= summary->rows.nr <= BRANCHES_SHOWN;
	if (!all)
		pick_branches(summary, shown);
	for (size_t i = 0; i < summary->rows.nr; i++)
		if (all || shown[i])
			columns = max(columns,
				      branch_indent(summary->rows.items[i]) +
					      text__width(summary->rows.items[i]->id.name));
	fprintf(out, "Each row includes those below it; 'self' is its own running time.\n\n");
	fprintf(out, "%7s %7s %-*s %9s", "pid", "procs", columns, "name", "self");
	write_time_headings(summary, out);
	fputs(" command\n", out);
	for (size_t i = 0; i < summary->rows.nr; i++)
		if (all || shown[i])
			write_branch(summary, summary->rows.items[i], columns, out);
	if (!all)
		fprintf(out, "    and %zu lighter rows, which --show-idle lists\n",
			summary->rows.nr - BRANCHES_SHOWN);
	free(shown);
	return 0;
}

static void write_title(const struct thread_summary *summary, FILE *out)
{
	u64 threads = 0;

	array__for_each(row, &summary->rows)
		threads += (*row)->nr_threads;
	fprintf(out, "Wall time of %" PRIu64 " thread%s over %s%s, from %s to %s\n", threads,
		threads == 1 ? "" : "s", summary->health.open_ended ? "at least " : "",
		text__duration(summary->duration_ns).text,
		text__seconds(summary->extent.start_ns).text,
		text__seconds(summary->extent.end_ns).text);
	health__print_shedding(&summary->health, "", out);
}

struct wakeup {
	const struct thread_row *row;
	const struct thread_waker *waker;
	size_t order;
};

static int compare_wakeups(const void *left, const void *right)
{
	const struct wakeup *a = left, *b = right;

	return compare_values(b->waker->blocked_ns, a->waker->blocked_ns) ?:
		       compare_values(a->order, b->order);
}

static void write_wakeup(const struct wakeup *wakeup, FILE *out)
{
	write_id(wakeup->waker->who.tid, out);
	write_name(&wakeup->waker->who, out);
	write_id(wakeup->row->id.tid, out);
	write_name(&wakeup->row->id, out);
	fprintf(out, " %-6s %9" PRIu64, thread_state__name(wakeup->waker->state),
		wakeup->waker->count);
	write_time(wakeup->waker->blocked_ns, out);
	fputc('\n', out);
}

static int table__write_wakeups(const struct table *table)
{
	ARRAY(struct wakeup) all = {};
	FILE *out = table->out;

	array__for_each(row, &table->summary->rows) {
		if (table__hides(table, *row))
			continue;
		array__for_each(waker, &(*row)->wakers) {
			const struct wakeup wakeup = { *row, waker, all.nr };

			if (array__push(&all, wakeup)) {
				array__exit(&all);
				return -ENOMEM;
			}
		}
	}
	array__sort(&all, compare_wakeups);
	if (all.nr)
		fprintf(out, "\nWho woke whom\n\n%7s %-*s%7s %-*s %-6s %9s %9s\n", "tid",
			NAME_COLUMNS, "waker", "tid", NAME_COLUMNS, "woken", "reason", "wake-ups",
			"blocked");
	for (size_t i = 0; i < all.nr && i < WAKERS_SHOWN; i++)
		write_wakeup(&all.items[i], out);
	if (all.nr > WAKERS_SHOWN)
		fprintf(out, "    and %zu more, which --format json has\n", all.nr - WAKERS_SHOWN);
	array__exit(&all);
	return 0;
}

static void write_latency(const struct latency *latency, FILE *out)
{
	unsigned int first = 64, last = 0;
	u64 counts[64], most = 1;

	if (!latency->count)
		return;
	fprintf(out,
		"\nScheduling latency of %" PRIu64 " waits for a CPU: p50 %s, p99 %s, max %s\n\n",
		latency->count, text__duration(latency__percentile(latency, 50)).text,
		text__duration(latency__percentile(latency, 99)).text,
		text__duration(latency->max).text);
	for (unsigned int power = 0; power < ARRAY_SIZE(counts); power++) {
		counts[power] = latency__octave(latency, power);
		most = max(most, counts[power]);
		first = counts[power] ? min(first, power) : first;
		last = counts[power] ? power : last;
	}
	for (unsigned int power = first; power <= last; power++) {
		fprintf(out, "  from %9s %9" PRIu64 "%s",
			text__duration(power ? 1ULL << power : 0).text, counts[power],
			counts[power] ? " " : "");
		for (u64 i = 0; i < DIV_ROUND_UP(counts[power] * BAR_COLUMNS, most); i++)
			fputc('#', out);
		fputc('\n', out);
	}
}

static void write_delays(const struct sched_delays *delays, FILE *out)
{
	if (delays->nr)
		fprintf(out,
			"\nThe longest waits for a CPU, one for each thread\n\n%7s %-*s %9s  %s\n",
			"tid", NAME_COLUMNS, "thread", "delay", "from");
	for (const struct sched_delay *delay = delays->worst; delay < delays->worst + delays->nr;
	     delay++) {
		write_id(delay->thread.tid, out);
		write_name(&delay->thread, out);
		fprintf(out, " %9s  %s\n", text__duration(delay->ns).text,
			text__seconds(delay->end - delay->ns).text);
	}
}

int thread_summary__write_text(const struct thread_summary *summary, bool all, FILE *out)
{
	struct table table = { .summary = summary, .out = out };

	write_title(summary, out);
	if (summary->is_tree)
		return write_tree(summary, all, out) ?:
						       thread_summary__write_interrupts(summary, out);
	fputc('\n', out);
	table.folds_idle = !all && thread_summary__nr_to_fold(summary);
	table__write(&table);
	if (table__write_wakeups(&table))
		return -ENOMEM;
	write_latency(&summary->latency, out);
	write_delays(&summary->delays, out);
	return thread_summary__write_interrupts(summary, out);
}
