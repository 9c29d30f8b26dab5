// SPDX-License-Identifier: GPL-2.0
/*
 * A region keeps no figures of its own. Its group has the goroutine's running
 * totals subtracted when the region begins, and added when it ends.
 */
#include "util/go/life.h"

#include <errno.h>
#include <string.h>

/* How far below the innermost region to look for one that ends out of turn. */
#define REGION_SEARCH_MAX 64

static int go_times__spend(struct go_times *times, enum go_activity activity, const char *reason,
			   u64 ns)
{
	switch (activity) {
	case GO_ACTIVITY_RUNNABLE:
		times->sched_wait += ns;
		return 0;
	case GO_ACTIVITY_RUNNING:
		times->exec += ns;
		return 0;
	case GO_ACTIVITY_SYSCALL:
		times->syscall += ns;
		return 0;
	case GO_ACTIVITY_SYSCALL_BLOCKED:
		times->syscall_blocked += ns;
		return 0;
	case GO_ACTIVITY_WAITING:
		return go_tally__add(&times->block, reason, ns);
	default:
		return 0;
	}
}

static void go_life__report(const struct go_life *life, enum go_activity activity, u64 start,
			    u64 end)
{
	const struct go_observer *observer = life->observer;

	if (observer && end > start)
		observer->span(observer->context, &(struct go_span){
							  .goroutine = life->goroutine->id,
							  .activity = activity,
							  .reason = life->reason,
							  .start = start,
							  .end = end,
						  });
}

int go_life__spend(struct go_life *life, enum go_activity activity, u64 start, u64 end)
{
	go_life__report(life, activity, start, end);
	return go_times__spend(&life->goroutine->times, activity, life->reason, end - start);
}

int go_life__leave_state(struct go_life *life, u64 now)
{
	u64 blocked = life->blocked_since;

	life->blocked_since = 0;
	if (go_life__spend(life, (enum go_activity)life->state, life->since, blocked ?: now))
		return -ENOMEM;
	return blocked ? go_life__spend(life, GO_ACTIVITY_SYSCALL_BLOCKED, blocked, now) : 0;
}

int go_life__range(struct go_life *life, const struct go_event *event, u64 sync)
{
	u64 *began = go_tally__get(&life->ranges, event->text);
	u64 now = event->kind == GO_EVENT_RANGE_ACTIVE ? sync : event->time;

	if (!began)
		return -ENOMEM;
	if (*began && event->kind != GO_EVENT_RANGE_BEGIN &&
	    go_tally__add(&life->goroutine->times.ranges, event->text, now - *began))
		return -ENOMEM;
	*began = event->kind == GO_EVENT_RANGE_END ? 0 : now;
	return 0;
}

/* Adds what is open at @now to @times, @factor times. */
static int go_life__add_open(const struct go_life *life, struct go_times *times, u64 now,
			     int factor)
{
	times->total += (now - life->created) * factor;
	/* So Go counts an unfinished syscall: wholly as one, and its blocked part again here. */
	if (life->blocked_since)
		times->sched_wait += (now - life->blocked_since) * factor;
	array__for_each(range, &life->ranges)
		if (range->ns &&
		    go_tally__add(&times->ranges, range->name, (now - range->ns) * factor))
			return -ENOMEM;
	return go_times__spend(times, (enum go_activity)life->state, life->reason,
			       (now - life->since) * factor);
}

static int go_life__add_so_far(const struct go_life *life, struct go_group *group, u64 now,
			       int factor)
{
	return go_times__add(&group->times, &life->goroutine->times, factor) ?:
		       go_life__add_open(life, &group->times, now, factor);
}

int go_life__begin_region(struct go_life *life, struct go_group *group,
			  const struct go_event *event)
{
	group->latency.count++;
	if (array__push(&life->regions, (struct go_open_region){ group, event->task, event->time }))
		return -ENOMEM;
	return go_life__add_so_far(life, group, event->time, -1);
}

static struct go_open_region *go_life__find_region(struct go_life *life,
						   const struct go_group *group, u64 task)
{
	for (size_t depth = 1; depth <= life->regions.nr && depth <= REGION_SEARCH_MAX; depth++) {
		struct go_open_region *region = &life->regions.items[life->regions.nr - depth];

		if (!region->group || (region->group == group && region->task == task))
			return region;
	}
	return NULL;
}

/* A region whose beginning was not seen counts from the goroutine's. */
int go_life__end_region(struct go_life *life, struct go_group *group, const struct go_event *event)
{
	struct go_open_region *region = go_life__find_region(life, group, event->task);

	if (region && region->group)
		go_latency__add_complete(&group->latency, event->time - region->began);
	else
		group->latency.count++;
	if (region) {
		const struct go_open_region *end = life->regions.items + life->regions.nr--;

		memmove(region, region + 1, (end - (region + 1)) * sizeof(*region));
	}
	life->goroutine->regions++;
	return go_life__add_so_far(life, group, event->time, 1);
}

static bool is_system_goroutine(const char *name)
{
	static const char prefix[] = "runtime.";

	return !name[0] || (!strncmp(name, prefix, strlen(prefix)) && strcmp(name, "runtime.main"));
}

int go_life__end(struct go_life *life, u64 now)
{
	struct goroutine *goroutine = life->goroutine;

	go_life__report(life, (enum go_activity)life->state, life->since, now);
	if (go_life__add_open(life, &goroutine->times, now, 1))
		return -ENOMEM;
	array__for_each(region, &life->regions)
		if (region->group && go_times__add(&region->group->times, &goroutine->times, 1))
			return -ENOMEM;
	if (life->regions.nr && !is_system_goroutine(goroutine->name))
		goroutine->regions += life->regions.nr;
	go_times__tidy(&goroutine->times);
	if (life->observer)
		life->observer->end(life->observer->context, goroutine);
	return 0;
}

void go_life__delete(struct go_life *life)
{
	if (!life)
		return;
	array__exit(&life->ranges);
	array__exit(&life->regions);
	free(life);
}
