// SPDX-License-Identifier: GPL-2.0
#include "util/sched/perf-feed.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/event/private-records.h"
#include "util/machine/callchain.h"
#include "util/symbol/dso.h"

/* Far more than the distinct ways into the scheduler. */
#define CLUES_MAX 65536
#define KERNEL_FRAMES_MAX 128
#define STACK_FIELDS (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)

static bool counts_switches(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static struct sched_coverage *perf_feed__coverage(const struct perf_feed *feed)
{
	return thread_times__coverage(feed->times);
}

/* An event of a recording of CPUs has one id for each of them. */
static bool records_some_cpus(const struct evlist *evlist, const struct evsel *evsel)
{
	u32 ids = 0;

	idmap__for_each(slot, &evlist->ids)
		ids += slot->value == evsel;
	return evlist->env.scope == RECORDED_CPUS && ids && ids < evlist->env.nr_online_cpus;
}

static bool perf_feed__takes(const struct perf_feed *feed, const struct evsel *evsel)
{
	return !evsel || evsel->use == EVSEL_TRACKING || evsel->index >= feed->first_evsel;
}

int perf_feed__update(struct perf_feed *feed)
{
	struct sched_coverage *coverage = perf_feed__coverage(feed);
	const struct evlist *evlist = feed->evlist;

	if (!feed->formats.nr) {
		struct idmap narrow = feed->decoder.narrow;

		sched_decoder__init(&feed->decoder, feed->times, evlist->env.arch,
				    evlist->env.os_release);
		feed->decoder.narrow = narrow;
		feed->decoder.machine = feed->machine;
	}
	if (evlist->env.scope && !coverage->scope)
		coverage->scope = evlist->env.scope == RECORDED_TASKS ? SCHED_SCOPE_TASKS :
									SCHED_SCOPE_CPUS;
	while (feed->formats.nr < evlist->evsels.nr) {
		const struct evsel *evsel = evlist->evsels.items[feed->formats.nr];
		bool ours = perf_feed__takes(feed, evsel);
		struct sched_format format = sched_decoder__add_format(&feed->decoder,
								       ours ? evsel->format : NULL);

		if (array__push(&feed->formats, format))
			return -ENOMEM;
		if (!ours)
			continue;
		coverage->switch_records |= evsel->attr.context_switch;
		if (format.kind == SCHED_TP_SWITCH)
			coverage->some_cpus |= records_some_cpus(evlist, evsel);
		if (format.kind == SCHED_TP_SWITCH || counts_switches(&evsel->attr))
			feed->has_switch_stacks |= !!(evsel->attr.sample_type & STACK_FIELDS);
	}
	return 0;
}

static const char *perf_feed__kernel_function(const struct perf_feed *feed, u64 ip)
{
	struct machine *machine = feed->machine;
	struct thread *idle = machine__thread(machine, 0, 0);
	const struct map *map = idle ? machine__find_map(machine, idle, ip, true) : NULL;
	struct symbol symbol;

	return map && dso__symbol(map->dso, map__dso_addr(map, ip), &symbol) ? symbol.name : NULL;
}

/* What the @nr kernel addresses in @ips say, of a waiter or of a @waker. Each stack is named once. */
static int perf_feed__judge(struct perf_feed *feed, const u64 *ips, u32 nr, bool waker)
{
	u64 hash = hash__bytes(ips, nr * sizeof(*ips)) + machine__kernel_generation(feed->machine);
	uintptr_t known = (uintptr_t)idmap__get(&feed->clues, hash);
	const char *functions[KERNEL_FRAMES_MAX];
	unsigned int clue;

	if (likely(known))
		return known - 1;
	nr = min_t(u32, nr, KERNEL_FRAMES_MAX);
	for (u32 i = 0; i < nr; i++)
		functions[i] = perf_feed__kernel_function(feed, ips[i] - (i > 0));
	clue = waker ? wake__of_functions(functions, nr) : wait_clue__of_functions(functions, nr);
	if (feed->clues.nr == CLUES_MAX)
		idmap__exit(&feed->clues);
	return idmap__set(&feed->clues, hash, (void *)((uintptr_t)clue + 1)) ?: (int)clue;
}

int perf_feed__wake(struct perf_feed *feed, const u64 *ips, u32 nr)
{
	return nr ? perf_feed__judge(feed, ips, nr, true) : 0;
}

/* The same for the kernel's part of the stack of @sample. Or returns -ENOMEM. */
static __always_inline int perf_feed__clue(struct perf_feed *feed, const struct perf_sample *sample,
					   bool waker)
{
	const u64 *chain = sample->callchain;
	u64 nr = 1;

	if (!sample->nr_callchain || chain[0] != (u64)PERF_CONTEXT_KERNEL)
		return CLUE_NONE;
	while (nr < sample->nr_callchain && !callchain__is_marker(chain[nr]))
		nr++;
	return perf_feed__judge(feed, chain + 1, nr - 1, waker);
}

/* The stack of @sample, if it has one and any of @states is counted. Or returns -ENOMEM. */
static s64 perf_feed__stack(struct perf_feed *feed, const struct perf_sample *sample,
			    unsigned int states)
{
	if (!(feed->states & states) || sample->tid <= 0 ||
	    !(sample->evsel->attr.sample_type & STACK_FIELDS))
		return SCHED_NO_STACK;
	return feed->intern_stack(feed->context, sample);
}

/* Without the kernel's frames, the ip alone would make the tracepoint the leaf of every call. */
static noinline s64 perf_feed__syscall_stack(struct perf_feed *feed,
					     const struct perf_sample *sample)
{
	struct perf_sample call = *sample;

	if (sample->evsel->attr.exclude_callchain_kernel)
		callchain__leave_kernel(&call, feed->machine);
	return perf_feed__stack(feed, &call, 1U << THREAD_SYSCALL);
}

static int perf_feed__tracepoint(struct perf_feed *feed, const struct sched_format *format,
				 const struct perf_sample *sample)
{
	struct sched_hit hit = {
		.time = sample->time,
		.cpu = sample->cpu,
		.current = { .pid = sample->pid, .tid = sample->tid },
		.data = sample->raw,
		.size = sample->raw_size,
	};
	const struct thread *waker;
	s64 stack = SCHED_NO_STACK;
	int clue = CLUE_NONE;

	if (format->kind == SCHED_TP_SWITCH) {
		clue = perf_feed__clue(feed, sample, false);
		stack = perf_feed__stack(feed, sample, ~0U);
	} else if (format->kind == SCHED_TP_SYSCALL_ENTER) {
		stack = perf_feed__syscall_stack(feed, sample);
	} else if (format->kind == SCHED_TP_WAKEUP) {
		/* Another source tells of them all, and this event is there for its stacks. */
		if (perf_feed__coverage(feed)->all_wakeups)
			return 0;
		clue = perf_feed__clue(feed, sample, true);
		waker = machine__find_thread(feed->machine, sample->tid);
		if (waker)
			memcpy(hit.current.name, waker->comm, THREAD_NAME_SIZE);
	}
	if (clue < 0 || stack < 0)
		return -ENOMEM;
	hit.clue = clue;
	hit.stack = stack;
	return sched_decoder__feed(&feed->decoder, format, &hit);
}

static int perf_feed__emit(const struct perf_feed *feed, const struct sched_event *event)
{
	return thread_times__event(feed->times, event);
}

static bool perf_feed__has(const struct perf_feed *feed, enum sched_tracepoint kind)
{
	return sched_decoder__has(&feed->decoder, kind);
}

static struct sched_event event_of(enum sched_event_kind kind, const struct perf_sample *sample)
{
	return (struct sched_event){
		.kind = kind,
		.time = sample->time,
		.cpu = sample->cpu,
		.thread = { .pid = sample->pid, .tid = sample->tid },
	};
}

int perf_feed__stack_of_switch(struct perf_feed *feed, enum sched_event_kind kind,
			       const struct perf_sample *sample)
{
	struct sched_event event = event_of(kind, sample);
	s64 stack = perf_feed__stack(feed, sample, ~0U);
	int clue = perf_feed__clue(feed, sample, false);

	if (clue < 0 || stack < 0)
		return -ENOMEM;
	event.clue = clue;
	event.stack = stack;
	return perf_feed__emit(feed, &event);
}

static int perf_feed__sample(struct perf_feed *feed, const struct perf_sample *sample)
{
	const struct sched_format *format = &feed->formats.items[sample->evsel->index];
	u64 tid;

	/* Most of what perf sched record writes only confirms who runs. */
	if (format->kind == SCHED_TP_RUNTIME &&
	    tracepoint_field__number(&format->tid, sample->raw, sample->raw_size, &tid) &&
	    (s32)tid == sample->tid &&
	    thread_times__still_runs(feed->times, sample->tid, sample->cpu, sample->time))
		return 0;
	if (format->kind)
		return perf_feed__tracepoint(feed, format, sample);
	if (counts_switches(&sample->evsel->attr) && !perf_feed__has(feed, SCHED_TP_SWITCH) &&
	    perf_feed__takes(feed, sample->evsel))
		return perf_feed__stack_of_switch(feed, SCHED_LEAVING, sample);
	return 0;
}

static int perf_feed__switch(struct perf_feed *feed, const struct perf_event_header *header,
			     const struct perf_sample *sample)
{
	struct sched_coverage *coverage = perf_feed__coverage(feed);
	struct sched_event event = event_of(SCHED_SWITCH_IN, sample);

	if (!coverage->scope)
		coverage->scope = header->type == PERF_RECORD_SWITCH ? SCHED_SCOPE_TASKS :
								       SCHED_SCOPE_CPUS;
	if (header->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		event.kind = SCHED_SWITCH_OUT;
		event.how = header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SCHED_PREEMPTED :
										 SCHED_BLOCKED;
		event.echo = perf_feed__has(feed, SCHED_TP_SWITCH);
	}
	return perf_feed__emit(feed, &event);
}

static bool perf_feed__is_of_tasks(const struct perf_feed *feed)
{
	return perf_feed__coverage(feed)->scope == SCHED_SCOPE_TASKS;
}

static int perf_feed__set_narrow(struct perf_feed *feed, u32 pid, bool narrow)
{
	if (narrow)
		return idmap__set(&feed->decoder.narrow, pid, feed);
	idmap__remove(&feed->decoder.narrow, pid);
	return 0;
}

/* A syscall's event does not tell its ABI, but only a 32-bit program has its vDSO this low. */
static int perf_feed__map(struct perf_feed *feed, const union perf_event *record)
{
	const char *name = record->header.type == PERF_RECORD_MMAP ? record->mmap.filename :
								     record->mmap2.filename;

	if (record->header.size < name - (const char *)record + sizeof("[vdso]") ||
	    memcmp(name, "[vdso]", sizeof("[vdso]")) != 0)
		return 0;
	return perf_feed__set_narrow(feed, record->mmap.pid, record->mmap.start <= UINT32_MAX);
}

static int perf_feed__task(struct perf_feed *feed, const struct perf_record_fork *record,
			   const struct perf_sample *sample)
{
	struct sched_event event = event_of(SCHED_FORK, sample);

	if (record->header.type == PERF_RECORD_FORK && feed->decoder.narrow.nr &&
	    perf_feed__set_narrow(feed, record->pid,
				  idmap__get(&feed->decoder.narrow, record->ppid)))
		return -ENOMEM;
	/* Live and on CPUs, tasks are tracked for a while before the events are enabled. */
	if ((feed->tracks_early || !perf_feed__is_of_tasks(feed)) &&
	    !thread_times__has_begun(feed->times))
		return 0;
	event.thread = (struct thread_id){ .pid = record->pid, .tid = record->tid };
	event.waker.tid = record->ptid;
	event.hearsay = feed->tracks_others;
	if (record->header.type == PERF_RECORD_EXIT) {
		event.kind = SCHED_EXIT;
		event.echo = perf_feed__has(feed, SCHED_TP_SWITCH);
	} else if (!perf_feed__is_of_tasks(feed) && (perf_feed__has(feed, SCHED_TP_FORK) ||
						     perf_feed__has(feed, SCHED_TP_WAKEUP_NEW))) {
		return 0;
	}
	return perf_feed__emit(feed, &event);
}

static int perf_feed__comm(struct perf_feed *feed, const struct perf_record_comm *record,
			   const struct perf_sample *sample)
{
	const struct thread *thread = machine__find_thread(feed->machine, record->tid);
	struct sched_event event = event_of(SCHED_RENAME, sample);

	if (!thread)
		return 0;
	event.thread = (struct thread_id){ .pid = record->pid, .tid = record->tid };
	memcpy(event.thread.name, thread->comm, THREAD_NAME_SIZE);
	event.hearsay = feed->tracks_others;
	if (!sample->time && feed->evlist->env.scope == RECORDED_TASKS &&
	    strcmp(thread->comm, "perf-exec")) {
		/* perf record lists the threads that it attaches to, and a command that may only time it. */
		event.kind = SCHED_FOUND;
		event.how = SCHED_UNTOLD;
		feed->found_threads = true;
	} else if (sample->time && (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) &&
		   perf_feed__is_of_tasks(feed)) {
		event.kind = SCHED_EXEC;
	}
	return perf_feed__emit(feed, &event);
}

static int perf_feed__loss(struct perf_feed *feed, const struct perf_sample *sample)
{
	struct sched_event event = { .kind = SCHED_LOSS, .time = sample->time, .cpu = -1 };

	if (sample->time)
		event.cpu = sample->cpu;
	return perf_feed__emit(feed, &event);
}

static int perf_feed__ring_full(struct perf_feed *feed, const struct ring_full_record *record,
				const struct perf_sample *sample)
{
	struct sched_event event = event_of(SCHED_BLIND, sample);

	event.cpu = record->cpu;
	event.ns = record->until - min(sample->time, record->until);
	return perf_feed__emit(feed, &event);
}

static int perf_feed__escape(struct perf_feed *feed, const struct perf_sample *sample)
{
	struct sched_event event = event_of(SCHED_ESCAPE, sample);

	event.hearsay = feed->tracks_others;
	return perf_feed__emit(feed, &event);
}

/* Any record but a sample. */
static noinline int perf_feed__record(struct perf_feed *feed, const union perf_event *record,
				      const struct perf_sample *sample)
{
	switch (record->header.type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return perf_feed__takes(feed, sample->evsel) ?
			       perf_feed__switch(feed, &record->header, sample) :
			       0;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return sample->time ? perf_feed__task(feed, &record->fork, sample) : 0;
	case PERF_RECORD_COMM:
		return perf_feed__comm(feed, &record->comm, sample);
	case PERF_RECORD_LOST:
	case XTOP_RECORD_LOST_WAITS:
		return perf_feed__takes(feed, sample->evsel) ? perf_feed__loss(feed, sample) : 0;
	case XTOP_RECORD_SHEDDING:
		return thread_times__shed(feed->times,
					  ((const struct shedding_record *)record)->level,
					  sample->time);
	case XTOP_RECORD_ESCAPED:
		return perf_feed__escape(feed, sample);
	case XTOP_RECORD_RING_FULL:
		return perf_feed__ring_full(feed, (const void *)record, sample);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (feed->preloads && sample->cpumode == PERF_RECORD_MISC_KERNEL) {
			perf_feed__kernel_function(feed, record->mmap.start);
			feed->preloads = false;
		}
		return perf_feed__map(feed, record);
	default:
		return 0;
	}
}

static int perf_feed__event(struct analysis *analysis, const union perf_event *record,
			    const struct perf_sample *sample, struct error *err)
{
	struct perf_feed *feed = container_of(analysis, struct perf_feed, analysis);
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;

	if (unlikely(sample->time < feed->first_time) && sample->time)
		return 0;
	if (unlikely(feed->formats.nr < feed->evlist->evsels.nr) && (sample->time || is_sample) &&
	    perf_feed__update(feed))
		return error__nomem(err);
	if (is_sample ? perf_feed__sample(feed, sample) : perf_feed__record(feed, record, sample))
		return error__nomem(err);
	return 0;
}

void perf_feed__init(struct perf_feed *feed)
{
	feed->analysis.event = perf_feed__event;
}

void perf_feed__exit(struct perf_feed *feed)
{
	array__exit(&feed->formats);
	idmap__exit(&feed->clues);
	idmap__exit(&feed->decoder.narrow);
}
