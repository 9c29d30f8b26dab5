// SPDX-License-Identifier: GPL-2.0
#include "util/session/scribe.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/session/contention.h"
#include "util/session/lineage.h"
#include "util/session/namer.h"
#include "util/session/record/transcriber.h"
#include "util/session/sample-filter.h"

/* How many events pass between looks at the journal's size. */
#define SIZE_CHECK_PERIOD 256
/* A stack is named once for each journal, so they are long unless a view asks sooner. */
#define JOURNAL_NS (5 * NSEC_PER_SEC)
#define HEALTH_PERIOD_NS (50 * NSEC_PER_MSEC)
/* Each watch of waits has its own range of keys for threads. */
#define KEYS_PER_WATCH (1ULL << 44)

static int scribe__take_sample(struct sample_sink *sink, const struct tally_key *key, u64 stack,
			       const struct perf_sample *sample)
{
	struct scribe *scribe = container_of(sink, struct scribe, sink);

	return journal__add_sample(scribe->journal, key,
				   scribe->times ? thread_times__key(scribe->times, key->tid) : 0,
				   stack, sample);
}

static noinline int scribe__check(struct sample_sink *sink, struct error *err)
{
	struct scribe *scribe = container_of(sink, struct scribe, sink);

	if (scribe->times && journal__fit(scribe->journal, thread_times__nr_alive(scribe->times)))
		return error__nomem(err);
	return journal__is_full(scribe->journal) ? scribe__cut(scribe, 0, NULL, NULL, err) : 0;
}

int scribe__add_sampler(struct scribe *scribe, const struct sampler_options *options,
			const struct sort_order *keys, bool in_history)
{
	struct pipeline *pipeline = scribe->pipeline;

	scribe->sink.take = in_history ? scribe__take_sample : NULL;
	scribe->sampler = sampler__new(pipeline->machine, pipeline->evlist, options, keys,
				       &scribe->sink);
	if (!scribe->sampler)
		return -ENOMEM;
	pipeline__add(pipeline, sampler__analysis(scribe->sampler));
	return 0;
}

/* @span without its stack, unless stacks are wanted in its state. */
static struct thread_span scribe__trim(const struct scribe *scribe, const struct thread_span *span)
{
	struct thread_span trimmed = *span;
	unsigned int states = 1U << span->state;

	if (wait_detail__may_be_lock(span->detail))
		states |= 1U << THREAD_LOCK;
	if (!(scribe->waits.stacks & ~(1U << THREAD_RUNNING) & states)) {
		trimmed.stack = SCHED_NO_STACK;
		trimmed.detail = span->state == THREAD_SYSCALL ? DETAIL_NONE : span->detail;
	}
	return trimmed;
}

static noinline int scribe__take_with_care(struct scribe *scribe, const struct thread_facts *thread,
					   const struct thread_span *span)
{
	const struct wait_options *waits = &scribe->waits;
	const struct thread_span trimmed = scribe__trim(scribe, span);

	if (waits->on_span && waits->on_span(waits->on_span_context, thread, span))
		return -ENOMEM;
	return journal__add_span(scribe->journal, thread, &trimmed);
}

static int scribe__take_closed(void *context, const struct thread_facts *thread,
			       const struct thread_span *span)
{
	struct scribe *scribe = context;

	if (span->stack || scribe->waits.on_span)
		return scribe__take_with_care(scribe, thread, span);
	return journal__add_span(scribe->journal, thread, span);
}

static int scribe__take_open(void *context, const struct thread_facts *thread,
			     const struct thread_span *span)
{
	const struct scribe *scribe = context;
	const struct thread_span trimmed = scribe__trim(scribe, span);

	return journal__add_open_span(scribe->journal, thread, &trimmed);
}

static int scribe__take_picked(void *context, const struct thread_facts *thread,
			       const struct thread_span *span)
{
	struct scribe *scribe = context;

	scribe->offering.picked = true;
	return scribe__take_closed(scribe, thread, span);
}

static int scribe__filter_closed(void *context, const struct thread_facts *thread,
				 const struct thread_span *span)
{
	struct scribe *scribe = context;

	if (!scribe->offering.picked)
		offering__add(&scribe->offering, thread, span);
	return sample_filter__clip(scribe->filter, thread, span, scribe__take_picked, context);
}

static int scribe__filter_open(void *context, const struct thread_facts *thread,
			       const struct thread_span *span)
{
	const struct scribe *scribe = context;

	return sample_filter__clip(scribe->filter, thread, span, scribe__take_open, context);
}

