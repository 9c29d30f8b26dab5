// SPDX-License-Identifier: GPL-2.0
/* What each phase of event does to a timeline. */
#include <errno.h>
#include <linux/kernel.h>

#include "util/chrome/links.h"
#include "util/base/hash.h"

struct open_slice {
	size_t slice;
	size_t first_key;
};

static int timeline__error(struct timeline *timeline, enum import_error kind)
{
	timeline->counts.errors[kind]++;
	return 0;
}

static int timeline__rename(struct timeline *timeline, const char **name, const char *text)
{
	if (!text)
		return 0;
	*name = intern__string(&timeline->names, text);
	return *name ? 0 : -ENOMEM;
}

static struct timeline_process *timeline__process(struct timeline *timeline,
						  const struct chrome_task *pid)
{
	struct timeline_process *process;
	bool added;
	s64 id = intern__add(&timeline->process_table, &pid->number, sizeof(pid->number), &added);

	if (id < 0)
		return NULL;
	process = intern__value(&timeline->process_table, id);
	if (!added)
		return process;
	*process = (struct timeline_process){ .pid = pid->number, .arrival = id };
	if (array__push(&timeline->processes, process) ||
	    timeline__rename(timeline, &process->name, pid->word))
		return NULL;
	return process;
}

static struct timeline_thread *timeline__thread(struct timeline *timeline,
						const struct chrome_event *event)
{
	struct timeline_thread *thread = timeline->last_thread;
	const s64 key[] = { event->pid.number, event->tid.number };
	bool added;
	s64 id;

	if (thread && thread->tid == event->tid.number && thread->process->pid == event->pid.number)
		return thread;
	id = intern__add(&timeline->thread_table, key, sizeof(key), &added);
	if (id < 0)
		return NULL;
	thread = intern__value(&timeline->thread_table, id);
	if (added) {
		thread->id = id;
		thread->tid = event->tid.number;
		thread->process = timeline__process(timeline, &event->pid);
		if (!thread->process || array__push(&timeline->threads, thread) ||
		    timeline__rename(timeline, &thread->name, event->tid.word))
			return NULL;
	}
	timeline->last_thread = thread;
	return thread;
}

/* Appends @part and @separator to the key that is being built. */
static int timeline__extend_key(struct timeline *timeline, const struct chrome_text *part,
				char separator)
{
	if (array__reserve(&timeline->key, timeline->key.nr + part->len + 1))
		return -ENOMEM;
	if (part->text)
		memcpy(timeline->key.items + timeline->key.nr, part->text, part->len);
	timeline->key.nr += part->len;
	timeline->key.items[timeline->key.nr++] = separator;
	return 0;
}

/* A label's key is "NAME\0CATEGORY\0", or "NAME:SUFFIX\0CATEGORY\0". */
static s64 timeline__label(struct timeline *timeline, const struct chrome_event *event,
			   const struct chrome_text *suffix)
{
	bool has_suffix = suffix && suffix->text;

	timeline->key.nr = 0;
	if (timeline__extend_key(timeline, &event->name, has_suffix ? ':' : '\0') ||
	    (has_suffix && timeline__extend_key(timeline, suffix, '\0')) ||
	    timeline__extend_key(timeline, &event->category, '\0'))
		return -ENOMEM;
	return intern__add(&timeline->labels, timeline->key.items, timeline->key.nr, NULL);
}

static int timeline__slice(struct timeline *timeline, struct timeline_thread *thread,
			   const struct chrome_event *event)
{
	bool is_whole = event->phase == 'X' && event->has_duration;
	s64 label = timeline__label(timeline, event, NULL);
	struct slice slice = {
		.start = event->time,
		.end = event->time + (is_whole ? event->duration : 0),
		.label = label,
		.unfinished = !is_whole && (event->phase == 'X' || event->phase == 'B'),
	};

	if (label < 0)
		return label;
	timeline->end = max(timeline->end, slice.end);
	if (event->phase == 'n')
		return array__push(&thread->async, slice);
	return array__push(&thread->slices, slice);
}

static bool thread__is_backwards(const struct timeline_thread *thread, s64 time)
{
	return thread->open.nr &&
	       time < thread->slices.items[thread->open.items[thread->open.nr - 1].slice].start;
}

