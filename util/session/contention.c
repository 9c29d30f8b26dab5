// SPDX-License-Identifier: GPL-2.0
#include "util/session/contention.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/session/history/lock-waits.h"
#include "util/session/sample-filter.h"
#include "util/target/task-state.h"

/* A wait for a sleeping lock may wait for a spinlock, and so may an interrupt on top of that. */
#define NESTING_MAX 4
/* The kernel gives one wake-up to the events of both threads, this soon after each other. */
#define ECHO_NS NSEC_PER_MSEC
/* What the kernel's attempt at a file lock returns before it sleeps. */
#define FILE_LOCK_DEFERRED 1

enum lock_event {
	LOCK_EVENT_NONE,
	LOCK_EVENT_WAKING,
	LOCK_EVENT_FILE,
	LOCK_EVENT_BEGIN,
	LOCK_EVENT_END,
};

struct lock_format {
	enum lock_event kind;
	struct tracepoint_field subject, device, result;
};

struct kernel_wait {
	u64 address;
	u64 start;
	u32 waiter, releaser;
};

struct contender {
	struct lock_waits_key ended; /* a wait whose releaser's stack may be yet to come */
	struct lock_sums sums;	     /* of that; without waits if there is none */
	s32 waker;

	struct {
		u64 time;
		s32 tid;
		u32 stack;
	} release; /* the latest time that it was woken */

	struct lock_id file; /* that it has last found locked */
	u64 inode;
	char *path; /* of that inode, and its own; or NULL */

	struct thread_id id; /* of the kernel's waits, as is the CPU */
	s32 cpu;
	u32 nr_nested;
	struct kernel_wait nested[NESTING_MAX];
};

struct contention {
	struct analysis analysis;
	struct scribe *scribe;
	ARRAY(struct lock_format) formats; /* by evsel */
	struct idmap contenders;	   /* by tid; an idle task by its CPU, in the high half */
	bool sees_kernel;
};

static void contender__delete(struct contender *contender)
{
	if (contender)
		free(contender->path);
	free(contender);
}

static struct contender *contention__contender(struct contention *contention, u64 key)
{
	struct contender *contender = idmap__get(&contention->contenders, key);

	if (contender)
		return contender;
	contender = calloc(1, sizeof(*contender));
	if (contender && !idmap__set(&contention->contenders, key, contender))
		return contender;
	free(contender);
	return NULL;
}

static int contention__write(struct contention *contention, const struct lock_waits_key *key,
			     const struct lock_sums *sums, const char *path)
{
	struct scribe *scribe = contention->scribe;
	struct lock_waits *waits = intern__get(&scribe->journal->lock_waits, key, sizeof(*key));
	const struct lock_id *id = &key->id;

	if (!waits)
		return -ENOMEM;
	if (!waits->sums.waits && id->address && id->detail != DETAIL_FILE_LOCK)
		waits->variable = machine__variable(scribe->pipeline->machine, id->pid,
						    id->address);
	lock_sums__add(&waits->sums, sums);
	if (!path || waits->path)
		return 0;
	waits->path = strdup(path);
	return waits->path ? 0 : -ENOMEM;
}

static int contention__flush(struct contention *contention, struct contender *contender)
{
	struct lock_sums sums = contender->sums;
	const struct lock_id *id = &contender->ended.id;
	bool has_path = id->detail == DETAIL_FILE_LOCK && id->address == contender->inode;

	if (!sums.waits)
		return 0;
	if (contender->release.tid == contender->waker)
		contender->ended.releaser = contender->release.stack;
	contender->sums.waits = 0;
	return contention__write(contention, &contender->ended, &sums,
				 has_path ? contender->path : NULL);
}

static bool contention__wants(const struct contention *contention, const struct thread_span *span)
{
	if (span->detail == DETAIL_KERNEL_LOCK)
		return !contention->sees_kernel;
	/* A lock may be given up on. */
	return wait_detail__is_futex(span->detail) || span->detail == DETAIL_FILE_LOCK ||
	       (span->detail == DETAIL_TIMEOUT && span->futex);
}

