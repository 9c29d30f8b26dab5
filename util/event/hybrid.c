// SPDX-License-Identifier: GPL-2.0
#include "util/event/hybrid.h"

#include <string.h>

#include "util/event/event-name.h"

/* Kin are recorded side by side, or a list of events apart. */
#define KIN_DISTANCE_MAX 256U

static bool evsel__is_of_one_kind_of_core(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->attr;

	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		return attr->config >> PERF_PMU_TYPE_SHIFT;
	return strchr(evsel->name, '/') && !strchr(event_name__on_any_core(evsel->name).text, '/');
}

static u64 evsel__pmu(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->attr;

	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ?
		       attr->config >> PERF_PMU_TYPE_SHIFT :
		       attr->type;
}

u32 evlist__first_of_kin(const struct evlist *evlist, const struct evsel *evsel)
{
	u32 first = evsel->index > KIN_DISTANCE_MAX ? evsel->index - KIN_DISTANCE_MAX : 0;
	struct event_name name;

	if (!evsel__is_of_one_kind_of_core(evsel))
		return evsel->index;
	name = event_name__on_any_core(evsel->name);
	for (; first < evsel->index; first++) {
		const struct evsel *other = evlist->evsels.items[first];

		if (evsel__is_of_one_kind_of_core(other) &&
		    !strcmp(name.text, event_name__on_any_core(other->name).text))
			return evsel__pmu(other) == evsel__pmu(evsel) ? evsel->index : first;
	}
	return first;
}
