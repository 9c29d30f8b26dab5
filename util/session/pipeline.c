// SPDX-License-Identifier: GPL-2.0
#include "util/session/pipeline.h"

#include <linux/kernel.h>

#include "util/event/off-cpu.h"
#include "util/machine/callchain.h"
#include "util/machine/lbr.h"

/* PERF_RECORD_MISC_LOST_SAMPLES_BPF: samples that the user's own filter rejected. */
#define LOST_TO_FILTER (1 << 15)

void pipeline__init(struct pipeline *pipeline, const struct evlist *evlist, struct machine *machine,
		    struct notes *notes)
{
	*pipeline = (struct pipeline){
		.evlist = evlist,
		.machine = machine,
		.notes = notes,
		.counters = INTERN_INIT(u64),
	};
}

void pipeline__exit(struct pipeline *pipeline)
{
	intern__exit(&pipeline->counters);
	deferred__exit(&pipeline->deferred);
	array__exit(&pipeline->chain);
	array__exit(&pipeline->final_chain);
}

void pipeline__add(struct pipeline *pipeline, struct analysis *analysis)
{
	struct analysis **link = &pipeline->analyses;

	while (*link)
		link = &(*link)->next;
	analysis->next = NULL;
	*link = analysis;
}

void pipeline__remove(struct pipeline *pipeline, struct analysis *analysis)
{
	struct analysis **link = &pipeline->analyses;

	while (*link && *link != analysis)
		link = &(*link)->next;
	if (*link)
		*link = analysis->next;
}

/* Counts a record that failed to decode with @code. */
static int pipeline__drop(struct pipeline *pipeline, int code)
{
	pipeline->health.dropped++;
	notes__add(pipeline->notes, "%s were dropped",
		   code == -ENOENT ? "samples of an event that the recording does not describe" :
				     "malformed records");
	return 0;
}

/*
 * When a clock's timer fires late, recent kernels add the ticks that it missed to
 * the period of that sample. Nothing is missing from the profile, yet the event's
 * total of lost records counts those ticks too.
 */
static void pipeline__count_merged_ticks(struct pipeline *pipeline,
					 const struct perf_sample *sample)
{
	u64 tick = event_attr__clock_period(&sample->evsel->attr);

	if (tick && sample->period > tick)
		pipeline->merged_ticks += sample->period / tick - 1;
}

/*
 * The kernel reports a full ring with a LOST record, once there is room again.
 * Since 6.1, perf record also ends a file with each event's total, as LOST_SAMPLES
 * without a time. Only what that adds to the rest is more loss.
 */
static void pipeline__count_untold_loss(struct pipeline *pipeline)
{
	u64 told = pipeline->lost_in_rings + pipeline->merged_ticks;

	if (pipeline->lost_in_totals > told)
		pipeline->health.lost += pipeline->lost_in_totals - told;
}

static int pipeline__count_loss(struct pipeline *pipeline, const union perf_event *record,
				const struct perf_sample *sample)
{
	if (record->header.type == PERF_RECORD_LOST) {
		if (record->header.size < sizeof(record->lost))
			return -EBADMSG;
		pipeline->lost_in_rings += record->lost.lost;
		pipeline->health.lost += record->lost.lost;
		return 0;
	}
	if (record->header.size < sizeof(record->lost_samples))
		return -EBADMSG;
	if (record->header.misc & LOST_TO_FILTER)
		return 0;
	if (!sample->time && sample->evsel && (sample->evsel->attr.read_format & PERF_FORMAT_LOST))
		pipeline->lost_in_totals += record->lost_samples.lost;
	else
		pipeline->health.lost += record->lost_samples.lost;
	return 0;
}

static __always_inline int pipeline__analyse(struct pipeline *pipeline,
					     const union perf_event *record,
					     const struct perf_sample *sample, struct error *err)
{
	const struct gate *gate = pipeline->gate;

	if (unlikely(gate) && !gate->admits(gate->context, record, sample))
		return 0;
	for (struct analysis *analysis = pipeline->analyses; analysis; analysis = analysis->next) {
		int ret = analysis->event(analysis, record, sample, err);

		if (unlikely(ret))
			return ret;
	}
	return 0;
}

/* Makes a sample of one counter, whose period is how far that has advanced. */
static int pipeline__analyse_counter(struct pipeline *pipeline, const union perf_event *record,
				     const struct perf_sample *leader, u64 index, struct error *err)
{
	struct sample_read_value counter = perf_sample__read_value(leader, index);
	/* An inherited event counts for each thread apart. */
	u64 key[] = { counter.id, leader->evsel->attr.inherit ? leader->tid : 0 };
	struct perf_sample sample = *leader;
	u64 *latest;

	sample.evsel = idmap__get(&pipeline->evlist->ids, counter.id);
	if (!sample.evsel)
		return pipeline__drop(pipeline, -ENOENT);
	latest = intern__get(&pipeline->counters, key, sizeof(key));
	if (!latest)
		return error__nomem(err);
	sample.id = counter.id;
	sample.nr_read_values = 0;
	/* A counter that went back has started again, in a new thread with an old id. */
	sample.period = counter.value - (counter.value < *latest ? 0 : *latest);
	*latest = counter.value;
	return sample.period ? pipeline__analyse(pipeline, record, &sample, err) : 0;
}

static noinline int pipeline__analyse_counters(struct pipeline *pipeline,
					       const union perf_event *record,
					       const struct perf_sample *leader, struct error *err)
{
	int ret = 0;

	for (u64 i = 0; i < leader->nr_read_values && !ret; i++)
		ret = pipeline__analyse_counter(pipeline, record, leader, i, err);
	return ret;
}

