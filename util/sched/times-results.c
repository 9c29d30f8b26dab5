// SPDX-License-Identifier: GPL-2.0
/* What is done to all threads between events: counting open stretches, and taking snapshots. */
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>

#include "util/sched/times-internal.h"

/* A wait is looked at when it has grown by this part, and all threads share a rate of looks. */
#define LOOKS_PER_AGE 64
#define NS_PER_LOOK (500 * NSEC_PER_USEC)

int times__add_row(struct thread_summary *summary, const struct thread_life *life)
{
	struct thread_row row = life->row;

	/* Where processes are not known, as in an ftrace recording, each thread is its own. */
	if (row.id.pid < 0)
		row.id.pid = row.id.tid;
	return thread_summary__add_row(summary, &row);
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

static int times__drain(struct thread_times *times)
{
	struct thread_summary *fresh = thread_summary__new();

	if (!fresh)
		return -ENOMEM;
	thread_summary__delete(times->past);
	times->past = fresh;
	times->drained_until = times->now;
	times->late = 0;
	memset(&times->world.latency, 0, sizeof(times->world.latency));
	idmap__for_each(slot, &times->lives) {
		struct thread_life *life = slot->value;

		memset(life->row.ns, 0, sizeof(life->row.ns));
		memset(life->blurred, 0, sizeof(life->blurred));
		life->row.switches = life->row.max_latency_ns = life->row.wakers.nr = 0;
	}
	return 0;
}

struct thread_summary *thread_times__snapshot(struct thread_times *times, bool drain)
{
	struct thread_summary *summary = thread_summary__new();

	if (!summary || thread_summary__add(summary, times->past))
		goto fail;
	idmap__for_each(slot, &times->lives)
		if (thread_life__is_shown(slot->value, &times->world) &&
		    times__add_row(summary, slot->value))
			goto fail;
	summary->latency = times->world.latency;
	summary->duration_ns = times->now - times->drained_until;
	summary->health.late = times->late;
	thread_summary__sort(summary);
	if (!drain || !times__drain(times))
		return summary;
fail:
	thread_summary__delete(summary);
	return NULL;
}

struct thread_summary *thread_times__finish(struct thread_times *times)
{
	return thread_times__advance(times, 0) ? NULL : thread_times__snapshot(times, false);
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
	}
	return 0;
}

/* Whether it is time to look at an open wait: rarely if it is old, or one of many. */
static bool times__wait_is_due(const struct thread_times *times, const struct thread_life *life)
{
	u64 age = times->now - life->entered;

	return thread_state__is_blocked(life->state) &&
	       times->now - life->open.counted_until >
		       max_t(u64, age / LOOKS_PER_AGE, times->lives.nr * NS_PER_LOOK);
}

int thread_times__settle(struct thread_times *times, const struct thread_probe *probe, u64 time)
{
	times->world.settles = true;
	if (times__pass(times, time))
		return -ENOMEM;
	idmap__for_each(slot, &times->lives) {
		struct thread_life *life = slot->value;
		u64 blurred = 0, run_delay;

		/* The kernel's count lacks a wait for a CPU that is still going on. */
		if (times__wait_is_due(times, life) && probe->sleeps(life->row.id.tid) &&
		    thread_life__advance(life, &times->world, times->now))
			return -ENOMEM;
		for (int state = 0; state < NR_THREAD_STATES; state++)
			blurred += life->blurred[state];
		if ((blurred || !life->has_run_delay) &&
		    probe->run_delay(life->row.id.tid, &run_delay))
			thread_life__settle(life, run_delay);
	}
	return 0;
}

bool thread_times__missed_wakeups(const struct thread_times *times)
{
	return times->world.missed_wakeups && !times->world.settles;
}
