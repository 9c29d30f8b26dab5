// SPDX-License-Identifier: GPL-2.0
/*
 * A region keeps no figures of its own. Its group has the goroutine's running
 * totals subtracted when the region begins, and added when it ends.
 */
#include "util/go/life.h"

#include <errno.h>
#include <linux/kernel.h>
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

static u64 go_life__picked(const struct go_life *life, u64 start, u64 end)
{
	return time_ranges__overlap(life->times, start, end);
}

static void go_life__report_part(const struct go_life *life, enum go_activity activity, u64 start,
				 u64 end)
{
	const struct go_span span = {
		.goroutine = life->goroutine->id,
		.activity = activity,
		.reason = life->reason,
		.start = start,
		.end = end,
	};

	if (end > start)
		life->observer->span(life->observer->context, &span);
}

static void go_life__report(const struct go_life *life, enum go_activity activity, u64 start,
			    u64 end)
{
	if (!life->observer)
		return;
	if (!time_ranges__given(life->times)) {
		go_life__report_part(life, activity, start, end);
		return;
	}
	array__for_each(range, &life->times->all)
		go_life__report_part(life, activity, max(start, range->first),
				     min(end, time_range__end(range)));
}

int go_life__spend(struct go_life *life, enum go_activity activity, u64 start, u64 end)
{
	go_life__report(life, activity, start, end);
	return go_times__spend(&life->goroutine->times, activity, life->reason,
			       go_life__picked(life, start, end));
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
	    go_tally__add(&life->goroutine->times.ranges, event->text,
			  go_life__picked(life, *began, now)))
		return -ENOMEM;
	*began = event->kind == GO_EVENT_RANGE_END ? 0 : now;
	return 0;
}

/* Adds what is open at @now to @times, @factor times. */
static int go_life__add_open(const struct go_life *life, struct go_times *times, u64 now,
			     int factor)
{
	u64 blocked = life->blocked_since ?: now;

	times->total += go_life__picked(life, life->created, now) * factor;
	times->syscall_blocked += go_life__picked(life, blocked, now) * factor;
	array__for_each(range, &life->ranges)
		if (range->ns && go_tally__add(&times->ranges, range->name,
					       go_life__picked(life, range->ns, now) * factor))
			return -ENOMEM;
	return go_times__spend(times, (enum go_activity)life->state, life->reason,
			       go_life__picked(life, life->since, blocked) * factor);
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
	bool has_begun = region && region->group;
	u64 began = has_begun ? region->began : life->created;
	bool is_picked = time_ranges__touch(life->times, began, event->time);

	if (has_begun && time_ranges__cover(life->times, began, event->time))
		go_latency__add_complete(&group->latency, event->time - began);
	group->latency.count += is_picked;
	if (region) {
		const struct go_open_region *end = life->regions.items + life->regions.nr--;

		memmove(region, region + 1, (end - (region + 1)) * sizeof(*region));
	}
	life->goroutine->regions += is_picked;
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

	go_life__report(life, (enum go_activity)life->state, life->since,
			life->blocked_since ?: now);
	if (life->blocked_since)
		go_life__report(life, GO_ACTIVITY_SYSCALL_BLOCKED, life->blocked_since, now);
	if (go_life__add_open(life, &goroutine->times, now, 1))
		return -ENOMEM;
	array__for_each(region, &life->regions) {
		bool is_picked = time_ranges__touch(life->times, max(region->began, life->created),
						    now);

		goroutine->regions += is_picked && !is_system_goroutine(goroutine->name);
		if (!region->group)
			continue;
		region->group->latency.count += is_picked;
		if (go_times__add(&region->group->times, &goroutine->times, 1))
			return -ENOMEM;
	}
	goroutine->is_picked = time_ranges__touch(life->times, life->created, now);
	go_times__tidy(&goroutine->times);
	if (life->observer && goroutine->is_picked)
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
