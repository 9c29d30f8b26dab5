// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/transcriber.h"

#include "util/event/private-records.h"
#include "util/machine/stack-table.h"
#include "util/session/internal.h"
#include "util/session/record/doings.h"
#include "util/session/record/sched-extra.h"

#define SEGMENT_SIZE ((size_t)1 << 20)
#define JUDGED_MEMORY ((size_t)4 << 20)
#define KEPT_FIELDS                                                                       \
	(PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | \
	 PERF_SAMPLE_CGROUP)
/* The rest of a record must fit too. */
#define RAW_SIZE_MAX 32768

struct transcriber {
	struct analysis analysis;
	struct session *session;
	struct tape *tape;
	bool keeps_relics;
	struct written_events events;
	struct segment *segment;
	struct spotter spotter;
	struct doings doings;
	struct stack_table *judged; /* chains of frame pointers that were seen lately, or NULL */
	struct run_state state;	    /* as last written */
	bool state_is_due;
	u64 now;
	u64 lost; /* as far as it is written */
	u64 nr_relics;
	bool in_wakeup;	      /* the record at hand is ftrace's */
	struct chain chain;   /* of the next scheduler event */
	struct chain sampled; /* of the sample at hand */
	struct bytes payload; /* likewise */
};

static struct written_event written_event__of(const struct evsel *evsel)
{
	struct written_event event = { evsel->attr, evsel->name, evsel->format, 0,
				       evsel->leader_distance };
	struct perf_event_attr *attr = &event.attr;

	if (evsel->use == EVSEL_WAITS)
		event.flags |= EXTRA_EVENT_FOR_WAITS;
	if (attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_BRANCH_STACK))
		event.flags |= EXTRA_EVENT_UNWOUND;
	attr->size = sizeof(*attr);
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | (attr->sample_type & KEPT_FIELDS);
	/* Each counter of a group gets samples of its own. */
	if (evsel->reads_counts)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	attr->sample_regs_user = attr->sample_stack_user = attr->branch_sample_type = 0;
	attr->read_format = 0;
	if (!evsel->index)
		attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	return event;
}

static int transcriber__learn_events(struct transcriber *transcriber)
{
	const struct evlist *evlist = transcriber->session->pipeline.evlist;
	const struct scribe *scribe = &transcriber->session->scribe;
	struct written_events *events = &transcriber->events;

	while (events->nr < evlist->evsels.nr) {
		const struct evsel *evsel = evlist->evsels.items[events->nr];
		struct written_event event = written_event__of(evsel);

		if (array__push(events, event))
			return -ENOMEM;
		/* samply looks for switch records only if the first event has them. */
		events->items[0].attr.context_switch |= evsel->attr.context_switch;
	}
	return tape__set_events(transcriber->tape, events,
				scribe->times ? scribe->feed.first_evsel : events->nr);
}

static struct bytes *transcriber__out(struct transcriber *transcriber)
{
	return &transcriber->segment->records;
}

/* Writes the state of the run if that has changed, and any loss that is new. */
static int transcriber__catch_up(struct transcriber *transcriber)
{
	const struct run_state state = run_state__of(transcriber->session);
	u64 lost = transcriber->session->pipeline.health.lost;
	bool is_new = memcmp(&state, &transcriber->state, sizeof(state)) != 0;

	transcriber->state_is_due = false;
	if ((is_new || !transcriber->events.nr) && transcriber__learn_events(transcriber))
		return -ENOMEM;
	if (is_new)
		run_state__put(&state, transcriber->now, transcriber__out(transcriber));
	transcriber->state = state;
	if (lost > transcriber->lost) {
		const struct perf_record_lost record = { .header.type = PERF_RECORD_LOST,
							 .id = RECORDED_ID(0),
							 .lost = lost - transcriber->lost };

		put_with_trailer(transcriber__out(transcriber), &record, sizeof(record),
				 &transcriber->events.items[0].attr, 0,
				 &(struct perf_sample){ .time = transcriber->now });
		transcriber->lost = lost;
	}
	return 0;
}

static int transcriber__begin_segment(struct transcriber *transcriber, size_t room)
{
	struct segment *segment = transcriber->segment = segment__new();

	if (!segment || array__reserve(&segment->records, room))
		return -ENOMEM;
	segment->extent.start_ns = transcriber->now;
	segment->state = transcriber->state;
	spotter__begin(&transcriber->spotter, &segment->spots);
	return 0;
}

