// SPDX-License-Identifier: GPL-2.0
#include "util/http/site.h"

#include <stdio.h>

#include "util/chrome/report.h"
#include "util/chrome/trace.h"

static int site__find_slices(struct site *site, const struct chrome_trace *trace, struct error *err)
{
	const struct timeline_filter all = {};
	struct timeline_report report;
	int ret;

	site->slices = timeline_report__new_stacks();
	if (!site->slices)
		return error__nomem(err);
	profile__info(site->slices)->health = trace->health;
	profile__info(site->slices)->extent = session__status(site->session).extent;
	ret = timeline_report__init(&report, trace->timeline, &all, site->slices);
	timeline_report__exit(&report);
	return ret ? error__nomem(err) : 0;
}

static int site__choose_event(struct site *site, const struct excerpt *excerpt, bool live,
			      struct error *err)
{
	const struct past *past = excerpt->past;
	int event = live ? 0 : excerpt__first_event(excerpt, site->event, err);

	if (event < 0)
		return event;
	site->cpu_event = event;
	snprintf(site->cpu_event_name, sizeof(site->cpu_event_name), "%s",
		 excerpt__event_info(excerpt, event, site->event).name);
	site->cpu_event_is_time = past->events.items[event].is_cpu_time;
	for (u32 other = 0; live && other < past->events.nr; other++) {
		if (excerpt__joins_event(excerpt, event, other, NULL))
			continue;
		notes__add(site->notes, "only the first event is served, not %s",
			   past->events.items[other].info.name);
		break;
	}
	return 0;
}

static void site__explain_waits(struct site *site, unsigned int part, unsigned int blind, bool live)
{
	const struct error *lack = session__lack_of_waits(site->session);
	struct error *why = &site->missing[part];

	if (!(site->wanted & 1U << part)) {
		error__set(why, -ENOENT, "--waits has turned this off");
		error__fix(why, "Start the server without that option.");
	} else if (lack) {
		*why = *lack;
	} else if (part >= WAIT_KINDS || !(blind & wait_kind__thread_states(part))) {
		return;
	} else if (live) {
		error__set(why, -EPERM,
			   "this profile needs the kernel's tracepoints, which cannot be had");
		error__fix(why, "Run the server as root, and see the warnings on /.");
	} else {
		error__set(why, -ENODATA, "the recording has no events for these waits");
		error__fix(why, "See perf-xtop-summary(1) for the events to record.");
	}
}

/* For a session that has a history. */
static int site__look_at_threads(struct site *site, bool live, struct error *err)
{
	const struct history_query samples = { .kinds = 1U << WEIGHT_SAMPLE, .no_stacks = true };
	const struct error *lack = session__lack_of_waits(site->session);
	struct excerpt excerpt = {};
	int ret = session__sync(site->session, NULL, err) ?:
			  session__query(site->session, &samples, &excerpt, err);

	if (!ret && (site->expected & 1U << PART_CPU))
		ret = site__choose_event(site, &excerpt, live, err);
	for (unsigned int part = 0; !ret && part < NR_PARTS; part++)
		if (PARTS_OF_THREADS & site->expected & 1U << part)
			site__explain_waits(site, part, excerpt.past->facts.blind, live);
	excerpt__exit(&excerpt);
	site->missing[PART_LOCKS] = site->missing[WAIT_BLOCK];
	if (live && lack)
		notes__add(site->notes, "only the CPU profile is served: %s", lack->cause);
	site->metrics.counts_threads = !site->missing[PART_THREADS].code;
	return ret;
}

static void site__set_kind(struct site *site, const char *kind, unsigned int expected, bool live)
{
	site->kind = kind;
	site->expected = expected;
	for (unsigned int part = 0; part < NR_PARTS; part++) {
		if (expected & 1U << part)
			continue;
		error__set(&site->missing[part], -ENOENT, "a %s has no such view",
			   live ? "live run" : kind);
		error__fix(&site->missing[part], "See / for the views that it has.");
	}
}

int site__init(struct site *site, struct error *err)
{
	struct session_status status = session__status(site->session);

	metrics__init(&site->metrics, site->session);
	if (site->event &&
	    (status.kind & (SOURCE_GO_TRACE | SOURCE_CHROME_TRACE | SOURCE_TRACE_DAT))) {
		error__set(err, -EINVAL, "-e picks the samples of a perf.data, and %s is not one",
			   status.source);
		return error__fix(err, "Leave it out.");
	}
	if (status.kind == SOURCE_GO_TRACE) {
		site__set_kind(site, "Go trace",
			       PARTS_OF_WAITS | 1U << PART_GOROUTINES | 1U << PART_WHY, false);
		return 0;
	}
	if (status.kind == SOURCE_CHROME_TRACE) {
		site__set_kind(site, "Chrome trace",
			       1U << PART_SLICES | 1U << PART_TIMELINE | 1U << PART_MEMORY, false);
		return site__find_slices(site, session__chrome_trace(site->session), err);
	}
	if (status.kind == SOURCE_TRACE_DAT)
		site__set_kind(site, "trace.dat", 1U << PART_ACTIVITY | PARTS_OF_THREADS, false);
	else if (status.kind & SOURCES_OF_STACKS)
		site__set_kind(site, status.kind == SOURCE_PPROF ? "pprof file" : "folded file",
			       1U << PART_CPU, false);
	else
		site__set_kind(site, status.live ? "live" : "perf.data",
			       1U << PART_CPU | 1U << PART_ACTIVITY | PARTS_OF_THREADS,
			       status.live);
	return site__look_at_threads(site, status.live, err);
}

void site__exit(struct site *site)
{
	metrics__exit(&site->metrics);
	profile__delete(site->slices);
}
