// SPDX-License-Identifier: GPL-2.0
/*
 * An ftrace instance as a source.
 *
 * An empty ring says nothing about what its CPU is about to write, so records
 * are held back until they are settle_ns old. By then every CPU has committed
 * whatever is older, unless it was stalled that long in the middle of a write.
 */
#include <endian.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <tracefs.h>
#include <unistd.h>

#include "plugins/sorted-raw/source.h"
#include "util/base/clock.h"
#include "util/base/sysfile.h"

#define SETTLE_DEFAULT_NS (100 * NSEC_PER_MSEC)

static void source__load_format(struct source *source, const char *dir, const char *system,
				const char *name)
{
	char *text = sysfile__load("%s/events/%s/%s/format", dir, system, name);

	if (text)
		source__add_format(source, system, text, strlen(text));
	free(text);
}

static void source__load_system(struct source *source, const char *dir, const char *system)
{
	char **names = tracefs_system_events(dir, system);

	for (char **name = names; name && *name; name++)
		source__load_format(source, dir, system, *name);
	tracefs_list_free(names);
}

static void source__load_enabled_formats(struct source *source, const char *dir)
{
	char *list = sysfile__load("%s/set_event", dir), *rest = list;
	char tracer[NAME_MAX];

	while (rest) {
		char *name = strsep(&rest, "\n");
		const char *system = strsep(&name, ":");

		if (name)
			source__load_format(source, dir, system, name);
	}
	free(list);
	/* No list of events has those that a tracer or an option adds. */
	if (sysfile__read(tracer, sizeof(tracer), "%s/current_tracer", dir) > 0 &&
	    strcmp(tracer, "nop"))
		source__load_system(source, dir, "ftrace");
	else
		source__load_format(source, dir, "ftrace", "kernel_stack");
}

static void source__load_all_formats(struct source *source, const char *dir)
{
	char **systems = tracefs_event_systems(dir);

	/* libtracefs lists only the systems that can be enabled. */
	source__load_system(source, dir, "ftrace");
	for (char **system = systems; system && *system; system++)
		if (strcmp(*system, "ftrace"))
			source__load_system(source, dir, *system);
	tracefs_list_free(systems);
}

static int source__open_rings(struct source *source, struct error *err)
{
	array__for_each(stream, &source->merge.streams) {
		struct pollfd ring = { .events = POLLIN };

		if (stream->masked)
			continue;
		ring.fd = ring_feed__open(stream->feed, err);
		if (ring.fd < 0)
			return ring.fd;
		/* A CPU that has never been online polls as an error. The timer covers it. */
		if (poll(&ring, 1, 0) > 0 && (ring.revents & POLLERR))
			continue;
		if (array__push(&source->fds, ring.fd))
			return error__nomem(err);
	}
	source->following = true;
	source->sample = rings__now(&source->rings);
	source->sampled_at = clock__now();
	return 0;
}

static bool is_stopped(const char *dir)
{
	char on[sizeof("0\n")];

	sysfile__read(on, sizeof(on), "%s/tracing_on", dir);
	return on[0] == '0';
}

static int source__copy_rings(struct source *source, const char *dir, struct error *err)
{
	static const char running[] = "it is still recording";
	const char *why = is_stopped(dir) ? NULL : running;

	array__for_each(stream, &source->merge.streams)
		if (!why && !stream->masked)
			why = ring_feed__copy(stream->feed);
	if (!why && is_stopped(dir))
		return 0;
	error__set(err, -EBUSY, "cannot read the instance's events and leave them there: %s",
		   why ?: running);
	return error__fix(
		err,
		"Add --consume if nobody else needs them, or read its file 'trace', which keeps them.");
}

int source__open_instance(struct source *source, const struct xtop_source_config *config,
			  struct error *err)
{
	struct page_layout layout = {
		.size = getpagesize(),
		.long_size = sizeof(long),
		.big_endian = __BYTE_ORDER == __BIG_ENDIAN,
	};

	if (!config->instance)
		return error__set(err, -EINVAL, "sorted-raw needs a file or an instance to read");
	if (rings__open(&source->rings, &source->merge, config->instance, &layout, err) ||
	    source__set_machine(source, &layout, err))
		return error__code(err);
	if (config->flags & XTOP_SOURCE_ENABLED_ONLY)
		source__load_enabled_formats(source, config->instance);
	else
		source__load_all_formats(source, config->instance);

	source->settle_ns = config->settle_ns ?: SETTLE_DEFAULT_NS;
	source__mask_cpus(source, config);
	if (source->rings.live && (config->flags & XTOP_SOURCE_KEEP))
		return source__copy_rings(source, config->instance, err);
	if (source->rings.live && source__open_rings(source, err))
		return error__code(err);
	if (!(config->flags & XTOP_SOURCE_FOLLOW))
		source__stop_following(source);
	return 0;
}

int source__collect(struct source *source, struct error *err)
{
	u64 now = rings__now(&source->rings), wall = clock__now();

	if (source->rings.monotonic) {
		source->horizon = now > source->settle_ns ? now - source->settle_ns : 0;
	} else if (wall - source->sampled_at >= source->settle_ns) {
		/* This clock's rate is unknown, so use what it said long enough ago. */
		source->horizon = source->sample;
		source->sample = now;
		source->sampled_at = wall;
	}
	array__for_each(stream, &source->merge.streams)
		if (!stream->masked && ring_feed__collect(stream->feed, now, err))
			return error__code(err);
	return 0;
}

void source__stop_following(struct source *source)
{
	u64 now;

	if (!source->following)
		return;
	now = rings__now(&source->rings);
	array__for_each(stream, &source->merge.streams)
		ring_feed__finish(stream->feed, now);
	source->following = false;
}

u64 source__count_dropped(const struct source *source)
{
	u64 dropped = 0;

	if (!source->rings.live)
		return 0;
	array__for_each(stream, &source->merge.streams)
		if (!stream->masked)
			dropped += ring_feed__stat(stream->feed, "dropped events:") +
				   ring_feed__stat(stream->feed, "commit overrun:");
	return dropped;
}
