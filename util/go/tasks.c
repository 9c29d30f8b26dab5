// SPDX-License-Identifier: GPL-2.0
#include "util/go/tasks.h"

#include <errno.h>
#include <string.h>

#include "util/base/idmap.h"
#include "util/go/user-groups.h"

struct go_tasks {
	const struct time_ranges *times;
	struct idmap open; /* id -> struct open_task */
	struct go_user_groups groups;
};

struct open_task {
	struct go_group *group;
	u64 began;
};

struct go_tasks *go_tasks__new(const struct time_ranges *times)
{
	struct go_tasks *tasks = calloc(1, sizeof(*tasks));

	if (!tasks)
		return NULL;
	tasks->times = times;
	tasks->groups = GO_USER_GROUPS_INIT;
	return tasks;
}

void go_tasks__delete(struct go_tasks *tasks)
{
	if (!tasks)
		return;
	idmap__for_each(slot, &tasks->open)
		free(slot->value);
	idmap__exit(&tasks->open);
	go_user_groups__exit(&tasks->groups);
	free(tasks);
}

static struct go_group *go_tasks__group(struct go_tasks *tasks, const char *const *owner,
					const char *name)
{
	static const char no_name[] = "";

	return go_user_groups__get(&tasks->groups, owner, *name ? name : no_name);
}

/* Counts a task, now that it is known to have lasted until @end. */
static void go_tasks__count(struct go_tasks *tasks, const struct open_task *task, u64 end)
{
	task->group->latency.count += time_ranges__touch(tasks->times, task->began, end);
}

static int go_tasks__begin(struct go_tasks *tasks, const struct go_event *event,
			   const char *const *owner)
{
	struct open_task *task = idmap__get(&tasks->open, event->task);

	if (task) {
		go_tasks__count(tasks, task, event->time);
	} else {
		task = malloc(sizeof(*task));
		if (!task || idmap__set(&tasks->open, event->task, task)) {
			free(task);
			return -ENOMEM;
		}
	}
	task->began = event->time;
	task->group = go_tasks__group(tasks, owner, event->text);
	return task->group ? 0 : -ENOMEM;
}

static int go_tasks__end(struct go_tasks *tasks, const struct go_event *event,
			 const char *const *owner)
{
	struct open_task *task = idmap__remove(&tasks->open, event->task);

	if (!task) {
		const struct open_task older = { .group = go_tasks__group(tasks, owner, "") };

		if (!older.group)
			return -ENOMEM;
		go_tasks__count(tasks, &older, event->time);
		return 0;
	}
	go_tasks__count(tasks, task, event->time);
	if (time_ranges__cover(tasks->times, task->began, event->time))
		go_latency__add_complete(&task->group->latency, event->time - task->began);
	free(task);
	return 0;
}

int go_tasks__event(struct go_tasks *tasks, const struct go_event *event, const char *const *owner)
{
	const struct open_task *task;

	switch (event->kind) {
	case GO_EVENT_TASK_BEGIN:
		return go_tasks__begin(tasks, event, owner);
	case GO_EVENT_TASK_END:
		return go_tasks__end(tasks, event, owner);
	case GO_EVENT_REGION_BEGIN:
	case GO_EVENT_LOG:
		if (!time_ranges__has(tasks->times, event->time))
			return 0;
		task = idmap__get(&tasks->open, event->task);
		if (task && event->kind == GO_EVENT_LOG)
			task->group->logs++;
		else if (task)
			task->group->regions++;
		return 0;
	default:
		return 0;
	}
}

static int compare_groups(const void *left, const void *right)
{
	const struct go_group *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(b->latency.sum, a->latency.sum) ?: strcmp(a->name, b->name);
}

int go_tasks__finish(struct go_tasks *tasks, struct go_summary *summary)
{
	idmap__for_each(slot, &tasks->open)
		go_tasks__count(tasks, slot->value, UINT64_MAX);
	if (go_user_groups__finish(&tasks->groups, &summary->tasks, &summary->owned_tasks))
		return -ENOMEM;
	array__sort(&summary->tasks, compare_groups);
	array__sort(&summary->owned_tasks, compare_groups);
	return 0;
}
