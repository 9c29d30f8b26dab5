// SPDX-License-Identifier: GPL-2.0
/* Brings the scheduler events of a trace.dat to a session. */
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <string.h>

#include "util/ftrace/reader.h"
#include "util/session/internal.h"
#include "util/session/lineage.h"
#include "util/session/trace-stacks.h"

/* A wake-up is held until the next record, which may be its stack. */
struct held_wakeup {
	struct sched_hit hit; /* its size is 0 if there is none */
	struct sched_format format;
	u8 payload[64];
};

struct trace_feed {
	struct session *session;
	struct sched_decoder *decoder;
	ARRAY(struct trace_layout) layouts; /* by the index of the format */
	struct held_wakeup held;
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

static void held_wakeup__set(struct held_wakeup *held, const struct sched_format *format,
			     const struct sched_hit *hit, const char *waker)
{
	held->format = *format;
	held->hit = *hit;
	held->hit.size = min_t(size_t, hit->size, sizeof(held->payload));
	held->hit.data = memcpy(held->payload, hit->data, held->hit.size);
	snprintf(held->hit.current.name, sizeof(held->hit.current.name), "%s", waker);
}

/* @next is NULL at the end of the file. */
static int trace_feed__release(struct trace_feed *feed, const struct trace_record *next)
{
	struct held_wakeup *held = &feed->held;
	struct session *session = feed->session;
	int ret = 0;

	if (!held->hit.size)
		return 0;
	if (next && (s32)next->cpu == held->hit.cpu)
		ret = trace_stacks__wake(session->trace_stacks, next, &session->scribe.feed);
	if (ret < 0)
		return ret;
	held->hit.clue = ret;
	ret = sched_decoder__feed(feed->decoder, &held->format, &held->hit);
	held->hit.size = 0;
	return ret;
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
	u64 child;

	if (trace_feed__release(feed, record))
		return error__nomem(err);
	if (!record->format)
		return thread_times__event(feed->session->scribe.times, &loss) ? error__nomem(err) :
										 0;
	format = trace_feed__format(feed, record->format);
	if (format && format->kind == SCHED_TP_WAKEUP) {
		held_wakeup__set(&feed->held, format, &hit, record->comm);
		return 0;
	}
	if (format && format->kind == SCHED_TP_INTERRUPT)
		strlcpy(hit.current.name, record->comm, sizeof(hit.current.name));
	if (format && format->kind == SCHED_TP_FORK && feed->session->lineage &&
	    tracepoint_field__number(&format->tid, record->data, record->size, &child))
		lineage__fork(feed->session->lineage, child, record->pid, record->time);
	if (!format || sched_decoder__feed(feed->decoder, format, &hit) ||
	    trace_stacks__feed(feed->session->trace_stacks, record, &feed->session->scribe.feed))
		return error__nomem(err);
	return scribe__cut_if_full(&feed->session->scribe, err);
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

static int session__connect_trace(struct session *session, const struct trace_catalog *catalog,
				  struct error *err)
{
	static const struct wait_options times_alone;

	session->no_events = evlist__new();
	session->trace_stacks = trace_stacks__new(catalog, &session->symbols);
	if (!session->no_events || !session->trace_stacks)
		return error__nomem(err);
	session->options.samples = SAMPLES_NONE;
	session->options.waits = session->options.waits ?: &times_alone;
	if (session__connect(session, session->no_events, err))
		return error__code(err);
	return scribe__add_waits(&session->scribe, session->options.waits, 0, 0) ?
		       error__nomem(err) :
		       0;
}

int session__read_trace_dat(struct session *session, struct input *in, struct error *err)
{
	const struct trace_reader_options options = { .notes = session->options.notes,
						      .needs_ns = true };
	struct trace_feed feed = { .session = session, .decoder = &session->scribe.feed.decoder };
	struct trace_reader *reader;
	const char *arch;
	int ret;

	reader = trace_reader__open_file(in, &options, err);
	if (!reader)
		return error__code(err);
	if (session__connect_trace(session, &trace_reader__host(reader)->catalog, err)) {
		trace_reader__close(reader);
		return error__code(err);
	}

	arch = guess_arch(&trace_reader__host(reader)->catalog);
	sched_decoder__init(feed.decoder, session->scribe.times, arch, NULL);
	ret = trace_reader__read(reader, UINT64_MAX, trace_feed__record, &feed, err);
	if (ret >= 0 && trace_feed__release(&feed, NULL))
		ret = error__nomem(err);
	session->pipeline.health = trace_reader__health(reader);
	trace_reader__close(reader);
	array__exit(&feed.layouts);
	if (!arch && sched_decoder__has(feed.decoder, SCHED_TP_SYSCALL_ENTER))
		notes__add(options.notes,
			   "%s does not tell its architecture, so syscall numbers give no reasons",
			   input__name(in));
	return ret < 0 ? ret : 0;
}