static int timeline__begin(struct timeline *timeline, struct timeline_thread *thread,
			   const struct chrome_event *event)
{
	struct open_slice open = { .slice = thread->slices.nr, .first_key = thread->open_keys.nr };

	if (thread__is_backwards(thread, event->time))
		return timeline__error(timeline, IMPORT_BACKWARDS);
	for (u32 i = 0; i < event->nr_arg_keys; i++)
		if (array__push(&thread->open_keys, event->arg_keys[i]))
			return -ENOMEM;
	return timeline__slice(timeline, thread, event) ?: array__push(&thread->open, open);
}

static int timeline__end(struct timeline *timeline, struct timeline_thread *thread,
			 const struct chrome_event *event)
{
	const struct open_slice *open;

	if (!thread->open.nr)
		return timeline__error(timeline, IMPORT_UNMATCHED_END);
	if (thread__is_backwards(thread, event->time))
		return timeline__error(timeline, IMPORT_BACKWARDS);

	open = &thread->open.items[--thread->open.nr];
	thread->slices.items[open->slice].end = event->time;
	thread->slices.items[open->slice].unfinished = false;
	for (size_t i = open->first_key; i < thread->open_keys.nr; i++)
		for (u32 k = 0; k < event->nr_arg_keys; k++)
			if (event->arg_keys[k] == thread->open_keys.items[i])
				timeline__error(timeline, IMPORT_REPEATED_ARG);
	thread->open_keys.nr = open->first_key;
	return 0;
}

static u64 hash_of_id(const struct chrome_event *event)
{
	u64 hash = hash__bytes(event->id.text, event->id.len);

	if (event->scope.text)
		hash = hash__u64(hash) ^ hash__bytes(event->scope.text, event->scope.len);
	return event->id_is_local ? hash__u64(hash ^ hash__u64(~event->pid.number)) : hash;
}

static struct link_point link_point__of(const struct timeline_thread *thread,
					const struct chrome_event *event)
{
	struct link_point point = { .key = hash_of_id(event), .time = event->time };

	point.thread = thread->id;
	if (strchr("Sbs", event->phase))
		point.role = LINK_BEGIN;
	else
		point.role = strchr("Tt", event->phase) ? LINK_STEP : LINK_END;
	return point;
}

static int timeline__async(struct timeline *timeline, struct timeline_thread *thread,
			   const struct chrome_event *event)
{
	struct link_point point;
	s64 label = 0;

	if (!event->name.text || !event->id.text)
		return timeline__error(timeline, IMPORT_NO_NAME_OR_ID);
	if (event->phase == 'n') {
		timeline->counts.async_slices++;
		return timeline__slice(timeline, thread, event);
	}
	point = link_point__of(thread, event);
	if (point.role != LINK_END)
		label = timeline__label(timeline, event,
					point.role == LINK_STEP ? &event->arg_step : NULL);
	if (label < 0)
		return label;
	point.label = label;
	point.key = hash__u64(point.key) ^ hash__bytes(event->name.text, event->name.len);
	point.nests = event->phase == 'b' || event->phase == 'e';
	if (point.nests)
		point.key = hash__u64(point.key) ^
			    hash__bytes(event->category.text ?: "", event->category.len);
	return array__push(&timeline->async_points, point);
}

static int timeline__flow(struct timeline *timeline, struct timeline_thread *thread,
			  const struct chrome_event *event)
{
	if (!event->name.text || !event->id.text)
		return timeline__error(timeline, IMPORT_NO_NAME_OR_ID);
	return array__push(&timeline->flow_points, link_point__of(thread, event));
}

static int timeline__bound_flow(struct timeline *timeline, const struct chrome_event *event)
{
	struct link_point point = {
		.key = ~hash__bytes(event->bind_id.text, event->bind_id.len),
		.time = event->time,
		.role = LINK_BEGIN,
		.is_bound = true,
	};

	if (event->flow_in)
		point.role = event->flow_out ? LINK_STEP : LINK_END;
	return array__push(&timeline->flow_points, point);
}

static int timeline__sample(struct timeline *timeline,
			    struct timeline_thread *thread __maybe_unused,
			    const struct chrome_event *event __maybe_unused)
{
	timeline->counts.samples++;
	return 0;
}

/* The first event of a counter fixes its series, so it must have one. */
static int timeline__counter(struct timeline *timeline,
			     struct timeline_thread *thread __maybe_unused,
			     const struct chrome_event *event)
{
	const s64 key[] = { event->pid.number, timeline__label(timeline, event, NULL),
			    event->id.text ? hash_of_id(event) : 0 };

	if (key[1] < 0)
		return key[1];
	if (event->nr_arg_keys)
		return intern__add(&timeline->counters, key, sizeof(key), NULL) < 0 ? -ENOMEM : 0;
	if (intern__find(&timeline->counters, key, sizeof(key)) < 0)
		timeline__error(timeline, IMPORT_EMPTY_COUNTER);
	return 0;
}

