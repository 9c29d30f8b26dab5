// SPDX-License-Identifier: GPL-2.0
#include "util/python/watcher.h"

#include <errno.h>
#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/base/sysfile.h"
#include "util/base/thread.h"

/* A process gets a snapshot for each sample that it would have if it ran all the time, within these. */
#define PERIOD_MIN_NS NSEC_PER_MSEC
#define PERIOD_MAX_NS (10 * NSEC_PER_MSEC)
#define PERIOD_UNKNOWN_NS (2 * NSEC_PER_MSEC)
/* Its threads share them by their numbers of records, of which so many are remembered. */
#define RECORDS_MAX 256
#define INTERVAL_MAX_NS (25 * NSEC_PER_MSEC)
#define LINGER_NS (300 * NSEC_PER_MSEC)
/* It rests for so many times the CPU time that it has taken. */
#define REST_FACTOR 9
#define SEARCH_AGAIN_NS (5 * NSEC_PER_MSEC)
#define SEARCH_PERIOD_NS (200 * NSEC_PER_MSEC)
/* Past this, the thread that comes next starts afresh. */
#define CALLS_MAX (1 << 18)

void watcher__init(struct watcher *watcher)
{
	pthread_condattr_t attr;

	*watcher = (struct watcher){};
	INIT_LIST_HEAD(&watcher->active);
	pthread_mutex_init(&watcher->lock, NULL);
	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(&watcher->changed, &attr);
	pthread_condattr_destroy(&attr);
}

static void watcher__clear_sightings(struct watcher *watcher, struct python_thread *thread)
{
	watcher->nr_calls -= intern__nr(&thread->sightings.calls);
	sightings__exit(&thread->sightings);
}

static void watcher__free_thread(struct watcher *watcher, struct python_thread *thread)
{
	if (!thread)
		return;
	list_del(&thread->active);
	watcher__clear_sightings(watcher, thread);
	array__exit(&thread->frames.all);
	free(thread);
}

static void watcher__free_process(struct watcher *watcher, struct python_process *process)
{
	idmap__for_each(slot, &process->threads)
		watcher__free_thread(watcher, slot->value);
	idmap__exit(&process->threads);
	python_codes__exit(&process->codes);
	free(process);
}

void watcher__exit(struct watcher *watcher)
{
	pthread_mutex_lock(&watcher->lock);
	watcher->quit = true;
	pthread_cond_signal(&watcher->changed);
	pthread_mutex_unlock(&watcher->lock);
	if (watcher->has_thread)
		pthread_join(watcher->thread, NULL);
	idmap__for_each(slot, &watcher->processes)
		watcher__free_process(watcher, slot->value);
	idmap__exit(&watcher->processes);
	array__exit(&watcher->reads[0].all);
	array__exit(&watcher->reads[1].all);
	pthread_cond_destroy(&watcher->changed);
	pthread_mutex_destroy(&watcher->lock);
}

struct python_process *watcher__add_process(struct watcher *watcher, s32 pid)
{
	struct python_process *process = calloc(1, sizeof(*process));

	if (process && !idmap__set(&watcher->processes, (u32)pid, process))
		return process;
	free(process);
	return NULL;
}

struct python_thread *python_process__thread(struct python_process *process, s32 tid)
{
	struct python_thread *thread = idmap__get(&process->threads, (u32)tid);

	if (thread)
		return thread;
	thread = calloc(1, sizeof(*thread));
	if (!thread || idmap__set(&process->threads, (u32)tid, thread)) {
		free(thread);
		return NULL;
	}
	thread->process = process;
	thread->tid = tid;
	sightings__init(&thread->sightings);
	INIT_LIST_HEAD(&thread->active);
	return thread;
}

void watcher__forget(struct watcher *watcher, s32 pid, s32 tid)
{
	struct python_process *process = idmap__get(&watcher->processes, (u32)pid);

	if (process && pid == tid)
		watcher__free_process(watcher, idmap__remove(&watcher->processes, (u32)pid));
	else if (process)
		watcher__free_thread(watcher, idmap__remove(&process->threads, (u32)tid));
}

static void python_thread__find_state(struct python_thread *thread, u64 now)
{
	const struct python_memory *memory = &thread->process->memory;
	char *status = sysfile__load("/proc/%d/task/%d/status", memory->pid, thread->tid);

	thread->inner_tid = (status ? sysfile__last_number(status, "\nNSpid:", 10) : 0) ?:
				    (u64)thread->tid;
	free(status);
	thread->state = python_thread_state__find(memory, &thread->inner_tid,
						  thread->tid == memory->pid);
	/* A library's own threads never get one. */
	thread->next_search = now + (thread->next_search ? SEARCH_PERIOD_NS : SEARCH_AGAIN_NS);
}

