// SPDX-License-Identifier: GPL-2.0
#include "util/sched/summary.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

u64 thread_row__total(const struct thread_row *row)
{
	u64 total = 0;

	for (int state = 0; state < NR_THREAD_STATES; state++)
		total += row->ns[state];
	return total;
}

int thread_row__add_waker(struct thread_row *row, const struct thread_waker *waker)
{
	struct thread_waker others;

	array__for_each(known, &row->wakers) {
		if (known->who.tid != waker->who.tid || known->state != waker->state)
			continue;
		if (waker->who.name[0])
			known->who = waker->who;
		known->count += waker->count;
		known->blocked_ns += waker->blocked_ns;
		return 0;
	}
	if (row->wakers.nr < THREAD_WAKERS_MAX || waker->who.tid <= WAKER_INTERRUPT)
		return array__push(&row->wakers, *waker);
	others = *waker;
	others.who = (struct thread_id){ .pid = -1, .tid = WAKER_OTHERS };
	return thread_row__add_waker(row, &others);
}

static int row_process__copy(struct row_process *process, const struct row_process *from)
{
	*process = *from;
	process->cmdline = from->cmdline ? strdup(from->cmdline) : NULL;
	return from->cmdline && !process->cmdline ? -ENOMEM : 0;
}

static void row_process__keep_common(struct row_process *process, const struct row_process *other)
{
	if (process->key != other->key)
		process->key = process->parent_key = 0;
	if (process->ppid != other->ppid)
		process->ppid = 0;
	if (process->cmdline && (!other->cmdline || strcmp(process->cmdline, other->cmdline))) {
		free(process->cmdline);
		process->cmdline = NULL;
	}
}

/* It leaves the number of threads to the caller. */
static int thread_row__add(struct thread_row *row, const struct thread_row *from)
{
	if (row->nr_threads)
		row_process__keep_common(&row->process, &from->process);
	else if (row_process__copy(&row->process, &from->process))
		return -ENOMEM;
	for (int i = 0; i < NR_THREAD_TIMES; i++)
		row->ns[i] += from->ns[i];
	for (int i = 0; i < NR_WAIT_DETAILS; i++)
		row->detail_ns[i] += from->detail_ns[i];
	row->start_ns = min(row->start_ns, from->start_ns);
	row->end_ns = max(row->end_ns, from->end_ns);
	row->switches += from->switches;
	row->max_latency_ns = max(row->max_latency_ns, from->max_latency_ns);
	array__for_each(waker, &from->wakers)
		if (thread_row__add_waker(row, waker))
			return -ENOMEM;
	return interrupt_times__add_all(&row->interrupts, &from->interrupts);
}

static void thread_row__delete(struct thread_row *row)
{
	interrupt_times__exit(&row->interrupts);
	array__exit(&row->wakers);
	free(row->process.cmdline);
	free(row);
}

struct thread_summary *thread_summary__new(void)
{
	return calloc(1, sizeof(struct thread_summary));
}

struct thread_summary *thread_summary__new_like(const struct thread_summary *summary)
{
	struct thread_summary *empty = thread_summary__new();

	if (!empty || cpu_interrupts__copy(&empty->interrupts, &summary->interrupts)) {
		thread_summary__delete(empty);
		return NULL;
	}
	empty->latency = summary->latency;
	empty->delays = summary->delays;
	empty->extent = summary->extent;
	empty->duration_ns = summary->duration_ns;
	empty->health = summary->health;
	return empty;
}

void thread_summary__delete(struct thread_summary *summary)
{
	if (!summary)
		return;
	array__for_each(row, &summary->rows)
		thread_row__delete(*row);
	array__exit(&summary->rows);
	idmap__exit(&summary->by_key);
	cpu_interrupts__exit(&summary->interrupts);
	free(summary);
}

struct thread_row *thread_summary__row(struct thread_summary *summary, u64 key,
				       const struct thread_id *id)
{
	struct thread_row *row = idmap__get(&summary->by_key, key);

	if (row)
		return row;
	row = calloc(1, sizeof(*row));
	if (!row || array__reserve(&summary->rows, summary->rows.nr + 1) ||
	    idmap__set(&summary->by_key, key, row)) {
		free(row);
		return NULL;
	}
	row->key = key;
	row->id = *id;
	row->start_ns = UINT64_MAX;
	summary->rows.items[summary->rows.nr++] = row;
	summary->nr_folded += !!(key & THREAD_KEY_OF_NAME);
	return row;
}

int thread_summary__add_to_group(struct thread_summary *summary, u64 key,
				 const struct thread_id *id, const struct thread_row *from)
{
	struct thread_row *row = thread_summary__row(summary, key, id);

	if (!row || thread_row__add(row, from))
		return -ENOMEM;
	row->exited = from->exited && (row->exited || !row->nr_threads);
	row->nr_threads += from->nr_threads;
	row->id.tid = -1;
	if (row->id.pid != from->id.pid)
		row->id.pid = -1;
	return 0;
}

