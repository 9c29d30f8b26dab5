// SPDX-License-Identifier: GPL-2.0
#include "util/profile/sampler.h"

#include <linux/kernel.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/event/hybrid.h"
#include "util/event/off-cpu.h"
#include "util/profile/field-keys.h"

/* How many samples pass between looks at the tally's size. */
#define SIZE_CHECK_PERIOD 64

struct sampler {
	struct analysis analysis;
	struct machine *machine;
	const struct evlist *evlist;
	struct sampler_options options;
	struct sample_sink *sink;
	bool is_picky; /* some option hides samples */
	bool by_pid;
	bool by_process; /* and not by thread, so that a process has one name */
	bool by_tid;
	bool by_cpu;
	bool by_cgroup;
	struct field_keys *fields; /* NULL unless they are told apart */
	u64 quantum;		   /* 0 unless times are told apart */
	u64 first_time;
	u64 tally_time; /* where the current tally begins */
	u64 last_time;
	u64 unmapped;
	_Atomic u64 samples;
};

static bool sampler__counts_branches(const struct sampler *sampler,
				     const struct perf_event_attr *attr)
{
	return sampler->options.branches && event_attr__has_branches(attr);
}

static const char *sampler__unmeasured(const struct sampler *sampler,
				       const struct perf_event_attr *attr)
{
	if (attr->exclude_kernel || sampler->options.hide_kernel)
		return "kernel";
	return attr->exclude_user || sampler->options.hide_user ? "user" : NULL;
}

int sampler__close_tally(struct sampler *sampler)
{
	u64 duration_ns = sampler->last_time - max(sampler->first_time, sampler->tally_time);

	sampler->tally_time = sampler->last_time;
	array__for_each(evsel, &sampler->evlist->evsels) {
		const struct perf_event_attr *attr = &(*evsel)->attr;
		struct tally_event event = {
			.info.kind = PROFILE_CPU,
			.info.value_is_ns = event_attr__clock_period(attr) ||
					    evsel__is_off_cpu(*evsel),
			.info.duration_ns = duration_ns,
			.is_cpu_time = event_attr__samples_cpu_time(attr),
			.kin_distance = (*evsel)->index -
					evlist__first_of_kin(sampler->evlist, *evsel),
			.leader_distance = (*evsel)->leader_distance,
			.unmeasured = sampler__unmeasured(sampler, attr),
			.has_callchains = sampler->options.max_stack != 1 &&
					  (evsel__is_off_cpu(*evsel) ||
					   (attr->sample_type &
					    (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER))),
		};

		if ((*evsel)->use == EVSEL_WAITS)
			break;
		if (sampler__counts_branches(sampler, attr)) {
			notes__add(
				sampler->options.notes,
				"as in perf report, the rows count the targets of the recorded branches; to see where the samples fell, add --no-branch-stack");
			event.info.value_is_ns = false;
			event.has_callchains = false;
		}
		snprintf(event.info.name, sizeof(event.info.name), "%s", (*evsel)->name);
		if (array__push(&sampler->sink->tally->events, event))
			return -ENOMEM;
	}
	return 0;
}

struct extent sampler__extent(const struct sampler *sampler)
{
	return (struct extent){ .start_ns = sampler->first_time, .end_ns = sampler->last_time };
}

static bool sampler__hides(const struct sampler *sampler, const union perf_event *record,
			   const struct perf_sample *sample)
{
	const struct sampler_options *options = &sampler->options;

	if (likely(!sampler->is_picky))
		return false;
	return (options->only_cpu_time && !event_attr__samples_cpu_time(&sample->evsel->attr)) ||
	       (options->gate && !options->gate->admits(options->gate->context, record, sample)) ||
	       (options->hide_kernel && sample->cpumode == PERF_RECORD_MISC_KERNEL) ||
	       (options->hide_user && sample->cpumode == PERF_RECORD_MISC_USER);
}

static int sampler__count(struct sampler *sampler, const struct perf_sample *sample)
{
	struct thread *thread = machine__thread(sampler->machine, sample->pid, sample->tid);
	struct tally_key key = { .event = sample->evsel->index };
	s64 stack;

	if (!thread)
		return -ENOMEM;
	stack = stack_table__intern(sampler->sink->tally->stacks, sampler->machine, thread, sample,
				    sampler->options.max_stack);
	if (stack < 0)
		return stack;
	if (unlikely(!thread->process->maps))
		sampler->unmapped += sample->cpumode == PERF_RECORD_MISC_USER;

	if (sampler->by_process)
		thread = machine__find_thread(sampler->machine, thread->process->pid) ?: thread;
	key.pid = sampler->by_pid ? thread->process->pid : -1;
	key.tid = sampler->by_tid || !thread->comm[0] ? thread->tid : -1;
	key.cpu = sampler->by_cpu ? sample->cpu : -1;
	key.cgroup_bits = 0;
	if (unlikely(sampler->quantum))
		key.time = sample->time - sample->time % sampler->quantum;
	if (sampler->by_cgroup)
		key.cgroup = machine__cgroup(sampler->machine, sample->cgroup);
	key.fields_bits = 0;
	if (unlikely(sampler->fields)) {
		key.fields = field_keys__spell(sampler->fields, sample, sampler->sink->tally);
		if (!key.fields)
			return -ENOMEM;
	}
	memcpy(key.comm, thread->comm, sizeof(key.comm));
	if (sampler->sink->take)
		return sampler->sink->take(sampler->sink, &key, stack, sample);
	return tally__add(sampler->sink->tally, &key, stack, 1, sample->period);
}