static int timeline__metadata(struct timeline *timeline, const struct chrome_event *event)
{
	const char *name = event->name.text ?: "";
	bool is_name = !strcmp(name, "process_name"), is_labels = !strcmp(name, "process_labels");
	struct timeline_process *process;

	if (!strcmp(name, "thread_name")) {
		struct timeline_thread *thread = timeline__thread(timeline, event);

		return thread ? timeline__rename(timeline, &thread->name, event->arg_name.text) :
				-ENOMEM;
	}
	if (!strcmp(name, "trace_buffer_overflowed"))
		timeline->counts.overflows++;
	else if (!is_name && !is_labels && strcmp(name, "process_uptime_seconds"))
		return timeline__error(timeline, IMPORT_UNKNOWN_METADATA);

	process = timeline__process(timeline, &event->pid);
	if (!process)
		return -ENOMEM;
	if (is_name)
		return timeline__rename(timeline, &process->name, event->arg_name.text);
	return is_labels ? timeline__rename(timeline, &process->labels, event->arg_labels.text) : 0;
}

enum scope {
	SCOPE_UNKNOWN,
	SCOPE_PROCESS,
	SCOPE_THREAD,
};

/* The phases that have a time. Each creates its scope, and then is handled, if need be. */
static const struct phase {
	enum scope scope;
	int (*handle)(struct timeline *timeline, struct timeline_thread *thread,
		      const struct chrome_event *event);
} phases[CHROME_NR_PHASES] = {
	['B'] = { SCOPE_THREAD, timeline__begin },
	['E'] = { SCOPE_THREAD, timeline__end },
	['X'] = { SCOPE_THREAD, timeline__slice },
	['I'] = { SCOPE_THREAD, timeline__slice },
	['i'] = { SCOPE_THREAD, timeline__slice },
	['R'] = { SCOPE_THREAD, timeline__slice },
	['S'] = { SCOPE_THREAD, timeline__async },
	['T'] = { SCOPE_THREAD, timeline__async },
	['F'] = { SCOPE_THREAD, timeline__async },
	['b'] = { SCOPE_THREAD, timeline__async },
	['e'] = { SCOPE_THREAD, timeline__async },
	['n'] = { SCOPE_THREAD, timeline__async },
	['s'] = { SCOPE_THREAD, timeline__flow },
	['t'] = { SCOPE_THREAD, timeline__flow },
	['f'] = { SCOPE_THREAD, timeline__flow },
	['P'] = { SCOPE_THREAD, timeline__sample },
	['N'] = { SCOPE_THREAD, NULL },
	['O'] = { SCOPE_THREAD, NULL },
	['D'] = { SCOPE_THREAD, NULL },
	['C'] = { SCOPE_PROCESS, timeline__counter },
	['v'] = { SCOPE_PROCESS, NULL },
};

int timeline__event(struct timeline *timeline, const struct chrome_event *event)
{
	const struct phase *phase = &phases[(u8)event->phase];
	struct timeline_thread *thread = NULL;

	timeline->counts.events++;
	timeline->counts.phases[(u8)event->phase]++;
	if (event->malformed)
		return timeline__error(timeline, IMPORT_MALFORMED);
	if (event->phase == 'M')
		return timeline__metadata(timeline, event);
	if (phase->scope == SCOPE_UNKNOWN)
		return timeline__error(timeline, IMPORT_UNKNOWN_PHASE);

	if (phase->scope == SCOPE_THREAD)
		thread = timeline__thread(timeline, event);
	if (phase->scope == SCOPE_THREAD ? !thread : !timeline__process(timeline, &event->pid))
		return -ENOMEM;
	timeline->start = min(timeline->start, event->time);
	timeline->end = max(timeline->end, event->time);
	if (event->bind_id.text && (event->flow_in || event->flow_out) &&
	    timeline__bound_flow(timeline, event))
		return -ENOMEM;
	return phase->handle ? phase->handle(timeline, thread, event) : 0;
}

bool timeline__knows_phase(char phase)
{
	return phase == 'M' || phases[(u8)phase].scope != SCOPE_UNKNOWN;
}
