// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/poller.h"

#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/session/live/sighting.h"
#include "util/target/task-state.h"

#define SIGHTINGS_MAX 256
/* The pause that each earns, which is some 25 times what it takes. */
#define PAUSE_PER_READING_NS (500 * NSEC_PER_USEC)
#define PAUSE_PER_SIGHTING_NS (2 * NSEC_PER_MSEC)
/* A reading that took longer does not tell that the thread was awake at its start. */
#define PROMPT_READING_NS (2 * NSEC_PER_MSEC)

struct poller {
	struct analysis analysis;
	struct pipeline *pipeline;
	struct perf_feed *feed;
	struct sched_queries queries;
	ARRAY(struct sched_reading) readings; /* yet to be told */
	struct sighting sightings[SIGHTINGS_MAX];
	size_t nr_sightings;
	struct proc_stacks stacks;
	u64 read_at; /* when the readings were complete */
	u64 next;
	bool is_busy;
};

/* Whether the counts in @reading leave open where the thread is, and a look may tell. */
static bool needs_sighting(const struct sched_query *query, const struct sched_reading *reading)
{
	if (!reading->has_counts || !query->counted_at)
		return true;
	if (reading->has_not_run)
		return !query->has_wait;
	return sched_counts__are_slow(&query->counts, &reading->counts,
				      reading->time - query->counted_at);
}

static void read_wakefulness(const struct sched_query *query, struct sched_reading *reading)
{
	u64 blockings;

	if (!task_state__is_awake(query->tid, &blockings))
		return;
	reading->has_not_blocked = query->counted_at && query->counts.waking == 1 + blockings;
	if (reading->has_not_blocked || clock__now() - reading->time < PROMPT_READING_NS)
		reading->counts.waking = 1 + blockings;
}

static int poller__read(struct poller *poller, const struct sched_query *query)
{
	struct sched_reading reading = { .tid = query->tid, .time = clock__now() };
	struct sched_counts *counts = &reading.counts;

	reading.has_counts = task_state__schedstat(query->tid, &counts->running, &counts->runnable,
						   &counts->turns);
	reading.has_not_run = reading.has_counts && query->counted_at &&
			      counts->turns == query->counts.turns &&
			      task_state__sleeps(query->tid);
	if (reading.has_counts && !reading.has_not_run)
		read_wakefulness(query, &reading);
	if (poller->nr_sightings < SIGHTINGS_MAX && needs_sighting(query, &reading)) {
		struct sighting *sighting = &poller->sightings[poller->nr_sightings];

		reading.has_gone = !sighting__read(sighting, poller->feed, &poller->stacks,
						   query->tid, reading.time);
		reading.found = reading.has_gone ? NULL : &sighting->event;
		poller->nr_sightings += !reading.has_gone;
	}
	return array__push(&poller->readings, reading);
}

static int poller__poll(struct poller *poller)
{
	u64 start = clock__now();

	poller->queries.nr = 0;
	if (thread_times__list_queries(poller->feed->times, &poller->queries))
		return -ENOMEM;
	array__for_each(query, &poller->queries)
		if (poller__read(poller, query))
			return -ENOMEM;
	poller->is_busy = poller->queries.nr ||
			  thread_times__level(poller->feed->times) >= SHED_STACKS;
	poller->read_at = clock__now();
	poller->next = start + poller->readings.nr * PAUSE_PER_READING_NS +
		       poller->nr_sightings * PAUSE_PER_SIGHTING_NS;
	return 0;
}

static int poller__tell(struct poller *poller)
{
	struct sighting *next = poller->sightings;
	int ret = 0;

	array__for_each(reading, &poller->readings) {
		if (reading->found)
			ret = sighting__finish(next++, poller->feed) ?: ret;
		ret = ret ?: thread_times__read(poller->feed->times, reading);
	}
	poller->readings.nr = poller->nr_sightings = 0;
	return ret;
}

/* What is read now is told once the events up to now have come. */
static int poller__advance(struct analysis *analysis, u64 time, struct error *err)
{
	struct poller *poller = container_of(analysis, struct poller, analysis);

	poller->is_busy |= thread_times__level(poller->feed->times) >= SHED_STACKS;
	if (!poller->is_busy || time < poller->read_at)
		return 0;
	if (poller__tell(poller) || (clock__now() >= poller->next && poller__poll(poller)))
		return error__nomem(err);
	return 0;
}

static int poller__event(struct analysis *analysis, const union perf_event *record,
			 const struct perf_sample *sample, struct error *err)
{
	struct poller *poller = container_of(analysis, struct poller, analysis);

	/* A whole gap may pass within one round. */
	poller->is_busy |= record->header.type == XTOP_RECORD_SHEDDING;
	if (likely(!poller->readings.nr) || sample->time < poller->read_at)
		return 0;
	return poller__tell(poller) ? error__nomem(err) : 0;
}

struct poller *poller__new(struct pipeline *pipeline, struct perf_feed *feed)
{
	struct poller *poller = calloc(1, sizeof(*poller));

	if (!poller)
		return NULL;
	poller->pipeline = pipeline;
	poller->feed = feed;
	poller->analysis = (struct analysis){ .event = poller__event, .advance = poller__advance };
	pipeline__add(pipeline, &poller->analysis);
	return poller;
}

bool poller__is_busy(const struct poller *poller)
{
	return poller && poller->is_busy;
}

void poller__delete(struct poller *poller)
{
	if (!poller)
		return;
	pipeline__remove(poller->pipeline, &poller->analysis);
	while (poller->nr_sightings)
		sighting__exit(&poller->sightings[--poller->nr_sightings]);
	array__exit(&poller->queries);
	array__exit(&poller->readings);
	proc_stacks__exit(&poller->stacks);
	free(poller);
}
