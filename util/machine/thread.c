// SPDX-License-Identifier: GPL-2.0
#include "util/machine/thread.h"

#include <linux/time64.h>
#include <stdlib.h>

#include "util/symbol/dso.h"
#include <string.h>

/*
 * A thread is still sampled while the kernel tears it down, after its EXIT record,
 * which for a large address space takes seconds. So the latest few always stay,
 * and more for a time, up to a bound that holds in a storm of short processes.
 */
#define EXITED_KEPT_MIN 256
#define EXITED_KEPT_MAX 8192
#define EXITED_KEPT_NS (10 * NSEC_PER_SEC)

void threads__init(struct threads *threads)
{
	*threads = (struct threads){};
	INIT_LIST_HEAD(&threads->exited);
}

static struct process *threads__get_process(struct threads *threads, s32 pid)
{
	struct process *process = idmap__get(&threads->processes, (u32)pid);

	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process || idmap__set(&threads->processes, (u32)pid, process)) {
			free(process);
			return NULL;
		}
		process->pid = pid;
	}
	process->refs++;
	return process;
}

static void threads__put_process(struct threads *threads, struct process *process)
{
	if (!process || --process->refs)
		return;
	if (idmap__get(&threads->processes, (u32)process->pid) == process)
		idmap__remove(&threads->processes, (u32)process->pid);
	maps__put(process->maps);
	dso__put(process->jit);
	free(process);
}

void threads__revive(struct threads *threads, struct thread *thread)
{
	threads->nr_exited -= !list_empty(&thread->exited);
	list_del_init(&thread->exited);
}

static void threads__free(struct threads *threads, struct thread *thread)
{
	threads__revive(threads, thread);
	threads__put_process(threads, thread->process);
	free(thread);
}

void threads__exit(struct threads *threads)
{
	idmap__for_each(slot, &threads->by_tid)
		threads__free(threads, slot->value);
	idmap__exit(&threads->by_tid);
	idmap__exit(&threads->processes);
}

static struct thread *threads__add(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *thread = calloc(1, sizeof(*thread));

	if (!thread)
		return NULL;
	thread->tid = tid;
	INIT_LIST_HEAD(&thread->exited);
	if (!tid)
		strcpy(thread->comm, "swapper");
	else if (tid == TID_OUTSIDE)
		strcpy(thread->comm, "[outside]");
	thread->process = threads__get_process(threads, pid);
	if (thread->process && !idmap__set(&threads->by_tid, (u32)tid, thread))
		return thread;
	threads__free(threads, thread);
	return NULL;
}

struct thread *threads__get(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *thread = threads__find(threads, tid);
	struct process *process;

	if (!thread)
		return threads__add(threads, pid, tid);
	if (likely(thread->process->pid == pid) || pid == -1 || tid == -1)
		return thread;

	/* Its process was not known, or the tid is in use again and the FORK record is missing. */
	process = threads__get_process(threads, pid);
	if (!process)
		return NULL;
	threads__put_process(threads, thread->process);
	thread->process = process;
	return thread;
}

static void threads__forget(struct threads *threads, s32 tid)
{
	struct thread *thread = idmap__remove(&threads->by_tid, (u32)tid);

	if (thread)
		threads__free(threads, thread);
}

struct thread *threads__create(struct threads *threads, s32 pid, s32 tid)
{
	threads__forget(threads, tid);
	if (pid == tid)
		idmap__remove(&threads->processes, (u32)pid);
	return threads__add(threads, pid, tid);
}

void threads__retire(struct threads *threads, s32 tid, u64 time)
{
	struct thread *thread = threads__find(threads, tid);

	if (!thread || !list_empty(&thread->exited))
		return;
	thread->exit_time = time;
	list_add_tail(&thread->exited, &threads->exited);
	threads->nr_exited++;

	while (threads->nr_exited > EXITED_KEPT_MIN) {
		thread = list_first_entry(&threads->exited, struct thread, exited);
		if (threads->nr_exited <= EXITED_KEPT_MAX &&
		    (s64)(time - thread->exit_time) < (s64)EXITED_KEPT_NS)
			break;
		threads__forget(threads, thread->tid);
	}
}
