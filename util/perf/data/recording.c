// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/recording.h"

#include <limits.h>
#include <linux/kernel.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/event/event-name.h"
#include "util/event/sample.h"
#include "util/event/tracing-data.h"
#include "util/perf/data/swap.h"

#define NAME_MAX_LEN 1024
#define BUILD_ID_FIELD_SIZE 24

void recording__damage(struct recording *rec, const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	notes__add(rec->notes, "%s %s", rec->name, text);
	rec->damaged = true;
}

int recording__refuse(const struct recording *rec, const char *what, struct error *err)
{
	error__set(err, -EBADMSG, "%s %s", rec->name, what);
	return error__fix(err, "Copy the file again, or record it again.");
}

int recording__too_many(const struct recording *rec, const char *what, u64 limit, struct error *err)
{
	error__set(err, -EFBIG, "%s has more %s than the limit of %llu", rec->name, what,
		   (unsigned long long)limit);
	return error__fix(err, "Unless the file is damaged, record fewer events, CPUs or threads.");
}

/* Copies the rest of @c, up to any NUL. */
static char *dup_text(struct cursor c, size_t max_len)
{
	return strndup(cursor__left(&c) ? (const char *)c.pos : "", min(cursor__left(&c), max_len));
}

/* Takes a string that follows its padded length. */
static struct cursor take_string(struct cursor *c)
{
	return cursor__slice(c, cursor__u32(c));
}

static int evsel__rename(struct evsel *evsel, struct cursor text)
{
	char *name = dup_text(text, NAME_MAX_LEN);
	int ret = name ? 0 : -ENOMEM;

	if (name && *name)
		ret = evsel__set_name(evsel, name);
	free(name);
	return ret;
}

static bool evsel__is_unnamed_tracepoint(const struct evsel *evsel)
{
	struct event_name generic = event_name__of(&evsel->attr);

	return evsel->attr.type == PERF_TYPE_TRACEPOINT && !strcmp(evsel->name, generic.text);
}

static int evsel__find_format(struct evsel *evsel, struct tep_handle *tep)
{
	char name[NAME_MAX_LEN];

	if (!tep || evsel->attr.type != PERF_TYPE_TRACEPOINT || evsel->attr.config > INT_MAX)
		return 0;
	evsel->format = tep_find_event(tep, evsel->attr.config);
	if (!evsel->format || !evsel__is_unnamed_tracepoint(evsel))
		return 0;
	snprintf(name, sizeof(name), "%s:%s", evsel->format->system, evsel->format->name);
	return evsel__set_name(evsel, name);
}

/* The size that the perf_event_attr at @c gives for itself. The first version gave none. */
static u32 attr_size(struct cursor c)
{
	cursor__u32(&c);
	return cursor__u32(&c) ?: PERF_ATTR_SIZE_VER0;
}

int recording__add_event(struct recording *rec, struct cursor attr, struct cursor ids,
			 struct error *err)
{
	size_t size = min_t(size_t, attr_size(attr), cursor__left(&attr));
	struct evlist *evlist = rec->evlist;
	struct perf_event_attr ours = {};
	struct evsel *evsel;

	if (size < PERF_ATTR_SIZE_VER0)
		return recording__refuse(rec, "has a damaged description of an event", err);
	if (evlist->evsels.nr == RECORDING_EVENTS_MAX)
		return recording__too_many(rec, "events", RECORDING_EVENTS_MAX, err);
	if (evlist->ids.nr + cursor__left(&ids) / sizeof(u64) > RECORDING_IDS_MAX)
		return recording__too_many(rec, "event ids", RECORDING_IDS_MAX, err);

	memcpy(&ours, attr.pos, min(size, sizeof(ours)));
	if (rec->swap)
		perf_event_attr__swap(&ours);
	if (evlist->evsels.nr && !evsel__can_share_stream(evlist->evsels.items[0], &ours))
		return recording__refuse(rec, "has events whose samples cannot be told apart", err);