int transcriber__cut(struct transcriber *transcriber, u64 time)
{
	struct segment *segment = transcriber->segment;
	size_t size;

	transcriber->now = max(transcriber->now, time);
	if (!segment || transcriber__catch_up(transcriber) || segment->records.failed ||
	    doings__leave_relics(&transcriber->doings, segment, &transcriber->spotter))
		return -ENOMEM;
	extent__add_time(&segment->extent, transcriber->now);
	size = segment->size = segment->records.nr;
	transcriber->segment = NULL;
	return tape__add(transcriber->tape, segment) ?:
		       transcriber__begin_segment(transcriber, size + size / 8);
}

/* Moves on to @time, and ends the segment there if it is due. */
static inline int transcriber__pass(struct transcriber *transcriber, u64 time)
{
	struct segment *segment = transcriber->segment;

	transcriber->now = max(transcriber->now, time);
	if (unlikely(!segment->extent.start_ns))
		segment->extent.start_ns = transcriber->now;
	if (likely(transcriber->now - segment->extent.start_ns < TAPE_SEGMENT_NS &&
		   segment->records.nr < SEGMENT_SIZE))
		return 0;
	return transcriber__cut(transcriber, time);
}

/* perf throws away a chain with a marker that it does not know. */
static void put_chain(struct bytes *b, const u64 *words, u32 nr)
{
	bool is_cut = nr && words[nr - 1] == CALLCHAIN_TRUNCATED;

	bytes__u64(b, nr);
	bytes__put(b, words, (nr - is_cut) * sizeof(*words));
	if (is_cut)
		bytes__u64(b, CALLCHAIN_RECORDED_TRUNCATED);
}

static void put_sample(struct bytes *b, u16 misc, u64 type, const struct perf_sample *sample)
{
	size_t start = perf_record__begin(b, PERF_RECORD_SAMPLE,
					  (misc & ~PERF_RECORD_MISC_CPUMODE_MASK) |
						  sample->cpumode);
	const struct {
		u64 id, ip;
		s32 pid, tid;
		u64 time;
	} head = { RECORDED_ID(sample->evsel->index), sample->ip, sample->pid, sample->tid,
		   sample->time };

	bytes__put(b, &head, sizeof(head));
	if (type & PERF_SAMPLE_CPU)
		bytes__put(b, (s32[]){ sample->cpu, 0 }, sizeof(u64));
	if (type & PERF_SAMPLE_PERIOD)
		bytes__u64(b, sample->period);
	if (type & PERF_SAMPLE_CALLCHAIN)
		put_chain(b, sample->callchain, sample->nr_callchain);
	if (type & PERF_SAMPLE_RAW) {
		/* The kernel has padded it, and so does the limit. */
		u32 size = min_t(size_t, sample->raw_size, RAW_SIZE_MAX - sizeof(size));

		bytes__u32(b, size);
		bytes__put(b, sample->raw, size);
	}
	if (type & PERF_SAMPLE_CGROUP)
		bytes__u64(b, sample->cgroup);
	perf_record__end(b, start);
}

/* It takes the binaries to tell that frame pointers skipped callers, and a reader may lack them. */
static int transcriber__mark_gap(struct transcriber *transcriber, struct thread *thread,
				 const struct perf_sample *sample, struct chain *chain)
{
	int ret;

	if (!callchain__is_unmended(sample) || chain->nr >= CALLCHAIN_MAX - 1)
		return 0;
	if (!transcriber->judged || stack_table__memory(transcriber->judged) > JUDGED_MEMORY) {
		stack_table__delete(transcriber->judged);
		transcriber->judged = stack_table__new();
		if (!transcriber->judged)
			return -ENOMEM;
	}
	ret = stack_table__finds_gap(transcriber->judged, transcriber->spotter.machine, thread,
				     sample);
	if (ret > 0)
		chain->words[chain->nr++] = CALLCHAIN_TRUNCATED;
	return min(ret, 0);
}

