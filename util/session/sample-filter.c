// SPDX-License-Identifier: GPL-2.0
#include "util/session/sample-filter.h"

#include <linux/kernel.h>

#include "util/base/name-list.h"

static const struct {
	u64 bit;
	const char *what, *option, *advice;
} fields[] = {
	{ PERF_SAMPLE_CPU, "CPU", "-C", "with perf xtop record, or perf record --sample-cpu" },
	{ PERF_SAMPLE_TIME, "time", "--time", "with perf record --timestamp" },
	{ PERF_SAMPLE_TID, "task", "--pid and --tid", "with perf record" },
};

static bool is_among(const struct idmap *ids, s32 id)
{
	return !ids->nr || idmap__get(ids, id);
}

static bool sample_filter__admits(void *context, const union perf_event *record,
				  const struct perf_sample *sample)
{
	struct sample_filter *filter = context;

	if (record->header.type != PERF_RECORD_SAMPLE)
		return true;
	if (filter->needed & ~sample->evsel->attr.sample_type) {
		filter->lacking = sample->evsel;
		return false;
	}
	if ((filter->cpus.end && (sample->cpu < 0 || !cpus__has(&filter->cpus, sample->cpu))) ||
	    !time_ranges__has(&filter->times, sample->time))
		return false;
	filter->matched |= is_among(&filter->pid_set, sample->pid) &&
			   is_among(&filter->tid_set, sample->tid);
	return true;
}

static int fill_set(struct idmap *set, const struct pid_list *ids)
{
	array__for_each(id, ids)
		if (idmap__set(set, *id, id))
			return -ENOMEM;
	return 0;
}

bool sample_filter__is_empty(const struct sample_filter *filter)
{
	return !filter->cpus.end && !filter->times.all.nr && !filter->pids.nr && !filter->tids.nr &&
	       !filter->comms;
}

int sample_filter__begin(struct sample_filter *filter, struct hists_options *hists,
			 struct error *err)
{
	filter->needed = (filter->cpus.end ? PERF_SAMPLE_CPU : 0) |
			 (filter->times.all.nr ? PERF_SAMPLE_TIME : 0) |
			 (filter->pids.nr || filter->tids.nr ? PERF_SAMPLE_TID : 0);
	if (!filter->needed)
		return 0;
	if (fill_set(&filter->pid_set, &filter->pids) || fill_set(&filter->tid_set, &filter->tids))
		return error__nomem(err);
	hists->pids = filter->pids.nr ? &filter->pid_set : NULL;
	hists->tids = filter->tids.nr ? &filter->tid_set : NULL;
	filter->gate = (struct gate){ .admits = sample_filter__admits, .context = filter };
	return 0;
}

const struct gate *sample_filter__gate(const struct sample_filter *filter)
{
	return filter->needed ? &filter->gate : NULL;
}

static bool sample_filter__has_thread(const struct sample_filter *filter,
				      const struct thread_id *id)
{
	return is_among(&filter->pid_set, id->pid < 0 ? id->tid : id->pid) &&
	       is_among(&filter->tid_set, id->tid) && name_list__keeps(filter->comms, id->name);
}

bool sample_filter__has_place(const struct sample_filter *filter, const struct thread_id *thread,
			      s32 cpu)
{
	return sample_filter__has_thread(filter, thread) &&
	       (!filter->cpus.end || (cpu >= 0 && cpus__has(&filter->cpus, cpu)));
}

/* The part of @span that lies in @range. What is counted at its end goes if that is cut off. */
static bool clip_span(struct thread_span *span, const struct time_range *range)
{
	u64 end = time_range__end(range);

	if (span->end == span->start ? span->start < range->first || span->start >= end :
				       span->end <= range->first || span->start >= end)
		return false;
	if (span->end > end) {
		span->waker = NULL;
		span->flags &= span->state == THREAD_RUNNING ? ~SPAN_COUNTS : ~SPAN_LATENCY;
		span->end = end;
	}
	if (span->start < range->first) {
		span->flags &= ~SPAN_LATENCY;
		span->start = range->first;
	}
	return true;
}

int sample_filter__clip(const struct sample_filter *filter, const struct thread_facts *thread,
			const struct thread_span *span, thread_span_fn fn, void *context)
{
	if (!sample_filter__has_place(filter, &thread->id, span->cpu))
		return 0;
	array__for_each(range, &filter->times.all) {
		struct thread_span part = *span;
		int ret = clip_span(&part, range) ? fn(context, thread, &part) : 0;

		if (ret)
			return ret;
	}
	return filter->times.all.nr ? 0 : fn(context, thread, span);
}

bool sample_filter__has_exit(const struct sample_filter *filter, const struct thread_facts *thread)
{
	return sample_filter__has_thread(filter, &thread->id) && !filter->cpus.end &&
	       time_ranges__has(&filter->times, thread->died);
}

u64 sample_filter__narrow(const struct sample_filter *filter, struct extent *extent)
{
	*extent = time_ranges__narrow(&filter->times, *extent);
	return extent__duration(extent) -
	       time_ranges__overlap(&filter->times, extent->start_ns, extent->end_ns);
}

int sample_filter__conclude(const struct sample_filter *filter, const char *name,
			    struct notes *notes, struct error *err)
{
	for (size_t i = 0; filter->lacking && i < ARRAY_SIZE(fields); i++) {
		if (!(fields[i].bit & filter->needed & ~filter->lacking->attr.sample_type))
			continue;
		error__set(err, -ENODATA, "the samples of %s in %s do not tell their %s",
			   filter->lacking->name, name, fields[i].what);
		return error__fix(err, "Leave out %s, or record again %s.", fields[i].option,
				  fields[i].advice);
	}
	if (!filter->needed || filter->matched)
		return 0;
	if (!filter->cpus.end && !filter->pids.nr && !filter->tids.nr)
		notes__add(
			notes,
			"no sample is selected; to see when %s has some, leave out --time and run report --sort time",
			name);
	else
		notes__add(
			notes,
			"no sample is selected; to see what %s has, leave out -C, --pid and --tid, and use --sort %s",
			name, filter->cpus.end ? "cpu,pid,tid" : "pid,tid");
	return 0;
}

void sample_filter__exit(struct sample_filter *filter)
{
	time_ranges__exit(&filter->times);
	array__exit(&filter->pids);
	array__exit(&filter->tids);
	idmap__exit(&filter->pid_set);
	idmap__exit(&filter->tid_set);
}
