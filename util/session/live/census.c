// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/census.h"

#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/session/live/sighting.h"
#include "util/target/members.h"

/* Threads that are read before they are handed over. */
#define BATCH 256
/* Between two batches after losses: reading /proc must not cause the next one. */
#define PAUSE_NS (50 * NSEC_PER_MSEC)

struct census {
	struct live *live;
	struct perf_feed *feed;
	struct sighting batch[BATCH];
	size_t nr;
	bool last;
	struct proc_stacks stacks;

	/* For the counts after losses. */
	struct analysis analysis;
	struct pipeline *pipeline;
	struct tid_list unread;
	u64 loss;    /* the latest that has been dealt with */
	u64 read_at; /* when the batch was complete */
};

static void census__read(struct census *census, pid_t tid)
{
	census->nr += sighting__read(&census->batch[census->nr], census->feed, &census->stacks, tid,
				     census->pipeline ? clock__now() : 0);
}

static int census__tell(struct census *census)
{
	struct perf_feed *feed = census->feed;
	int ret = 0;

	for (size_t i = 0; i < census->nr; i++) {
		struct sighting *sighting = &census->batch[i];

		/* One that the machine does not know is younger than the run, and its birth is on the way. */
		if (sighting__finish(sighting, feed) ||
		    (machine__find_thread(feed->machine, sighting->event.thread.tid) &&
		     thread_times__event(feed->times, &sighting->event)))
			ret = -ENOMEM;
	}
	census->nr = 0;
	return ret;
}

/* Runs on the processing thread. */
static int census__hand_over(void *arg)
{
	struct census *census = arg;
	struct thread_times *times = census->feed->times;
	int ret;

	thread_times__begin(times, live__stats(census->live).start_time);
	ret = census__tell(census);
	thread_times__coverage(times)->all_known = census->last;
	return ret;
}

int census__take(struct live *live, const struct target *target, struct perf_feed *feed,
		 struct error *err)
{
	struct census census = { .live = live, .feed = feed };
	struct pid_list threads = {};
	int ret = target__list_members(target, &threads, err);

	for (size_t i = 0; !ret && i <= threads.nr; i++) {
		census.last = i == threads.nr;
		if (!census.last)
			census__read(&census, threads.items[i]);
		if ((census.last || census.nr == BATCH) &&
		    live__call(live, census__hand_over, &census))
			ret = error__nomem(err);
	}
	array__exit(&threads);
	proc_stacks__exit(&census.stacks);
	return ret;
}

/* Tells the batch that was read before, and reads the next. */
static int census__step(struct census *census)
{
	u64 loss = thread_times__last_loss(census->feed->times);

	if (census__tell(census))
		return -ENOMEM;
	if (loss != census->loss) {
		census->loss = loss;
		census->unread.nr = 0;
		if (thread_times__list_lost(census->feed->times, &census->unread))
			return -ENOMEM;
	}
	while (census->unread.nr && census->nr < BATCH)
		census__read(census, census->unread.items[--census->unread.nr]);
	if (census->nr)
		census->read_at = clock__now();
	return 0;
}

/* What is read now is told once the events up to now have come, and have not overtaken it. */
static int census__advance(struct analysis *analysis, u64 time, struct error *err)
{
	struct census *census = container_of(analysis, struct census, analysis);

	if (time < census->read_at + PAUSE_NS)
		return 0;
	return census__step(census) ? error__nomem(err) : 0;
}

int census__finish(struct census *census)
{
	int ret = 0;

	while (census && !(ret = census__step(census)) && census->nr)
		;
	return ret;
}

static int census__event(struct analysis *analysis, const union perf_event *record __maybe_unused,
			 const struct perf_sample *sample, struct error *err)
{
	struct census *census = container_of(analysis, struct census, analysis);

	if (likely(!census->nr) || sample->time < census->read_at)
		return 0;
	return census__tell(census) ? error__nomem(err) : 0;
}

struct census *census__after_losses(struct pipeline *pipeline, struct perf_feed *feed)
{
	struct census *census = calloc(1, sizeof(*census));

	if (!census)
		return NULL;
	census->feed = feed;
	census->pipeline = pipeline;
	census->analysis = (struct analysis){ .event = census__event, .advance = census__advance };
	pipeline__add(pipeline, &census->analysis);
	return census;
}

void census__delete(struct census *census)
{
	if (!census)
		return;
	pipeline__remove(census->pipeline, &census->analysis);
	while (census->nr)
		sighting__exit(&census->batch[--census->nr]);
	array__exit(&census->unread);
	proc_stacks__exit(&census->stacks);
	free(census);
}
