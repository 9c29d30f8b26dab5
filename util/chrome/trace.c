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

int chrome_trace__load(struct chrome_trace *trace, struct input *in, unsigned int parts,
		       struct notes *notes, struct error *err)
{
	struct loader loader = { .sink.event = loader__event, .trace = trace };

	*trace = (struct chrome_trace){};
	if (parts & CHROME_TRACE_TIMELINE) {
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
	if ((trace->timeline && timeline__finish(trace->timeline, notes)) ||
	    (trace->dumps && memory_dumps__compose(trace->dumps)))
		return error__nomem(err);
	return 0;
}

void chrome_trace__exit(struct chrome_trace *trace)
{
	timeline__delete(trace->timeline);
	memory_dumps__delete(trace->dumps);
	*trace = (struct chrome_trace){};
}
