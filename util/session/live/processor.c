// SPDX-License-Identifier: GPL-2.0
/* The processing thread. It takes each round from the reader and brings it to the pipeline. */
#include <linux/kernel.h>
#include <sys/eventfd.h>

#include "util/base/clock.h"
#include "util/base/pool.h"
#include "util/base/text.h"
#include "util/event/private-records.h"
#include "util/event/tracefs.h"
#include "util/session/live/internal.h"
#include "util/session/pipeline.h"

#define RESYNTHESIS_PERIOD_NS NSEC_PER_SEC

static void live__note_loss(struct live *live, enum ring_kind kind)
{
	if (kind != RING_TRACKING)
		notes__add(live->notes, "a ring overflowed; give -m more than %s%s",
			   text__bytes(live->rings.size[kind]).text,
			   kind == RING_SAMPLES ? ", or sample less often" : "");
	if (kind != RING_TRACKING && kind != live->counters.tracking_host)
		return;
	live->processor.tracking_lost = true;
	notes__add(
		live->notes,
		"records of tasks and maps were lost, so short-lived processes may lack names; -r helps xtop keep up");
}

static enum ring_kind ring_kind_of(const struct evsel *evsel)
{
	if (!evsel || evsel->use == EVSEL_TRACKING)
		return RING_TRACKING;
	return evsel->use == EVSEL_WAITS ? RING_WAITS : RING_SAMPLES;
}

static void live__count_loss(struct live *live, const struct perf_record_lost *record,
			     const struct evsel *evsel)
{
	enum ring_kind kind = ring_kind_of(evsel);
	struct live_processor *processor = &live->processor;
	u64 counted = min_t(u64, processor->lost_ahead[kind], record->lost);

	processor->lost_in_rings[kind] += record->lost;
	processor->lost_ahead[kind] -= counted;
	/* The pipeline is about to add all that the record tells of. */
	processor->pipeline->health.lost -= counted;
	live__note_loss(live, kind);
}

/* Counts what a record says about the session itself. */
static void live__account(struct live *live, const union perf_event *record,
			  const struct perf_sample *sample)
{
	struct live_processor *processor = &live->processor;

	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		processor->samples += sample->evsel && sample->evsel->use == EVSEL_SAMPLES;
		break;
	case PERF_RECORD_THROTTLE:
		if (!processor->throttles++)
			notes__add(
				live->notes,
				"the kernel throttled sampling, so there are fewer samples than asked for; lower -F, or raise -c or kernel.perf_event_max_sample_rate");
		break;
	case PERF_RECORD_LOST:
		live__count_loss(live, &record->lost, sample->evsel);
		break;
	}
}

/*
 * The kernel gives a task outside our pid namespace the id of the idle task, which never
 * has a user space. Returns false for a record that would change what that id stands for.
 */
static bool set_outsider_apart(const union perf_event *record, struct perf_sample *sample)
{
	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		if (!sample->tid && sample->evsel && sample->evsel->use == EVSEL_SAMPLES &&
		    (sample->user_regs_abi || sample->cpumode == PERF_RECORD_MISC_USER))
			sample->pid = sample->tid = TID_OUTSIDE;
		return true;
	case PERF_RECORD_COMM:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return record->comm.pid; /* each begins with it */
	default:
		return true;
	}
}

static int live__deliver_exit(struct live *live, const union perf_event *record,
			      const struct perf_sample *sample)
{
	static const union perf_event escaped = {
		.header = { .type = XTOP_RECORD_ESCAPED, .size = sizeof(struct private_record) }
	};
	int ret = target__has_tasks(live->target) ? escapes__notice(live, &record->fork) : 0;

	if (ret < 0)
		return error__nomem(&live->processor.err);
	return pipeline__deliver_sample(live->processor.pipeline, ret ? &escaped : record, sample,
					&live->processor.err);
}

