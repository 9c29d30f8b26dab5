// SPDX-License-Identifier: GPL-2.0
/* What is done to all threads when tracing is shed, and what stands in for it meanwhile. */
#include <errno.h>
#include <linux/kernel.h>

#include "util/sched/doubt.h"
#include "util/sched/times-internal.h"

int thread_times__allow_shedding(struct thread_times *times)
{
	if (times->world.namesakes)
		return 0;
	times->world.namesakes = calloc(NR_NAMESAKES, sizeof(*times->world.namesakes));
	if (!times->world.namesakes)
		return -ENOMEM;
	idmap__for_each(slot, &times->lives) {
		struct thread_life *life = slot->value;

		life->doubt = calloc(1, sizeof(*life->doubt));
		if (!life->doubt)
			return -ENOMEM;
	}
	return 0;
}

bool thread_times__may_shed(const struct thread_times *times)
{
	return times->world.namesakes;
}

enum shed_level thread_times__level(const struct thread_times *times)
{
	return times->world.level;
}

static int times__shed_life(struct thread_times *times, struct thread_life *life,
			    enum shed_level level)
{
	if (list_empty(&life->in_sight) && times__regain(times, life))
		return -ENOMEM;
	if (level && thread_life__leave_syscall(life, &times->world, times->now))
		return -ENOMEM;
	if (level == SHED_ALL)
		thread_life__doubt(life, times->now);
	else if (times->world.level == SHED_ALL && life->doubt->mix.ns > NSEC_PER_MSEC)
		mix__age(&life->doubt->mix);
	return 0;
}

int thread_times__shed(struct thread_times *times, enum shed_level level, u64 time)
{
	struct sched_world *world = &times->world;

	if (!world->namesakes || level == world->level)
		return 0;
	if (thread_times__tick(times, time))
		return -ENOMEM;
	idmap__for_each(slot, &times->lives)
		if (times__shed_life(times, slot->value, level))
			return -ENOMEM;
	if (level == SHED_ALL) {
		world->gap_start = times->now;
		for (int cpu = 0; cpu < SCHED_CPUS_MAX; cpu++)
			times->cpus[cpu].current = SCHED_NOBODY;
	} else if (world->level == SHED_ALL) {
		world->gap_end = times->now;
		/* A thread that has yet to come up may have done anything meanwhile. */
		if (!world->coverage.all_known)
			times->last_loss = times->now;
	}
	world->level = level;
	times->has_shed = true;
	return 0;
}

int thread_times__list_queries(const struct thread_times *times, struct sched_queries *queries)
{
	struct sched_query query;

	idmap__for_each(slot, &times->lives)
		if (thread_life__asks(slot->value, times->now, &query) &&
		    array__push(queries, query))
			return -ENOMEM;
	return 0;
}

int thread_times__read(struct thread_times *times, const struct sched_reading *reading)
{
	struct thread_life *life = idmap__get(&times->lives, reading->tid);
	const struct sched_event end = { .kind = SCHED_EXIT,
					 .time = reading->time,
					 .cpu = -1,
					 .thread = { .pid = -1, .tid = reading->tid } };
	const struct thread_observer *observer = &times->world.observer;

	if (observer->reading && observer->reading(observer->context, reading))
		return -ENOMEM;
	if (!life || !life->doubt || reading->time < life->facts.born)
		return 0;
	/* A thread that calls exec takes its leader's id, and no record tells of its end. */
	if (reading->has_gone)
		return life->doubted && reading->time >= times->now ?
			       thread_times__event(times, &end) :
			       0;
	return times__pass(times, reading->time) ?: thread_life__read(life, &times->world, reading);
}

int thread_times__list_ids(const struct thread_times *times, bool of_processes,
			   struct tid_list *ids)
{
	struct idmap seen = {};
	int ret = 0;

	idmap__for_each(slot, &times->lives) {
		struct thread_life *life = slot->value;
		s32 id = of_processes ? life->facts.id.pid : life->facts.id.tid;

		if (!ret && id > 0 && !life->facts.hearsay && !idmap__get(&seen, id))
			ret = idmap__set(&seen, id, life) ?: array__push(ids, id);
	}
	idmap__exit(&seen);
	return ret;
}

size_t thread_times__nr_threads(const struct thread_times *times)
{
	return times->lives.nr;
}

u64 thread_times__cpu_time(const struct thread_times *times, u64 time)
{
	u64 ns = times->world.cpu_time;

	idmap__for_each(slot, &times->lives) {
		const struct thread_life *life = slot->value;
		u64 until = life->doubted ? life->doubt->sure_until : time;

		if (life->state == THREAD_RUNNING)
			ns += until - min(life->open.counted_until, until);
	}
	return ns;
}