/* Lists the addresses of @sample, and gives it a chain that is fit to be written. */
static int transcriber__spot(struct transcriber *transcriber, struct perf_sample *sample)
{
	struct machine *machine = transcriber->spotter.machine;
	struct thread *thread = machine__thread(machine, sample->pid, sample->tid);
	struct chain *chain = &transcriber->sampled;

	if (!thread)
		return -ENOMEM;
	if (sample->nr_callchain) {
		chain->nr = min_t(u32, sample->nr_callchain, CALLCHAIN_MAX);
		memcpy(chain->words, sample->callchain, chain->nr * sizeof(u64));
		if (transcriber__mark_gap(transcriber, thread, sample, chain))
			return -ENOMEM;
		sample->callchain = chain->words;
		sample->nr_callchain = chain->nr;
	} else {
		chain->nr = callchain__read(chain->words, machine, thread, sample, 1);
	}
	return spotter__add_stack(&transcriber->spotter, thread, sample->time, chain->words,
				  chain->nr);
}

/* The kernel copies six registers at each syscall, whatever the program has left in them. */
static int transcriber__blank_args(struct transcriber *transcriber, struct perf_sample *sample)
{
	struct perf_feed *feed = &transcriber->session->scribe.feed;
	struct bytes *payload = &transcriber->payload;
	const struct sched_format *format;

	if (!transcriber->session->scribe.times)
		return 0;
	if (unlikely(sample->evsel->index >= feed->formats.nr) && perf_feed__update(feed))
		return -ENOMEM;
	format = &feed->formats.items[sample->evsel->index];
	if (format->kind != SCHED_TP_SYSCALL_ENTER)
		return 0;
	payload->nr = 0;
	bytes__put(payload, sample->raw, sample->raw_size);
	if (payload->failed)
		return -ENOMEM;
	sched_decoder__blank_args(&feed->decoder, format, sample->pid, payload->items, payload->nr);
	sample->raw = payload->items;
	return 0;
}

static int transcriber__sample(struct transcriber *transcriber, u16 misc,
			       const struct perf_sample *original)
{
	const struct evsel *evsel = original->evsel;
	const struct perf_event_attr *attr = &transcriber->events.items[evsel->index].attr;
	bool is_wait = evsel->use == EVSEL_WAITS;
	struct segment *segment = transcriber->segment;
	struct perf_sample sample = *original;

	if (is_wait && attr->exclude_callchain_kernel && sample.nr_callchain)
		callchain__leave_kernel(&sample, transcriber->spotter.machine);
	if ((!is_wait || sample.nr_callchain) && transcriber__spot(transcriber, &sample))
		return -ENOMEM;
	if (is_wait && sample.raw_size && transcriber__blank_args(transcriber, &sample))
		return -ENOMEM;
	put_sample(&segment->records, misc, attr->sample_type, &sample);
	extent__add_time(&segment->samples, sample.time);
	if (!evsel->index && sample.tid && event_attr__clock_period(attr))
		segment->cpu_ns += sample.period;
	return 0;
}

static int transcriber__keep(struct transcriber *transcriber, const void *record, size_t size,
			     u64 object)
{
	struct relic *relic = malloc(sizeof(*relic) + size);

	if (!relic || array__push(&transcriber->segment->relics, relic)) {
		free(relic);
		return -ENOMEM;
	}
	*relic = (struct relic){ .refs = 1,
				 .size = size,
				 .serial = ++transcriber->nr_relics,
				 .object = object };
	memcpy(relic->data, record, size);
	return 0;
}

/* A record of a task or a map. The machine has just taken it in. */
static int transcriber__track(struct transcriber *transcriber, const union perf_event *record,
			      size_t size, const struct perf_sample *sample)
{
	u32 type = record->header.type;
	u64 object = type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ?
			     machine__latest_object(transcriber->spotter.machine) :
			     0;

	if (object)
		put_object_of_map(transcriber__out(transcriber), record, object, sample->time);
	put_with_trailer(transcriber__out(transcriber), record, size,
			 &transcriber->events.items[0].attr, 0, sample);
	return transcriber->keeps_relics ? transcriber__keep(transcriber, record, size, object) : 0;
}

static int transcriber__record(struct transcriber *transcriber, const union perf_event *record,
			       const struct perf_sample *sample)
{
	const struct evsel *evsel = sample->evsel;
	size_t size = record->header.size - evsel__trailer_size(evsel);

	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		return transcriber__sample(transcriber, record->header.misc, sample);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		put_with_trailer(transcriber__out(transcriber), record, size,
				 &transcriber->events.items[evsel->index].attr, evsel->index,
				 sample);
		return 0;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
		return transcriber__track(transcriber, record, size, sample);
	default:
		return 0;
	}
}

