// SPDX-License-Identifier: GPL-2.0
#include "util/session/lookahead.h"

#include <linux/kernel.h>

#include "util/base/pool.h"
#include "util/machine/callchain.h"
#include "util/machine/unwinding.h"
#include "util/session/pipeline.h"

/* Enough work to be worth a thread's wake-up: a stack takes from one to ten microseconds. */
#define BATCH_STACKS 64
#define BATCH_EVENTS 1024
/* For each thread, so that none runs dry while the processing thread reads or delivers. */
#define BATCHES_AHEAD 8
/* Stacks are unwound ahead from half of this. */
#define DEMAND_MAX 32

struct waiting_event {
	struct ordered_event *event; /* held */
	u8 *demand;		     /* NULL unless it has a copy of the stack */
	struct unwinding *unwinding; /* or NULL */
};

struct batch {
	struct job job;
	struct list_head node;
	u32 nr_events;
	u32 nr_stacks;
	struct waiting_event events[BATCH_EVENTS];
	struct unwinding stacks[BATCH_STACKS];
	u64 ips[BATCH_STACKS * CALLCHAIN_MAX]; /* packed, so that little of it is ever touched */
};

static void batch__unwind(struct job *job)
{
	struct batch *batch = container_of(job, struct batch, job);
	u64 *ips = batch->ips;

	for (u32 i = 0; i < batch->nr_stacks; i++) {
		if (i + 1 < batch->nr_stacks)
			unwinding__prefetch(&batch->stacks[i + 1]);
		ips += unwinding__run(&batch->stacks[i], ips, CALLCHAIN_MAX);
	}
}

void lookahead__init(struct lookahead *ahead, struct ordered_events *queue,
		     struct pipeline *pipeline)
{
	*ahead = (struct lookahead){ .queue = queue,
				     .pipeline = pipeline,
				     .deliver = queue->deliver };
	INIT_LIST_HEAD(&ahead->batches);
	INIT_LIST_HEAD(&ahead->spares);
}

/* Lets go of the events of the oldest @batch, whose job is idle. */
static void lookahead__retire(struct lookahead *ahead, struct batch *batch)
{
	for (u32 i = 0; i < batch->nr_stacks; i++)
		unwinding__exit(&batch->stacks[i]);
	for (u32 i = 0; i < batch->nr_events; i++)
		ordered_events__release(ahead->queue, batch->events[i].event);
	if (batch == ahead->filling)
		ahead->filling = NULL;
	list_move(&batch->node, &ahead->spares);
	ahead->nr_delivered++;
}

static void lookahead__discard(struct lookahead *ahead)
{
	struct batch *batch, *next;

	list_for_each_entry_safe(batch, next, &ahead->batches, node) {
		pool__cancel(ahead->pipeline->pool, &batch->job);
		lookahead__retire(ahead, batch);
	}
}

void lookahead__exit(struct lookahead *ahead)
{
	struct batch *batch, *next;

	if (!ahead->queue)
		return;
	lookahead__discard(ahead);
	list_for_each_entry_safe(batch, next, &ahead->spares, node)
		free(batch);
	ahead->queue->deliver = ahead->deliver;
	ahead->queue = NULL;
}

void lookahead__update(struct lookahead *ahead, ordered_events__deliver_t push)
{
	const struct pipeline *pipeline = ahead->pipeline;

	ahead->queue->deliver = ahead->deliver;
	if (!pipeline->pool || !pool__width(pipeline->pool))
		return;
	array__for_each(evsel, &pipeline->evlist->evsels)
		if ((*evsel)->attr.sample_type & PERF_SAMPLE_STACK_USER)
			ahead->queue->deliver = push;
}

static int lookahead__deliver(struct lookahead *ahead, const struct waiting_event *waiting)
{
	u8 *demand = waiting->demand;
	struct unwinding_turn *turn;
	int ret;

	if (!demand)
		return ahead->deliver(ahead->queue, waiting->event);
	turn = machine__turn(ahead->pipeline->machine);
	*turn = (struct unwinding_turn){ .offered = waiting->unwinding };
	ret = ahead->deliver(ahead->queue, waiting->event);
	turn->offered = NULL;
	*demand += turn->wanted ? *demand < DEMAND_MAX : -(*demand > 0);
	return ret;
}

/*
 * Returns once no other thread has @oldest, and meanwhile works on later batches. If none has
 * begun it, its stacks are best unwound in their turn, which brings them into the cache once.
 */
