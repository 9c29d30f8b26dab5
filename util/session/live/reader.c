// SPDX-License-Identifier: GPL-2.0
/* The reader thread. It sleeps until something wakes it, and then runs one round. */
#include <linux/kernel.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/perf/live/pacer.h"
#include "util/session/live/cmdlines.h"
#include "util/session/live/internal.h"

/*
 * The kernel stamps a record and then writes it, without sleeping in between. This
 * covers interrupts there, and a virtual CPU that its host leaves waiting.
 */
#define HORIZON_LAG_NS (10 * NSEC_PER_MSEC)
/* A round that found tracking records is followed by one whose horizon is past them. */
#define FOLLOW_UP_NS (HORIZON_LAG_NS + 5 * NSEC_PER_MSEC)
/* The names of JIT code must be fetched while they hold, so its samples cannot wait in a ring. */
#define JIT_TICK_NS (100 * NSEC_PER_MSEC)
#define REFRESH_PERIOD_NS (200 * NSEC_PER_MSEC)
/* Samples stay in their rings once the filling queue has this much; tracking records at twice it. */
#define QUEUE_BOUND ((size_t)64 << 20)

enum {
	POLL_WAKE,
	POLL_TARGET
};

struct reader {
	struct live *live;
	ARRAY(struct pollfd) polled;
	size_t first_tracking; /* the tracking rings are polled last, from here on */
	bool found_tracking;   /* since the last round */
	u64 follow_up;
	u64 next_refresh;
	u64 next_tick;
	struct pacer pacer;
	size_t sample_bytes; /* in the filling queue */
	bool started;
	bool stalled;
	bool last;
	struct error err;
};

static int reader__watch(struct reader *reader, int fd)
{
	return array__push(&reader->polled, (struct pollfd){ .fd = fd, .events = POLLIN });
}

/* Under the lock. */
static int reader__list_descriptors(struct reader *reader)
{
	struct live *live = reader->live;
	int nr_cpus = live->rings.nr, ret;

	reader->polled.nr = 0;
	ret = reader__watch(reader, live->wake_fd) ?:
		      reader__watch(reader, reader->started ? target__fd(live->target) : -1);
	for (int i = 0; !ret && i < nr_cpus; i++) {
		const struct ring *rings = live->rings.cpus[i].ring;

		for (int kind = RING_SAMPLES; !ret && kind < NR_RING_KINDS; kind++)
			if (live->rings.kinds & 1U << kind)
				ret = reader__watch(reader, rings[kind].fd);
	}
	for (size_t i = 0; !ret && !reader->stalled && i < live->source.nr_fds; i++)
		ret = reader__watch(reader, live->source.fds[i]);

	reader->first_tracking = reader->polled.nr;
	/* With a round due anyway, a storm of processes does not wake us for each. */
	if (reader->follow_up != FD_NO_DEADLINE && !live->eager)
		return ret;
	for (int i = 0; !ret && i < nr_cpus; i++)
		ret = reader__watch(reader, live->rings.cpus[i].ring[RING_TRACKING].fd);
	return ret;
}

static int reader__wait(struct reader *reader)
{
	u64 timer = min(reader->next_refresh, reader->next_tick),
	    due = min(reader->follow_up, timer);
	eventfd_t count;
	int ret;

	pthread_mutex_lock(&reader->live->lock);
	ret = reader__list_descriptors(reader);
	pthread_mutex_unlock(&reader->live->lock);
	if (ret)
		return error__nomem(&reader->err);
	if (fd__poll_until(reader->polled.items, reader->polled.nr, due) < 0)
		return error__errno(&reader->err, "cannot wait for samples");
	if (reader->polled.items[POLL_WAKE].revents)
		eventfd_read(reader->live->wake_fd, &count);
	return 0;
}

/* If the run is over, disables the events, so that the next round is the last. */
static void reader__check_end(struct reader *reader)
{
	struct live *live = reader->live;
	enum target_end end = TARGET_RUNNING;

	if (reader->polled.items[POLL_TARGET].revents)
		end = target__ended(live->target);

	pthread_mutex_lock(&live->lock);
	live->stats.end = end;
	reader->started = live->stats.start_time;
	reader->last = end || live->stopping;
	pthread_mutex_unlock(&live->lock);
	if (!reader->last)
		return;

	pthread_mutex_lock(&live->counters_lock);
	counters__disable(&live->counters);
	pthread_mutex_unlock(&live->counters_lock);
	eventfd_write(live->ended_fd, 1);
}

/* Under the lock. */
static int reader__drain_kind(struct reader *reader, enum ring_kind kind)
{
	struct record_queue *queue = reader->live->filling;
	size_t before = record_queue__size(queue);
	int ret = rings__drain(&reader->live->rings, kind, queue);

	if (!before)
		reader->sample_bytes = 0;
	if (kind == RING_SAMPLES)
		reader->sample_bytes += record_queue__size(queue) - before;
	if (reader->live->shedder)
		shedder__count(reader->live->shedder, kind, queue, before);
	return ret;
}