u64 thread_id__key_of_name(const struct thread_id *id)
{
	return hash__bytes(id->name, strlen(id->name)) | THREAD_KEY_OF_NAME;
}

static int thread_summary__fold_row(struct thread_summary *summary, const struct thread_row *row)
{
	static const struct thread_id others = { .pid = -1, .name = THREAD_NAME_OTHERS };
	const struct thread_id *id = &row->id;

	if (summary->nr_folded >= THREAD_FOLDED_MAX &&
	    !idmap__get(&summary->by_key, thread_id__key_of_name(id)))
		id = &others;
	return thread_summary__add_to_group(summary, thread_id__key_of_name(id), id, row);
}

static size_t thread_summary__exited_max(const struct thread_summary *summary)
{
	return summary->exited_max ?: THREAD_EXITED_MAX;
}

static int thread_summary__fold(struct thread_summary *summary)
{
	size_t kept = 0;
	int ret = 0;

	/* The rows that this appends are met by the same loop, and kept. */
	for (size_t i = 0; i < summary->rows.nr; i++) {
		struct thread_row *row = summary->rows.items[i];

		if (ret || !row->exited || (row->key & THREAD_KEY_OF_NAME) ||
		    summary->nr_exited <= thread_summary__exited_max(summary) / 2) {
			summary->rows.items[kept++] = row;
			continue;
		}
		ret = thread_summary__fold_row(summary, row);
		idmap__remove(&summary->by_key, row->key);
		thread_row__delete(row);
		summary->nr_exited--;
	}
	summary->rows.nr = kept;
	return ret;
}

int thread_summary__add_row(struct thread_summary *summary, const struct thread_row *from)
{
	struct thread_row *row;

	if (from->key & THREAD_KEY_OF_NAME)
		return thread_summary__fold_row(summary, from);
	row = thread_summary__row(summary, from->key, &from->id);
	if (!row || thread_row__add(row, from))
		return -ENOMEM;
	summary->nr_exited += from->exited && !row->exited;
	row->exited |= from->exited;
	row->id = from->id;
	row->nr_threads = 1;
	if (summary->nr_exited > thread_summary__exited_max(summary))
		return thread_summary__fold(summary);
	return 0;
}

void thread_summary__drop_cmdlines(struct thread_summary *summary)
{
	array__for_each(row, &summary->rows) {
		free((*row)->process.cmdline);
		(*row)->process.cmdline = NULL;
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct thread_row *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->id.pid != b->id.pid)
		return compare_values((u32)a->id.pid, (u32)b->id.pid);
	if (a->id.tid != b->id.tid)
		return compare_values((u32)a->id.tid, (u32)b->id.tid);
	return a->id.tid < 0 ? strcmp(a->id.name, b->id.name) : compare_values(a->key, b->key);
}

static int compare_wakers(const void *left, const void *right)
{
	const struct thread_waker *a = left, *b = right;

	if (a->blocked_ns != b->blocked_ns)
		return compare_values(b->blocked_ns, a->blocked_ns);
	return compare_values(a->who.tid, b->who.tid) ?: compare_values(a->state, b->state);
}

void thread_summary__sort(struct thread_summary *summary)
{
	array__sort(&summary->rows, compare_rows);
	array__for_each(row, &summary->rows) {
		array__sort(&(*row)->wakers, compare_wakers);
		interrupt_times__sort(&(*row)->interrupts);
	}
	array__for_each(times, &summary->interrupts.by_cpu)
		interrupt_times__sort(times);
}

static int thread_summary__add_grouped(struct thread_summary *groups, const struct thread_row *row,
				       enum thread_grouping grouping)
{
	u64 key = (u32)row->id.pid;
	struct thread_row *process;

	if (grouping == THREADS_APART)
		return thread_summary__add_row(groups, row);
	if (grouping == THREADS_BY_NAME || row->id.pid < 0)
		return thread_summary__add_to_group(groups, thread_id__key_of_name(&row->id),
						    &row->id, row);
	process = idmap__get(&groups->by_key, key);
	if (process && row->id.tid == row->id.pid)
		process->id = row->id;
	return thread_summary__add_to_group(groups, key, &row->id, row);
}

struct thread_summary *thread_summary__group(const struct thread_summary *summary,
					     enum thread_grouping grouping)
{
	struct thread_summary *groups = thread_summary__new_like(summary);

	if (!groups)
		return NULL;
	array__for_each(row, &summary->rows) {
		if (thread_summary__add_grouped(groups, *row, grouping)) {
			thread_summary__delete(groups);
			return NULL;
		}
	}
	thread_summary__sort(groups);
	return groups;
}
