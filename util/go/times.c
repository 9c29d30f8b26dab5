// SPDX-License-Identifier: GPL-2.0
#include "util/go/times.h"

#include <errno.h>
#include <string.h>

/* There is a tally for every goroutine, and few have more names than this. */
#define TALLY_STEP 2

u64 *go_tally__append(struct go_tally *tally, const char *name)
{
	if (tally->nr == tally->cap) {
		void *items = reallocarray(tally->items, tally->cap + TALLY_STEP,
					   sizeof(*tally->items));

		if (!items)
			return NULL;
		tally->items = items;
		tally->cap += TALLY_STEP;
	}
	tally->items[tally->nr] = (struct go_tally_entry){ .name = name };
	return &tally->items[tally->nr++].ns;
}

int go_tally__add(struct go_tally *tally, const char *name, u64 ns)
{
	u64 *counter = go_tally__get(tally, name);

	if (!counter)
		return -ENOMEM;
	*counter += ns;
	return 0;
}

u64 go_tally__sum(const struct go_tally *tally)
{
	u64 sum = 0;

	array__for_each(entry, tally)
		sum += entry->ns;
	return sum;
}

static int go_tally__merge(struct go_tally *sum, const struct go_tally *part, int factor)
{
	array__for_each(entry, part)
		if (go_tally__add(sum, entry->name, entry->ns * factor))
			return -ENOMEM;
	return 0;
}

int go_times__add(struct go_times *sum, const struct go_times *part, int factor)
{
	sum->total += part->total * factor;
	sum->exec += part->exec * factor;
	sum->sched_wait += part->sched_wait * factor;
	sum->syscall += part->syscall * factor;
	sum->syscall_blocked += part->syscall_blocked * factor;
	return go_tally__merge(&sum->block, &part->block, factor) ?:
		       go_tally__merge(&sum->ranges, &part->ranges, factor);
}

static int compare_entries(const void *left, const void *right)
{
	const struct go_tally_entry *a = left, *b = right;

	return compare_values(b->ns, a->ns) ?: strcmp(a->name, b->name);
}

static void go_tally__tidy(struct go_tally *tally)
{
	array__sort(tally, compare_entries);
	while (tally->nr && !tally->items[tally->nr - 1].ns)
		tally->nr--;
}

void go_times__tidy(struct go_times *times)
{
	go_tally__tidy(&times->block);
	go_tally__tidy(&times->ranges);
}

void go_times__exit(struct go_times *times)
{
	array__exit(&times->block);
	array__exit(&times->ranges);
}

enum wait_kind go_reason__kind(const char *reason)
{
	if (strstr(reason, "chan") || strstr(reason, "sync") || strstr(reason, "select"))
		return WAIT_BLOCK;
	return strcmp(reason, "network") ? WAIT_KINDS : WAIT_IO;
}

u64 go_times__of_kind(const struct go_times *times, enum wait_kind kind)
{
	u64 ns = 0;

	if (kind == WAIT_SCHED)
		return times->sched_wait;
	if (kind == WAIT_SYSCALL)
		return times->syscall + times->syscall_blocked;
	array__for_each(entry, &times->block)
		ns += go_reason__kind(entry->name) == kind ? entry->ns : 0;
	return ns;
}

void go_latency__add_complete(struct go_latency *latency, u64 ns)
{
	if (!latency->complete++ || ns < latency->min)
		latency->min = ns;
	if (ns > latency->max)
		latency->max = ns;
	latency->sum += ns;
}

void go_latency__add(struct go_latency *sum, const struct go_latency *part)
{
	if (part->complete && (!sum->complete || part->min < sum->min))
		sum->min = part->min;
	if (part->max > sum->max)
		sum->max = part->max;
	sum->count += part->count;
	sum->complete += part->complete;
	sum->sum += part->sum;
}