int contention__span(void *context, const struct thread_facts *thread,
		     const struct thread_span *span)
{
	struct contention *contention = context;
	struct contender *contender = idmap__get(&contention->contenders, thread->id.tid);
	struct lock_id id = { .address = span->futex,
			      .pid = thread->id.pid < 0 ? thread->id.tid : thread->id.pid,
			      .detail = span->detail };
	u64 ns = span->end - span->start;

	if (span->state == THREAD_SYSCALL || (span->flags & SPAN_HEARSAY))
		return 0;
	if (contender && contention__flush(contention, contender))
		return -ENOMEM;
	if (contender && span->state == THREAD_RUNNABLE)
		memset(&contender->release, 0, sizeof(contender->release));
	if (!thread_state__is_blocked(span->state) || !contention__wants(contention, span))
		return 0;
	contender = contention__contender(contention, thread->id.tid);
	if (!contender)
		return -ENOMEM;
	if (span->detail == DETAIL_KERNEL_LOCK)
		id = (struct lock_id){ .pid = -1, .detail = DETAIL_KERNEL_LOCK };
	if (span->detail == DETAIL_FILE_LOCK && contender->file.address)
		id = contender->file;
	contender->file.address = 0;
	contender->ended = (struct lock_waits_key){
		.id = id,
		.waiter = span->stack,
		.was_woken = span->waker && span->waker->tid != WAKER_INTERRUPT
	};
	contender->sums = (struct lock_sums){ .waits = 1, .ns = ns, .longest = ns };
	contender->waker = span->waker ? span->waker->tid : WAKER_INTERRUPT;
	return 0;
}

static s64 contention__stack(const struct contention *contention, const struct perf_sample *sample)
{
	const struct perf_feed *feed = &contention->scribe->feed;

	if (!(sample->evsel->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)))
		return SCHED_NO_STACK;
	return feed->intern_stack(feed->context, sample);
}

static int contention__waking(struct contention *contention, u32 tid,
			      const struct perf_sample *sample)
{
	const struct scribe *scribe = contention->scribe;
	const struct idmap *local_ids = scribe->feed.decoder.local_ids;
	struct contender *contender;
	s64 stack;

	if (local_ids)
		tid = (uintptr_t)idmap__get(local_ids, tid);
	if (!thread_times__key(scribe->times, tid) || sample->tid <= 0 ||
	    !machine__find_thread(scribe->pipeline->machine, sample->tid))
		return 0;
	contender = contention__contender(contention, tid);
	if (!contender)
		return -ENOMEM;
	if (contender->release.tid == sample->tid &&
	    sample->time - contender->release.time < ECHO_NS)
		return 0;
	stack = contention__stack(contention, sample);
	if (stack < 0)
		return stack;
	contender->release.time = sample->time;
	contender->release.tid = sample->tid;
	contender->release.stack = stack;
	if (contender->nr_nested)
		contender->nested[0].releaser = stack;
	return 0;
}

struct kernel_ending {
	struct contention *contention;
	const struct kernel_wait *wait;
};

static int kernel_ending__take(void *context, const struct thread_facts *thread __maybe_unused,
			       const struct thread_span *span)
{
	const struct kernel_ending *ending = context;
	const struct lock_waits_key key = {
		.id = { .address = ending->wait->address, .pid = -1, .detail = DETAIL_KERNEL_LOCK },
		.waiter = ending->wait->waiter,
		.releaser = ending->wait->releaser,
		.was_woken = !!ending->wait->releaser,
	};
	u64 ns = span->end - span->start;

	return contention__write(ending->contention, &key, &(struct lock_sums){ 1, ns, ns }, NULL);
}

