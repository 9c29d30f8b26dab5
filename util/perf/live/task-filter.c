// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/task-filter.h"

#include <errno.h>
#include <stdlib.h>

struct member {
	pid_t pid;
	bool sampled;
};

static int task_filter__count(struct task_filter *filter, pid_t pid, int change)
{
	uintptr_t nr = (uintptr_t)idmap__get(&filter->processes, pid) + change;

	if (nr)
		return idmap__set(&filter->processes, pid, (void *)nr);
	idmap__remove(&filter->processes, pid);
	return 0;
}

static int task_filter__remove(struct task_filter *filter, pid_t tid)
{
	struct member *member = idmap__remove(&filter->threads, tid);
	int ret = member ? task_filter__count(filter, member->pid, -1) : 0;

	free(member);
	return ret;
}

int task_filter__add(struct task_filter *filter, pid_t pid, pid_t tid, bool sampled)
{
	struct member *member = idmap__get(&filter->threads, tid);

	if (member) {
		member->sampled |= sampled;
		return 0;
	}
	member = malloc(sizeof(*member));
	if (!member || idmap__set(&filter->threads, tid, member)) {
		free(member);
		return -ENOMEM;
	}
	*member = (struct member){ .pid = pid, .sampled = sampled };
	return task_filter__count(filter, pid, 1);
}

static int task_filter__fork(struct task_filter *filter, const struct member *parent,
			     const struct perf_record_fork *record)
{
	/* An outsider may be given the id of a thread whose exit was lost. */
	if (!parent)
		return task_filter__remove(filter, record->tid);
	if (!filter->inherits)
		return 1;
	return task_filter__add(filter, record->pid, record->tid, parent->sampled) ?: 1;
}

/*
 * A thread that calls exec takes over the id of its leader. All the others have ended by then,
 * and no record tells that its own id is free.
 */
static int task_filter__take_over(struct task_filter *filter, pid_t pid)
{
	idmap__for_each(slot, &filter->threads) {
		const struct member *member = slot->value;
		pid_t tid = slot->key;

		if (member->pid == pid)
			return task_filter__add(filter, pid, pid, member->sampled) ?:
				       task_filter__remove(filter, tid);
	}
	return 0;
}

int task_filter__admits(struct task_filter *filter, const union perf_event *record,
			const struct perf_sample *sample)
{
	const struct member *member = idmap__get(&filter->threads, sample->tid);

	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return member && member->sampled;
	case PERF_RECORD_FORK:
		return task_filter__fork(filter, member, &record->fork);
	case PERF_RECORD_EXIT:
		return member ? task_filter__remove(filter, sample->tid) ?: 1 : 0;
	case PERF_RECORD_COMM:
		if (!member && (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) &&
		    idmap__get(&filter->processes, sample->pid))
			return task_filter__take_over(filter, sample->pid) ?: 1;
		return !!idmap__get(&filter->processes, record->comm.pid);
	case PERF_RECORD_MMAP2:
		return !!idmap__get(&filter->processes, sample->pid);
	default:
		return 1;
	}
}

void task_filter__exit(struct task_filter *filter)
{
	idmap__for_each(slot, &filter->threads)
		free(slot->value);
	idmap__exit(&filter->threads);
	idmap__exit(&filter->processes);
}