static int python_thread__read(struct python_thread *thread, struct python_frames *frames)
{
	int ret = python_frames__read(frames, &thread->process->memory, thread->state,
				      thread->inner_tid);

	if (ret == -ESTALE)
		thread->state = 0;
	return ret;
}

void watcher__snapshot(struct watcher *watcher, struct python_thread *thread)
{
	struct python_frames *frames = &watcher->reads[0], *again = &watcher->reads[1], latest;
	struct sightings *sightings = &thread->sightings;
	struct sight sight = { .frames = frames, .start = clock__now() };
	size_t nr;

	if (!thread->state && sight.start >= thread->next_search)
		python_thread__find_state(thread, sight.start);
	if (!thread->state || python_thread__read(thread, frames))
		return;
	nr = frames->all.nr;
	sight.nr_sure = sight.nr_held = python_frames__common(frames, &thread->frames);
	sight.has_changed = sight.nr_held < max(nr, thread->frames.all.nr) ||
			    (nr && frames->all.items[nr - 1].instruction !=
					   thread->frames.all.items[nr - 1].instruction);
	/* A call that is new may be half of one and half of the next. */
	if (sight.nr_sure < nr && !python_thread__read(thread, again))
		sight.nr_sure = max(sight.nr_sure, python_frames__common(frames, again));
	if (watcher->nr_calls > CALLS_MAX)
		watcher__clear_sightings(watcher, thread);
	watcher->nr_calls -= intern__nr(&sightings->calls);
	sightings__add(sightings, &thread->process->codes, &sight);
	watcher->nr_calls += intern__nr(&sightings->calls);

	frames->all.nr = sight.nr_sure;
	latest = *frames;
	*frames = thread->frames;
	thread->frames = latest;
}

/* Takes the snapshots that are due, or nearly. Returns when the next is, or 0. */
static u64 watcher__run_round(struct watcher *watcher)
{
	struct python_thread *thread, *next;
	u64 now = clock__now(), due = 0;

	list_for_each_entry_safe(thread, next, &watcher->active, active) {
		u64 interval = min_t(u64,
				     (watcher->period ?: PERIOD_UNKNOWN_NS) *
					     thread->process->nr_records /
					     (thread->nr_records ?: 1),
				     INTERVAL_MAX_NS);

		if (now > thread->noticed + LINGER_NS && thread->due) {
			list_del_init(&thread->active);
			continue;
		}
		if (thread->due <= now + interval / 4) {
			watcher__snapshot(watcher, thread);
			/* At random, so as not to keep step with a loop. */
			thread->due = now + interval * 3 / 4 + hash__u64(now) % (interval / 2);
		}
		due = due ? min(due, thread->due) : thread->due;
	}
	return due;
}

static void *watcher__run(void *arg)
{
	struct watcher *watcher = arg;

	pthread_mutex_lock(&watcher->lock);
	while (!watcher->quit) {
		u64 used = clock__read(CLOCK_THREAD_CPUTIME_ID), due = watcher__run_round(watcher);
		struct timespec until;

		if (!due) {
			pthread_cond_wait(&watcher->changed, &watcher->lock);
			continue;
		}
		used = clock__read(CLOCK_THREAD_CPUTIME_ID) - used;
		until = clock__timespec(max(due, clock__now() + REST_FACTOR * used));
		pthread_cond_timedwait(&watcher->changed, &watcher->lock, &until);
	}
	pthread_mutex_unlock(&watcher->lock);
	return NULL;
}

void watcher__keep_up_with(struct watcher *watcher, u64 period)
{
	watcher->period = min_t(u64, max_t(u64, period, PERIOD_MIN_NS),
				watcher->period ?: PERIOD_MAX_NS);
}

static void python_thread__count_record(struct python_thread *thread)
{
	struct python_process *process = thread->process;

	if (process->nr_records == RECORDS_MAX) {
		process->nr_records /= 2;
		idmap__for_each(slot, &process->threads)
			((struct python_thread *)slot->value)->nr_records /= 2;
	}
	process->nr_records++;
	thread->nr_records++;
}

void watcher__notice(struct watcher *watcher, struct python_thread *thread, u64 now)
{
	struct error ignored;

	thread->noticed = now;
	python_thread__count_record(thread);
	if (!list_empty(&thread->active))
		return;
	if (list_empty(&watcher->active))
		pthread_cond_signal(&watcher->changed);
	thread->due = 0;
	list_add_tail(&thread->active, &watcher->active);
	/* Without it, there are still the snapshots that samples ask for. */
	if (!watcher->has_thread)
		watcher->has_thread = !thread__spawn(&watcher->thread, "xtop-python", watcher__run,
						     watcher, &ignored);
}