static int scribe__take_exit(void *context, const struct thread_facts *thread)
{
	struct scribe *scribe = context;

	if (scribe->contention && contention__exit_thread(scribe->contention, thread->id.tid))
		return -ENOMEM;
	if (scribe->filter && !sample_filter__has_exit(scribe->filter, thread))
		return 0;
	return journal__add_exit(scribe->journal, thread);
}

static int scribe__take_interrupt(void *context, const struct thread_facts *thread,
				  const struct interrupt *interrupt)
{
	static const struct thread_id idle;
	struct scribe *scribe = context;

	if (scribe->filter &&
	    !sample_filter__has_place(scribe->filter, thread ? &thread->id : &idle, interrupt->cpu))
		return 0;
	return journal__add_interrupt(scribe->journal, thread, interrupt);
}

static void scribe__identify(void *context, struct thread_id *id)
{
	const struct scribe *scribe = context;
	const struct thread *thread = machine__find_thread(scribe->pipeline->machine, id->tid);

	if (thread && id->pid < 0)
		id->pid = thread->process->pid;
	if (thread && !id->name[0])
		memcpy(id->name, thread->comm, sizeof(id->name));
}

static bool scribe__shows(void *context, s32 tid)
{
	const struct gate *gate = ((struct scribe *)context)->pipeline->gate;

	return gate->shows(gate->context, tid);
}

static s64 scribe__intern_stack(void *context, const struct perf_sample *sample)
{
	struct scribe *scribe = context;
	struct machine *machine = scribe->pipeline->machine;
	struct thread *thread = machine__thread(machine, sample->pid, sample->tid);
	s64 stack = thread ? stack_table__intern(scribe->journal->tally->stacks, machine, thread,
						 sample, 0) :
			     -ENOMEM;

	if (unlikely(scribe->transcriber) && thread)
		transcriber__stack(scribe->transcriber, thread, sample);
	return stack < 0 ? stack : journal__add_stack(scribe->journal, stack);
}

static int scribe__transcribe(void *context, const struct sched_event *event)
{
	return transcriber__sched(((struct scribe *)context)->transcriber, event);
}

static int scribe__transcribe_reading(void *context, const struct sched_reading *reading)
{
	return transcriber__reading(((struct scribe *)context)->transcriber, reading);
}

int scribe__add_waits(struct scribe *scribe, const struct wait_options *options, u32 first_evsel,
		      u64 first_time)
{
	struct pipeline *pipeline = scribe->pipeline;
	struct thread_observer observer = {
		.span = scribe->filter ? scribe__filter_closed : scribe__take_closed,
		.died = scribe__take_exit,
		.identify = scribe__identify,
		.shows = pipeline->gate ? scribe__shows : NULL,
		.event = scribe->transcriber ? scribe__transcribe : NULL,
		.reading = scribe->transcriber ? scribe__transcribe_reading : NULL,
		.context = scribe,
		.wants_successors = scribe->keeps_moments,
	};

	if (options->interrupts) {
		observer.interrupts = scribe->interrupts =
			interrupts__new(scribe->filter ? &scribe->filter->times : NULL,
					scribe__take_interrupt, scribe);
		if (!scribe->interrupts)
			return -ENOMEM;
		scribe->facts.handlers = interrupts__handlers(scribe->interrupts);
	}
	scribe->times = thread_times__new(&observer, scribe->nr_watches++ * KEYS_PER_WATCH);
	if (!scribe->times)
		return -ENOMEM;
	scribe->waits = *options;
	scribe->feed = (struct perf_feed){
		.evlist = pipeline->evlist,
		.machine = pipeline->machine,
		.times = scribe->times,
		.states = options->stacks,
		.intern_stack = scribe__intern_stack,
		.context = scribe,
		.first_evsel = first_evsel,
		.first_time = first_time,
	};
	perf_feed__init(&scribe->feed);
	pipeline__add(pipeline, &scribe->feed.analysis);
	if (!options->locks)
		return 0;
	scribe->waits.on_span = contention__span;
	scribe->waits.on_span_context = scribe->contention = contention__new(scribe);
	return scribe->contention ? 0 : -ENOMEM;
}

struct health scribe__health(const struct scribe *scribe)
{
	struct health health = scribe->pipeline->health, of_waits = scribe->of_waits;

	if (scribe->times) {
		of_waits.dropped += scribe->feed.decoder.malformed;
		of_waits.late += thread_times__late(scribe->times);
	}
	if (scribe->pipeline->machine)
		machine__tell_health(scribe->pipeline->machine, &health);
	health.dropped += of_waits.dropped;
	/* The queue and the threads' states count the same late events, each those that it notices. */
	health.late = max(health.late, of_waits.late);
	return health;
}

