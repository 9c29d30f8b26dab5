// SPDX-License-Identifier: GPL-2.0
#include "util/go/goroutines.h"

#include <errno.h>
#include <string.h>

#include "util/go/life.h"
#include "util/go/user-groups.h"
#include "util/base/arena.h"
#include "util/base/idmap.h"

struct go_goroutines {
	const struct go_observer *observer;
	const struct time_ranges *times;
	u64 sync; /* the time of the latest */
	struct idmap lives;
	struct idmap syscalls;	/* proc -> the goroutine that entered a syscall on it */
	struct idmap callbacks; /* the goroutines that ended in a syscall, whose ids come back */
	ARRAY(struct goroutine *) all;
	struct idmap groups; /* by the address of the name */
	struct go_user_groups regions;
	struct arena arena;
};

static const char no_name[] = "";

struct go_goroutines *go_goroutines__new(const struct go_observer *observer,
					 const struct time_ranges *times)
{
	struct go_goroutines *goroutines = calloc(1, sizeof(*goroutines));

	if (!goroutines)
		return NULL;
	goroutines->observer = observer;
	goroutines->times = times;
	goroutines->regions = GO_USER_GROUPS_INIT;
	return goroutines;
}

void go_goroutines__delete(struct go_goroutines *goroutines)
{
	if (!goroutines)
		return;
	idmap__for_each(slot, &goroutines->lives)
		go_life__delete(slot->value);
	array__for_each(goroutine, &goroutines->all)
		go_times__exit(&(*goroutine)->times);
	idmap__for_each(slot, &goroutines->groups)
		go_times__exit(&((struct go_group *)slot->value)->times);
	idmap__exit(&goroutines->groups);
	go_user_groups__exit(&goroutines->regions);
	idmap__exit(&goroutines->lives);
	idmap__exit(&goroutines->syscalls);
	idmap__exit(&goroutines->callbacks);
	array__exit(&goroutines->all);
	arena__exit(&goroutines->arena);
	free(goroutines);
}

static struct go_group *go_goroutines__group(struct go_goroutines *goroutines, const char *name)
{
	struct go_group *group = idmap__get(&goroutines->groups, (uintptr_t)name);

	if (group)
		return group;
	group = arena__alloc(&goroutines->arena, sizeof(*group));
	if (!group)
		return NULL;
	*group = (struct go_group){ .name = name };
	return idmap__set(&goroutines->groups, (uintptr_t)name, group) ? NULL : group;
}

/* Each call from a C thread is a life under the same id. As in Go's tool, it replaces the last. */
static struct goroutine *go_goroutines__new_record(struct go_goroutines *goroutines, u64 id)
{
	struct goroutine *goroutine = idmap__remove(&goroutines->callbacks, id);

	if (goroutine) {
		go_times__exit(&goroutine->times);
	} else {
		goroutine = arena__alloc(&goroutines->arena, sizeof(*goroutine));
		if (!goroutine || array__push(&goroutines->all, goroutine))
			return NULL;
	}
	*goroutine = (struct goroutine){ .id = id, .name = no_name };
	return goroutine;
}

/* A goroutine that is older than the trace has been in its first state since the latest sync. */
static int go_life__backdate(struct go_life *life, const struct go_event *event, u64 sync)
{
	life->created = sync;
	if (event->to == GO_SYSCALL && event->proc == GO_NONE)
		return go_life__spend(life, GO_ACTIVITY_SYSCALL_BLOCKED, sync, event->time);
	life->since = sync;
	return 0;
}

static int go_goroutines__end_life(struct go_goroutines *goroutines, struct go_life *life, u64 now)
{
	int ret = go_life__end(life, now);

	go_life__delete(idmap__remove(&goroutines->lives, life->goroutine->id));
	return ret;
}

static int go_goroutines__enter_state(struct go_goroutines *goroutines, struct go_life *life,
				      const struct go_event *event)
{
	struct goroutine *goroutine = life->goroutine;

	if (goroutine->name == no_name)
		goroutine->name = go_event__start_function(event) ?: no_name;
	life->state = event->to;
	life->since = event->time;
	life->reason = event->text;
	if (event->to != GO_SYSCALL)
		return 0;
	life->syscall_proc = event->proc;
	return idmap__set(&goroutines->syscalls, event->proc, goroutine);
}

/* Goroutines of one name share an owner. One that has no name yet is its own. */
static int go_goroutines__set_owner(struct go_goroutines *goroutines, struct go_life *life)
{
	const struct go_group *group;

	life->owner = &life->goroutine->name;
	if (life->goroutine->name == no_name)
		return 0;
	group = go_goroutines__group(goroutines, life->goroutine->name);
	if (!group)
		return -ENOMEM;
	life->owner = &group->name;
	return 0;
}

const char *const *go_goroutines__owner(const struct go_goroutines *goroutines, u64 id)
{
	static const char *const nobody = no_name;
	const struct go_life *life = idmap__get(&goroutines->lives, id);

	return life ? life->owner : &nobody;
}

