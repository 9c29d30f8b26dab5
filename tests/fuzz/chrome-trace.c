// SPDX-License-Identifier: GPL-2.0
/* The importer, everything that is made of a trace, and the reading back of exported dumps. */
#include "tests/fuzz/fuzz.h"
#include "util/memory/writer.h"
#include "util/chrome/timeline-writer.h"
#include "util/chrome/trace.h"

static int load(struct chrome_trace *trace, const void *data, size_t size)
{
	struct input *in = input__from_bytes(data, size);
	struct error err;
	int ret = chrome_trace__load(trace, in, CHROME_TRACE_TIMELINE | CHROME_TRACE_DUMPS, NULL,
				     NULL, &err);

	input__close(in);
	return ret;
}

static void write_timeline(struct chrome_trace *trace)
{
	struct timeline_view view = { .timeline = trace->timeline, .health = &trace->health };
	struct time_ranges times = {};
	struct error err;

	timeline_view__write(&view, FORMAT_TEXT, fuzz__sink(), NULL, &err);
	timeline_view__write(&view, FORMAT_FOLDED, fuzz__sink(), NULL, &err);
	fuzz__assert(!time_ranges__parse(&times, "+2us,+50us +1ms,", &err));
	chrome_trace__pick(trace, &times, "the input", &err);
	timeline_view__write(&view, FORMAT_JSON, fuzz__sink(), NULL, &err);
	trace->timeline->times = NULL;
	time_ranges__exit(&times);
}

static void write_dumps(const struct chrome_trace *trace)
{
	struct memory_view view = { .dumps = trace->dumps, .health = &trace->health };
	struct chrome_trace copy;
	struct error err;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	memory_view__write(&view, FORMAT_JSON, fuzz__sink(), &err);
	view.depth = MEMORY_DEFAULT_DEPTH;
	memory_view__write(&view, FORMAT_TEXT, fuzz__sink(), &err);
	memory_view__write_diff(&view, "0", "1", FORMAT_TEXT, fuzz__sink(), &err);

	memory_view__write(&view, FORMAT_CHROME, out, &err);
	fclose(out);
	fuzz__assert(!load(&copy, text, size));
	fuzz__assert(!copy.health.truncated && !copy.health.dropped);
	chrome_trace__exit(&copy);
	free(text);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct chrome_trace trace;

	if (!load(&trace, data, size)) {
		write_timeline(&trace);
		write_dumps(&trace);
	}
	chrome_trace__exit(&trace);
	return 0;
}
