// SPDX-License-Identifier: GPL-2.0
/* The plugin as xtop sees it. */
#include "plugins/sorted-raw/source.h"

#include <endian.h>
#include <linux/kernel.h>

#include "util/event/tracepoint-format.h"
#include "util/event/tracing-data.h"

struct delivery {
	struct source *source;
	xtop_record_fn fn;
	void *context;
	struct xtop_record record;
};

int source__set_machine(struct source *source, const struct page_layout *layout, struct error *err)
{
	source->swap = layout->big_endian != (__BYTE_ORDER == __BIG_ENDIAN);
	if (source->host->set_machine(source->host, layout->big_endian, layout->long_size))
		return error__nomem(err);
	return 0;
}

bool source__add_format(struct source *source, const char *system, const char *text, size_t size)
{
	const struct xtop_format *format = source->host->add_format(source->host, system, text,
								    size);

	if (!format)
		return false;
	while (source->formats.nr <= format->id)
		if (array__push(&source->formats, NULL))
			return false;
	source->formats.items[format->id] = format;
	return source->id_size ||
	       tracepoint_format__find_field(text, size, "common_type", &source->id_offset,
					     &source->id_size);
}

void source__mask_cpus(struct source *source, const struct xtop_source_config *config)
{
	array__for_each(stream, &source->merge.streams) {
		stream->masked = config->nr_cpus;
		for (u32 i = 0; i < config->nr_cpus && stream->masked; i++)
			stream->masked = config->cpus[i] != stream->cpu;
	}
}

static void source__report_damage(struct source *source)
{
	if (!source->merge.damage.code || source->damage_reported)
		return;
	source->host->damaged(source->host, source->merge.damage.cause);
	source->damage_reported = true;
}

static int source__fail(const struct source *source, const struct error *err)
{
	return source->host->fail(source->host, err->code, err->cause, err->fix);
}

static const struct xtop_format *source__format_of(const struct source *source,
						   const struct stream *stream)
{
	struct cursor c = cursor__of(stream->event->data, stream->event->size);
	u32 id;

	c.swap = source->swap;
	cursor__bytes(&c, source->id_offset);
	id = source->id_size == 2 ? cursor__u16(&c) :
	     source->id_size == 4 ? cursor__u32(&c) :
				    cursor__u8(&c);
	return id < source->formats.nr && !cursor__overrun(&c) ? source->formats.items[id] : NULL;
}

static int deliver(const struct stream *stream, void *context)
{
	struct delivery *delivery = context;
	struct xtop_record *record = &delivery->record;

	record->kind = stream->lost ? XTOP_RECORD_LOST : XTOP_RECORD_EVENT;
	record->time = stream->event->time;
	record->lost = stream->lost;
	record->cpu = stream->cpu;
	record->instance = stream->instance;
	record->data = stream->lost ? NULL : stream->event->data;
	record->data_size = stream->lost ? 0 : stream->event->size;
	record->format = stream->lost ? NULL : source__format_of(delivery->source, stream);
	if (record->format || stream->lost)
		return delivery->fn(record, delivery->context);
	delivery->source->unknown++;
	return 0;
}

static int source__accepts(const void *head, size_t size)
{
	return size >= strlen(TRACING_DATA_MAGIC) &&
	       !memcmp(head, TRACING_DATA_MAGIC, strlen(TRACING_DATA_MAGIC));
}

static void source__close(void *state)
{
	struct source *source = state;

	merge__exit(&source->merge);
	rings__exit(&source->rings);
	file__exit(&source->file);
	arena__exit(&source->names);
	array__exit(&source->formats);
	array__exit(&source->fds);
	free(source);
}

static int source__open(const struct xtop_host *host, const struct xtop_source_config *config,
			void **state)
{
	struct source *source = calloc(1, sizeof(*source));
	struct error err;
	int ret;

	if (!source)
		return -ENOMEM;
	source->host = host;
	if (config->fd < 0) {
		ret = source__open_instance(source, config, &err);
	} else {
		ret = source__open_trace_dat(source, config, &err);
		if (ret == -EBADMSG) {
			source->merge.damage = err;
			ret = 0;
		}
	}
	if (ret) {
		source__fail(source, &err);
		source__close(source);
		return ret;
	}
	source__report_damage(source);
	*state = source;
	return 0;
}

static int source__read(void *state, uint64_t until, xtop_record_fn fn, void *context)
{
	struct source *source = state;
	struct delivery delivery = { source, fn, context, { .size = sizeof(struct xtop_record) } };
	struct error err;
	int ret;

	if (source->following) {
		if (source__collect(source, &err))
			return source__fail(source, &err);
		until = min(until, source->horizon);
	}
	ret = merge__run(&source->merge, until, deliver, &delivery, &err);
	source__report_damage(source);
	if (ret < 0)
		return source__fail(source, &err);
	if (ret == MERGE_STOPPED)
		return XTOP_READ_STOPPED;
	source->delivered_until = max(source->delivered_until, until);
	return ret == MERGE_ENDED ? XTOP_READ_END : XTOP_READ_AGAIN;
}

static int source__poll_fds(void *state, const int **fds)
{
	const struct source *source = state;

	*fds = source->fds.items;
	return source->fds.nr;
}

static void source__finish(void *state)
{
	source__stop_following(state);
}

static void source__stats(void *state, struct xtop_source_stats *stats)
{
	const struct source *source = state;

	stats->lost = source->merge.lost + source__count_dropped(source);
	stats->unknown = source->unknown;
	stats->late = source->merge.late;
	if (XTOP_HAS(stats, struct xtop_source_stats, tick_clock) && *source->merge.clock.ticks)
		stats->tick_clock = source->merge.clock.ticks;
}

static uint64_t source__horizon(void *state)
{
	const struct source *source = state;

	return source->delivered_until;
}

static const struct xtop_source_ops source_ops = {
	.size = sizeof(source_ops),
	.accepts = source__accepts,
	.open = source__open,
	.read = source__read,
	.poll_fds = source__poll_fds,
	.horizon = source__horizon,
	.finish = source__finish,
	.stats = source__stats,
	.close = source__close,
};

const struct xtop_plugin xtop_plugin_info = {
	.size = sizeof(xtop_plugin_info),
	.abi = XTOP_PLUGIN_ABI,
	.name = "sorted-raw",
	.version = XTOP_VERSION,
	.description =
		"raw ftrace events of all CPUs, oldest first, from an instance or a trace.dat",
	.source = &source_ops,
};
