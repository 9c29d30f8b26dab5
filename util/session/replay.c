// SPDX-License-Identifier: GPL-2.0
#include "util/session/replay.h"

#include "util/base/pool.h"
#include "util/perf/data/perf-data.h"
#include "util/session/lookahead.h"

/*
 * A recording with FINISHED_ROUND records needs room for two rounds, however large
 * its machine. One without them fills the queue, which then slides over the file.
 */
#define QUEUE_MAX_WITH_ROUNDS ((u64)256 << 20)
#define QUEUE_MAX_WITHOUT_ROUNDS ((u64)64 << 20)

/* What the queue returns for a failure that the pipeline has recorded. */
#define PIPELINE_FAILED 1

struct replay {
	struct perf_data *data;
	struct ordered_events queue;
	struct lookahead ahead;
	struct pipeline *pipeline;
	struct error *err;
};

static int replay__deliver(struct ordered_events *queue, struct ordered_event *event)
{
	struct replay *replay = queue->data;

	return pipeline__deliver(replay->pipeline, event->event, replay->err) ? PIPELINE_FAILED : 0;
}

static int replay__push(struct ordered_events *queue, struct ordered_event *event)
{
	return lookahead__push(&((struct replay *)queue->data)->ahead, event);
}

struct replay *replay__open(struct input *in, struct notes *notes, struct error *err)
{
	struct replay *replay = calloc(1, sizeof(*replay));

	if (!replay) {
		error__nomem(err);
		return NULL;
	}
	ordered_events__init(&replay->queue, replay__deliver, replay);
	ordered_events__set_copy_on_queue(&replay->queue, true);
	ordered_events__set_alloc_size(&replay->queue, QUEUE_MAX_WITHOUT_ROUNDS);
	replay->data = perf_data__open(in, notes, err);
	if (replay->data)
		return replay;
	replay__close(replay);
	return NULL;
}

void replay__close(struct replay *replay)
{
	if (!replay)
		return;
	ordered_events__free(&replay->queue);
	perf_data__close(replay->data);
	free(replay);
}

struct evlist *replay__evlist(const struct replay *replay)
{
	return perf_data__evlist(replay->data);
}

static int replay__queue_status(struct replay *replay, int ret)
{
	if (likely(!ret))
		return 0;
	return ret == PIPELINE_FAILED ? error__code(replay->err) : error__nomem(replay->err);
}

/* Comes before all that must not overtake the events that have left the queue. */
static int replay__catch_up(void *context)
{
	struct replay *replay = context;

	return replay__queue_status(replay, lookahead__drain(&replay->ahead));
}

static int replay__take(struct replay *replay, const struct perf_data_record *record)
{
	struct ordered_events *queue = &replay->queue;
	int ret;

	if (record->event->header.type == PERF_RECORD_FINISHED_ROUND) {
		ordered_events__set_alloc_size(queue, QUEUE_MAX_WITH_ROUNDS);
		return replay__queue_status(replay, ordered_events__flush(queue, OE_FLUSH__ROUND));
	}
	ret = ordered_events__queue(queue, record->event, record->time, record->offset,
				    record->path);
	if (ret == -ETIME)
		return replay__catch_up(replay) ?:
			       pipeline__deliver(replay->pipeline, record->event, replay->err);
	return replay__queue_status(replay, ret);
}

static int replay__read(struct replay *replay)
{
	struct perf_data_record record;
	int ret;

	while ((ret = perf_data__next(replay->data, &record, replay->err)) > 0)
		if (replay__take(replay, &record))
			return error__code(replay->err);
	return ret ?:
		       replay__queue_status(replay, ordered_events__flush(&replay->queue, OE_FLUSH__FINAL)) ?:
		       replay__catch_up(replay);
}

int replay__run(struct replay *replay, struct pipeline *pipeline, struct error *err)
{
	int ret;

	replay->pipeline = pipeline;
	replay->err = err;
	if (pipeline->pool && pool__width(pipeline->pool))
		perf_data__use_pool(replay->data, pipeline->pool);
	perf_data__before_changes(replay->data, replay__catch_up, replay);
	lookahead__init(&replay->ahead, &replay->queue, pipeline);
	lookahead__update(&replay->ahead, replay__push);
	ret = replay__read(replay);
	lookahead__exit(&replay->ahead);
	if (ret)
		return error__code(err);

	pipeline->health.late += replay->queue.nr_unordered_events;
	pipeline->health.dropped += perf_data__nr_unknown(replay->data);
	pipeline->health.truncated |= perf_data__damaged(replay->data);
	return pipeline__finish(pipeline, err);
}
