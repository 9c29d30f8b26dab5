// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/written-formats.h"

#include <unistd.h>

#include "util/base/sysfile.h"
#include "util/event/tracefs.h"
#include "util/event/tracing-data.h"

static int written_formats__read(struct written_formats *formats,
				 const struct written_events *events, const char *tracefs,
				 struct error *err)
{
	formats->header_page = sysfile__load("%s/events/header_page", tracefs);
	formats->header_event = sysfile__load("%s/events/header_event", tracefs);
	if (!formats->header_page || !formats->header_event)
		return error__errno(err, "cannot read %s/events/header_page", tracefs);
	for (size_t i = 0; i < events->nr; i++) {
		const struct tep_event *format = events->items[i].format;

		if (!format)
			continue;
		formats->texts[i] = sysfile__load("%s/events/%s/%s/format", tracefs, format->system,
						  format->name);
		if (!formats->texts[i])
			return error__errno(err, "cannot read the format of %s:%s", format->system,
					    format->name);
	}
	return 0;
}

int written_formats__load(struct written_formats *formats, const struct written_events *events,
			  struct error *err)
{
	bool has_tracepoints = false;
	struct tracefs tracefs;
	int ret;

	formats->texts = calloc(events->nr, sizeof(*formats->texts));
	if (!formats->texts)
		return error__nomem(err);
	formats->nr = events->nr;
	array__for_each(event, events)
		has_tracepoints |= !!event->format;
	if (!has_tracepoints)
		return 0;
	ret = tracefs__open(&tracefs, err) ?:
		      written_formats__read(formats, events, tracefs.path, err);
	tracefs__close(&tracefs);
	return ret;
}

void written_formats__exit(struct written_formats *formats)
{
	for (size_t i = 0; i < formats->nr; i++)
		free(formats->texts[i]);
	free(formats->texts);
	free(formats->header_page);
	free(formats->header_event);
}

static void put_file(struct bytes *b, const char *text)
{
	bytes__u64(b, strlen(text));
	bytes__put(b, text, strlen(text));
}

void written_formats__put(const struct written_formats *formats,
			  const struct written_events *events, struct bytes *b)
{
	u32 nr = 0;

	if (!formats->header_page)
		return;
	bytes__put(b, TRACING_DATA_MAGIC, strlen(TRACING_DATA_MAGIC));
	bytes__string(b, "0.6");
	bytes__put(b, (u8[]){ tep_is_bigendian(), sizeof(long) }, 2);
	bytes__u32(b, getpagesize());
	bytes__string(b, "header_page");
	put_file(b, formats->header_page);
	bytes__string(b, "header_event");
	put_file(b, formats->header_event);
	bytes__u32(b, 0); /* ftrace's own events */

	/* A system may be listed many times, so each event gets a list of its own. */
	for (size_t i = 0; i < events->nr; i++)
		nr += !!formats->texts[i];
	bytes__u32(b, nr);
	for (size_t i = 0; i < events->nr; i++) {
		if (!formats->texts[i])
			continue;
		bytes__string(b, events->items[i].format->system);
		bytes__u32(b, 1);
		put_file(b, formats->texts[i]);
	}
	bytes__u32(b, 0); /* kallsyms */
	bytes__u32(b, 0); /* printk formats */
	bytes__u64(b, 0); /* saved command lines */
}