static noinline int transcriber__shed(struct transcriber *transcriber,
				      const struct shedding_record *record)
{
	struct bytes *b = transcriber__out(transcriber);
	size_t start = extra__begin(b, EXTRA_SHED, RECORDED_ID(0), transcriber->now);

	bytes__uleb(b, record->level);
	bytes__uleb(b, record->head.time);
	perf_record__end(b, start);
	return record->level ? doings__shed(&transcriber->doings) : 0;
}

static int transcriber__event(struct analysis *analysis, const union perf_event *record,
			      const struct perf_sample *sample, struct error *err)
{
	struct transcriber *transcriber = container_of(analysis, struct transcriber, analysis);
	const struct pipeline *pipeline = &transcriber->session->pipeline;

	transcriber->in_wakeup = record->header.type == XTOP_RECORD_WAKEUP;
	if (unlikely(transcriber->events.nr < pipeline->evlist->evsels.nr) &&
	    transcriber__learn_events(transcriber))
		return error__nomem(err);
	if (unlikely(transcriber->state_is_due || pipeline->health.lost > transcriber->lost) &&
	    transcriber__catch_up(transcriber))
		return error__nomem(err);
	if (transcriber__pass(transcriber, sample->time) ||
	    (sample->evsel && transcriber__record(transcriber, record, sample)))
		return error__nomem(err);
	if (unlikely(record->header.type == XTOP_RECORD_SHEDDING) &&
	    transcriber__shed(transcriber, (const void *)record))
		return error__nomem(err);
	return 0;
}

static int transcriber__advance(struct analysis *analysis, u64 time, struct error *err)
{
	struct transcriber *transcriber = container_of(analysis, struct transcriber, analysis);

	/* Between two rounds, other threads have the session changed. */
	transcriber->state_is_due = true;
	transcriber->in_wakeup = false;
	return transcriber__pass(transcriber, time) ? error__nomem(err) : 0;
}

void transcriber__stack(struct transcriber *transcriber, struct thread *thread,
			const struct perf_sample *sample)
{
	struct chain *chain = &transcriber->chain;

	if (sample->has_final_chain && !transcriber->keeps_relics)
		chain->nr = 0;
	else
		chain->nr = callchain__read(chain->words, transcriber->spotter.machine, thread,
					    sample, 0);
}

static noinline int transcriber__put_sched(struct transcriber *transcriber,
					   const struct sched_event *event, u32 nr)
{
	struct thread *thread =
		nr ? machine__find_thread(transcriber->spotter.machine, event->thread.tid) : NULL;

	if (event->kind != SCHED_WAKING) {
		if (transcriber__catch_up(transcriber))
			return -ENOMEM;
		transcriber->state_is_due = true;
	}
	if (thread && spotter__add_stack(&transcriber->spotter, thread, transcriber->now,
					 transcriber->chain.words, nr))
		return -ENOMEM;
	/* A wake-up that came late can still take its place in a replay. */
	sched_extra__put(transcriber__out(transcriber),
			 event->kind == SCHED_WAKING ? event->time : transcriber->now, event,
			 transcriber->chain.words, nr);
	return 0;
}

int transcriber__sched(struct transcriber *transcriber, const struct sched_event *event)
{
	u32 nr = event->stack ? transcriber->chain.nr : 0;
	const struct thread *thread = event->futex ?
					      machine__find_thread(transcriber->spotter.machine,
								   event->thread.tid) :
					      NULL;

	if (thread && spotter__add_variable(&transcriber->spotter, thread, event->futex))
		return -ENOMEM;
	if (transcriber->keeps_relics &&
	    doings__event(&transcriber->doings, event, transcriber->chain.words, nr))
		return -ENOMEM;
	if (event->kind == SCHED_WAKING ? !transcriber->in_wakeup :
					  !sched_extra__takes(event->kind))
		return 0;
	return transcriber__put_sched(transcriber, event, nr);
}

