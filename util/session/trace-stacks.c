// SPDX-License-Identifier: GPL-2.0
#include "util/session/trace-stacks.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/fd.h"
#include "util/ftrace/stack-format.h"
#include "util/symbol/options.h"

#define STACK_DEPTH_MAX 256

struct trace_stacks {
	struct stack_format layout;
	const char *kallsyms;
	int fd; /* is filled with them at the first stack; or -1 */
	char path[32];
};

struct trace_stacks *trace_stacks__new(const struct trace_catalog *catalog,
				       struct symbol_options *symbols)
{
	struct trace_stacks *stacks = calloc(1, sizeof(*stacks));

	if (!stacks)
		return NULL;
	stacks->fd = -1;
	stacks->layout = stack_format__find(catalog, STACK_EVENT);
	if (!stacks->layout.format)
		return stacks;
	stacks->kallsyms = catalog->symbols.text;
	if (stacks->kallsyms && *stacks->kallsyms && !symbols->kallsyms && !symbols->vmlinux)
		stacks->fd = memfd_create("kallsyms", MFD_CLOEXEC);
	if (stacks->fd >= 0) {
		snprintf(stacks->path, sizeof(stacks->path), "/proc/self/fd/%d", stacks->fd);
		symbols->kallsyms = stacks->path;
	}
	return stacks;
}

void trace_stacks__delete(struct trace_stacks *stacks)
{
	if (stacks && stacks->fd >= 0)
		close(stacks->fd);
	free(stacks);
}

/* An image without a start or a size stands for all addresses. */
static int trace_stacks__map_kernel(const struct trace_stacks *stacks, struct machine *machine)
{
	const union perf_event image = { .mmap = {
						 .header = { PERF_RECORD_MMAP,
							     PERF_RECORD_MISC_KERNEL,
							     sizeof(image.mmap) },
						 .filename = "[kernel.kallsyms]_text",
					 } };

	if (stacks->fd >= 0 &&
	    !fd__write_all(stacks->fd, stacks->kallsyms, strlen(stacks->kallsyms)))
		return -ENOMEM;
	return machine__process(machine, &image, &PERF_SAMPLE_EMPTY);
}

static int trace_stacks__prepare(const struct trace_stacks *stacks, struct perf_feed *feed)
{
	if (!feed->has_switch_stacks && trace_stacks__map_kernel(stacks, feed->machine))
		return -ENOMEM;
	feed->has_switch_stacks = true;
	return 0;
}

int trace_stacks__wake(struct trace_stacks *stacks, const struct trace_record *record,
		       struct perf_feed *feed)
{
	u64 ips[STACK_DEPTH_MAX];

	if (!record->format || record->format != stacks->layout.format)
		return 0;
	return trace_stacks__prepare(stacks, feed) ?:
						     perf_feed__wake(feed, ips,
								     stack_format__read(&stacks->layout, record, ips,
											STACK_DEPTH_MAX));
}

int trace_stacks__feed(struct trace_stacks *stacks, const struct trace_record *record,
		       struct perf_feed *feed)
{
	static const struct evsel evsel = { .attr.sample_type = PERF_SAMPLE_CALLCHAIN };
	struct perf_sample sample;
	u64 chain[1 + STACK_DEPTH_MAX];

	if (record->format != stacks->layout.format)
		return 0;
	if (trace_stacks__prepare(stacks, feed))
		return -ENOMEM;

	chain[0] = PERF_CONTEXT_KERNEL;
	sample = (struct perf_sample){
		.evsel = &evsel,
		.time = record->time,
		.pid = record->pid,
		.tid = record->pid,
		.cpu = record->cpu,
		.cpumode = PERF_RECORD_MISC_KERNEL,
		.nr_callchain = 1 + stack_format__read(&stacks->layout, record, chain + 1,
						       STACK_DEPTH_MAX),
		.callchain = chain,
	};
	if (sample.nr_callchain == 1)
		return 0;
	sample.ip = chain[1];
	return perf_feed__stack_of_switch(feed, SCHED_LEFT, &sample);
}
