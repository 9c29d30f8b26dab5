// SPDX-License-Identifier: GPL-2.0
#include "util/sched/summary-order.h"

#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>

/* What an idle thread may do: run for this part of its time, and to start and to end. */
#define IDLE_RUNNING_SHARE 1000
#define IDLE_START_NS NSEC_PER_MSEC
#define IDLE_WAKEUPS_MAX 4
/* Fewer idle rows hide nothing. Where all are idle, a screenful is still shown. */
#define FOLDED_MIN 4
#define SCREENFUL 20

/* The keys below these are the enum thread_state. */
enum row_key {
	KEY_BUSY = NR_THREAD_TIMES,
	KEY_TOTAL,
	KEY_BLOCKED,
	KEY_SWITCHES,
	KEY_LATENCY,
	KEY_IRQ,
	KEY_SOFTIRQ,
	KEY_PID, /* from here on, the least comes first */
	KEY_TID,
	KEY_START,
	KEY_NAME,
	KEY_COMM,
	NR_KEYS,
};

static const char *row_key__name(int key)
{
	static const char *const names[NR_KEYS] = {
		[KEY_BUSY] = "busy",	     [KEY_TOTAL] = "total",	[KEY_BLOCKED] = "blocked",
		[KEY_SWITCHES] = "switches", [KEY_LATENCY] = "latency", [KEY_PID] = "pid",
		[KEY_TID] = "tid",	     [KEY_START] = "start",	[KEY_NAME] = "name",
		[KEY_COMM] = "comm",	     [KEY_IRQ] = "irq",		[KEY_SOFTIRQ] = "softirq",
	};

	return names[key] ?: thread_state__name(key);
}

int row_order__parse(struct row_order *order, const char *text, struct error *err)
{
	order->nr = 0;
	do {
		size_t len = strcspn(text, ",");
		int key = 0;

		while (key < NR_KEYS && (strlen(row_key__name(key)) != len ||
					 strncmp(row_key__name(key), text, len)))
			key++;
		if (key == NR_KEYS) {
			error__set(err, -EINVAL, "--sort has no key '%.*s'", (int)len, text);
			return error__fix(
				err,
				"Use busy, total, running, runnable, blocked, lock, disk, net, sleep, other, unknown, syscall, irq, softirq, switches, latency, pid, tid, start or name.");
		}
		if (order->nr == ROW_ORDER_KEYS_MAX)
			return error__set(err, -EINVAL, "--sort takes at most %d keys",
					  ROW_ORDER_KEYS_MAX);
		order->keys[order->nr++] = key;
		text += len;
	} while (*text++);
	return 0;
}

u64 thread_row__busy(const struct thread_row *row)
{
	return row->ns[THREAD_RUNNING] + row->ns[THREAD_RUNNABLE] + row->ns[THREAD_DISK];
}

static u64 thread_row__blocked(const struct thread_row *row)
{
	u64 ns = 0;

	for (int state = THREAD_LOCK; state <= THREAD_OTHER; state++)
		ns += row->ns[state];
	return ns;
}

static u64 thread_row__value(const struct thread_row *row, int key)
{
	switch (key) {
	case KEY_BUSY:
		return thread_row__busy(row);
	case KEY_TOTAL:
		return thread_row__total(row);
	case KEY_BLOCKED:
		return thread_row__blocked(row);
	case KEY_SWITCHES:
		return row->switches;
	case KEY_LATENCY:
		return row->max_latency_ns;
	case KEY_IRQ:
		return row->interrupts.ns[INTERRUPT_HARD];
	case KEY_SOFTIRQ:
		return row->interrupts.ns[INTERRUPT_SOFT];
	case KEY_PID:
		return (u32)row->id.pid;
	case KEY_TID:
		return (u32)row->id.tid;
	case KEY_START:
		return row->start_ns;
	default:
		return row->ns[key];
	}
}

static int compare_by_key(const struct thread_row *a, const struct thread_row *b, int key)
{
	u64 left, right;

	if (key >= KEY_NAME)
		return strcmp(a->id.name, b->id.name);
	left = thread_row__value(a, key);
	right = thread_row__value(b, key);
	return key >= KEY_PID ? compare_values(left, right) : compare_values(right, left);
}

static int compare_in_order(const void *left, const void *right, void *context)
{
	static const u8 ties[] = { KEY_PID, KEY_TID, KEY_START, KEY_NAME };
	const struct thread_row *a = *(void *const *)left, *b = *(void *const *)right;
	const struct row_order *order = context;
	int ret = 0;

	for (u32 i = 0; !ret && i < order->nr; i++)
		ret = compare_by_key(a, b, order->keys[i]);
	for (size_t i = 0; !ret && i < ARRAY_SIZE(ties); i++)
		ret = compare_by_key(a, b, ties[i]);
	return ret;
}

void thread_summary__sort_by(struct thread_summary *summary, const struct row_order *order)
{
	static const struct row_order busiest = { .keys = { KEY_BUSY, KEY_TOTAL }, .nr = 2 };

	if (summary->rows.nr)
		qsort_r(summary->rows.items, summary->rows.nr, sizeof(struct thread_row *),
			compare_in_order, (void *)(order->nr ? order : &busiest));
}

/* How often another thread woke it. Where wake-ups are not seen, any switch may be one. */
static u64 thread_row__calls_to_work(const struct thread_row *row)
{
	u64 count = 0;

	array__for_each(waker, &row->wakers)
		count += waker->who.tid == WAKER_INTERRUPT ? 0 : waker->count;
	return row->wakers.nr ? count : row->switches;
}

bool thread_summary__is_idle(const struct thread_summary *summary, const struct thread_row *row)
{
	u64 total = thread_row__total(row), threads = row->nr_threads ?: 1;
	bool comes_or_goes = row->exited || row->start_ns > summary->extent.start_ns;

	/* The short sleeps of a script are where its time goes. */
	return total / threads >= summary->duration_ns / 2 &&
	       thread_row__blocked(row) >= total - total / 10 &&
	       row->ns[THREAD_RUNNING] + row->ns[THREAD_DISK] <=
		       total / IDLE_RUNNING_SHARE + (comes_or_goes ? threads * IDLE_START_NS : 0) &&
	       thread_row__calls_to_work(row) <= threads * IDLE_WAKEUPS_MAX;
}

size_t thread_summary__nr_to_fold(const struct thread_summary *summary)
{
	size_t nr = 0;

	array__for_each(row, &summary->rows)
		nr += thread_summary__is_idle(summary, *row);
	return nr < (nr == summary->rows.nr ? SCREENFUL : FOLDED_MIN) ? 0 : nr;
}
