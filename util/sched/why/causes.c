// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/causes.h"

#include <errno.h>
#include <linux/kernel.h>

#include "util/base/percent.h"

/* Samples of a clock stand for at most so many times their periods. The rest has no stack. */
#define SAMPLE_REACH 8

struct cause_sum {
	u64 ns;
	u64 period; /* of the samples with this stack; in the key without one, of them all */
};

static struct cause_sum *causes__sum(struct causes *causes, const struct cause_key *key)
{
	causes->sums.value_size = sizeof(struct cause_sum);
	return intern__get(&causes->sums, key, sizeof(*key));
}

int causes__add(struct causes *causes, const struct cause_key *key, u64 ns)
{
	struct cause_sum *sum = ns ? causes__sum(causes, key) : NULL;

	if (sum)
		sum->ns += ns;
	return sum || !ns ? 0 : -ENOMEM;
}

static int causes__add_running(struct causes *causes, const struct lane *lane, struct cause_key key,
			       u64 from, u64 to)
{
	struct cause_sum *all = causes__sum(causes, &key);

	if (!all)
		return -ENOMEM;
	all->ns += to - from;
	for (size_t i = lane__samples_until(lane, from);
	     i < lane->samples.nr && lane->samples.items[i].time <= to; i++) {
		const struct lane_sample *sample = &lane->samples.items[i];
		struct cause_sum *sum;

		key.stack = sample->stack;
		sum = key.stack ? causes__sum(causes, &key) : all;
		if (!sum)
			return -ENOMEM;
		sum->period += key.stack ? sample->period : 0;
		all->period += key.stack ? sample->period : 0;
	}
	return 0;
}

/* The CPU that a thread waited for is the one that it got, which the next span tells. */
static const struct cpu_lane *awaited_cpu(const struct lanes *lanes, const struct lane *lane,
					  const struct lane_span *span)
{
	const struct lane_span *next = span + 1;
	bool ran = next < lane->spans.items + lane->spans.nr && next->state == THREAD_RUNNING &&
		   next->start == span->end;

	return ran && next->cpu >= 0 && (size_t)next->cpu < lanes->cpus.nr ?
		       &lanes->cpus.items[next->cpu] :
		       NULL;
}

static int causes__add_runnable(struct causes *causes, struct lanes *lanes, const struct lane *lane,
				const struct lane_span *span, struct cause_key *key, u64 from,
				u64 to)
{
	const struct cpu_lane *cpu = awaited_cpu(lanes, lane, span);
	s32 successor = span->waker ? lanes__waker_id(lanes, span->waker)->tid : -1;
	u64 untold = to - from;

	if (!successor) {
		key->relation = RELATION_THROTTLED;
		return causes__add(causes, key, untold);
	}
	for (size_t i = cpu ? cpu_lane__tenures_until(cpu, from) : 0;
	     cpu && i < cpu->tenures.nr && cpu->tenures.items[i].start < to; i++) {
		const struct tenure *tenure = &cpu->tenures.items[i];
		u64 ns = min(tenure->end, to) - max(tenure->start, from);
		s64 holder = lanes__add_waker(lanes, &lanes->all.items[tenure->lane]->facts.id);
		struct cause_key held = *key;

		held.relation = RELATION_HAD_CPU;
		held.other = holder;
		if (holder < 0 || causes__add(causes, &held, ns))
			return -ENOMEM;
		untold -= ns;
	}
	if (successor > 0 && !lanes__find(lanes, successor, span->start)) {
		key->relation = RELATION_PREEMPTED_BY;
		key->other = span->waker;
	}
	return causes__add(causes, key, untold);
}

