// SPDX-License-Identifier: GPL-2.0
/* A summary of a perf.data or a trace.dat. */
#include <stdio.h>
#include <string.h>

#include "util/session/replay.h"
#include "util/session/summarizer-internal.h"
#include "util/session/trace-stacks.h"
#include "util/ftrace/reader.h"
#include "util/base/source-kind.h"

#define PERF_RECORD_LINE \
	"perf record -a -g -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new,raw_syscalls:sys_enter,raw_syscalls:sys_exit -- COMMAND"
#define TRACE_CMD_LINE "trace-cmd record -e sched -e raw_syscalls -T COMMAND"

/* Fails if the recording cannot give what was asked for, and notes what it gives in part. */
static int summarizer__check(struct summarizer *summarizer, const char *name, const char *line,
			     struct error *err)
{
	const struct sched_coverage *coverage = thread_times__coverage(summarizer->times);
	const struct summarizer_options *options = &summarizer->options;
	const struct perf_feed *feed = &summarizer->feed;
	bool only_syscalls = options->stacks == 1U << THREAD_SYSCALL;
	bool switches = coverage->switch_records ||
			sched_decoder__has(&feed->decoder, SCHED_TP_SWITCH);

	if (only_syscalls ? !coverage->syscall_exits : !switches) {
		error__set(err, -ENODATA, "%s has no %s events", name,
			   only_syscalls ? "syscall entry and exit" : "scheduler");
		return error__fix(err, "Record them with: %s", line);
	}
	if (only_syscalls)
		return 0;
	if (thread_times__advance(summarizer->times, 0))
		return error__nomem(err);
	if (coverage->scope == SCHED_SCOPE_TASKS && !coverage->switch_records)
		notes__add(
			options->notes,
			"%s does not show when its threads got a CPU, so most time is unknown; add --switch-events, or record with: %s",
			name, line);
	else if (thread_times__missed_wakeups(summarizer->times))
		notes__add(
			options->notes,
			"%s lacks wake-ups, so blocked and runnable time are unknown, and a profile counts a wait until its thread ran again; record with: %s",
			name, line);
	if (options->stacks && !feed->has_switch_stacks)
		notes__add(options->notes, "%s has no stacks at its switches; record with: %s",
			   name, line);
	return 0;
}

static int summarizer__read_perf_data(struct summarizer *summarizer, struct input *in,
				      struct error *err)
{
	summarizer->replay = replay__open(in, summarizer->options.notes, err);
	if (!summarizer->replay ||
	    summarizer__connect(summarizer, replay__evlist(summarizer->replay), err) ||
	    replay__run(summarizer->replay, &summarizer->pipeline, err))
		return error__code(err);
	if (perf_feed__update(&summarizer->feed))
		return error__nomem(err);
	return summarizer__check(summarizer, input__name(in), PERF_RECORD_LINE, err);
}

struct trace_feed {
	struct summarizer *summarizer;
	struct sched_decoder *decoder;
	ARRAY(struct trace_layout) layouts; /* by the index of the format */
};

/* A trace.dat describes every event of its kernel, so only those that occur count. */
struct trace_layout {
	bool known;
	struct sched_format format;
};

static const struct sched_format *trace_feed__format(struct trace_feed *feed,
						     const struct trace_format *format)
{
	struct trace_layout *layout;

	while (feed->layouts.nr <= format->index)
		if (array__push(&feed->layouts, (struct trace_layout){}))
			return NULL;
	layout = &feed->layouts.items[format->index];
	if (!layout->known) {
		layout->format = sched_decoder__add_format(feed->decoder, format->event);
		layout->known = true;
		/* The file does not name its kernel, but only old ones have a letter for this state. */
		if (layout->format.kind == SCHED_TP_SWITCH)
			feed->decoder->old_states = strstr(format->text, "\"x\"");
	}
	return &layout->format;
}