static int live__deliver(void *ctx, const union perf_event *record)
{
	struct live *live = ctx;
	struct live_processor *processor = &live->processor;
	struct perf_sample sample;

	if (unlikely(evlist__parse_sample(live->evlist, record, &sample)))
		return pipeline__deliver(processor->pipeline, record, &processor->err);
	/* With one event, every record is taken for that one's. */
	if (unlikely(record->header.type == PERF_RECORD_LOST))
		sample.evsel = idmap__get(&live->evlist->ids, record->lost.id);
	else if (sample.evsel && sample.evsel->copy_sizes && live__is_duplicate(live, &sample))
		return 0;
	if (unlikely(attachment__filters(&live->attachment)) && sample.time) {
		int admitted = task_filter__admits(&live->attachment.filter, record, &sample);

		if (admitted < 0)
			return error__nomem(&processor->err);
		/* What the target's own events say is its own, even of an orphan that /proc hides. */
		if (!admitted && live->attachment.on_cpus & 1U << ring_kind_of(sample.evsel))
			return 0;
	}
	if (live->attachment.has_twins) {
		int twin = twins__check(&live->counters.twins, record, &sample);

		if (twin)
			return twin < 0 ? error__nomem(&processor->err) : 0;
	}
	if (unlikely(processor->has_outsiders) && !set_outsider_apart(record, &sample))
		return 0;
	if (unlikely(record->header.type == PERF_RECORD_EXIT))
		return live__deliver_exit(live, record, &sample);
	if (unlikely(record->header.type == PERF_RECORD_MMAP2))
		return pipeline__deliver_sample(processor->pipeline, record, &sample, &processor->err) ?:
			       live__map_python(live, record, &sample);
	live__account(live, record, &sample);
	return pipeline__deliver_sample(processor->pipeline, record, &sample, &processor->err);
}

static int live__deliver_private(struct live *live, const union perf_event *record, u64 time)
{
	struct pipeline *pipeline = live->processor.pipeline;
	const struct lost_waits_record *loss = (const void *)record;
	struct perf_sample sample = PERF_SAMPLE_EMPTY;

	if (loss->head.header.type == XTOP_RECORD_LOST_WAITS)
		pipeline->health.lost += loss->lost;
	sample.time = time;
	return pipeline__deliver_sample(pipeline, record, &sample, &live->processor.err);
}

static int live__deliver_ordered(struct ordered_events *ordered, struct ordered_event *event)
{
	struct live *live = ordered->data;

	if (likely(event->event->header.type < XTOP_RECORD_FIRST))
		return live__deliver(live, event->event);
	return live__deliver_private(live, event->event, event->timestamp);
}

static int live__push(struct ordered_events *ordered, struct ordered_event *event)
{
	return lookahead__push(&((struct live *)ordered->data)->processor.ahead, event);
}

struct synthesizer live__synthesizer(struct live *live)
{
	return (struct synthesizer){
		.evsel = live->evlist->evsels.items[0],
		.notes = live->notes,
		.deliver = live__deliver,
		.ctx = live,
	};
}

int live__synthesize_processes(struct live *live, struct pid_list *pids, bool are_new)
{
	const struct synthesizer synth = live__synthesizer(live);
	struct machine *machine = live->processor.pipeline->machine;
	int ret = 0;

	/* Of all that a whole machine has mapped, most never runs. */
	machine__defer_pins(machine, !target__has_tasks(live->target));
	for (size_t i = 0; !ret && i < pids->nr; i++)
		ret = synthesize__process(&synth, pids->items[i], are_new);
	machine__defer_pins(machine, false);
	array__exit(pids);
	return ret;
}

static int live__synthesize_all(struct live *live)
{
	const struct synthesizer synth = live__synthesizer(live);
	const struct target *target = live->target;
	struct pid_list pids = {};
	int ret = synthesize__kernel(&synth, &live->processor.modules);

	if (!ret && live->counters.tracking.attr.cgroup)
		ret = synthesize__cgroups(&synth);
	if (ret)
		return ret;
	/* The command is a copy of us until its exec, whose records tell the rest. */
	if (target->kind == TARGET_COMMAND)
		return synthesize__comm(&synth, target->ids.items[0], target->ids.items[0],
					"perf-exec");
	if (target__list_processes(target, &pids))
		notes__add(live->notes, "cannot list /proc, so running processes will lack names");
	return live__synthesize_processes(live, &pids, true);
}

int live__synthesize(struct live *live, struct pipeline *pipeline, struct error *err)
{
	struct live_processor *processor = &live->processor;

	processor->pipeline = pipeline;
	processor->has_outsiders = !target__has_tasks(live->target) && !tracefs__shares_pids();
	ordered_events__init(&processor->ordered, live__deliver_ordered, live);
	if (!live__synthesize_all(live))
		return 0;
	if (!processor->err.code)
		return error__nomem(err);
	*err = processor->err;
	return error__code(err);
}