static void lookahead__join(struct lookahead *ahead, struct batch *oldest)
{
	struct pool *pool = ahead->pipeline->pool;
	struct batch *batch;

	if (pool__withdraw(pool, &oldest->job))
		return;
	list_for_each_entry(batch, &ahead->batches, node) {
		if (job__is_idle(&oldest->job))
			return;
		if (pool__withdraw(pool, &batch->job))
			batch__unwind(&batch->job);
	}
	pool__wait(pool, &oldest->job);
}

/* Delivers the first @nr batches that there have been. After a failure no event waits. */
static int lookahead__deliver_batches(struct lookahead *ahead, u64 nr)
{
	int ret = 0;

	while (!ret && ahead->nr_delivered < nr) {
		struct batch *batch = list_first_entry(&ahead->batches, struct batch, node);

		lookahead__join(ahead, batch);
		for (u32 i = 0; !ret && i < batch->nr_events; i++)
			ret = lookahead__deliver(ahead, &batch->events[i]);
		lookahead__retire(ahead, batch);
	}
	if (ret)
		lookahead__discard(ahead);
	return ret;
}

int lookahead__drain(struct lookahead *ahead)
{
	return lookahead__deliver_batches(ahead, ahead->nr_begun);
}

static struct batch *lookahead__begin_batch(struct lookahead *ahead)
{
	struct batch *batch = list_first_entry_or_null(&ahead->spares, struct batch, node);

	if (batch)
		list_del(&batch->node);
	else
		batch = malloc(sizeof(*batch));
	if (!batch)
		return NULL;
	batch->job = (struct job){ .run = batch__unwind };
	batch->nr_events = batch->nr_stacks = 0;
	list_add_tail(&batch->node, &ahead->batches);
	ahead->nr_begun++;
	return ahead->filling = batch;
}

static int lookahead__end_batch(struct lookahead *ahead)
{
	struct pool *pool = ahead->pipeline->pool;
	u64 allowed = (u64)BATCHES_AHEAD * pool__width(pool);
	struct batch *batch = ahead->filling;

	ahead->filling = NULL;
	if (!batch->nr_stacks)
		return lookahead__drain(ahead);
	pool__submit(pool, &batch->job);
	return lookahead__deliver_batches(ahead, ahead->nr_begun - min(allowed, ahead->nr_begun));
}

static u64 *lookahead__changed_in(struct lookahead *ahead, u32 pid)
{
	return &ahead->changed_in[pid % LOOKAHEAD_PID_SLOTS];
}

static bool changes_maps(const union perf_event *record)
{
	u32 type = record->header.type;

	return (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
		type == PERF_RECORD_FORK) &&
	       record->header.size >= sizeof(record->fork);
}

int lookahead__push(struct lookahead *ahead, struct ordered_event *event)
{
	const struct pipeline *pipeline = ahead->pipeline;
	const union perf_event *record = event->event;
	struct waiting_event waiting = { .event = event };
	struct perf_sample sample;
	struct batch *batch;
	bool unwinds = false;
	int ret;

	if (record->header.type == PERF_RECORD_SAMPLE &&
	    !evlist__parse_sample(pipeline->evlist, record, &sample) && sample.user_regs) {
		waiting.demand = &ahead->demand[sample.evsel->index % LOOKAHEAD_EVSEL_SLOTS];
		unwinds = *waiting.demand >= DEMAND_MAX / 2;
	}
	if (unwinds) {
		/* A snapshot from before such a change would be of no use. */
		ret = lookahead__deliver_batches(ahead, *lookahead__changed_in(ahead, sample.pid));
		if (ret)
			return ret;
	} else if (list_empty(&ahead->batches)) {
		return lookahead__deliver(ahead, &waiting);
	}

	batch = ahead->filling ?: lookahead__begin_batch(ahead);
	if (!batch)
		return lookahead__drain(ahead) ?: lookahead__deliver(ahead, &waiting);
	if (unwinds &&
	    callchain__prepare(&batch->stacks[batch->nr_stacks], pipeline->machine, &sample))
		waiting.unwinding = &batch->stacks[batch->nr_stacks++];
	if (changes_maps(record))
		*lookahead__changed_in(ahead,
				       record->fork.pid) = ahead->nr_begun; /* each begins so */
	ordered_events__hold(event);
	batch->events[batch->nr_events++] = waiting;
	return batch->nr_stacks == BATCH_STACKS || batch->nr_events == BATCH_EVENTS ?
		       lookahead__end_batch(ahead) :
		       0;
}
