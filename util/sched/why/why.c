// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/why.h"

#include <linux/kernel.h>
#include <stdio.h>

#include "util/sched/why/walk.h"

/* Arrays have room to grow, so the lanes may take up to three times this. */
#define WHY_MEMORY ((size_t)32 << 20)

struct why *why__new(const struct why_options *options)
{
	struct why *why = calloc(1, sizeof(*why));

	if (!why)
		return NULL;
	why->options = *options;
	why->options.to = options->to ?: UINT64_MAX;
	why->threshold = why->options.memory = options->memory ?: WHY_MEMORY;
	why->stalls = (struct stalls){
		.lanes = &why->lanes,
		.links = &why->links,
		.limit_ns = options->slower_than_ns ?: WHY_SLOWER_THAN_NS,
		.from = why->options.from,
		.to = why->options.to,
	};
	why->spine = (struct spine){ .lanes = &why->lanes,
				     .links = &why->links,
				     .pid = options->command };
	if (!lanes__init(&why->lanes))
		return why;
	why__delete(why);
	return NULL;
}

void why__delete(struct why *why)
{
	if (!why)
		return;
	array__exit(&why->caveats);
	array__exit(&why->subject.all);
	array__exit(&why->deadlocks.threads);
	causes__exit(&why->causes);
	spine__exit(&why->spine);
	stalls__exit(&why->stalls);
	intern__exit(&why->links);
	lanes__exit(&why->lanes);
	free(why);
}

const char *why__name(const struct why *why, const struct thread_id *id, char buf[THREAD_NAME_SIZE])
{
	if (!why->of_goroutines)
		return thread_id__label(id, buf);
	return why->lanes.all.items[id->tid - 1]->function ?: FRAME_NAME_UNKNOWN;
}

s64 why__number(const struct why *why, const struct thread_id *id)
{
	return why->of_goroutines ? (s64)why->lanes.all.items[id->tid - 1]->goroutine : id->tid;
}

static bool why__asks_for(const struct why *why, const struct lane *lane)
{
	const struct thread_id *id = &lane->facts.id;
	const char *wanted = why->options.thread;
	char *end;
	s64 number = strtoll(wanted, &end, 10);

	if (end > wanted && !*end && number == why__number(why, id))
		return true;
	/* The kernel keeps only the start of a long name. */
	return why->of_goroutines ? !strcmp(lane->function ?: FRAME_NAME_UNKNOWN, wanted) :
				    !strncmp(id->name, wanted, THREAD_NAME_SIZE - 1);
}

/* An open wait has no waker yet, so unless it is the @last time, it is left for later. */
static int why__explain_subject(struct why *why, struct lane *lane, bool last)
{
	size_t first = lane__spans_before(lane, lane->explained_until);
	size_t end = lane->spans.nr;

	if (!last && lane->has_open && lane->spans.items[end - 1].state != THREAD_RUNNING)
		end--;
	for (size_t i = first - !!first; i < end;) {
		u64 from = max(lane->spans.items[i].start, lane->explained_until), to;

		/* A filter leaves gaps, which are no time of the subject's. */
		while (++i < end && lane->spans.items[i].start <= lane->spans.items[i - 1].end)
			;
		to = lane->explained_until = max(from, lane->spans.items[i - 1].end);
		if (lanes__explain(&why->lanes, &why->links, lane, max(from, why->options.from),
				   min(to, why->options.to), &why->causes))
			return -ENOMEM;
	}
	return 0;
}

static int why__explain(struct why *why, bool last)
{
	lanes__sort(&why->lanes);
	why->nr_subjects = 0;
	array__for_each(lane, &why->lanes.all) {
		if (!why->options.thread ||
		    !((*lane)->explained_until || why__asks_for(why, *lane)))
			continue;
		if (!why->nr_subjects++)
			why->first_subject = *lane;
		if (why__explain_subject(why, *lane, last))
			return -ENOMEM;
	}
	if (!why->options.thread && why->options.command) {
		if (last ? spine__finish(&why->spine, &why->causes) : spine__save(&why->spine))
			return -ENOMEM;
		why->first_subject = lanes__find(&why->lanes, why->options.command, UINT64_MAX);
		why->nr_subjects = !!why->first_subject;
	}
	return stalls__find(&why->stalls, last);
}

int why__end_batch(struct why *why)
{
	if (why->lanes.bytes <= why->threshold)
		return 0;
	if (why__explain(why, false))
		return -ENOMEM;
	lanes__forget_older(&why->lanes);
	why->threshold = max(why->options.memory, why->lanes.bytes + why->options.memory / 4);
	return 0;
}

static int why__offer_names(const struct why *why, struct error *err)
{
	char names[sizeof(err->fix) - 64] = "";
	struct intern seen = {};
	size_t len = 0;

	array__for_each(lane, &why->lanes.all) {
		char buf[THREAD_NAME_SIZE];
		const char *name = why__name(why, &(*lane)->facts.id, buf);
		bool added = false;

		intern__add(&seen, name, strlen(name), &added);
		if (!added || (*lane)->never_stalls)
			continue;
		if (len + strlen(name) + sizeof(", ") + sizeof(" and more") > sizeof(names)) {
			snprintf(names + len, sizeof(names) - len, " and more");
			break;
		}
		len += snprintf(names + len, sizeof(names) - len, "%s%s", len ? ", " : "", name);
	}
	intern__exit(&seen);
	error__set(err, -ENOENT, "no %s has the name or id '%s'",
		   why->of_goroutines ? "goroutine" : "thread", why->options.thread);
	return len ? error__fix(err, "Choose one of: %s.", names) :
		     error__fix(err, "None was seen at all.");
}

int why__finish(struct why *why, struct error *err)
{
	if (why__explain(why, true) || causes__list(&why->causes, &why->subject))
		return error__nomem(err);
	return why->options.thread && !why->nr_subjects ? why__offer_names(why, err) : 0;
}
