// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/own-recording.h"

#include "util/event/tracepoint-format.h"

#define NAME_LEN_MAX 1024
#define FORMAT_LEN_MAX (EXTRA_BODY_MAX - 4 * NAME_LEN_MAX)

void own_recording__put_head(struct bytes *b, const struct perf_env *env, u32 first_wait)
{
	size_t start = extra__begin(b, EXTRA_HEAD, RECORDED_ID(0), 0);

	bytes__uleb(b, first_wait);
	bytes__uleb(b, sizeof(long));
	bytes__text(b, env->arch, NAME_LEN_MAX);
	bytes__text(b, env->os_release, NAME_LEN_MAX);
	bytes__text(b, env->hostname, NAME_LEN_MAX);
	perf_record__end(b, start);
}

void own_recording__put_event(struct bytes *b, u32 index, const struct written_event *event,
			      const char *format)
{
	size_t start = extra__begin(b, EXTRA_EVENT, RECORDED_ID(index), 0);

	bytes__uleb(b, event->flags);
	bytes__text(b, event->name, NAME_LEN_MAX);
	bytes__text(b, format ? event->format->system : "", NAME_LEN_MAX);
	bytes__text(b, format ?: "", FORMAT_LEN_MAX);
	perf_record__end(b, start);
}

/* The first value stays, as it does when a pipe repeats a feature. */
static int read_fact(char **field, struct cursor *c)
{
	const char *text = cursor__string(c);

	if (*field || cursor__overrun(c))
		return 0;
	*field = strndup(text, NAME_LEN_MAX);
	return *field ? 0 : -ENOMEM;
}

static int read_head(struct recording *rec, struct cursor *c)
{
	struct perf_env *env = &rec->evlist->env;

	env->is_own = true;
	env->first_wait = cursor__uleb(c);
	rec->long_size = cursor__uleb(c) == sizeof(u32) ? sizeof(u32) : sizeof(u64);
	return read_fact(&env->arch, c)		      ?:
		       read_fact(&env->os_release, c) ?:
							read_fact(&env->hostname, c);
}

static int read_event(struct recording *rec, struct evsel *evsel, struct cursor *c)
{
	struct evlist *evlist = rec->evlist;
	u64 flags = cursor__uleb(c);
	const char *name = cursor__string(c), *system = cursor__string(c);
	const char *format = cursor__string(c);

	if (!evsel || cursor__overrun(c) || strlen(name) > NAME_LEN_MAX) {
		cursor__fail(c);
		return 0;
	}
	evsel->use = flags & EXTRA_EVENT_FOR_WAITS ? EVSEL_WAITS : EVSEL_SAMPLES;
	evsel->is_unwound = flags & EXTRA_EVENT_UNWOUND;
	evsel->has_final_chains = true;
	if (*format && !evsel->format) {
		if (!evlist->tep)
			evlist->tep = tracepoint_formats__new(tep_is_bigendian() != rec->swap,
							      rec->long_size);
		if (!evlist->tep)
			return -ENOMEM;
		evsel->format =
			tracepoint_formats__add(evlist->tep, system, format, strlen(format)) ?:
				tep_find_event(evlist->tep, (int)evsel->attr.config);
	}
	return evsel__set_name(evsel, name);
}

int own_recording__read(struct recording *rec, struct extra *extra, struct error *err)
{
	int ret;

	if (extra->version != EXTRA_VERSION) {
		if (!rec->met_other_version)
			notes__add(
				rec->notes,
				"%s has names and wake-ups in version %u of xtop's format, and this xtop knows version %u, so they are skipped; upgrade xtop to read them",
				rec->name, extra->version, EXTRA_VERSION);
		rec->met_other_version = true;
		return 0;
	}
	if (extra->kind == EXTRA_HEAD) {
		ret = read_head(rec, &extra->body);
	} else if (!rec->evlist->env.is_own) {
		return 0;
	} else if (extra->kind == EXTRA_EVENT) {
		ret = read_event(rec, idmap__get(&rec->evlist->ids, extra->id), &extra->body);
	} else {
		rec->met_own_end |= extra->kind == EXTRA_END;
		return 1;
	}
	if (ret)
		return error__nomem(err);
	if (cursor__overrun(&extra->body))
		recording__damage(rec, "has a damaged description of itself, which is left out");
	return 0;
}
