// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/escapes.h"

#include <string.h>

#include "util/session/live/internal.h"
#include "util/session/pipeline.h"

int escapes__notice(struct live *live, const struct perf_record_fork *record)
{
	struct live_processor *processor = &live->processor;
	struct machine *machine = processor->pipeline->machine;
	const struct thread *thread = machine__find_thread(machine, record->tid);

	/* By then, the thread that calls exec has the id of its process. */
	if (record->pid != record->tid)
		return 0;
	if (!procfs__lives_since(record->pid, record->time)) {
		/* The events are ended after the new name is told, and before anything is mapped. */
		if (thread && thread->process->exec_pending && list_empty(&thread->exited))
			notes__add(
				live->notes,
				"the kernel ended the events of '%s', which has privileges, and it was gone before it could be attached again, so its time is missing; watch with -a to see it",
				thread->comm);
		return 0;
	}
	/* So a leader does end when another thread calls exec, which keeps its own events. */
	if (thread && list_empty(&thread->exited) && machine__has_siblings(machine, thread))
		return 0;
	return array__push(&processor->escapes, (struct escape){ .pid = record->pid, .time = record->time }) ?:
		       1;
}

/* Returns 1 if it is watched again, 0 if not, or a negative errno. */
static int escape__attach(struct live *live, const struct escape *escape)
{
	const struct synthesizer synth = live__synthesizer(live);
	struct pid_list added = {};
	struct task_stat stat;
	struct error err;
	int ret;

	if (procfs__stat(escape->pid, &stat))
		strcpy(stat.comm, "?");
	pthread_mutex_lock(&live->counters_lock);
	ret = attachment__regain(&live->attachment, escape->pid, &added, &err);
	pthread_mutex_unlock(&live->counters_lock);
	if (!ret) {
		notes__add(
			live->notes,
			"the kernel ended the events of '%s', which has privileges; it was attached again, and its first moments are unknown",
			stat.comm);
		return live__synthesize_processes(live, &added, true) ?: 1;
	}
	array__exit(&added);
	notes__add(
		live->notes,
		"the kernel ended the events of '%s', which has privileges, so its time is unknown and its children are not seen: %s. %s",
		stat.comm, err.cause, err.fix);
	return synthesize__comm(&synth, escape->pid, escape->pid, stat.comm);
}

static int escape__end(struct live *live, const struct escape *escape, u64 now)
{
	const union perf_event record = {
		.fork = { .header = { .type = PERF_RECORD_EXIT, .size = sizeof(record.fork) },
			  .pid = escape->pid,
			  .tid = escape->pid,
			  .time = now },
	};
	struct perf_sample sample = PERF_SAMPLE_EMPTY;

	sample.pid = sample.tid = escape->pid;
	sample.time = now;
	return pipeline__deliver_sample(live->processor.pipeline, &record, &sample,
					&live->processor.err);
}

int escapes__pursue(struct live *live, u64 now)
{
	struct live_processor *processor = &live->processor;

	for (size_t i = processor->escapes.nr; i--;) {
		struct escape *escape = &processor->escapes.items[i];
		int done = escape->tried ? 0 : escape__attach(live, escape);

		escape->tried = true;
		if (!done && procfs__process_has_gone(escape->pid))
			done = escape__end(live, escape, now) ?: 1;
		if (done < 0)
			return done;
		if (done)
			*escape = processor->escapes.items[--processor->escapes.nr];
	}
	return 0;
}
