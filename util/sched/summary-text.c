// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/text.h"
#include "util/sched/summary-writer.h"

#define NAME_COLUMNS 16
#define WAKERS_SHOWN 20
#define BAR_COLUMNS 40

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

static void write_row(const struct thread_row *row, bool counts, FILE *out)
{
	write_id(row->id.pid, out);
	if (row->id.tid < 0 && !counts)
		fprintf(out, "%6ux ", row->nr_threads);
	else
		write_id(counts ? (s32)row->nr_threads : row->id.tid, out);
	write_name(&row->id, out);
	write_time(thread_row__total(row), out);
	for (int state = 0; state < NR_THREAD_TIMES; state++)
		write_time(row->ns[state], out);
	fputc('\n', out);
}

static void write_table(const struct thread_summary *summary, FILE *out)
{
	bool counts = summary->rows.nr;
	u64 threads = 0;

	array__for_each(row, &summary->rows) {
		threads += (*row)->nr_threads;
		counts &= (*row)->id.tid < 0;
	}
	fprintf(out, "Wall time of %" PRIu64 " thread%s over %s\n\n", threads,
		threads == 1 ? "" : "s", text__duration(summary->duration_ns).text);
	fprintf(out, "%7s %7s %-*s %9s", "pid", counts ? "threads" : "tid", NAME_COLUMNS, "name",
		"total");
	for (int state = 0; state < NR_THREAD_TIMES; state++)
		fprintf(out, " %9s", thread_state__name(state));
	fputc('\n', out);
	array__for_each(row, &summary->rows)
		write_row(*row, counts, out);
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

static int write_wakeups(const struct thread_summary *summary, FILE *out)
{
	ARRAY(struct wakeup) all = {};

	array__for_each(row, &summary->rows) {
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

int thread_summary__write_text(const struct thread_summary *summary, FILE *out)
{
	write_table(summary, out);
	if (write_wakeups(summary, out))
		return -ENOMEM;
	write_latency(&summary->latency, out);
	return 0;
}