	evsel = evlist__add(evlist, &ours, NULL);
	if (!evsel || evsel__find_format(evsel, evlist->tep))
		return error__nomem(err);
	if (!evsel->index && ours.sample_id_all)
		rec->time_offset = evsel__time_offset(evsel);
	else if (rec->time_offset != evsel__time_offset(evsel))
		rec->time_offset = 0;
	while (cursor__left(&ids) >= sizeof(u64))
		if (evlist__add_id(evlist, evsel, cursor__u64(&ids)))
			return error__nomem(err);
	return 0;
}

int recording__read_event_types(struct recording *rec, struct cursor c, struct error *err)
{
	for (int i = 0; i < RECORDING_EVENTS_MAX && cursor__left(&c) > sizeof(u64); i++) {
		u64 config = cursor__u64(&c);
		struct cursor name = cursor__slice(&c,
						   min_t(size_t, cursor__left(&c), MAX_EVENT_NAME));

		array__for_each(evsel, &rec->evlist->evsels)
			if ((*evsel)->attr.config == config &&
			    evsel__is_unnamed_tracepoint(*evsel) && evsel__rename(*evsel, name))
				return error__nomem(err);
	}
	return 0;
}

/* The readers of features return 0, -ENOMEM or -EFBIG, and leave @c overrun if it is damaged. */

static int read_tracing_data(struct recording *rec, struct cursor *c)
{
	struct evlist *evlist = rec->evlist;
	struct cursor data = *c;
	struct error why;

	if (evlist->tep)
		return 0;
	evlist->tep = tracing_data__parse(&data, &why);
	if (!evlist->tep)
		notes__add(rec->notes, "cannot read the tracepoint formats of %s: %s", rec->name,
			   why.cause);
	array__for_each(evsel, &evlist->evsels)
		if (evsel__find_format(*evsel, evlist->tep))
			return -ENOMEM;
	return 0;
}

/* Reads what follows the header of a struct perf_record_header_build_id. */
static int read_build_id(struct recording *rec, u16 misc, struct cursor *c)
{
	u8 cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct recorded_build_id entry = { .kernel = cpumode == PERF_RECORD_MISC_KERNEL };
	struct perf_env *env = &rec->evlist->env;
	const u8 *id;

	cursor__u32(c); /* the pid of a guest */
	id = cursor__bytes(c, BUILD_ID_FIELD_SIZE);
	if (!id || (!entry.kernel && cpumode != PERF_RECORD_MISC_USER))
		return 0;
	if (env->build_ids.nr == RECORDING_BUILD_IDS_MAX)
		return -EFBIG;

	entry.size = BUILD_ID_MAX;
	if (misc & PERF_RECORD_MISC_BUILD_ID_SIZE)
		entry.size = min(id[BUILD_ID_MAX], entry.size);
	memcpy(entry.id, id, entry.size);
	entry.path = dup_text(*c, PATH_MAX);
	if (entry.path && !array__push(&env->build_ids, entry))
		return 0;
	free(entry.path);
	return -ENOMEM;
}

static int read_build_ids(struct recording *rec, struct cursor *c)
{
	int ret = 0;

	while (cursor__left(c) && !ret) {
		struct cursor body;
		u16 misc;

		cursor__u32(c);
		misc = cursor__u16(c);
		body = cursor__slice(c, cursor__u16(c) - sizeof(struct perf_event_header));
		ret = read_build_id(rec, misc, &body);
		if (cursor__overrun(&body))
			cursor__fail(c);
	}
	return ret;
}

/* The first value stays, since others may point at it by the time that a pipe repeats it. */
static int read_env_string(char **field, struct cursor *c)
{
	struct cursor text = take_string(c);

	if (*field || cursor__overrun(c))
		return 0;
	*field = dup_text(text, NAME_MAX_LEN);
	return *field ? 0 : -ENOMEM;
}

static int read_hostname(struct recording *rec, struct cursor *c)
{
	return read_env_string(&rec->evlist->env.hostname, c);
}

static int read_os_release(struct recording *rec, struct cursor *c)
{
	return read_env_string(&rec->evlist->env.os_release, c);
}

static int read_arch(struct recording *rec, struct cursor *c)
{
	return read_env_string(&rec->evlist->env.arch, c);
}

static int read_version(struct recording *rec, struct cursor *c)
{
	return read_env_string(&rec->evlist->env.perf_version, c);
}