static int scribe__tell_health(struct scribe *scribe, u64 time)
{
	struct health now = scribe__health(scribe), news = health__since(&now, &scribe->told);

	scribe->told = now;
	return journal__add_health(scribe->journal, &news, time);
}

static int scribe__settle(struct scribe *scribe, u64 time, bool at_end)
{
	scribe->next_settling = time + SCRIBE_SETTLE_NS / 2;
	if (!scribe->probe || !thread_times__has_begun(scribe->times))
		return 0;
	if (scribe->transcriber)
		return transcriber__settle(scribe->transcriber, scribe->probe, time, at_end);
	return thread_times__settle(scribe->times, scribe->probe, time);
}

static void scribe__learn_of_waits(struct scribe *scribe)
{
	struct run_facts *facts = &scribe->facts;

	facts->waits = thread_times__extent(scribe->times);
	if (scribe->interrupts)
		facts->interrupts = thread_times__coverage(scribe->times)->interrupts;
	facts->trusts_hearsay = thread_times__is_whole(scribe->times);
	facts->blind = thread_times__coverage(scribe->times)->syscall_exits ? 0 :
									      1U << THREAD_SYSCALL;
	if (scribe->is_live && !scribe->feed.has_switch_stacks)
		facts->blind |= ~(1U << THREAD_SYSCALL);
}

int scribe__end_spans(struct scribe *scribe, u64 time)
{
	if (!scribe->times)
		return 0;
	if (thread_times__advance(scribe->times, time) || scribe__settle(scribe, time, true))
		return -ENOMEM;
	scribe__learn_of_waits(scribe);
	return scribe->contention ?
		       contention__finish(scribe->contention, scribe->facts.waits.end_ns) :
		       0;
}

void scribe__remove_waits(struct scribe *scribe)
{
	if (!scribe->times)
		return;
	scribe->of_waits.dropped += scribe->feed.decoder.malformed;
	scribe->of_waits.late += thread_times__late(scribe->times);
	pipeline__remove(scribe->pipeline, &scribe->feed.analysis);
	contention__delete(scribe->contention);
	scribe->contention = NULL;
	perf_feed__exit(&scribe->feed);
	thread_times__delete(scribe->times);
	scribe->times = NULL;
	scribe->probe = NULL;
}

struct move {
	const struct journal *from;
	struct journal *to;
};

static s64 move_stack(void *context, u64 id)
{
	const struct move *move = context;

	return journal__copy_stack(move->to, move->from, id);
}

static int scribe__move_stacks(struct scribe *scribe, struct move *move)
{
	if (scribe->contention && contention__move_stacks(scribe->contention, move_stack, move))
		return -ENOMEM;
	return scribe->times ? thread_times__move_stacks(scribe->times, move_stack, move) : 0;
}

static void extent__include(struct extent *extent, struct extent part)
{
	if (!part.end_ns)
		return;
	extent->start_ns = extent->start_ns ? min(extent->start_ns, part.start_ns) : part.start_ns;
	extent->end_ns = max(extent->end_ns, part.end_ns);
}

/* Gives the journal all that is known only at its end. */
static int scribe__close_journal(struct scribe *scribe, u64 time)
{
	struct journal *journal = scribe->journal;
	struct run_facts *facts = &scribe->facts;

	if (scribe->sampler) {
		if (sampler__close_tally(scribe->sampler))
			return -ENOMEM;
		extent__include(&facts->run, sampler__extent(scribe->sampler));
	}
	if (scribe->times) {
		time = max(time, journal->end);
		if (scribe__settle(scribe, time, false) ||
		    thread_times__peek(scribe->times, scribe->is_live ? time : 0,
				       scribe->filter ? scribe__filter_open : scribe__take_open,
				       scribe))
			return -ENOMEM;
		scribe__learn_of_waits(scribe);
		extent__include(&facts->run, facts->waits);
	}
	facts->run.end_ns = max(facts->run.end_ns, time);
	if (scribe->has_history && scribe__tell_health(scribe, facts->run.end_ns))
		return -ENOMEM;
	journal->end = facts->run.end_ns = max(journal->end, facts->run.end_ns);
	facts->truncated = scribe->pipeline->health.truncated;
	journal->facts = *facts;
	if (scribe->filter) {
		journal->facts.picked = &scribe->filter->times;
		sample_filter__narrow(scribe->filter, &journal->facts.run);
		if (scribe->times)
			sample_filter__narrow(scribe->filter, &journal->facts.waits);
	}
	return 0;
}

