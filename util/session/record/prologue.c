// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/prologue.h"

#include <errno.h>
#include <linux/list.h>

#include "util/event/private-records.h"
#include "util/session/record/sched-extra.h"

struct past_process {
	s32 pid, ppid;
	struct list_head threads;
	struct idmap maps; /* relics, by address */
};

struct past_thread {
	s32 tid;
	char comm[THREAD_NAME_SIZE];
	struct past_process *process;
	struct list_head node;
	struct relic *doing; /* or NULL */
};

static void relics__exit(struct idmap *relics)
{
	idmap__for_each(slot, relics)
		relic__put(slot->value);
	idmap__exit(relics);
}

static int relics__set(struct idmap *relics, u64 key, struct relic *relic)
{
	struct relic *old = idmap__get(relics, key);

	if (idmap__set(relics, key, relic))
		return -ENOMEM;
	relic->refs++;
	relic__put(old);
	return 0;
}

static void prologue__remove(struct prologue *prologue, s32 tid)
{
	struct past_thread *thread = idmap__remove(&prologue->threads, (u32)tid);
	struct past_process *process = thread ? thread->process : NULL;

	if (!thread)
		return;
	list_del(&thread->node);
	relic__put(thread->doing);
	free(thread);
	if (!list_empty(&process->threads))
		return;
	if (idmap__get(&prologue->processes, (u32)process->pid) == process)
		idmap__remove(&prologue->processes, (u32)process->pid);
	relics__exit(&process->maps);
	free(process);
}

static struct past_thread *prologue__thread(struct prologue *prologue, s32 pid, s32 tid)
{
	struct past_thread *thread = idmap__get(&prologue->threads, (u32)tid);
	struct past_process *process;

	if (thread && thread->process->pid == pid)
		return thread;
	prologue__remove(prologue, tid);
	process = idmap__get(&prologue->processes, (u32)pid);
	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process || idmap__set(&prologue->processes, (u32)pid, process)) {
			free(process);
			return NULL;
		}
		process->pid = pid;
		INIT_LIST_HEAD(&process->threads);
	}
	thread = calloc(1, sizeof(*thread));
	if (!thread || idmap__set(&prologue->threads, (u32)tid, thread)) {
		free(thread);
		return NULL;
	}
	*thread = (struct past_thread){ .tid = tid, .process = process };
	list_add_tail(&thread->node, &process->threads);
	return thread;
}

/* Removes the threads of @process but for @kept, which may be NULL. The last takes it along. */
static void prologue__remove_others(struct prologue *prologue, struct past_process *process,
				    const struct past_thread *kept)
{
	struct past_thread *thread, *next;

	list_for_each_entry_safe(thread, next, &process->threads, node) {
		bool is_last = list_is_last(&thread->node, &process->threads);

		if (thread != kept)
			prologue__remove(prologue, thread->tid);
		if (is_last)
			break;
	}
}

static int prologue__comm(struct prologue *prologue, const struct perf_record_comm *record)
{
	struct past_thread *thread = prologue__thread(prologue, record->pid, record->tid);

	if (!thread)
		return -ENOMEM;
	memset(thread->comm, 0, sizeof(thread->comm));
	memcpy(thread->comm, record->comm, strnlen(record->comm, sizeof(thread->comm) - 1));
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		prologue__remove_others(prologue, thread->process, thread);
		relics__exit(&thread->process->maps);
	}
	return 0;
}

static int prologue__fork(struct prologue *prologue, const struct perf_record_fork *record)
{
	struct past_process *namesake = idmap__get(&prologue->processes, record->pid);
	const struct past_thread *parent;
	struct past_thread *child;

	if (namesake && record->pid == record->tid)
		prologue__remove_others(prologue, namesake, NULL);
	child = prologue__thread(prologue, record->pid, record->tid);
	parent = idmap__get(&prologue->threads, record->ptid);
	if (!child)
		return -ENOMEM;
	if (parent && parent != child)
		memcpy(child->comm, parent->comm, sizeof(child->comm));
	if (record->pid != record->tid)
		return 0;
	child->process->ppid = record->ppid;
	if (!parent || parent == child || (record->header.misc & PERF_RECORD_MISC_FORK_EXEC))
		return 0;
	idmap__for_each(slot, &parent->process->maps)
		if (relics__set(&child->process->maps, slot->key, slot->value))
			return -ENOMEM;
	return 0;
}