/* Ends the wait at @level, and drops those inside it, whose ends were not seen. */
static int contention__end(struct contention *contention, struct contender *contender, u32 level,
			   u64 time)
{
	const struct scribe *scribe = contention->scribe;
	struct kernel_ending ending = { contention, &contender->nested[level] };
	const struct thread_facts thread = { .id = contender->id };
	const struct thread_span span = { .start = ending.wait->start,
					  .end = max(time, ending.wait->start),
					  .cpu = contender->cpu,
					  .state = THREAD_LOCK };

	contender->nr_nested = level;
	/* Its true end may have been lost, and this be that of a later wait. */
	if (span.start <= thread_times__last_loss(scribe->times))
		return 0;
	if (scribe->filter)
		return sample_filter__clip(scribe->filter, &thread, &span, kernel_ending__take,
					   &ending);
	return kernel_ending__take(&ending, &thread, &span);
}

static int contention__kernel(struct contention *contention, enum lock_event kind, u64 address,
			      const struct perf_sample *sample)
{
	const struct thread *thread = machine__find_thread(contention->scribe->pipeline->machine,
							   sample->tid);
	struct contender *contender =
		contention__contender(contention, sample->tid > 0 ? (u64)sample->tid :
								    (sample->cpu + 1ULL) << 32);
	u32 level = 0;
	s64 stack;

	if (!contender)
		return -ENOMEM;
	contender->id = (struct thread_id){ .pid = sample->pid, .tid = sample->tid };
	if (thread)
		memcpy(contender->id.name, thread->comm, THREAD_NAME_SIZE);
	contender->cpu = sample->cpu;
	while (level < contender->nr_nested && contender->nested[level].address != address)
		level++;
	/* A mutex tells of a beginning when it spins, and again when it sleeps. */
	if (level < contender->nr_nested)
		return kind == LOCK_EVENT_END ?
			       contention__end(contention, contender, level, sample->time) :
			       0;
	if (kind == LOCK_EVENT_END)
		return 0;
	stack = contention__stack(contention, sample);
	if (stack < 0)
		return stack;
	level %= NESTING_MAX;
	contender->nested[level] = (struct kernel_wait){ address, sample->time, stack, 0 };
	contender->nr_nested = level + 1;
	return 0;
}

static int contention__file(struct contention *contention, const struct lock_format *format,
			    u64 inode, const struct perf_sample *sample)
{
	struct contender *contender;
	u64 device, result;

	if (!tracepoint_field__number(&format->device, sample->raw, sample->raw_size, &device) ||
	    !tracepoint_field__number(&format->result, sample->raw, sample->raw_size, &result) ||
	    result != FILE_LOCK_DEFERRED || sample->tid <= 0)
		return 0;
	contender = contention__contender(contention, sample->tid);
	if (!contender)
		return -ENOMEM;
	contender->file = (struct lock_id){ inode, -1, device, DETAIL_FILE_LOCK };
	if (contention->scribe->is_live && contender->inode != inode) {
		free(contender->path);
		contender->path = task_state__path_of_inode(sample->tid, inode);
		contender->inode = inode;
	}
	return 0;
}

static struct lock_format lock_format__of(struct tep_event *event)
{
	static const struct {
		const char *name, *subject;
		enum lock_event kind;
	} rules[] = {
		{ "sched_waking", "pid", LOCK_EVENT_WAKING },
		{ "sched_wakeup", "pid", LOCK_EVENT_WAKING },
		{ "flock_lock_inode", "i_ino", LOCK_EVENT_FILE },
		{ "posix_lock_inode", "i_ino", LOCK_EVENT_FILE },
		{ "contention_begin", "lock_addr", LOCK_EVENT_BEGIN },
		{ "contention_end", "lock_addr", LOCK_EVENT_END },
	};

	for (size_t i = 0; event && event->name && i < ARRAY_SIZE(rules); i++)
		if (!strcmp(event->name, rules[i].name))
			return (struct lock_format){ rules[i].kind,
						     tracepoint__field(event, rules[i].subject),
						     tracepoint__field(event, "s_dev"),
						     tracepoint__field(event, "ret") };
	return (struct lock_format){};
}