/* Counts each branch once, as a sample at its target. */
static int sampler__count_branches(struct sampler *sampler, const struct perf_sample *sample)
{
	struct thread *thread = machine__thread(sampler->machine, sample->pid, sample->tid);
	struct perf_sample target = *sample;
	int ret = thread ? 0 : -ENOMEM;

	target.period = 1;
	target.nr_callchain = 0;
	target.user_regs = NULL;
	for (u64 i = 0; !ret && i < sample->nr_branches; i++) {
		bool user;

		target.ip = sample->branches[i].to;
		user = machine__find_map(sampler->machine, thread, target.ip, false);
		target.cpumode = user ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
		ret = sampler__count(sampler, &target);
	}
	return ret;
}

static int sampler__event(struct analysis *analysis, const union perf_event *record,
			  const struct perf_sample *sample, struct error *err)
{
	struct sampler *sampler = container_of(analysis, struct sampler, analysis);
	u64 samples;

	if (record->header.type == PERF_RECORD_COMM) {
		const struct thread *thread = machine__find_thread(sampler->machine,
								   record->comm.tid);

		if (thread)
			tally__name_thread(sampler->sink->tally, thread->tid, thread->comm);
	}
	if (record->header.type != PERF_RECORD_SAMPLE || sample->evsel->use == EVSEL_WAITS)
		return 0;
	if (!sampler->first_time)
		sampler->first_time = sample->time;
	sampler->last_time = max(sampler->last_time, sample->time);
	if (sampler__hides(sampler, record, sample))
		return 0;
	if (sampler__counts_branches(sampler, &sample->evsel->attr) ?
		    sampler__count_branches(sampler, sample) :
		    sampler__count(sampler, sample))
		return error__nomem(err);

	/* There is one writer, so this needs no locked instruction. */
	samples = sampler__samples(sampler) + 1;
	atomic_store_explicit(&sampler->samples, samples, memory_order_relaxed);
	return samples % SIZE_CHECK_PERIOD ? 0 : sampler->sink->check(sampler->sink, err);
}

struct sampler *sampler__new(struct machine *machine, const struct evlist *evlist,
			     const struct sampler_options *options, const struct sort_order *sort,
			     struct sample_sink *sink)
{
	struct sampler *sampler = malloc(sizeof(*sampler));

	if (!sampler)
		return NULL;
	*sampler = (struct sampler){
		.analysis = { .event = sampler__event },
		.machine = machine,
		.evlist = evlist,
		.options = *options,
		.sink = sink,
		.is_picky = options->only_cpu_time || options->gate || options->hide_kernel ||
			    options->hide_user,
		.by_pid = options->by_thread || sort_order__has(sort, SORT_PID),
		.by_process = sort_order__has(sort, SORT_PID) && !sort_order__has(sort, SORT_TID) &&
			      !sort_order__has(sort, SORT_COMM),
		.by_tid = options->by_thread || sort_order__has(sort, SORT_TID),
		.by_cpu = sort_order__has(sort, SORT_CPU),
		.by_cgroup = sort_order__has(sort, SORT_CGROUP),
		.quantum = sort_order__has(sort, SORT_TIME) ?
				   options->quantum_ns ?: SORT_QUANTUM_NS :
				   0,
	};
	if (!sort->nr_fields)
		return sampler;
	sampler->fields = field_keys__new(sort, machine, options->raw_fields);
	if (sampler->fields)
		return sampler;
	free(sampler);
	return NULL;
}

void sampler__delete(struct sampler *sampler)
{
	if (sampler)
		field_keys__delete(sampler->fields);
	free(sampler);
}

struct analysis *sampler__analysis(struct sampler *sampler)
{
	return &sampler->analysis;
}

u64 sampler__unmapped(const struct sampler *sampler)
{
	return sampler->unmapped;
}

u64 sampler__samples(const struct sampler *sampler)
{
	return atomic_load_explicit(&sampler->samples, memory_order_relaxed);
}