static noinline int pipeline__deliver_other(struct pipeline *pipeline,
					    const union perf_event *record,
					    const struct perf_sample *sample, struct error *err)
{
	u32 type = record->header.type;
	int ret = type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES ?
			  pipeline__count_loss(pipeline, record, sample) :
			  machine__process(pipeline->machine, record, sample);

	if (unlikely(ret))
		return ret == -ENOMEM ? error__nomem(err) : pipeline__drop(pipeline, ret);
	return pipeline__analyse(pipeline, record, sample, err);
}

static __always_inline int pipeline__analyse_sample(struct pipeline *pipeline,
						    const union perf_event *record,
						    const struct perf_sample *sample,
						    struct error *err)
{
	if (unlikely(sample->nr_read_values))
		return pipeline__analyse_counters(pipeline, record, sample, err);
	return pipeline__analyse(pipeline, record, sample, err);
}

static noinline int pipeline__analyse_with_chain(struct pipeline *pipeline,
						 const union perf_event *record,
						 const struct perf_sample *original,
						 struct error *err)
{
	struct thread *thread = machine__thread(pipeline->machine, original->pid, original->tid);
	struct perf_sample sample = *original;

	if (!thread || array__reserve(&pipeline->final_chain, CALLCHAIN_MAX))
		return error__nomem(err);
	sample.nr_callchain = callchain__read(pipeline->final_chain.items, pipeline->machine,
					      thread, original, 0);
	sample.callchain = pipeline->final_chain.items;
	sample.ip = sample.callchain[1]; /* it may be a line of Python now */
	sample.has_final_chain = true;
	return pipeline__analyse_sample(pipeline, record, &sample, err);
}

static __always_inline int pipeline__take_sample(struct pipeline *pipeline,
						 const union perf_event *record,
						 const struct perf_sample *sample,
						 struct error *err)
{
	pipeline->latest = sample->time;
	pipeline__count_merged_ticks(pipeline, sample);
	if (unlikely(pipeline->reads_chains) &&
	    (sample->evsel->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		return pipeline__analyse_with_chain(pipeline, record, sample, err);
	return pipeline__analyse_sample(pipeline, record, sample, err);
}

static noinline int pipeline__rewrite_sample(struct pipeline *pipeline,
					     const union perf_event *record,
					     const struct perf_sample *original, struct error *err)
{
	struct perf_sample sample = *original;

	if (array__reserve(&pipeline->chain, sample.nr_callchain + sample.nr_branches +
						     LBR_EXTRA_WORDS +
						     sample.raw_size / sizeof(u64)))
		return error__nomem(err);
	if (lbr__has_calls(&sample))
		lbr__make_chain(&sample, pipeline->chain.items);
	else if (off_cpu__unpack(&sample, pipeline->chain.items))
		return pipeline__drop(pipeline, -EBADMSG);
	if (sample.time >= OFF_CPU_TOTALS_TIME)
		sample.time = pipeline->latest;
	return pipeline__take_sample(pipeline, record, &sample, err);
}

int pipeline__deliver_sample(struct pipeline *pipeline, const union perf_event *record,
			     const struct perf_sample *sample, struct error *err)
{
	if (record->header.type != PERF_RECORD_SAMPLE)
		return pipeline__deliver_other(pipeline, record, sample, err);
	if (unlikely(lbr__has_calls(sample) || evsel__is_off_cpu(sample->evsel)))
		return pipeline__rewrite_sample(pipeline, record, sample, err);
	return pipeline__take_sample(pipeline, record, sample, err);
}

static int pipeline__release_deferred(struct pipeline *pipeline, bool the_end, struct error *err)
{
	const union perf_event *record;
	struct perf_sample sample;
	int ret = 0;

	while (!ret && (record = deferred__next(&pipeline->deferred, the_end, &sample)))
		ret = pipeline__deliver_sample(pipeline, record, &sample, err);
	return ret;
}

static noinline int pipeline__defer(struct pipeline *pipeline, const union perf_event *record,
				    const struct perf_sample *sample, struct error *err)
{
	int ret = deferred__add(&pipeline->deferred, pipeline->evlist, record, sample);

	if (ret)
		return ret == -ENOMEM ? error__nomem(err) : pipeline__drop(pipeline, ret);
	return pipeline__release_deferred(pipeline, false, err);
}

int pipeline__deliver(struct pipeline *pipeline, const union perf_event *record, struct error *err)
{
	struct perf_sample sample;
	int ret = evlist__parse_sample(pipeline->evlist, record, &sample);

	if (unlikely(ret))
		return pipeline__drop(pipeline, ret);
	if (unlikely(deferred__takes(&pipeline->deferred, record, &sample)))
		return pipeline__defer(pipeline, record, &sample, err);
	return pipeline__deliver_sample(pipeline, record, &sample, err);
}

int pipeline__advance(struct pipeline *pipeline, u64 time, struct error *err)
{
	for (struct analysis *analysis = pipeline->analyses; analysis; analysis = analysis->next)
		if (analysis->advance && analysis->advance(analysis, time, err))
			return error__code(err);
	return 0;
}

int pipeline__finish(struct pipeline *pipeline, struct error *err)
{
	if (pipeline__release_deferred(pipeline, true, err))
		return error__code(err);
	if (pipeline->deferred.nr_unjoined)
		notes__add(
			pipeline->notes,
			"the deferred callers of %llu samples are missing, so their stacks are marked as truncated",
			(unsigned long long)pipeline->deferred.nr_unjoined);
	pipeline__count_untold_loss(pipeline);
	for (struct analysis *analysis = pipeline->analyses; analysis; analysis = analysis->next) {
		int ret = analysis->finish ? analysis->finish(analysis, err) : 0;

		if (ret)
			return ret;
	}
	return 0;
}