static int prologue__map(struct prologue *prologue, struct relic *relic)
{
	const struct perf_record_mmap *record = (const void *)relic->data;
	/* A shorter map leaves the rest of an earlier one in place. */
	u64 key = record->start + hash__u64(record->len);
	struct past_process *process = idmap__get(&prologue->processes, record->pid);
	struct past_thread *thread;

	if ((record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		return relics__set(&prologue->kernel, key, relic);
	if (process)
		return relics__set(&process->maps, key, relic);
	thread = prologue__thread(prologue, record->pid, record->tid);
	return thread ? relics__set(&thread->process->maps, key, relic) : -ENOMEM;
}

static void prologue__set_doing(struct prologue *prologue, struct relic *relic)
{
	const struct doing *doing = (const void *)relic->data;
	struct past_thread *thread = idmap__get(&prologue->threads, doing->found.thread.tid);

	if (!thread)
		return;
	relic__put(thread->doing);
	thread->doing = relic;
	relic->refs++;
}

int prologue__add(struct prologue *prologue, struct relic *relic)
{
	const union perf_event *record = (const void *)relic->data;

	switch (record->header.type) {
	case PERF_RECORD_COMM:
		return prologue__comm(prologue, &record->comm);
	case PERF_RECORD_FORK:
		return prologue__fork(prologue, &record->fork);
	case PERF_RECORD_EXIT:
		prologue__remove(prologue, record->fork.tid);
		return 0;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return prologue__map(prologue, relic);
	case PERF_RECORD_KSYMBOL:
		if (!(record->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
			return relics__set(&prologue->ksymbols, record->ksymbol.addr, relic);
		relic__put(idmap__remove(&prologue->ksymbols, record->ksymbol.addr));
		return 0;
	case PERF_RECORD_CGROUP:
		return relics__set(&prologue->cgroups, record->cgroup.id, relic);
	default:
		prologue__set_doing(prologue, relic);
		return 0;
	}
}

void prologue__forget_doings(struct prologue *prologue)
{
	idmap__for_each(slot, &prologue->threads) {
		struct past_thread *thread = slot->value;

		relic__put(thread->doing);
		thread->doing = NULL;
	}
}

void prologue__exit(struct prologue *prologue)
{
	idmap__for_each(slot, &prologue->threads) {
		struct past_thread *thread = slot->value;

		list_del(&thread->node);
		if (list_empty(&thread->process->threads)) {
			relics__exit(&thread->process->maps);
			free(thread->process);
		}
		relic__put(thread->doing);
		free(thread);
	}
	idmap__exit(&prologue->threads);
	idmap__exit(&prologue->processes);
	relics__exit(&prologue->kernel);
	relics__exit(&prologue->ksymbols);
	relics__exit(&prologue->cgroups);
}

/* As with the records that perf makes up from /proc, the time of all these is 0. */
struct telling {
	struct bytes *b;
	const struct perf_event_attr *attr;
};

static void telling__put(const struct telling *telling, const void *record, size_t size)
{
	put_with_trailer(telling->b, record, size, telling->attr, 0, &(struct perf_sample){});
}

static int compare_serials(const void *a, const void *b)
{
	return compare_values((*(struct relic *const *)a)->serial,
			      (*(struct relic *const *)b)->serial);
}

/* Oldest first, since a map covers those before it. Those of @process may be its parent's. */
static void telling__put_relics(const struct telling *telling, const struct idmap *relics,
				const struct past_process *process)
{
	ARRAY(struct relic *) sorted = {};
	struct bytes copy = {};

	idmap__for_each(slot, relics)
		telling->b->failed |= array__push(&sorted, slot->value) != 0;
	array__sort(&sorted, compare_serials);
	array__for_each(relic, &sorted) {
		union perf_event *record;

		copy.nr = 0;
		bytes__put(&copy, (*relic)->data, (*relic)->size);
		if (copy.failed)
			break;
		record = (void *)copy.items;
		if (process)
			record->mmap.pid = record->mmap.tid = process->pid;
		if ((*relic)->object)
			put_object_of_map(telling->b, record, (*relic)->object, 0);
		telling__put(telling, record, copy.nr);
	}
	telling->b->failed |= copy.failed;
	array__exit(&copy);
	array__exit(&sorted);
}

static void telling__put_thread(const struct telling *telling, const struct past_thread *thread)
{
	const struct past_process *process = thread->process;
	s32 parent = thread->tid == process->pid ? process->ppid : process->pid;
	const struct perf_record_fork fork = {
		.header = { .type = PERF_RECORD_FORK, .misc = PERF_RECORD_MISC_FORK_EXEC },
		.pid = process->pid,
		.tid = thread->tid,
		.ppid = parent,
		.ptid = parent,
	};
	struct perf_record_comm comm = { .header.type = PERF_RECORD_COMM,
					 .pid = process->pid,
					 .tid = thread->tid };

	memcpy(comm.comm, thread->comm, sizeof(comm.comm));
	if (parent)
		telling__put(telling, &fork, sizeof(fork));
	if (comm.comm[0])
		telling__put(telling, &comm, sizeof(comm));
}

static void telling__put_process(const struct telling *telling, const struct past_process *process)
{
	const struct past_thread *thread;

	/* The record of the first thread starts the process anew. */
	list_for_each_entry(thread, &process->threads, node)
		if (thread->tid == process->pid)
			telling__put_thread(telling, thread);
	list_for_each_entry(thread, &process->threads, node)
		if (thread->tid != process->pid)
			telling__put_thread(telling, thread);
	telling__put_relics(telling, &process->maps, process);
}

static void segment__put_doing(struct segment *segment, const struct relic *relic)
{
	const struct doing *doing = (const void *)relic->data;
	struct sched_event found = doing->found;

	found.time = segment->extent.start_ns;
	sched_extra__put(&segment->records, 0, &found, doing->words,
			 (relic->size - sizeof(*doing)) / sizeof(u64));
	array__for_each(spot, &relic->spots)
		segment->records.failed |= spots__add(&segment->spots, spot) != 0;
}

struct segment *prologue__segment(const struct prologue *prologue, const struct segment *first,
				  const struct perf_event_attr *attr)
{
	struct segment *segment = segment__new();
	struct run_state state = first->state;
	u64 start = first->extent.start_ns;
	struct telling telling;

	if (!segment)
		return NULL;
	telling = (struct telling){ &segment->records, attr };
	segment->extent = (struct extent){ .start_ns = start, .end_ns = start };
	state.start = state.start ? max(state.start, start) : 0;
	state.waits_start = state.waits_start ? max(state.waits_start, start) : 0;
	state.flags &= ~RUN_ALL_KNOWN;
	state.level = SHED_NOTHING;
	run_state__put(&state, 0, telling.b);

	telling__put_relics(&telling, &prologue->kernel, NULL);
	telling__put_relics(&telling, &prologue->ksymbols, NULL);
	telling__put_relics(&telling, &prologue->cgroups, NULL);
	idmap__for_each(slot, &prologue->processes)
		telling__put_process(&telling, slot->value);
	idmap__for_each(slot, &prologue->threads) {
		const struct past_thread *thread = slot->value;

		if (thread->doing)
			segment__put_doing(segment, thread->doing);
	}
	run_state__put(&first->state, 0, telling.b);
	segment->size = segment->records.nr;
	if (!segment->records.failed)
		return segment;
	segment__put(segment);
	return NULL;
}
