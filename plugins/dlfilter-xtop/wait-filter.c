// SPDX-License-Identifier: GPL-2.0
#include "plugins/dlfilter-xtop/wait-filter.h"

#include <linux/kernel.h>

#define RECORD_LINE \
	"perf record -a -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new -- COMMAND"

struct known_event {
	u64 id;
	struct sched_format format;
};

struct wait_filter {
	u64 min_ns;
	u64 now;
	bool long_wait_ended; /* now */
	struct thread_times *times;
	struct sched_decoder decoder;
	ARRAY(struct known_event) events;
};

/* In place of a stack, a wait carries the time at which its thread left the CPU. */
static int observe_span(void *context, const struct thread_facts *thread __maybe_unused,
			const struct thread_span *span)
{
	struct wait_filter *filter = context;
	u64 ns = span->end - span->start;

	if (!ns || span->state == THREAD_RUNNING || span->state == THREAD_UNKNOWN ||
	    (span->flags & SPAN_HEARSAY))
		return 0;
	if (span->stack != SCHED_NO_STACK)
		ns = filter->now - min(span->stack, filter->now);
	filter->long_wait_ended |= ns >= filter->min_ns;
	return 0;
}

static bool bounds_waits(enum sched_tracepoint kind)
{
	return kind == SCHED_TP_SWITCH || kind == SCHED_TP_WAKEUP || kind == SCHED_TP_WAKEUP_NEW ||
	       kind == SCHED_TP_FORK;
}

static int wait_filter__learn(struct wait_filter *filter, const struct preamble *preamble,
			      struct notes *notes, struct error *err)
{
	struct sched_coverage *coverage = thread_times__coverage(filter->times);
	const struct perf_env *env = &preamble->evlist->env;

	sched_decoder__init(&filter->decoder, filter->times, env->arch, env->os_release);
	array__for_each(evsel, &preamble->evlist->evsels) {
		const struct known_event event = {
			.id = (*evsel)->attr.config,
			.format = sched_decoder__add_format(&filter->decoder, (*evsel)->format),
		};

		if (bounds_waits(event.format.kind) && array__push(&filter->events, event))
			return error__nomem(err);
	}
	if (!sched_decoder__has(&filter->decoder, SCHED_TP_SWITCH)) {
		error__set(err, -ENODATA, "%s has no sched:sched_switch events", preamble->name);
		return error__fix(err, "Record them with: " RECORD_LINE);
	}
	if (env->is_own)
		notes__add(
			notes,
			"perf script cannot print the wake-ups in %s, so waits may be missing; give it to perf xtop why -i, or record with: %s",
			preamble->name, RECORD_LINE);
	if (env->scope == RECORDED_CPUS)
		coverage->scope = SCHED_SCOPE_CPUS;
	if (env->scope == RECORDED_TASKS) {
		coverage->scope = SCHED_SCOPE_TASKS;
		notes__add(notes,
			   "%s shows only the waits that its own threads end; record with: %s",
			   preamble->name, RECORD_LINE);
	}
	return 0;
}

struct wait_filter *wait_filter__new(const struct tap *tap, u64 min_ns, struct notes *notes,
				     struct error *err)
{
	struct wait_filter *filter = calloc(1, sizeof(*filter));
	const struct thread_observer observer = { .span = observe_span, .context = filter };
	struct preamble preamble;
	int ret;

	if (filter)
		filter->times = thread_times__new(&observer, 0);
	if (!filter || !filter->times) {
		free(filter);
		error__nomem(err);
		return NULL;
	}
	filter->min_ns = min_ns;
	ret = preamble__read(&preamble, tap, err) ?:
						    wait_filter__learn(filter, &preamble, notes, err);
	preamble__exit(&preamble);
	if (!ret)
		return filter;
	wait_filter__delete(filter);
	return NULL;
}

void wait_filter__delete(struct wait_filter *filter)
{
	if (!filter)
		return;
	thread_times__delete(filter->times);
	array__exit(&filter->events);
	free(filter);
}

int wait_filter__feed(struct wait_filter *filter, u64 id, struct sched_hit hit)
{
	filter->long_wait_ended = false;
	filter->now = hit.stack = hit.time;
	array__for_each(event, &filter->events)
		if (event->id == id)
			return sched_decoder__feed(&filter->decoder, &event->format, &hit) ?:
				       filter->long_wait_ended;
	return 0;
}