int causes__add_span(struct causes *causes, struct lanes *lanes, const struct lane *lane,
		     const struct lane_span *span, u32 via, u64 from, u64 to)
{
	struct cause_key key = { .lane = lane->index,
				 .via = via,
				 .state = span->state,
				 .detail = span->detail };
	s32 waker = span->waker ? lanes__waker_id(lanes, span->waker)->tid : WAKER_INTERRUPT;

	causes->periods_are_ns |= lanes->periods_are_ns;
	if (span->state == THREAD_RUNNING)
		return causes__add_running(causes, lane, key, from, to);
	key.stack = span->stack;
	if (span->state == THREAD_RUNNABLE)
		return causes__add_runnable(causes, lanes, lane, span, &key, from, to);
	if (waker != WAKER_INTERRUPT && waker != lane->facts.id.tid &&
	    !lanes__waker(lanes, lane, span)) {
		key.relation = RELATION_WOKEN_BY;
		key.other = span->waker;
	}
	return causes__add(causes, &key, to - from);
}

int causes__absorb(struct causes *causes, struct causes *from)
{
	causes->periods_are_ns = from->periods_are_ns |= causes->periods_are_ns;
	if (intern__nr(&from->sums) > intern__nr(&causes->sums)) {
		struct causes larger = *from;

		*from = *causes;
		*causes = larger;
	}
	for (u32 i = 0; i < intern__nr(&from->sums); i++) {
		const struct cause_sum *part = intern__value(&from->sums, i);
		struct cause_sum *sum = causes__sum(causes, intern__key(&from->sums, i));

		if (!sum)
			return -ENOMEM;
		sum->ns += part->ns;
		sum->period += part->period;
	}
	causes__exit(from);
	return 0;
}

static int compare_causes(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return compare_values(b->ns, a->ns) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

/* @left has, by id, what each sum has yet to give to its samples. */
static void causes__spread(const struct causes *causes, struct cause_sum *left)
{
	for (u32 i = 0; i < intern__nr(&causes->sums); i++) {
		struct cause_key key = *(const struct cause_key *)intern__key(&causes->sums, i);
		struct cause_sum *all;

		if (key.state != THREAD_RUNNING || !key.stack)
			continue;
		key.stack = 0;
		all = &left[intern__find(&causes->sums, &key, sizeof(key))];
		left[i].ns = share__of(all->ns, left[i].period, all->period);
		if (causes->periods_are_ns && left[i].ns / SAMPLE_REACH > left[i].period)
			left[i].ns = SAMPLE_REACH * left[i].period;
		all->ns -= left[i].ns;
		all->period -= left[i].period;
	}
}

int causes__list(const struct causes *causes, struct cause_list *list)
{
	u32 nr = intern__nr(&causes->sums);
	struct cause_sum *sums = calloc(nr + 1, sizeof(*sums));

	*list = (struct cause_list){};
	if (!sums || array__reserve(&list->all, nr + 1)) {
		free(sums);
		return -ENOMEM;
	}
	for (u32 i = 0; i < nr; i++)
		sums[i] = *(const struct cause_sum *)intern__value(&causes->sums, i);
	causes__spread(causes, sums);
	for (u32 i = 0; i < nr; i++) {
		const struct cause_key *key = intern__key(&causes->sums, i);

		if (sums[i].ns)
			list->all.items[list->all.nr++] = (struct cause){ *key, sums[i].ns };
		list->total_ns += sums[i].ns;
	}
	array__sort(&list->all, compare_causes);
	free(sums);
	return 0;
}

void causes__exit(struct causes *causes)
{
	intern__exit(&causes->sums);
}

s64 links__add(struct intern *links, u32 before, const struct lane *lane,
	       const struct lane_span *wait)
{
	struct link link = { .before = before,
			     .lane = lane->index,
			     .state = THREAD_RUNNING,
			     .length = 1 + (before ? links__at(links, before)->length : 0) };
	s64 id;

	if (link.length > CHAIN_MAX)
		return before;
	if (wait) {
		link.stack = wait->stack;
		link.state = wait->state;
		link.detail = wait->detail;
	}
	id = intern__add(links, &link, sizeof(link), NULL);
	return id < 0 ? id : id + 1;
}
