// SPDX-License-Identifier: GPL-2.0
#include "util/http/subject.h"

#include <stdio.h>

#include "util/base/clock.h"
#include "util/target/target.h"

void subject__init(struct subject *subject, const struct collector_options *options)
{
	*subject = (struct subject){
		.options = *options,
		.total = { .parts = STRETCH_ALL_PARTS,
			   .stack_memory = options->stack_memory,
			   .exited_max = SUBJECT_EXITED_MAX },
	};
	pthread_mutex_init(&subject->lock, NULL);
	process_times__init(&subject->processes);
}

void subject__exit(struct subject *subject)
{
	collector__delete(subject->collector);
	if (subject->go)
		go_trace__delete(subject->go);
	chrome_trace__exit(&subject->chrome);
	stretch__exit(&subject->total);
	process_times__exit(&subject->processes);
	pthread_mutex_destroy(&subject->lock);
}

static void subject__explain_part(struct subject *subject, unsigned int part,
				  const struct error *no_threads)
{
	struct error *why = &subject->missing[part];
	unsigned int bit = 1U << part;

	if (!(subject->expected & bit)) {
		error__set(why, -ENOENT, "a %s has no such view",
			   subject->collector ? "live run" : subject->kind);
		error__fix(why, "See / for the views that it has.");
	} else if (part >= NR_STRETCH_PARTS || stretch__has(&subject->total, part)) {
		why->code = 0;
	} else if (!(subject->options.parts & bit)) {
		error__set(why, -ENOENT, "--waits has turned this off");
		error__fix(why, "Start the server without that option.");
	} else if (no_threads->code) {
		*why = *no_threads;
	} else if (subject->collector) {
		error__set(why, -EPERM,
			   "this profile needs the kernel's tracepoints, which cannot be had");
		error__fix(why, "Run the server as root, and see the warnings on /.");
	} else {
		error__set(why, -ENODATA, "the recording has no events for these waits");
		error__fix(why, "See perf-xtop-summary(1) for the events to record.");
	}
}

void subject__explain(struct subject *subject, const struct error *no_threads)
{
	for (unsigned int part = 0; part < NR_PARTS; part++)
		subject__explain_part(subject, part, no_threads);
}

int subject__attach(struct subject *subject, struct target *target, struct error *err)
{
	snprintf(subject->source, sizeof(subject->source), "%s", target->description);
	subject->kind = "live";
	subject->expected = 1U << PART_CPU | PARTS_OF_THREADS;
	subject->collector = collector__new(target, &subject->options, err);
	return subject->collector ? 0 : error__code(err);
}

int subject__start(struct subject *subject, struct error *err)
{
	struct error no_threads = {};

	if (collector__start(subject->collector, &no_threads, err) ||
	    subject__keep_up(subject, err))
		return error__code(err);
	if (no_threads.code)
		notes__add(subject->options.notes, "only the CPU profile is served: %s",
			   no_threads.cause);
	subject__explain(subject, &no_threads);
	return 0;
}

static int subject__update(struct subject *subject, struct error *err)
{
	struct stretch next;
	int ret;

	if (!subject->collector)
		return 0;
	subject->update_time = clock__now();
	ret = collector__drain(subject->collector, &next, &subject->status, err);
	if (!ret && (stretch__add(&subject->total, &next) ||
		     (next.threads && process_times__add(&subject->processes, next.threads))))
		ret = error__nomem(err);
	stretch__exit(&next);
	return ret;
}

int subject__lock(struct subject *subject, struct error *err)
{
	u64 asked = clock__now();

	/* One update serves all who were waiting when it began. */
	pthread_mutex_lock(&subject->lock);
	return subject->update_time > asked ? 0 : subject__update(subject, err);
}

void subject__unlock(struct subject *subject)
{
	pthread_mutex_unlock(&subject->lock);
}

int subject__keep_up(struct subject *subject, struct error *err)
{
	int ret;

	if (pthread_mutex_trylock(&subject->lock))
		return 0;
	ret = subject__update(subject, err);
	subject__unlock(subject);
	return ret;
}