static int go_goroutines__begin_life(struct go_goroutines *goroutines, const struct go_event *event)
{
	const struct go_life *creator = idmap__get(&goroutines->lives, event->creator);
	struct go_life *life = calloc(1, sizeof(*life));

	if (!life || idmap__set(&goroutines->lives, event->goroutine, life)) {
		free(life);
		return -ENOMEM;
	}
	life->observer = goroutines->observer;
	life->times = goroutines->times;
	life->created = event->time;
	life->goroutine = go_goroutines__new_record(goroutines, event->goroutine);
	if (!life->goroutine || go_goroutines__enter_state(goroutines, life, event) ||
	    go_goroutines__set_owner(goroutines, life))
		return -ENOMEM;
	if (event->from == GO_UNSEEN)
		return go_life__backdate(life, event, goroutines->sync);
	/* The whole life of a goroutine that starts inside a region counts as one more. */
	if (creator && creator->regions.nr)
		return array__push(&life->regions, (struct go_open_region){});
	return 0;
}

static int go_goroutines__change_state(struct go_goroutines *goroutines, struct go_life *life,
				       const struct go_event *event)
{
	/* As in Go's tool, even if another goroutine has since entered a syscall on that proc. */
	if (event->from == GO_SYSCALL)
		idmap__remove(&goroutines->syscalls, life->syscall_proc);
	if (go_life__leave_state(life, event->time) ||
	    go_goroutines__enter_state(goroutines, life, event))
		return -ENOMEM;
	if (event->from == GO_SYSCALL && event->to == GO_ABSENT &&
	    idmap__set(&goroutines->callbacks, event->goroutine, life->goroutine))
		return -ENOMEM;
	if (event->to == GO_WAITING && !strcmp(event->text, "forever"))
		life->state = GO_ABSENT;
	return life->state == GO_ABSENT ? go_goroutines__end_life(goroutines, life, event->time) :
					  0;
}

static void go_goroutines__proc_idle(struct go_goroutines *goroutines, const struct go_event *event)
{
	const struct goroutine *goroutine = idmap__remove(&goroutines->syscalls, event->proc);
	struct go_life *life = goroutine ? idmap__get(&goroutines->lives, goroutine->id) : NULL;

	if (life)
		life->blocked_since = event->time;
}

static int go_goroutines__region(struct go_goroutines *goroutines, struct go_life *life,
				 const struct go_event *event)
{
	struct go_group *group = go_user_groups__get(&goroutines->regions, life->owner,
						     event->text);

	if (!group)
		return -ENOMEM;
	if (event->kind == GO_EVENT_REGION_BEGIN)
		return go_life__begin_region(life, group, event);
	return go_life__end_region(life, group, event);
}

int go_goroutines__event(struct go_goroutines *goroutines, const struct go_event *event)
{
	struct go_life *life = idmap__get(&goroutines->lives, event->goroutine);

	switch (event->kind) {
	case GO_EVENT_SYNC:
		goroutines->sync = event->time;
		return 0;
	case GO_EVENT_PROC_IDLE:
		go_goroutines__proc_idle(goroutines, event);
		return 0;
	case GO_EVENT_STATE:
		if (life)
			return go_goroutines__change_state(goroutines, life, event);
		if (event->from == GO_UNSEEN || event->from == GO_ABSENT)
			return go_goroutines__begin_life(goroutines, event);
		return 0;
	case GO_EVENT_RANGE_BEGIN:
	case GO_EVENT_RANGE_ACTIVE:
	case GO_EVENT_RANGE_END:
		return life ? go_life__range(life, event, goroutines->sync) : 0;
	case GO_EVENT_REGION_BEGIN:
	case GO_EVENT_REGION_END:
		return life ? go_goroutines__region(goroutines, life, event) : 0;
	default:
		return 0;
	}
}

static int compare_ids(const void *left, const void *right)
{
	const struct goroutine *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(a->id, b->id);
}

static int compare_exec(const void *left, const void *right)
{
	const struct go_group *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(b->times.exec, a->times.exec) ?: strcmp(a->name, b->name);
}

static int compare_total(const void *left, const void *right)
{
	const struct go_group *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(b->times.total, a->times.total) ?: strcmp(a->name, b->name);
}

static int go_goroutines__fill(struct go_goroutines *goroutines, struct go_summary *summary)
{
	array__for_each(goroutine, &goroutines->all) {
		struct go_group *group;

		if (!(*goroutine)->is_picked)
			continue;
		group = go_goroutines__group(goroutines, (*goroutine)->name);
		if (!group || go_times__add(&group->times, &(*goroutine)->times, 1) ||
		    array__push(&summary->goroutines, *goroutine))
			return -ENOMEM;
		group->latency.count++;
	}
	idmap__for_each(slot, &goroutines->groups)
		if (((struct go_group *)slot->value)->latency.count &&
		    array__push(&summary->groups, slot->value))
			return -ENOMEM;
	return go_user_groups__finish(&goroutines->regions, &summary->regions,
				      &summary->owned_regions);
}

int go_goroutines__finish(struct go_goroutines *goroutines, struct go_summary *summary)
{
	/* The last event is a sync. In order of birth, the lives are also in order of memory. */
	array__for_each(goroutine, &goroutines->all) {
		struct go_life *life = idmap__get(&goroutines->lives, (*goroutine)->id);

		if (life && go_goroutines__end_life(goroutines, life, goroutines->sync))
			return -ENOMEM;
	}
	if (go_goroutines__fill(goroutines, summary))
		return -ENOMEM;
	array__for_each(group, &summary->groups)
		go_times__tidy(&(*group)->times);
	array__sort(&summary->goroutines, compare_ids);
	array__sort(&summary->groups, compare_exec);
	array__sort(&summary->regions, compare_total);
	array__sort(&summary->owned_regions, compare_total);
	return 0;
}