int scribe__cut(struct scribe *scribe, u64 time, struct history *history, u64 *mark,
		struct error *err)
{
	struct journal *full = scribe->journal, *fresh;

	if (!scribe->finished && scribe__close_journal(scribe, time))
		return error__nomem(err);
	if (history) {
		*mark = full->end;
		if (history__mark(history, *mark))
			return error__nomem(err);
	}
	if (scribe->finished)
		return 0;
	fresh = journal__new(full->end, scribe->keeps_moments);
	if (!fresh || scribe__move_stacks(scribe, &(struct move){ full, fresh })) {
		journal__delete(fresh);
		return error__nomem(err);
	}
	scribe->journal = fresh;
	scribe->sink.tally = fresh->tally;
	return namer__take(scribe->namer, full, err);
}

int scribe__cut_if_full(struct scribe *scribe, struct error *err)
{
	return ++scribe->unchecked % SIZE_CHECK_PERIOD ? 0 : scribe__check(&scribe->sink, err);
}

int scribe__finish(struct scribe *scribe, u64 time, struct error *err)
{
	unsigned long long broken = machine__broken_chains(scribe->pipeline->machine);
	int ret;

	if (scribe->finished)
		return 0;
	if (broken)
		notes__add(
			scribe->pipeline->notes,
			"some stacks lack callers, since their code keeps no frame pointer there: %llu, which count under [truncated]. For whole ones use perf xtop -g, or perf xtop record",
			broken);
	ret = scribe__end_spans(scribe, time) ? error__nomem(err) :
						scribe__cut(scribe, time, NULL, NULL, err);
	scribe->finished = true;
	return ret;
}

static bool scribe__has_news(const struct scribe *scribe)
{
	const struct health *health = &scribe->pipeline->health;

	return health->lost != scribe->told.lost ||
	       health->tracing[TRACING_WATCHED] != scribe->told.tracing[TRACING_WATCHED];
}

static noinline int scribe__take_rare(struct scribe *scribe, const union perf_event *record,
				      const struct perf_sample *sample, struct error *err)
{
	if (scribe->lineage && lineage__takes(record))
		lineage__event(scribe->lineage, record, sample);
	if (scribe__has_news(scribe) && sample->time && scribe__tell_health(scribe, sample->time))
		return error__nomem(err);
	return scribe__cut_if_full(scribe, err);
}

static int scribe__event(struct analysis *analysis, const union perf_event *record,
			 const struct perf_sample *sample, struct error *err)
{
	struct scribe *scribe = container_of(analysis, struct scribe, analysis);

	if (unlikely(lineage__takes(record) || scribe__has_news(scribe)))
		return scribe__take_rare(scribe, record, sample, err);
	return scribe__cut_if_full(scribe, err);
}

static int scribe__advance(struct analysis *analysis, u64 time, struct error *err)
{
	struct scribe *scribe = container_of(analysis, struct scribe, analysis);
	u64 start = scribe->journal->start ?: scribe->facts.run.start_ns;

	if (scribe->lineage)
		lineage__advance(scribe->lineage, time);
	/* Any range must say how much of it was traced. */
	if (scribe->times && time >= scribe->next_health) {
		scribe->next_health = time + HEALTH_PERIOD_NS;
		if (scribe__tell_health(scribe, time))
			return error__nomem(err);
	}
	if (time >= scribe->next_settling && scribe__settle(scribe, time, false))
		return error__nomem(err);
	if (!scribe->keeps_moments || !start || time < start + JOURNAL_NS)
		return 0;
	return scribe__cut(scribe, time, NULL, NULL, err);
}

int scribe__init(struct scribe *scribe)
{
	scribe->journal = journal__new(0, scribe->keeps_moments);
	if (!scribe->journal)
		return -ENOMEM;
	scribe->sink = (struct sample_sink){ .tally = scribe->journal->tally,
					     .check = scribe__check };
	scribe->analysis = (struct analysis){ .event = scribe__event, .advance = scribe__advance };
	if (scribe->has_history)
		pipeline__add(scribe->pipeline, &scribe->analysis);
	return 0;
}

void scribe__exit(struct scribe *scribe)
{
	scribe__remove_waits(scribe);
	interrupts__delete(scribe->interrupts);
	sampler__delete(scribe->sampler);
	journal__delete(scribe->journal);
}