static int contention__update(struct contention *contention)
{
	const struct evlist *evlist = contention->scribe->pipeline->evlist;

	while (contention->formats.nr < evlist->evsels.nr) {
		struct lock_format format =
			lock_format__of(evlist->evsels.items[contention->formats.nr]->format);

		contention->sees_kernel |= format.kind == LOCK_EVENT_END;
		if (array__push(&contention->formats, format))
			return -ENOMEM;
	}
	return 0;
}

static int contention__sample(struct contention *contention, const struct perf_sample *sample)
{
	const struct lock_format *format = &contention->formats.items[sample->evsel->index];
	u64 subject;

	if (!format->kind ||
	    !tracepoint_field__number(&format->subject, sample->raw, sample->raw_size, &subject))
		return 0;
	if (format->kind == LOCK_EVENT_WAKING)
		return contention__waking(contention, subject, sample);
	if (format->kind == LOCK_EVENT_FILE)
		return contention__file(contention, format, subject, sample);
	/* The file of perf lock record has no other events by which the run could begin and go on. */
	if (thread_times__tick(contention->scribe->times, sample->time))
		return -ENOMEM;
	return contention__kernel(contention, format->kind, subject, sample);
}

static int contention__event(struct analysis *analysis, const union perf_event *record,
			     const struct perf_sample *sample, struct error *err)
{
	struct contention *contention = container_of(analysis, struct contention, analysis);
	int ret = 0;

	if (record->header.type == PERF_RECORD_SAMPLE)
		ret = contention__update(contention) ?: contention__sample(contention, sample);
	else if (record->header.type == PERF_RECORD_EXIT)
		ret = contention__exit_thread(contention, record->fork.tid);
	return ret ? error__nomem(err) : 0;
}

int contention__exit_thread(struct contention *contention, s32 tid)
{
	struct contender *contender = idmap__remove(&contention->contenders, (u32)tid);
	int ret = contender ? contention__flush(contention, contender) : 0;

	contender__delete(contender);
	return ret;
}

int contention__finish(struct contention *contention, u64 time)
{
	idmap__for_each(slot, &contention->contenders) {
		struct contender *contender = slot->value;

		if (contention__flush(contention, contender) ||
		    (contender->nr_nested && contention__end(contention, contender, 0, time)))
			return -ENOMEM;
	}
	return contention__update(contention);
}

static int move_stack(u32 *stack, s64 (*fn)(void *context, u64 stack), void *context)
{
	s64 moved = *stack ? fn(context, *stack) : 0;

	*stack = max_t(s64, moved, 0);
	return moved < 0 ? -ENOMEM : 0;
}

int contention__move_stacks(struct contention *contention, s64 (*fn)(void *context, u64 stack),
			    void *context)
{
	idmap__for_each(slot, &contention->contenders) {
		struct contender *contender = slot->value;

		if ((contender->sums.waits && move_stack(&contender->ended.waiter, fn, context)) ||
		    move_stack(&contender->release.stack, fn, context))
			return -ENOMEM;
		for (u32 i = 0; i < contender->nr_nested; i++)
			if (move_stack(&contender->nested[i].waiter, fn, context) ||
			    move_stack(&contender->nested[i].releaser, fn, context))
				return -ENOMEM;
	}
	return 0;
}

bool contention__sees_kernel(const struct contention *contention)
{
	return contention && contention->sees_kernel;
}

struct contention *contention__new(struct scribe *scribe)
{
	struct contention *contention = calloc(1, sizeof(*contention));

	if (!contention)
		return NULL;
	contention->scribe = scribe;
	contention->analysis.event = contention__event;
	pipeline__add(scribe->pipeline, &contention->analysis);
	return contention;
}

void contention__delete(struct contention *contention)
{
	if (!contention)
		return;
	pipeline__remove(contention->scribe->pipeline, &contention->analysis);
	idmap__for_each(slot, &contention->contenders)
		contender__delete(slot->value);
	idmap__exit(&contention->contenders);
	array__exit(&contention->formats);
	free(contention);
}
