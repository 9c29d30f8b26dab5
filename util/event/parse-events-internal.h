/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_PARSE_EVENTS_INTERNAL_H
#define XTOP_EVENT_PARSE_EVENTS_INTERNAL_H

#include "util/event/parse-events.h"

#define EVENT_TEXT_MAX 512

/* One event of a list, while it is being looked up. */
struct event_draft {
	struct evlist *evlist;
	const struct event_dirs *dirs;
	struct error *err;
	const char *text; /* as it was typed */
	struct perf_event_attr attr;
	bool precise_max;
	bool any_core;
	bool reads_counts;
	__u64 late_configs[NR_LATE_CONFIGS];
	char name[EVENT_TEXT_MAX]; /* from a name= term, or empty */
};

/* Adds the event, called @name unless a term named it. Returns NULL on failure. */
struct evsel *event_draft__add(struct event_draft *draft, const char *name);

/* Applies "a=1,b" to the attr, by the formats and aliases of @pmu, which may be NULL. */
int event_draft__apply_terms(struct event_draft *draft, const char *pmu, const char *terms);

/* Sets the type to that of @pmu. Returns false if there is no such PMU. */
bool event_draft__set_pmu(struct event_draft *draft, const char *pmu);

/* These add every event that matches, and return how many, or a negative errno. */
int event_draft__add_aliases(struct event_draft *draft, const char *alias);
int event_draft__add_tracepoints(struct event_draft *draft, const char *system, const char *name,
				 const char *modifiers);

/* Sets the config of a raw event, if @word is "r" and hexadecimal digits. */
bool parse_events__raw(const char *word, struct perf_event_attr *attr);

#endif /* XTOP_EVENT_PARSE_EVENTS_INTERNAL_H */