int transcriber__reading(struct transcriber *transcriber, const struct sched_reading *reading)
{
	u64 *words = transcriber->chain.words;
	u32 nr = reading->found && reading->found->stack ? transcriber->chain.nr : 0;
	struct thread *thread =
		nr ? machine__find_thread(transcriber->spotter.machine, reading->tid) : NULL;

	if (thread &&
	    spotter__add_stack(&transcriber->spotter, thread, transcriber->now, words, nr))
		return -ENOMEM;
	if (transcriber->keeps_relics && doings__reading(&transcriber->doings, reading, words, nr))
		return -ENOMEM;
	sched_extra__put_reading(transcriber__out(transcriber), transcriber->now, reading, words,
				 nr);
	return 0;
}

/* Passes questions on to the real probe, and writes down its answers. */
struct questioning {
	struct transcriber *transcriber;
	const struct thread_probe *probe;
	u64 time;
	struct bytes answers;
	bool has_asked;
};

static void questioning__flush(struct questioning *questioning, unsigned int flags)
{
	struct bytes *b = transcriber__out(questioning->transcriber);
	size_t start = extra__begin(b, EXTRA_PROBE, RECORDED_ID(0), questioning->transcriber->now);

	bytes__uleb(b, flags);
	bytes__uleb(b, questioning->time);
	bytes__put(b, questioning->answers.items, questioning->answers.nr);
	bytes__uleb(b, 0);
	perf_record__end(b, start);
	b->failed |= questioning->answers.failed;
	questioning->answers.nr = 0;
}

static void questioning__note(struct questioning *questioning, pid_t tid, u64 kind, u64 value)
{
	if (questioning->answers.nr > EXTRA_BODY_MAX)
		questioning__flush(questioning, PROBE_GOES_ON);
	bytes__uleb(&questioning->answers, tid);
	bytes__uleb(&questioning->answers, kind);
	bytes__uleb(&questioning->answers, value);
}

static bool questioning__run_delay(void *context, pid_t tid, u64 *ns)
{
	struct questioning *questioning = context;

	questioning->has_asked = true;
	if (!questioning->probe->run_delay(questioning->probe->context, tid, ns))
		return false;
	questioning__note(questioning, tid, PROBE_RUN_DELAY, *ns);
	if (doings__set_run_delay(&questioning->transcriber->doings, tid, *ns))
		questioning->answers.failed = true;
	return true;
}

static bool questioning__sleeps(void *context, pid_t tid)
{
	struct questioning *questioning = context;

	if (!questioning->probe->sleeps(questioning->probe->context, tid))
		return false;
	questioning->has_asked = true;
	questioning__note(questioning, tid, PROBE_SLEEPS, 1);
	return true;
}

int transcriber__settle(struct transcriber *transcriber, const struct thread_probe *probe, u64 time,
			bool at_end)
{
	struct questioning questioning = { .transcriber = transcriber,
					   .probe = probe,
					   .time = time };
	const struct thread_probe ours = { questioning__run_delay, questioning__sleeps,
					   &questioning };
	int ret = thread_times__settle(transcriber->session->scribe.times, &ours, time);

	if (questioning.has_asked)
		questioning__flush(&questioning, at_end ? PROBE_AT_END : 0);
	array__exit(&questioning.answers);
	return ret;
}

int transcriber__forget_waits(struct transcriber *transcriber)
{
	doings__exit(&transcriber->doings);
	return transcriber__cut(transcriber, 0) ?: tape__rewind(transcriber->tape);
}

struct transcriber *transcriber__new(struct session *session, struct tape *tape)
{
	struct transcriber *transcriber = calloc(1, sizeof(*transcriber));

	if (!transcriber)
		return NULL;
	transcriber->analysis = (struct analysis){ .event = transcriber__event,
						   .advance = transcriber__advance };
	transcriber->session = session;
	transcriber->tape = tape;
	transcriber->keeps_relics = session->options.tape.keep_ns;
	transcriber->state_is_due = true;
	transcriber->spotter.machine = session->machine;
	if (transcriber__begin_segment(transcriber, 0)) {
		transcriber__delete(transcriber);
		return NULL;
	}
	session->pipeline.reads_chains = true;
	pipeline__add(&session->pipeline, &transcriber->analysis);
	return transcriber;
}

void transcriber__delete(struct transcriber *transcriber)
{
	if (!transcriber)
		return;
	segment__put(transcriber->segment);
	doings__exit(&transcriber->doings);
	spotter__exit(&transcriber->spotter);
	array__exit(&transcriber->events);
	array__exit(&transcriber->payload);
	stack_table__delete(transcriber->judged);
	free(transcriber);
}