/* After the kernel has lost tracking records, /proc still knows those that live. */
static int live__resynthesize(struct live *live, u64 now)
{
	struct live_processor *processor = &live->processor;
	struct pid_list pids = {};
	int ret;

	if (!processor->tracking_lost || now < processor->next_resynthesis)
		return 0;
	processor->tracking_lost = false;
	processor->next_resynthesis = now + RESYNTHESIS_PERIOD_NS;
	pthread_mutex_lock(&live->counters_lock);
	ret = attachment__find_threads(&live->attachment, &processor->err);
	pthread_mutex_unlock(&live->counters_lock);
	if (ret)
		return ret;
	target__list_processes(live->target, &pids);
	if (target__has_tasks(live->target))
		procfs__add_descendants(&pids);
	return live__synthesize_processes(live, &pids, false);
}

static int live__refresh(struct live *live)
{
	struct pid_list added = {};

	pthread_mutex_lock(&live->counters_lock);
	if (live->counters.groups[RING_TRACKING].enabled)
		attachment__refresh(&live->attachment, &added);
	pthread_mutex_unlock(&live->counters_lock);
	return live__synthesize_processes(live, &added, true);
}

static void live__forget_closed(struct live *live, u64 horizon)
{
	pthread_mutex_lock(&live->counters_lock);
	counters__forget_closed(&live->counters, 0, horizon);
	pthread_mutex_unlock(&live->counters_lock);
}

/*
 * The kernel reports loss with the next record that fits, which may come much later or
 * never. So once a ring has been full, the counters are asked. Returns what is new.
 */
static u64 live__count_untold_loss(struct live *live, enum ring_kind kind)
{
	struct live_processor *processor = &live->processor;
	u64 lost, known = processor->lost_in_rings[kind] + processor->lost_ahead[kind];

	pthread_mutex_lock(&live->counters_lock);
	lost = counters__lost(&live->counters, kind);
	pthread_mutex_unlock(&live->counters_lock);
	/* The periods that thinning has added up look like merged ticks, but the kernel has not counted them. */
	if (kind == RING_SAMPLES)
		known += processor->pipeline->merged_ticks -
			 min(processor->pipeline->merged_ticks, processor->nr_skipped);
	if (lost <= known)
		return 0;
	live__note_loss(live, kind);
	processor->lost_ahead[kind] += lost - known;
	processor->pipeline->health.lost += lost - known;
	return lost - known;
}

static int live__look_for_loss(struct live *live, const struct live_round *round)
{
	const struct lost_waits_record record = {
		.head.header = { .type = XTOP_RECORD_LOST_WAITS, .size = sizeof(record) },
	};
	u64 found[NR_RING_KINDS] = {};

	for (int kind = 0; kind < NR_RING_KINDS; kind++)
		if (round->last ? live->rings.were_full[kind] : round->just_full & 1U << kind)
			found[kind] = live__count_untold_loss(live, kind);
	/* Before the end, the states of threads have the mark of a full ring to go by. */
	if (!round->last || !(found[RING_WAITS] || live->processor.lost_ahead[RING_TRACKING]))
		return 0;
	return live__deliver_private(live, (const void *)&record, 0);
}

static int live__flush(struct live *live, const struct record_queue *queue,
		       const struct live_round *round)
{
	struct live_processor *processor = &live->processor;
	struct ordered_events *ordered = &processor->ordered;
	u64 late = ordered->nr_unordered_events, time = 0;
	const union perf_event *record;
	size_t offset = 0;
	int ret = 0;

	while (!ret && (record = record_queue__next(queue, &offset))) {
		if (likely(record->header.type < XTOP_RECORD_FIRST))
			time = evlist__parse_time(live->evlist, record);
		else
			time = ((const struct private_record *)record)->time ?: time;
		/* Only what outlasts this flush, and so the queue, is copied. */
		ordered_events__set_copy_on_queue(ordered, time > round->horizon);
		ret = ordered_events__queue(ordered, record, time, 0, NULL);
		if (unlikely(ret))
			ret = ret == -ETIME ? live__deliver(live, record) :
					      error__nomem(&processor->err);
	}
	processor->pipeline->health.late += ordered->nr_unordered_events - late;
	ordered_events__set_horizon(ordered, round->horizon);
	lookahead__update(&processor->ahead, live__push);
	ret = ret ?: ordered_events__flush(ordered, round->last ? OE_FLUSH__FINAL : OE_FLUSH__TOP);
	return ret ?: lookahead__drain(&processor->ahead);
}

