// SPDX-License-Identifier: GPL-2.0
#include "util/go/summary-writer.h"

/* A trace does not say which process it is of. */
#define CHROME_PID 1

static const char *const activity_names[] = {
	[GO_ACTIVITY_RUNNABLE] = "runnable",
	[GO_ACTIVITY_RUNNING] = "running",
	[GO_ACTIVITY_SYSCALL] = "syscall",
	[GO_ACTIVITY_WAITING] = "blocked",
	[GO_ACTIVITY_SYSCALL_BLOCKED] = "syscall blocked",
};

static void name_process_first(struct chrome_writer *writer)
{
	if (!writer->is_open)
		chrome_writer__process_name(writer, CHROME_PID, "goroutines");
}

static void write_span(void *writer, const struct go_span *span)
{
	struct chrome_mark mark = {
		.name = activity_names[span->activity],
		.category = "goroutine",
		.pid = CHROME_PID,
		.tid = span->goroutine,
		.time = span->start,
	};
	char name[128];

	if (span->activity == GO_ACTIVITY_WAITING && span->reason[0]) {
		snprintf(name, sizeof(name), "%s: %s", mark.name, span->reason);
		mark.name = name;
	}
	name_process_first(writer);
	chrome_writer__slice(writer, &mark, span->end - span->start);
}

static void write_name(void *writer, const struct goroutine *goroutine)
{
	name_process_first(writer);
	chrome_writer__thread_name(writer, CHROME_PID, goroutine->id,
				   goroutine->name[0] ? goroutine->name : GO_NAME_UNKNOWN);
}

struct go_observer go_chrome__begin(struct chrome_writer *writer, FILE *out)
{
	chrome_writer__prepare(writer, out);
	return (struct go_observer){ write_span, write_name, writer };
}
