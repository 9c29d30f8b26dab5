// SPDX-License-Identifier: GPL-2.0
#include "util/event/ftrace/catalog.h"

#include <errno.h>
#include <stdio.h>

#include "util/event/tracepoint-format.h"

#define FULL_NAME_BYTES 1024

int trace_catalog__set_machine(struct trace_catalog *catalog, bool big_endian, int long_size)
{
	if (catalog->formats.nr)
		return -EBUSY;
	if (long_size != 4 && long_size != 8)
		return -EINVAL;
	tep_free(catalog->tep);
	catalog->tep = tracepoint_formats__new(big_endian, long_size);
	return catalog->tep ? 0 : -ENOMEM;
}

static struct trace_format *trace_format__new(struct arena *arena, struct tep_event *event,
					      const char *text, size_t size)
{
	struct trace_format *format = arena__alloc(arena, sizeof(*format));
	char name[FULL_NAME_BYTES];

	if (!format)
		return NULL;
	snprintf(name, sizeof(name), "%s:%s", event->system, event->name);
	*format = (struct trace_format){
		.event = event,
		.full_name = arena__strndup(arena, name, strlen(name)),
		.text = arena__strndup(arena, text, size),
		.fields = arena__alloc(arena,
				       (event->format.nr_fields + 1) * sizeof(*format->fields)),
		.pid = tracepoint__field(event, "common_pid"),
		.flags = tracepoint__field(event, "common_flags"),
	};
	if (!format->full_name || !format->text || !format->fields)
		return NULL;
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		format->fields[format->nr_fields++] =
			(struct trace_field){ field->name, tracepoint_field__of(field) };
	/* A kernel stack's format declares eight callers, however many follow. */
	if (!strcmp(name, "ftrace:kernel_stack") && format->nr_fields)
		format->fields[format->nr_fields - 1].at.size = 0;
	return format;
}

const struct trace_format *trace_catalog__add_format(struct trace_catalog *catalog,
						     const char *system, const char *text,
						     size_t size)
{
	struct trace_format *format;
	struct tep_event *event;

	if (!catalog->tep && trace_catalog__set_machine(catalog, tep_is_bigendian(), sizeof(long)))
		return NULL;
	event = tracepoint_formats__add(catalog->tep, system, text, size);
	format = event ? trace_format__new(&catalog->arena, event, text, size) : NULL;
	if (!format || array__reserve(&catalog->formats, catalog->formats.nr + 1))
		return NULL;
	format->index = catalog->formats.nr;
	if (trace_comms__add_format(&catalog->comms, format))
		return NULL;
	catalog->formats.items[catalog->formats.nr++] = format;
	return format;
}

const struct trace_format *trace_catalog__find(const struct trace_catalog *catalog,
					       const char *full_name)
{
	array__for_each(format, &catalog->formats)
		if (!strcmp((*format)->full_name, full_name))
			return *format;
	return NULL;
}

void trace_catalog__exit(struct trace_catalog *catalog)
{
	tep_free(catalog->tep);
	array__exit(&catalog->formats);
	trace_comms__exit(&catalog->comms);
	address_table__exit(&catalog->symbols);
	address_table__exit(&catalog->strings);
	arena__exit(&catalog->arena);
}