static int read_cpu_desc(struct recording *rec, struct cursor *c)
{
	return read_env_string(&rec->evlist->env.cpu_desc, c);
}

static int read_cpuid(struct recording *rec, struct cursor *c)
{
	return read_env_string(&rec->evlist->env.cpuid, c);
}

static int read_total_memory(struct recording *rec, struct cursor *c)
{
	rec->evlist->env.total_memory_kb = cursor__u64(c);
	return 0;
}

static int read_groups(struct recording *rec, struct cursor *c)
{
	size_t next = 0;

	for (u32 nr = cursor__u32(c); nr && !cursor__overrun(c); nr--) {
		u32 leader, members;

		take_string(c);
		leader = cursor__u32(c);
		members = cursor__u32(c);
		if (leader < next || (u64)leader + members > rec->evlist->evsels.nr)
			cursor__fail(c);
		for (u32 i = 0; i < members && !cursor__overrun(c); i++)
			rec->evlist->evsels.items[leader + i]->leader_distance = i;
		next = (size_t)leader + members;
	}
	return 0;
}

static int read_nr_cpus(struct recording *rec, struct cursor *c)
{
	rec->evlist->env.nr_cpus = cursor__u32(c);
	rec->evlist->env.nr_online_cpus = cursor__u32(c);
	return 0;
}

static int read_sample_times(struct recording *rec, struct cursor *c)
{
	rec->evlist->env.first_sample_time = cursor__u64(c);
	rec->evlist->env.last_sample_time = cursor__u64(c);
	return 0;
}

