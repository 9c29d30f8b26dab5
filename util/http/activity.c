// SPDX-License-Identifier: GPL-2.0
#include "util/http/activity.h"

#include <math.h>

#include "util/output/json.h"
#include "util/session/history/activity.h"

/* Each value is rounded so that the sums stay right. A series of zeros is left out. */
static void write_series(struct json *json, const char *key, const double *values, u32 nr)
{
	double sum = 0;
	u32 first = 0;

	while (first < nr && values[first] == 0)
		first++;
	if (first == nr)
		return;
	json__begin_array(json, key);
	for (u32 i = 0; i < nr; i++) {
		json__u64(json, NULL, llround(sum + values[i]) - llround(sum));
		sum += values[i];
	}
	json__end_array(json);
}

static void write_strip(struct json *json, const struct activity_strip *strip, u32 nr_columns)
{
	write_series(json, "samples", strip->samples, nr_columns);
	json__begin_object(json, "states");
	for (int state = 0; state < NR_THREAD_STATES; state++)
		write_series(json, thread_state__name(state), strip->ns[state], nr_columns);
	json__end_object(json);
}

int scene__write_activity(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			  struct error *err)
{
	const struct site *site = scene->site;
	const struct activity_request request = {
		.threads = scene__threads(scene),
		.max_strips = scene->query.strips,
		.no_states = site->missing[PART_THREADS].code != 0,
		.of_samples = !site->missing[PART_CPU].code && scene->status.samples,
		.event = site->cpu_event,
		.wanted = site->event,
	};
	struct activity *activity = excerpt__activity(&scene->excerpt, &request);
	struct json json = { .out = out };

	if (!activity)
		return error__nomem(err);
	json__begin_object(&json, NULL);
	json__extent(&json, &scene->extent);
	json__u64(&json, "first_ns", activity->start);
	json__u64(&json, "step_ns", activity->step);
	json__u64(&json, "columns", activity->nr_columns);
	json__u64(&json, "rows", ACTIVITY_ROWS);
	json__u64(&json, "exact_from_ns", activity->exact_from);
	json__string(&json, "heat_unit", request.of_samples ? "samples" : "ns");
	write_series(&json, "heat", activity->heat, activity->nr_columns * ACTIVITY_ROWS);
	write_strip(&json, &activity->all, activity->nr_columns);
	json__begin_array(&json, "threads");
	for (const struct activity_strip *strip = activity->strips;
	     strip < activity->strips + activity->nr_strips; strip++) {
		char buf[THREAD_NAME_SIZE];

		json__begin_object(&json, NULL);
		json__s64(&json, "tid", strip->id.tid);
		json__string(&json, "name", thread_id__label(&strip->id, buf));
		write_strip(&json, strip, activity->nr_columns);
		json__end_object(&json);
	}
	json__end_array(&json);
	json__u64(&json, "more_threads", activity->nr_threads - activity->nr_strips);
	json__health(&json, &scene->health);
	json__end_object(&json);
	free(activity);
	return 0;
}
