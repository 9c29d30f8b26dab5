// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/reader.h"

#include <linux/stringify.h>

#include "util/ftrace/calls.h"
#include "util/ftrace/names.h"
#include "util/ftrace/sieve.h"
#include "util/base/source-kind.h"

#define HEAD_BYTES ((size_t)4096)

struct trace_reader {
	struct plugins own_plugins, *plugins;
	const struct plugin *plugin;
	void *state;
	void (*close)(void *state); /* once the source is open */
	struct plugin_host host;
	struct trace_sieve sieve;
	struct call_tracker *calls;
	struct live_names *names; /* NULL for a file */

	/* Of the current trace_reader__read(). */
	trace_record_fn fn;
	void *context;
	struct error *err;
	int result;
};

void trace_reader__close(struct trace_reader *reader)
{
	if (!reader)
		return;
	if (reader->close)
		reader->close(reader->state);
	live_names__delete(reader->names);
	call_tracker__delete(reader->calls);
	trace_sieve__exit(&reader->sieve);
	plugin_host__exit(&reader->host);
	plugins__exit(&reader->own_plugins);
	free(reader);
}

static struct trace_reader *trace_reader__new(const char *name,
					      const struct trace_reader_options *options,
					      struct error *err)
{
	struct trace_reader *reader = calloc(1, sizeof(*reader));

	if (!reader) {
		error__nomem(err);
		return NULL;
	}
	reader->own_plugins.notes = options->notes;
	reader->plugins = options->plugins ?: &reader->own_plugins;
	if (!plugin_host__init(&reader->host, name, options->notes, err))
		return reader;
	trace_reader__close(reader);
	return NULL;
}

static int trace_reader__set_sieve(struct trace_reader *reader, bool is_ours,
				   const struct trace_reader_options *options, struct error *err)
{
	const struct trace_selection *selection = options->selection;
	bool selects = selection && (selection->choices.nr || selection->filter);
	struct trace_catalog *catalog = &reader->host.catalog;

	reader->calls = call_tracker__new(catalog, is_ours ? NULL : options->tracer);
	if (!reader->calls)
		return error__nomem(err);
	if (reader->host.damaged && !catalog->formats.nr)
		return 0;
	if (selects && trace_sieve__select(&reader->sieve, catalog, selection,
					   is_ours && !options->unfiltered, options->notes, err))
		return error__code(err);
	reader->sieve.wants_calls = options->tracer;
	if (options->tracer || (selects && options->stacks))
		trace_sieve__keep_stacks(&reader->sieve, catalog);
	return options->threads ?
		       trace_sieve__follow(&reader->sieve, catalog, options->threads, err) :
		       0;
}

static int trace_reader__open(struct trace_reader *reader, struct xtop_source_config config,
			      const struct trace_reader_options *options, struct error *err)
{
	u32 cpus[CPUS_MAX];
	int ret;

	if (!reader->plugin->source.open)
		return error__set(err, -EINVAL, "the plugin %s has no source",
				  reader->plugin->path);
	config.size = sizeof(config);
	config.settle_ns = options->settle_ns;
	config.cpus = cpus;
	for (int cpu = 0; options->cpus && cpu < options->cpus->end; cpu++)
		if (cpus__has(options->cpus, cpu))
			cpus[config.nr_cpus++] = cpu;

	ret = reader->plugin->source.open(&reader->host.table, &config, &reader->state);
	if (ret < 0)
		return plugin_host__failed(&reader->host, reader->plugin, ret, err);
	reader->close = reader->plugin->source.close;
	if (options->needs_ns && trace_reader__tick_clock(reader)) {
		error__set(
			err, -ENOTSUP,
			"the trace's clock, %s, does not count nanoseconds, and its rate is not recorded",
			trace_reader__tick_clock(reader));
		return error__fix(
			err,
			"Record with trace-cmd's -C mono or --tsc2nsec. To list the events with their raw counts, use perf xtop trace, as text or JSON and without --time.");
	}
	return trace_reader__set_sieve(reader, config.flags & XTOP_SOURCE_ENABLED_ONLY, options,
				       err);
}

static int trace_reader__find_source(struct trace_reader *reader, struct input *in,
				     struct error *err)
{
	const void *head;
	ssize_t size = input__peek(in, HEAD_BYTES, &head, err);

	if (size < 0)
		return size;
	if (size)
		reader->plugin = plugins__find_source(reader->plugins, head,
						      min((size_t)size, HEAD_BYTES));
	if (reader->plugin)
		return 0;
	/* Say what the file is instead, or why its plugin is missing. */
	if (source_kind__detect(in, SOURCE_TRACE_DAT, err) < 0)
		return error__code(err);
	reader->plugin = plugins__get(reader->plugins, PLUGIN_SORTED_RAW, err);
	return reader->plugin ? 0 : error__code(err);
}

struct trace_reader *trace_reader__open_file(struct input *in,
					     const struct trace_reader_options *options,
					     struct error *err)
{
	struct trace_reader *reader = trace_reader__new(input__name(in), options, err);
	struct xtop_source_config config = { .instance = options->instance };