static int trace_feed__record(const struct trace_record *record, void *context, struct error *err)
{
	const struct sched_event loss = { .kind = SCHED_LOSS,
					  .time = record->time,
					  .cpu = record->cpu };
	struct sched_hit hit = {
		.time = record->time,
		.cpu = record->cpu,
		.current = { .pid = -1, .tid = record->pid },
		.data = record->data,
		.size = record->size,
	};
	struct trace_feed *feed = context;
	const struct sched_format *format;

	if (!record->format)
		return thread_times__event(feed->summarizer->times, &loss) ? error__nomem(err) : 0;
	format = trace_feed__format(feed, record->format);
	if (format && format->kind == SCHED_TP_WAKEUP)
		snprintf(hit.current.name, sizeof(hit.current.name), "%s", record->comm);
	if (!format || sched_decoder__feed(feed->decoder, format, &hit) ||
	    trace_stacks__feed(feed->summarizer->trace_stacks, record, &feed->summarizer->feed))
		return error__nomem(err);
	return wait_tally__cut_if_full(&feed->summarizer->waits, err);
}

/* The file does not name its architecture either, but its events give it away. */
static const char *guess_arch(const struct trace_catalog *catalog)
{
	bool x86 = false, wide = catalog->tep && tep_get_long_size(catalog->tep) == 8;
	bool arm = trace_catalog__find(catalog, "ipi:ipi_entry");

	array__for_each(format, &catalog->formats) {
		const char *system = (*format)->event->system;

		x86 |= !strcmp(system, "irq_vectors") || !strcmp(system, "x86_fpu");
	}
	if (x86)
		return wide ? "x86_64" : "i386";
	if (arm)
		return wide ? "aarch64" : "arm";
	return NULL;
}

static int summarizer__connect_trace(struct summarizer *summarizer,
				     const struct trace_catalog *catalog, struct error *err)
{
	summarizer->no_events = evlist__new();
	summarizer->trace_stacks = trace_stacks__new(catalog, &summarizer->symbols);
	if (!summarizer->no_events || !summarizer->trace_stacks)
		return error__nomem(err);
	return summarizer__connect(summarizer, summarizer->no_events, err);
}

static int summarizer__read_trace_dat(struct summarizer *summarizer, struct input *in,
				      struct error *err)
{
	const struct trace_reader_options options = { .notes = summarizer->options.notes };
	struct trace_feed feed = { .summarizer = summarizer, .decoder = &summarizer->feed.decoder };
	struct trace_reader *reader;
	const char *arch;
	int ret;

	reader = trace_reader__open_file(in, &options, err);
	if (!reader)
		return error__code(err);
	if (summarizer__connect_trace(summarizer, &trace_reader__host(reader)->catalog, err)) {
		trace_reader__close(reader);
		return error__code(err);
	}

	arch = guess_arch(&trace_reader__host(reader)->catalog);
	sched_decoder__init(feed.decoder, summarizer->times, arch, NULL);
	ret = trace_reader__read(reader, UINT64_MAX, trace_feed__record, &feed, err);
	summarizer->pipeline.health = trace_reader__health(reader);
	trace_reader__close(reader);
	array__exit(&feed.layouts);
	if (!arch && sched_decoder__has(feed.decoder, SCHED_TP_SYSCALL_ENTER))
		notes__add(options.notes,
			   "%s does not tell its architecture, so syscall numbers give no reasons",
			   input__name(in));
	return ret < 0 ? ret : summarizer__check(summarizer, input__name(in), TRACE_CMD_LINE, err);
}

struct summarizer *summarizer__replay(struct input *in, const struct summarizer_options *options,
				      struct error *err)
{
	int kind = source_kind__detect(in, SOURCE_PERF_DATA | SOURCE_TRACE_DAT, err);
	struct summarizer *summarizer = kind < 0 ? NULL : summarizer__alloc(options, err);

	if (!summarizer)
		return NULL;
	if (kind == SOURCE_PERF_DATA ? !summarizer__read_perf_data(summarizer, in, err) :
				       !summarizer__read_trace_dat(summarizer, in, err))
		return summarizer;
	summarizer__delete(summarizer);
	return NULL;
}