/* Whether an argument of perf record makes the file hold only a part of the run. */
static bool records_a_part(const char *arg)
{
	static const char *const options[] = { "-D",	      "--delay",	 "--control",
					       "--overwrite", "--switch-output", "--max-size" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (!strncmp(arg, options[i], strlen(options[i])))
			return true;
	return false;
}

/* The time that sleep(1) takes @arg for, or 0. */
static u64 sleep_ns(const char *arg)
{
	char *unit;
	double seconds = strtod(arg, &unit);

	if (!strcmp(unit, "m"))
		seconds *= 60;
	else if (!strcmp(unit, "h"))
		seconds *= 3600;
	else if (*unit && strcmp(unit, "s") != 0)
		return 0;
	return seconds > 0 && seconds < UINT32_MAX ? seconds * NSEC_PER_SEC : 0;
}

/* The arguments, with spaces between them. As for other strings, the first value stays. */
static int keep_cmdline(struct perf_env *env, struct cursor c)
{
	size_t size;
	FILE *line = env->cmdline ? NULL : open_memstream(&env->cmdline, &size);

	if (!line)
		return env->cmdline ? 0 : -ENOMEM;
	for (u32 nr = cursor__u32(&c); nr && !cursor__overrun(&c); nr--) {
		struct cursor arg = take_string(&c);

		if (cursor__left(&arg))
			fprintf(line, "%.*s%s", (int)cursor__left(&arg), (const char *)arg.pos,
				nr > 1 ? " " : "");
	}
	return fclose(line) ? -ENOMEM : 0;
}

static int read_cmdline(struct recording *rec, struct cursor *c)
{
	bool after_sleep = false, whole = true;

	if (keep_cmdline(&rec->evlist->env, *c))
		return -ENOMEM;
	for (u32 nr = cursor__u32(c); nr && !cursor__overrun(c); nr--) {
		char *arg = dup_text(take_string(c), NAME_MAX_LEN);

		if (!arg)
			return -ENOMEM;
		if (nr == 1 && after_sleep && whole)
			rec->evlist->env.planned_ns = sleep_ns(arg);
		after_sleep = !strcmp(basename(arg), "sleep");
		whole &= !records_a_part(arg);
		free(arg);
	}
	return 0;
}

static int read_event_names(struct recording *rec, struct cursor *c)
{
	u32 nr = cursor__u32(c), size = cursor__u32(c);

	for (size_t i = 0; i < nr && i < rec->evlist->evsels.nr; i++) {
		struct cursor name;
		u32 nr_ids;

		cursor__bytes(c, size);
		nr_ids = cursor__u32(c);
		name = take_string(c);
		cursor__array(c, nr_ids, sizeof(u64));
		if (cursor__overrun(c))
			break;
		if (evsel__rename(rec->evlist->evsels.items[i], name))
			return -ENOMEM;
	}
	return 0;
}

static const struct {
	const char *what;
	int (*read)(struct recording *rec, struct cursor *c);
} features[] = {
	[FEATURE_TRACING_DATA] = { "tracing data", read_tracing_data },
	[FEATURE_BUILD_ID] = { "list of build ids", read_build_ids },
	[FEATURE_HOSTNAME] = { "host name", read_hostname },
	[FEATURE_OSRELEASE] = { "kernel release", read_os_release },
	[FEATURE_VERSION] = { "version of perf", read_version },
	[FEATURE_ARCH] = { "architecture name", read_arch },
	[FEATURE_NRCPUS] = { "number of CPUs", read_nr_cpus },
	[FEATURE_CPUDESC] = { "name of the CPU", read_cpu_desc },
	[FEATURE_CPUID] = { "id of the CPU", read_cpuid },
	[FEATURE_TOTAL_MEM] = { "size of memory", read_total_memory },
	[FEATURE_CMDLINE] = { "command line", read_cmdline },
	[FEATURE_EVENT_DESC] = { "list of event names", read_event_names },
	[FEATURE_GROUP_DESC] = { "list of groups", read_groups },
	[FEATURE_SAMPLE_TIME] = { "span of sample times", read_sample_times },
};

/* Reports what a reader of @what has returned, and any damage that it met in @c. */
static int recording__conclude(struct recording *rec, int ret, const char *what,
			       const struct cursor *c, struct error *err)
{
	if (ret == -EFBIG)
		return recording__too_many(rec, "build ids", RECORDING_BUILD_IDS_MAX, err);
	if (ret)
		return error__nomem(err);
	if (cursor__overrun(c))
		recording__damage(rec, "has a damaged %s, which is left out", what);
	return 0;
}

bool recording__uses_feature(u64 feature)
{
	return feature < ARRAY_SIZE(features) && features[feature].read;
}

int recording__read_feature(struct recording *rec, u64 feature, struct cursor c, struct error *err)
{
	if (!recording__uses_feature(feature))
		return 0;
	return recording__conclude(rec, features[feature].read(rec, &c), features[feature].what, &c,
				   err);
}

static int read_event_update(struct recording *rec, struct cursor *c)
{
	u64 type = cursor__u64(c);
	struct evsel *evsel = idmap__get(&rec->evlist->ids, cursor__u64(c));

	return evsel && type == PERF_EVENT_UPDATE__NAME ? evsel__rename(evsel, *c) : 0;
}

int recording__read_record(struct recording *rec, const union perf_event *record, struct error *err)
{
	struct cursor attr, c = recording__cursor(rec, record, record->header.size);
	u64 feature;

	cursor__bytes(&c, sizeof(record->header));
	switch (record->header.type) {
	case PERF_RECORD_HEADER_ATTR:
		attr = cursor__slice(&c, attr_size(c));
		return recording__add_event(rec, attr, c, err);
	case PERF_RECORD_HEADER_EVENT_TYPE:
		return recording__read_event_types(rec, c, err);
	case PERF_RECORD_HEADER_FEATURE:
		feature = cursor__u64(&c);
		return recording__read_feature(rec, feature, c, err);
	case PERF_RECORD_HEADER_BUILD_ID:
		return recording__conclude(rec, read_build_id(rec, record->header.misc, &c),
					   "build id", &c, err);
	case PERF_RECORD_AUXTRACE_INFO:
		notes__add(
			rec->notes,
			"%s has a hardware trace, which is left out: to turn it into samples, run: perf inject --itrace -i FILE -o NEW_FILE",
			rec->name);
		return 0;
	case PERF_RECORD_THREAD_MAP:
		/* A recording of CPUs lists the one thread -1. */
		if (cursor__u64(&c))
			rec->evlist->env.scope = (s32)cursor__u64(&c) < 0 ? RECORDED_CPUS :
									    RECORDED_TASKS;
		return 0;
	case PERF_RECORD_EVENT_UPDATE:
		return recording__conclude(rec, read_event_update(rec, &c), "event name", &c, err);
	default:
		return 0;
	}
}