	if (!reader || trace_reader__find_source(reader, in, err))
		goto fail;
	config.fd = input__seekable(in, &config.file_size, err);
	if (config.fd < 0)
		goto fail;
	if (input__damage(in))
		reader->host.table.damaged(&reader->host.table, input__damage(in));
	if (!trace_reader__open(reader, config, options, err))
		return reader;
fail:
	trace_reader__close(reader);
	return NULL;
}

struct trace_reader *trace_reader__open_instance(const char *dir, bool is_ours,
						 const struct trace_reader_options *options,
						 struct error *err)
{
	struct trace_reader *reader = trace_reader__new("the instance", options, err);
	struct xtop_source_config config = {
		.flags = XTOP_SOURCE_FOLLOW | (is_ours ? XTOP_SOURCE_ENABLED_ONLY : 0),
		.fd = -1,
		.instance = dir,
	};

	if (!reader)
		return NULL;
	if (!is_ours && !options->consume)
		config.flags = XTOP_SOURCE_KEEP;
	reader->plugin = plugins__get(reader->plugins, PLUGIN_SORTED_RAW, err);
	if (reader->plugin && !trace_reader__open(reader, config, options, err))
		reader->names = live_names__new(&reader->host.catalog, dir, err);
	if (reader->names)
		return reader;
	trace_reader__close(reader);
	return NULL;
}

struct plugin_host *trace_reader__host(struct trace_reader *reader)
{
	return &reader->host;
}

/* Completes an event. Returns 1 if it is wanted, 0 if not, or -ENOMEM. */
static int trace_reader__admit(struct trace_reader *reader, struct trace_record *record)
{
	struct trace_comms *comms = &reader->host.catalog.comms;
	int wanted;
	u64 pid;

	if (tracepoint_field__number(&record->format->pid, record->data, record->size, &pid))
		record->pid = pid;
	else if (record->format->pid.kind && !reader->host.damaged)
		reader->host.table.damaged(&reader->host.table,
					   "an event is too short for its format");
	if (trace_comms__learn(comms, record) ||
	    (reader->names && live_names__look_up(reader->names, record->pid)))
		return -ENOMEM;
	record->comm = trace_comms__name(comms, record->pid);
	wanted = call_tracker__take(reader->calls, record);
	if (wanted == -EBADMSG && !reader->host.damaged)
		reader->host.table.damaged(&reader->host.table,
					   "a call is cut short, or nested more than " __stringify(
						   CALL_DEPTH_MAX) " deep");
	return wanted == -ENOMEM ? wanted : trace_sieve__passes(&reader->sieve, record, wanted > 0);
}

static int deliver(const struct xtop_record *outside, void *context)
{
	struct trace_reader *reader = context;
	struct trace_record record = {
		.time = outside->time,
		.cpu = outside->cpu,
		.pid = -1,
		.comm = "",
		.instance = outside->instance,
	};
	int wanted = outside->kind == XTOP_RECORD_LOST;

	if (wanted) {
		record.lost = outside->lost;
	} else if (outside->kind == XTOP_RECORD_EVENT && outside->format) {
		record.format = xtop_format__inside(outside->format);
		record.data = outside->data;
		record.size = outside->data_size;
		wanted = trace_reader__admit(reader, &record);
	}
	if (wanted < 0)
		reader->result = error__nomem(reader->err);
	else if (wanted)
		reader->result = reader->fn(&record, reader->context, reader->err);
	return reader->result;
}

int trace_reader__read(struct trace_reader *reader, u64 until, trace_record_fn fn, void *context,
		       struct error *err)
{
	int ret;

	reader->fn = fn;
	reader->context = context;
	reader->err = err;
	reader->result = 0;
	if (reader->names)
		live_names__begin_round(reader->names);
	ret = reader->plugin->source.read(reader->state, until, deliver, reader);
	if (reader->result < 0)
		return reader->result;
	if (ret > XTOP_READ_STOPPED)
		return plugin__unknown_result(reader->plugin, ret, err);
	return ret < 0 ? plugin_host__failed(&reader->host, reader->plugin, ret, err) : ret;
}

size_t trace_reader__fds(struct trace_reader *reader, const int **fds)
{
	const struct xtop_source_ops *ops = &reader->plugin->source;

	*fds = NULL;
	return ops->poll_fds ? max(ops->poll_fds(reader->state, fds), 0) : 0;
}

void trace_reader__finish(struct trace_reader *reader)
{
	if (reader->plugin->source.finish)
		reader->plugin->source.finish(reader->state);
}

static struct xtop_source_stats trace_reader__stats(struct trace_reader *reader)
{
	struct xtop_source_stats stats = { .size = sizeof(stats) };

	if (reader->plugin->source.stats)
		reader->plugin->source.stats(reader->state, &stats);
	return stats;
}

const char *trace_reader__tick_clock(struct trace_reader *reader)
{
	return trace_reader__stats(reader).tick_clock;
}

struct health trace_reader__health(struct trace_reader *reader)
{
	struct xtop_source_stats stats = trace_reader__stats(reader);

	return (struct health){
		.lost = stats.lost,
		.dropped = stats.unknown,
		.late = stats.late,
		.truncated = reader->host.damaged,
	};
}
