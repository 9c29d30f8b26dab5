// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/trace.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/chrome/reader/importer.h"

struct loader {
	struct chrome_sink sink;
	struct chrome_trace *trace;
};

static int feed_dumps(struct memory_dumps *dumps, const struct chrome_event *event)
{
	s64 pid = event->pid.number;

	if (event->phase == 'M' && event->name.text && event->arg_name.text &&
	    !strcmp(event->name.text, "process_name"))
		return memory_dumps__name_process(dumps, pid, event->arg_name.text);
	if (!event->piece)
		return 0;
	if (event->pid.word && !memory_dumps__process_name(dumps, pid) &&
	    memory_dumps__name_process(dumps, pid, event->pid.word))
		return -ENOMEM;
	return memory_dumps__add(dumps, event->piece);
}

static int loader__event(struct chrome_sink *sink, const struct chrome_event *event)
{
	struct chrome_trace *trace = container_of(sink, struct loader, sink)->trace;

	if (trace->timeline && timeline__event(trace->timeline, event))
		return -ENOMEM;
	return trace->dumps && !event->malformed ? feed_dumps(trace->dumps, event) : 0;
}

int chrome_trace__pick(struct chrome_trace *trace, struct time_ranges *times, const char *name,
		       struct error *err)
{
	struct timeline *timeline = trace->timeline;
	struct extent whole;

	times->bias = timeline->start < 0 ? -timeline->start : 0;
	whole = (struct extent){ .start_ns = timeline->start + times->bias,
				 .end_ns = timeline->end + times->bias };
	if (time_ranges__anchor(times, whole, err) || time_ranges__check(times, name, whole, err))
		return error__code(err);
	timeline->times = times;
	if (trace->dumps)
		memory_dumps__pick(trace->dumps, times);
	return 0;
}

int chrome_trace__load(struct chrome_trace *trace, struct input *in, unsigned int parts,
		       struct time_ranges *times, struct notes *notes, struct error *err)
{
	struct loader loader = { .sink.event = loader__event, .trace = trace };

	*trace = (struct chrome_trace){};
	/* Only the timeline knows when the trace begins and ends. */
	if ((parts & CHROME_TRACE_TIMELINE) || time_ranges__given(times)) {
		trace->timeline = timeline__new();
		if (!trace->timeline)
			return error__nomem(err);
	}
	if (parts & CHROME_TRACE_DUMPS) {
		trace->dumps = memory_dumps__new(notes);
		if (!trace->dumps)
			return error__nomem(err);
		loader.sink.dump_strings = &trace->dumps->strings;
	}
	if (chrome_importer__read(in, &loader.sink, &trace->health, notes, err))
		return error__code(err);
	if ((trace->timeline &&
	     timeline__finish(trace->timeline, parts & CHROME_TRACE_TIMELINE ? notes : NULL)) ||
	    (trace->dumps && memory_dumps__compose(trace->dumps)))
		return error__nomem(err);
	if (!trace->timeline || !time_ranges__given(times))
		return 0;
	return chrome_trace__pick(trace, times, input__name(in), err);
}

void chrome_trace__exit(struct chrome_trace *trace)
{
	timeline__delete(trace->timeline);
	memory_dumps__delete(trace->dumps);
	*trace = (struct chrome_trace){};
}