/* Gives the pool as many threads as the round of @bytes that began at @start calls for. */
static void live__keep_pace(struct live *live, u64 start, size_t bytes)
{
	struct pool *pool = live->processor.pipeline->pool;
	unsigned int width;

	if (!pool)
		return;
	width = pace__width(&live->processor.pace, pool__width(pool), start, clock__now(), bytes);
	if (width != pool__width(pool))
		pool__set_width(pool, width);
}

static int live__process_round(struct live *live, const struct record_queue *queue,
			       const struct live_round *round)
{
	const struct synthesizer synth = live__synthesizer(live);
	int ret;

	live__alert_python(live, queue, round);
	ret = synthesize__new_modules(&synth, &live->processor.modules) ?:
		      live__flush(live, queue, round);
	ret = ret ?: live__look_for_loss(live, round) ?: escapes__pursue(live, round->horizon);
	if (ret || round->last)
		return ret;
	live__forget_closed(live, round->horizon);
	live__resize(live, round->horizon);
	if (round->refresh)
		ret = live__refresh(live);
	return ret ?: live__resynthesize(live, round->horizon);
}

/* Waits for a round and swaps the queues. Returns NULL if the session has failed. */
static struct record_queue *live__take_round(struct live *live, struct live_round *round,
					     bool *called)
{
	struct record_queue *queue;

	pthread_mutex_lock(&live->lock);
	while (!live->round.ready && !live->failure.code)
		pthread_cond_wait(&live->round_ready, &live->lock);
	queue = live->failure.code ? NULL : live->filling;
	*round = live->round;
	round->just_full = live->rings.just_full;
	live->rings.just_full = 0;
	live->processor.nr_skipped = live->rings.thinning.nr_skipped;
	*called = live->call.state == CALL_DRAINED;

	live->round.ready = live->round.refresh = false;
	live->taken_bytes = record_queue__size(live->filling);
	live->filling = &live->queues[live->filling == &live->queues[0]];
	if (live->stalled)
		eventfd_write(live->wake_fd, 1);
	pthread_mutex_unlock(&live->lock);
	return queue;
}

static void live__publish(struct live *live, u64 horizon)
{
	const struct live_processor *processor = &live->processor;
	u64 tick = live__python_tick(live);

	pthread_mutex_lock(&live->lock);
	if (tick && (tick < live->python_tick_ns || !live->python_tick_ns))
		eventfd_write(live->wake_fd, 1);
	live->python_tick_ns = tick;
	live->stats.health = processor->pipeline->health;
	machine__tell_health(processor->pipeline->machine, &live->stats.health);
	live->stats.samples = processor->samples;
	live->stats.throttles = processor->throttles;
	live->stats.time = horizon;
	if (!live->has_jit && machine__has_jit(processor->pipeline->machine)) {
		live->has_jit = true;
		eventfd_write(live->wake_fd, 1);
	}
	live->taken_bytes = 0;
	pthread_mutex_unlock(&live->lock);
}

static void live__answer_call(struct live *live)
{
	int result = live->call.fn(live->call.arg);

	pthread_mutex_lock(&live->lock);
	live->call.result = result;
	live->call.state = CALL_DONE;
	pthread_mutex_unlock(&live->lock);
	pthread_cond_signal(&live->call_done);
}

void *live__process(void *arg)
{
	struct live_round round = {};
	struct record_queue *queue;
	struct live *live = arg;
	bool called;

	lookahead__init(&live->processor.ahead, &live->processor.ordered, live->processor.pipeline);
	while (!round.last && (queue = live__take_round(live, &round, &called))) {
		u64 start = clock__now();

		if (live__process_round(live, queue, &round)) {
			live__fail(live, &live->processor.err);
			break;
		}
		live__keep_pace(live, start, record_queue__size(queue));
		record_queue__reset(queue);
		if (pipeline__advance(live->processor.pipeline, round.horizon,
				      &live->processor.err)) {
			live__fail(live, &live->processor.err);
			break;
		}
		live__publish(live, round.horizon);
		if (called)
			live__answer_call(live);
	}
	lookahead__exit(&live->processor.ahead);

	pthread_mutex_lock(&live->lock);
	live->processing = false;
	pthread_mutex_unlock(&live->lock);
	pthread_cond_signal(&live->call_done);
	return NULL;
}