/* Under the lock. Fewer samples help only where they are most of what is @queued. */
static void reader__pace(struct reader *reader, size_t queued, u64 now)
{
	struct live *live = reader->live;
	u32 *one_in = &live->rings.thinning.one_in, before = *one_in;

	*one_in = pacer__choose(&reader->pacer, live->frequency,
				reader->sample_bytes > queued / 2 ? queued : 0, QUEUE_BOUND, now);
	if (*one_in > 1 && before <= 1)
		notes__add(
			live->notes,
			"xtop fell behind, so it lowered the rate of samples for a while; each then stands for more time. -F keeps a rate fixed");
}

/* Under the lock. */
static int reader__drain_tracking(struct reader *reader)
{
	struct live *live = reader->live;
	struct record_queue *queue = live->filling;
	enum ring_kind host = live->counters.tracking_host;
	size_t offset = record_queue__size(queue);
	const union perf_event *record;

	if ((offset < 2 * QUEUE_BOUND || reader->last) &&
	    (reader__drain_kind(reader, RING_TRACKING) ||
	     (host != RING_TRACKING && reader__drain_kind(reader, host))))
		return error__nomem(&reader->err);
	reader->found_tracking |= record_queue__size(queue) > offset;
	while (live->cmdlines && (record = record_queue__next(queue, &offset)))
		cmdlines__notice(live->cmdlines, record);
	return 0;
}

/* Whether only tracking rings have woken it, while a round is soon due anyway. */
static bool reader__can_put_off_round(const struct reader *reader)
{
	for (size_t i = 0; i < reader->first_tracking; i++)
		if (reader->polled.items[i].revents)
			return false;
	return reader->follow_up != FD_NO_DEADLINE &&
	       clock__now() < min(reader->follow_up, min(reader->next_refresh, reader->next_tick));
}

static int reader__glance(struct reader *reader)
{
	int ret;

	pthread_mutex_lock(&reader->live->lock);
	ret = reader__drain_tracking(reader);
	pthread_mutex_unlock(&reader->live->lock);
	return ret;
}

/* Under the lock. At the bound it leaves the horizon alone, and the kernel counts what is lost. */
static int reader__drain(struct reader *reader, u64 now)
{
	struct live *live = reader->live;
	struct record_queue *queue = live->filling;
	size_t before = record_queue__size(queue);

	reader__pace(reader, before, now);
	if (reader__drain_tracking(reader))
		return error__code(&reader->err);
	if (reader->found_tracking)
		reader->follow_up = now + FOLLOW_UP_NS;
	else if (now >= reader->follow_up)
		reader->follow_up = FD_NO_DEADLINE;
	reader->found_tracking = false;

	live->stalled = reader->stalled = before >= QUEUE_BOUND && !reader->last;
	if (reader->stalled)
		return 0;
	if (reader__drain_kind(reader, RING_SAMPLES) || reader__drain_kind(reader, RING_WAITS))
		return error__nomem(&reader->err);
	/* If this pauses the second source, what that still has is taken at once. */
	if (live->shedder && !reader->last && shedder__guard(live->shedder, queue))
		return error__nomem(&reader->err);
	if (live->source.drain && live->source.drain(live->source.ctx, queue, &reader->err))
		return error__code(&reader->err);

	live->round.drained = now;
	live->round.horizon = reader->last ? now : now - HORIZON_LAG_NS;
	if (live->call.state == CALL_ASKED)
		live->call.state = CALL_DRAINED;
	return 0;
}

static int reader__run_round(struct reader *reader)
{
	struct live *live = reader->live;
	u64 now;
	int ret;

	pthread_mutex_lock(&live->lock);
	now = clock__now();
	ret = reader__drain(reader, now);
	if (now >= reader->next_refresh) {
		reader->next_refresh = now + REFRESH_PERIOD_NS;
		live->round.refresh = reader->started;
	}
	reader->next_tick = live->tick_ns ? now + live->tick_ns : FD_NO_DEADLINE;
	if (live->resize_tick_ns)
		reader->next_tick = min(reader->next_tick, now + live->resize_tick_ns);
	if (live->shed_tick_ns)
		reader->next_tick = min(reader->next_tick, now + live->shed_tick_ns);
	if (live->python_tick_ns)
		reader->next_tick = min(reader->next_tick, now + live->python_tick_ns);
	/* A ring that takes samples too is slow to wake the reader for a new map. */
	if (live->has_jit || live->counters.tracking_host != RING_TRACKING)
		reader->next_tick = min_t(u64, reader->next_tick, now + JIT_TICK_NS);
	live->round.ready = true;
	live->round.last = reader->last && !ret;
	pthread_mutex_unlock(&live->lock);
	pthread_cond_signal(&live->round_ready);
	return ret;
}

void *live__read(void *arg)
{
	struct reader reader = { .live = arg, .follow_up = FD_NO_DEADLINE };
	int ret = 0;

	if (!attachment__needs_refresh(&reader.live->attachment))
		reader.next_refresh = FD_NO_DEADLINE;
	while (!ret && !reader.last) {
		ret = reader__wait(&reader);
		if (ret)
			break;
		if (reader__can_put_off_round(&reader)) {
			ret = reader__glance(&reader);
			continue;
		}
		reader__check_end(&reader);
		ret = reader__run_round(&reader);
	}
	if (ret)
		live__fail(reader.live, &reader.err);
	array__exit(&reader.polled);
	return NULL;
}
