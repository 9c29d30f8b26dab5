// SPDX-License-Identifier: GPL-2.0
/*
 * Not libtracecmd, because a recording is often cut short. Of a file cut to 90%, its release
 * 1.3 (trace-cmd 3.1.6) refuses version 7 whole and crashes on version 6, while this reads
 * the events that are there.
 */
#include "plugins/sorted-raw/trace-dat.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdio.h>

#define START_BYTES 64
#define OPTION_TEXT_BYTES 512
#define BUFFER_NAME_MAX ((size_t)255)

void trace_dat__damaged(struct trace_dat *dat, const struct error *err)
{
	if (!dat->source->merge.damage.code)
		dat->source->merge.damage = *err;
}

static u64 number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 0) : 0;
}

static int trace_dat__cpu_stats(struct trace_dat *dat, const char *text, struct error *err)
{
	if (!strstr(text, "CPU:") || ++dat->nr_cpu_stats > MERGE_STREAMS_MAX ||
	    (!number_after(text, "entries:") && !number_after(text, "read events:")))
		return 0;
	return array__push(&dat->busy_cpus, number_after(text, "CPU:")) ? error__nomem(err) : 0;
}

int trace_dat__option(struct trace_dat *dat, u16 id, struct cursor option, struct error *err)
{
	const struct xtop_host *host = dat->source->host;
	struct time_scale *scale = &dat->source->merge.scale;
	char text[OPTION_TEXT_BYTES] = "";

	if (cursor__left(&option))
		memcpy(text, option.pos, min(cursor__left(&option), sizeof(text) - 1));
	switch (id) {
	case ID_DATE:
		scale->offset += number_after(text, "") * NSEC_PER_USEC;
		break;
	case ID_OFFSET:
		scale->offset += number_after(text, "");
		break;
	case ID_TSC_TO_NS:
		scale->mult = cursor__u32(&option);
		scale->shift = cursor__u32(&option);
		if (!cursor__overrun(&option) && scale->shift <= 32)
			break;
		scale->mult = 0;
		return error__set(err, -EBADMSG, "the rate of the trace's clock is corrupt");
	case ID_TIME_SHIFT:
		host->warn(host, "times are by the guest's own clock, not shifted to its host's");
		break;
	case ID_CPU_STATS:
		return trace_dat__cpu_stats(dat, text, err);
	case ID_TEXT_BUFFER:
		dat->has_text = true;
		break;
	default:
		break;
	}
	return 0;
}

int trace_dat__add_track(struct trace_dat *dat, const struct track *track, struct error *err)
{
	struct track copy = *track;

	if (!track->extent.size)
		return 0;
	if (dat->tracks.nr >= MERGE_STREAMS_MAX)
		return error__set(err, -EBADMSG, "the buffers have more than %d CPUs in all",
				  MERGE_STREAMS_MAX);
	copy.buffer = arena__strndup(&dat->source->names, track->buffer,
				     strnlen(track->buffer, BUFFER_NAME_MAX));
	return !copy.buffer || array__push(&dat->tracks, copy) ? error__nomem(err) : 0;
}

static void add_format(void *context, const char *system, const char *text, size_t size)
{
	struct trace_dat *dat = context;
	struct error err;

	/* trace-cmd stores an empty file for a format that it could not read. */
	if (!size || source__add_format(dat->source, system, text, size))
		return;
	error__set(&err, -EBADMSG, "a format of the system '%.64s' is corrupt", system);
	trace_dat__damaged(dat, &err);
}

static int add_table(struct trace_dat *dat, enum xtop_table table, const struct cursor *text)
{
	const struct xtop_host *host = dat->source->host;
	size_t size = cursor__left(text);
	struct error err;

	while (size && !text->pos[size - 1])
		size--;
	if (size && memchr(text->pos, 0, size)) {
		error__set(&err, -EBADMSG, "a table of names is corrupt");
		trace_dat__damaged(dat, &err);
	}
	return host->add_table(host, table, (const char *)text->pos, size);
}

