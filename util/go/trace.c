// SPDX-License-Identifier: GPL-2.0
#include "util/go/trace.h"

#include <inttypes.h>

#include "util/go/tasks.h"
#include "util/go/waits.h"

struct go_trace {
	struct go_reader *reader; /* owns the strings */
	struct go_goroutines *goroutines;
	struct go_tasks *tasks;
	struct go_waits *waits;
	FILE *stream;
	struct go_sink sink;
	ARRAY(struct go_event) kept;
	size_t kept_max;
	bool left_out;
	struct extent whole;
	u64 wall_time; /* at the start */
	u64 callbacks;
	struct go_summary summary;
	struct profile *profiles[WAIT_KINDS];
};

static int go_trace__keep(struct go_trace *trace, const struct go_event *event)
{
	if (event->kind != GO_EVENT_SYNC && event->kind != GO_EVENT_STATE &&
	    event->kind != GO_EVENT_CPU_SAMPLE)
		return 0;
	trace->left_out = trace->kept.nr == trace->kept_max;
	return trace->left_out ? 0 : array__push(&trace->kept, *event);
}

static int go_trace__event(void *context, const struct go_event *event)
{
	struct go_trace *trace = context;

	if (trace->stream && ferror_unlocked(trace->stream))
		return -EIO;
	if (event->kind == GO_EVENT_SYNC) {
		if (!trace->whole.start_ns)
			trace->wall_time = event->wall_time;
		extent__add_time(&trace->whole, event->time);
	}
	trace->callbacks += event->from == GO_ABSENT && event->to == GO_SYSCALL;
	if ((trace->sink.event && trace->sink.event(trace->sink.context, event)) ||
	    (trace->kept_max && go_trace__keep(trace, event)))
		return -ENOMEM;
	if (trace->waits && go_waits__event(trace->waits, event))
		return -ENOMEM;
	if (!trace->goroutines)
		return 0;
	if (go_goroutines__event(trace->goroutines, event))
		return -ENOMEM;
	return go_tasks__event(trace->tasks, event,
			       event->kind == GO_EVENT_TASK_BEGIN ||
					       event->kind == GO_EVENT_TASK_END ?
				       go_goroutines__owner(trace->goroutines, event->goroutine) :
				       NULL);
}

static int go_trace__start(struct go_trace *trace, const struct go_trace_options *options)
{
	if (options->summary) {
		trace->goroutines = go_goroutines__new(options->observer, options->times);
		trace->tasks = go_tasks__new(options->times);
		if (!trace->goroutines || !trace->tasks)
			return -ENOMEM;
	}
	if (options->profiles)
		trace->waits = go_waits__new(options->times);
	return options->profiles && !trace->waits ? -ENOMEM : 0;
}

static int go_trace__finish(struct go_trace *trace, const struct time_ranges *times)
{
	const struct extent extent = time_ranges__narrow(times, trace->whole);

	trace->summary.extent = extent;
	trace->summary.duration_ns = time_ranges__overlap(times, extent.start_ns, extent.end_ns);
	if (trace->goroutines && (go_goroutines__finish(trace->goroutines, &trace->summary) ||
				  go_tasks__finish(trace->tasks, &trace->summary)))
		return -ENOMEM;
	if (!trace->waits)
		return 0;
	if (go_waits__finish(trace->waits, trace->profiles))
		return -ENOMEM;
	for (int kind = 0; kind < WAIT_KINDS; kind++) {
		struct profile_info *info = profile__info(trace->profiles[kind]);

		info->extent = extent;
		if (trace->wall_time)
			info->wall_clock_ns = trace->wall_time + extent.start_ns -
					      trace->whole.start_ns;
		info->duration_ns = trace->summary.duration_ns;
		info->health = trace->summary.health;
	}
	return 0;
}

static int go_trace__read(struct go_trace *trace, struct input *in,
			  const struct go_trace_options *options, struct notes *notes,
			  struct error *err)
{
	struct go_sink sink = { .event = go_trace__event, .context = trace };

	trace->stream = options->stream;
	trace->sink = options->sink;
	trace->kept_max = options->replay_memory / sizeof(struct go_event);
	trace->reader = go_reader__new(in, err);
	if (!trace->reader)
		return error__code(err);
	if (go_trace__start(trace, options))
		return error__nomem(err);
	if (go_reader__run(trace->reader, &sink, &trace->summary.health, notes, err) ||
	    time_ranges__check(options->times, input__name(in), trace->whole, err))
		return error__code(err);
	if (trace->callbacks > 1)
		notes__add(
			notes,
			"threads of C code entered Go %" PRIu64
			" times and may share goroutine ids; as in go tool trace, only the last life of an id counts",
			trace->callbacks);
	return go_trace__finish(trace, options->times) ? error__nomem(err) : 0;
}

struct go_trace *go_trace__load(struct input *in, const struct go_trace_options *options,
				struct notes *notes, struct error *err)
{
	struct go_trace *trace = calloc(1, sizeof(*trace));

	if (!trace) {
		error__nomem(err);
		return NULL;
	}
	if (!go_trace__read(trace, in, options, notes, err))
		return trace;
	go_trace__delete(trace);
	return NULL;
}

void go_trace__delete(struct go_trace *trace)
{
	if (!trace)
		return;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		profile__delete(trace->profiles[kind]);
	array__exit(&trace->kept);
	go_summary__exit(&trace->summary);
	go_waits__delete(trace->waits);
	go_tasks__delete(trace->tasks);
	go_goroutines__delete(trace->goroutines);
	go_reader__delete(trace->reader);
	free(trace);
}

const struct go_summary *go_trace__summary(const struct go_trace *trace)
{
	return &trace->summary;
}

const struct profile *go_trace__profile(const struct go_trace *trace, enum wait_kind kind)
{
	return trace->profiles[kind];
}

s64 go_trace__replay(const struct go_trace *trace, const struct go_sink *sink)
{
	array__for_each(event, &trace->kept)
		if (sink->event(sink->context, event))
			return -ENOMEM;
	return trace->left_out ? trace->kept.items[trace->kept.nr - 1].time : 0;
}
