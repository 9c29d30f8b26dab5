// SPDX-License-Identifier: GPL-2.0
/* What is done to all threads between events: ending their open spans, or looking at them. */
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/sched/doubt.h"
#include "util/sched/times-internal.h"

/* A wait is looked at when it has grown by this part, and all threads share a rate of looks. */
#define LOOKS_PER_AGE 64
#define NS_PER_LOOK (500 * NSEC_PER_USEC)

struct extent thread_times__extent(const struct thread_times *times)
{
	return (struct extent){ .start_ns = times->start, .end_ns = times->now };
}

size_t thread_times__nr_alive(const struct thread_times *times)
{
	return times->lives.nr;
}

u64 thread_times__late(const struct thread_times *times)
{
	return times->late;
}

u64 thread_times__last_loss(const struct thread_times *times)
{
	return max(times->last_loss, times->world.blind_until);
}

int thread_times__list_lost(const struct thread_times *times, struct tid_list *tids)
{
	idmap__for_each(slot, &times->lives) {
		const struct thread_life *life = slot->value;

		if (life->lost && array__push(tids, life->facts.id.tid))
			return -ENOMEM;
	}
	return 0;
}

bool thread_times__is_whole(const struct thread_times *times)
{
	return sched_world__is_whole(&times->world);
}

int thread_times__advance(struct thread_times *times, u64 time)
{
	if (!times->begun)
		return 0;
	if (times__pass(times, time))
		return -ENOMEM;
	idmap__for_each(slot, &times->lives)
		if (thread_life__advance(slot->value, &times->world, times->now))
			return -ENOMEM;
	return 0;
}

int thread_times__pad(struct thread_times *times, u64 ns)
{
	u64 last = times->now, end = times->start + ns;

	if (!times->lives.nr || end <= last)
		return 0;
	/* Without any event, no clock is known either. */
	thread_times__begin(times, 0);
	times->now = end;
	idmap__for_each(slot, &times->lives)
		if (thread_life__lose(slot->value, &times->world, last, end))
			return -ENOMEM;
	return 0;
}

int thread_times__peek(struct thread_times *times, u64 time, thread_span_fn fn, void *context)
{
	struct sched_world world;

	if (!times->begun)
		return 0;
	if (times__pass(times, time))
		return -ENOMEM;
	world = times->world;
	world.observer = (struct thread_observer){ .span = fn, .context = context };
	world.peeking = true;
	idmap__for_each(slot, &times->lives) {
		struct thread_life copy = *(struct thread_life *)slot->value;

		if (thread_life__advance(&copy, &world, times->now))
			return -ENOMEM;
	}
	return 0;
}

int thread_times__move_stacks(struct thread_times *times, s64 (*fn)(void *context, u64 stack),
			      void *context)
{
	idmap__for_each(slot, &times->lives) {
		struct thread_life *life = slot->value;
		u64 *held[] = { &life->open.stack, &life->syscall.stack, &life->leaving_stack };

		for (size_t i = 0; i < ARRAY_SIZE(held); i++) {
			s64 moved = *held[i] ? fn(context, *held[i]) : SCHED_NO_STACK;

			if (moved < 0)
				return moved;
			*held[i] = moved;
		}
		if (life->doubt && mix__move_stacks(&life->doubt->mix, fn, context))
			return -ENOMEM;
	}
	for (int i = 0; times->world.namesakes && i < NR_NAMESAKES; i++)
		if (mix__move_stacks(&times->world.namesakes[i].mix, fn, context))
			return -ENOMEM;
	return 0;
}

/* Whether it is time to look at an open wait: rarely if it is old, or one of many. */
static bool times__wait_is_due(const struct thread_times *times, const struct thread_life *life)
{
	u64 age = times->now - life->entered;

	return thread_state__is_blocked(life->state) && !life->doubted &&
	       times->now - life->open.counted_until >
		       max_t(u64, age / LOOKS_PER_AGE, times->lives.nr * NS_PER_LOOK);
}

int thread_times__settle(struct thread_times *times, const struct thread_probe *probe, u64 time)
{
	if (times__pass(times, time))
		return -ENOMEM;
	idmap__for_each(slot, &times->lives) {
		struct thread_life *life = slot->value;
		u64 run_delay;

		/* The kernel's count lacks a wait for a CPU that is still going on. */
		if (times__wait_is_due(times, life) &&
		    probe->sleeps(probe->context, life->facts.id.tid) &&
		    thread_life__advance(life, &times->world, times->now))
			return -ENOMEM;
		if ((life->blurred.nr || !life->has_run_delay) &&
		    thread_life__settle(life, &times->world,
					probe->run_delay(probe->context, life->facts.id.tid,
							 &run_delay) ?
						&run_delay :
						NULL))
			return -ENOMEM;
	}
	return 0;
}

bool thread_times__missed_wakeups(const struct thread_times *times)
{
	return times->world.missed_wakeups && !times->world.coverage.settles;
}