int trace_dat__describe(struct trace_dat *dat, struct error *err)
{
	const struct tracing_data *data = &dat->data;

	dat->layout.long_size = data->long_size;
	dat->layout.big_endian = data->big_endian;
	if (page_layout__parse(&dat->layout, (const char *)data->header_page.pos,
			       cursor__left(&data->header_page), err))
		return error__code(err);
	dat->layout.size = data->page_size;
	if (page_layout__check(&dat->layout, err) ||
	    source__set_machine(dat->source, &dat->layout, err))
		return error__code(err);

	if (!tracing_data__walk_formats(data, add_format, dat)) {
		error__set(err, -EBADMSG, "the list of event formats is cut short");
		trace_dat__damaged(dat, err);
	}
	if (add_table(dat, XTOP_TABLE_COMMS, &data->comms) ||
	    add_table(dat, XTOP_TABLE_SYMBOLS, &data->kallsyms) ||
	    add_table(dat, XTOP_TABLE_STRINGS, &data->printk_formats))
		return error__nomem(err);
	return 0;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return compare_values(a->extent.offset, b->extent.offset);
}

static int compare_cpus(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return strcmp(a->buffer, b->buffer)	      ?:
		       compare_values(a->cpu, b->cpu) ?:
							compare_offsets(a, b);
}

/* Keeps a wrong size from passing one CPU's pages off as another's. */
static void trace_dat__separate_tracks(struct trace_dat *dat)
{
	struct error err;

	array__sort(&dat->tracks, compare_offsets);
	for (size_t i = 1; i < dat->tracks.nr; i++) {
		struct track *track = &dat->tracks.items[i - 1];
		u64 room = track[1].extent.offset - track->extent.offset;

		if (track->extent.size <= room)
			continue;
		track->extent.size = room;
		error__set(&err, -EBADMSG, "the data of CPU %u runs into that of CPU %u",
			   track->cpu, track[1].cpu);
		trace_dat__damaged(dat, &err);
	}
	array__sort(&dat->tracks, compare_cpus);
}

static int trace_dat__add_streams(struct trace_dat *dat, const char *buffer, struct error *err)
{
	struct merge *merge = &dat->source->merge;

	trace_dat__separate_tracks(dat);
	array__for_each(track, &dat->tracks) {
		struct page_layout layout = dat->layout;

		if (buffer && strcmp(buffer, track->buffer))
			continue;
		if (*track->clock.ticks && !merge->scale.mult)
			merge->clock = track->clock;
		layout.size = track->page_size ?: layout.size;
		if (page_layout__check(&layout, err))
			trace_dat__damaged(dat, err);
		else if (merge__add(merge, file_feed__new(dat->file, &track->extent, layout.size),
				    &layout, track->cpu, *track->buffer ? track->buffer : NULL,
				    err))
			return error__code(err);
	}
	if (merge->streams.nr || merge->damage.code)
		return 0;
	if (dat->has_text) {
		error__set(err, -ENOTSUP,
			   "this trace.dat holds a latency tracer's text, not events");
		return error__fix(err, "Read it with: trace-cmd report");
	}
	if (buffer) {
		error__set(err, -ENOENT, "the file has no events of an instance '%s'", buffer);
		return error__fix(err, "Leave out --instance to read all that it has.");
	}
	return 0;
}

int source__open_trace_dat(struct source *source, const struct xtop_source_config *config,
			   struct error *err)
{
	struct trace_dat dat = { .source = source, .file = &source->file };
	u8 start[START_BYTES];
	struct cursor c;
	int ret;

	source->file = (struct file){ .fd = config->fd, .size = config->file_size };
	c = file__peek(dat.file, 0, start, sizeof(start));
	if (tracing_data__read_start(&dat.data, &c, err))
		return error__code(err);
	dat.file->swap = c.swap;

	ret = dat.data.version == 7 ? trace_dat__read_v7(&dat, c.pos - start, err) :
				      trace_dat__read_v6(&dat, c.pos - start, err);
	if (ret == -EBADMSG)
		trace_dat__damaged(&dat, err);
	if (!ret || ret == -EBADMSG)
		ret = source->formats.nr || !ret ?
			      trace_dat__add_streams(&dat, config->instance, err) :
			      0;
	source__mask_cpus(source, config);
	file__release(dat.file, &dat.file->packed);
	array__exit(&dat.tracks);
	array__exit(&dat.busy_cpus);
	return ret;
}
