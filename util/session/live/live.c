// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/live.h"

#include <linux/kernel.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/text.h"
#include "util/base/thread.h"
#include "util/perf/live/footing.h"
#include "util/session/live/internal.h"

static int describe_machine(struct perf_env *env, struct error *err)
{
	struct utsname system;

	uname(&system);
	env->arch = strdup(system.machine);
	env->os_release = strdup(system.release);
	env->hostname = strdup(system.nodename);
	env->nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	return env->arch && env->os_release && env->hostname ? 0 : error__nomem(err);
}

static int live__open(struct live *live, struct error *err)
{
	struct target *target = live->target;

	event__raise_limits();
	live->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	live->ended_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (live->wake_fd < 0 || live->ended_fd < 0)
		return event__explain(-errno, NULL, target, -1, err);
	live->evlist = evlist__new();
	if (!live->evlist)
		return error__nomem(err);

	live->counters = (struct counters){
		.target = target,
		.evlist = live->evlist,
		.rings = &live->rings,
		.notes = live->notes,
	};
	live->attachment.counters = &live->counters;
	return describe_machine(&live->evlist->env, err) ?: rings__init(&live->rings, target, err);
}

static void live__free(struct live *live)
{
	ordered_events__free(&live->processor.ordered);
	array__exit(&live->processor.escapes);
	record_queue__exit(&live->queues[0]);
	record_queue__exit(&live->queues[1]);
	attachment__exit(&live->attachment);
	counters__exit(&live->counters);
	rings__exit(&live->rings);
	evlist__delete(live->evlist);
	close(live->ended_fd);
	close(live->wake_fd);
	free(live);
}

struct live *live__new(struct target *target, int realtime, struct notes *notes, struct error *err)
{
	struct live *live = malloc(sizeof(*live));

	if (!live) {
		error__nomem(err);
		return NULL;
	}
	*live = (struct live){
		.target = target,
		.notes = notes,
		.realtime = realtime,
		.counters_lock = PTHREAD_MUTEX_INITIALIZER,
		.call_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.round_ready = PTHREAD_COND_INITIALIZER,
		.call_done = PTHREAD_COND_INITIALIZER,
		.filling = &live->queues[0],
	};
	if (live__open(live, err)) {
		live__free(live);
		return NULL;
	}
	return live;
}

void live__delete(struct live *live)
{
	struct error ignored;

	if (!live)
		return;
	if (live->nr_threads)
		live__stop(live, &ignored);
	live__free(live);
}

struct evlist *live__evlist(struct live *live)
{
	return live->evlist;
}

static void live__close(struct live *live, unsigned int kinds)
{
	counters__remove_groups(&live->counters, kinds);
	attachment__remove(&live->attachment, kinds);
	pthread_mutex_lock(&live->lock);
	rings__close(&live->rings, kinds);
	pthread_mutex_unlock(&live->lock);
}

/* For the events of RING_SAMPLES, whose rings are open, if the user has left their rate to us. */
static void live__fit_rate(struct live *live, const struct target *target, u64 ring_size)
{
	const struct event_group *group = &live->counters.groups[RING_SAMPLES];
	struct evsel **evsels = live->evlist->evsels.items + group->first;
	int busy_cpus = target__has_tasks(target) ? 1 : live->rings.nr;
	const struct perf_event_attr *first = &evsels[0]->attr;

	/* A size that the user has chosen is no reason to sample less. */
	for (u32 i = 0; i < group->nr; i++)
		if (evsels[i]->default_rate &&
		    sampling__fit_frequency(&evsels[i]->attr, busy_cpus,
					    ring_size ? UINT32_MAX :
							live->rings.size[RING_SAMPLES]))
			notes__add(
				live->notes,
				"sampling at %llu Hz, to keep up with %d CPUs and rings of %s; -F sets another rate",
				(unsigned long long)evsels[i]->attr.sample_freq, live->rings.nr,
				text__bytes(live->rings.size[RING_SAMPLES]).text);
	if (group->nr > 1 || !evsels[0]->default_rate)
		return;
	pthread_mutex_lock(&live->lock);
	live->rings.thinning.period_at = sampling__period_offset(first);
	live->frequency = first->sample_freq;
	pthread_mutex_unlock(&live->lock);
}

static int live__open_group(struct live *live, enum ring_kind kind, unsigned int kinds,
			    const struct target *target, const struct sampling_options *options,
			    struct error *err)
{
	struct evlist *evlist = live->evlist;
	struct event_group group = {
		.first = evlist->evsels.nr,
		.default_event = !options->nr_events,
		.on_exec = target->kind == TARGET_COMMAND,
	};
	struct footing footing;
	bool reads_counts;

	if (sampling__add_events(options, !target__has_tasks(target), evlist, live->notes, err))
		return error__code(err);
	group.nr = evlist->evsels.nr - group.first;
	if (counters__add_group(&live->counters, kind, &group, err))
		return error__code(err);
	footing = footing__choose(&live->counters, kind, kinds, target);
	reads_counts = evlist__reads_counts(evlist, group.first);
	/* The counts of a whole CPU would hold those of other programs. */
	if (reads_counts && footing.on_cpus && target__has_tasks(target)) {
		error__set(
			err, -EMFILE,
			"the modifier S needs events for each thread, and the descriptor limit of %d is too low for that",
			fd__limit());
		return error__fix(err, "Raise ulimit -n, or leave out the modifier.");
	}
	if (footing.hosts_tracking)
		counters__host_tracking(&live->counters, kind);
	if (options->call_graph == CALL_GRAPH_AUTO && footing.may_resize && !reads_counts)
		live__choose_resized(live, kind, options->lasting);
	if (rings__open(&live->rings, kind, evlist, group.first, options->ring_size, err))
		return error__code(err);
	if (kind == RING_SAMPLES)
		live__fit_rate(live, target, options->ring_size);
	live__fit_resized(live, kind);
	if (attachment__add(&live->attachment, kinds, footing.on_cpus, target, err))
		return error__code(err);
	if (footing.on_cpus && target__has_tasks(target))
		notes__add(
			live->notes,
			"the target has too many threads for the descriptor limit of %d, so whole CPUs are watched and its records picked out, which slows other programs too; to avoid that, raise ulimit -n",
			fd__limit());
	return 0;
}

int live__attach(struct live *live, enum ring_kind kind, const struct target *target,
		 const struct sampling_options *options, struct error *err)
{
	unsigned int kinds = (1U << kind | 1U << RING_TRACKING) & ~live->rings.kinds;
	size_t nr_evsels = live->evlist->evsels.nr;
	u64 begun = clock__now();
	bool running;
	int ret;

	pthread_mutex_lock(&live->counters_lock);
	ret = live__open_group(live, kind, kinds, target, options, err);
	pthread_mutex_lock(&live->lock);
	running = live->processing && !live->stopping && !live->stats.end;
	pthread_mutex_unlock(&live->lock);
	if (ret) {
		live__close(live, kinds);
		counters__forget_closed(&live->counters, begun, UINT64_MAX);
		evlist__truncate(live->evlist, nr_evsels);
	} else if (running) {
		counters__enable(&live->counters, kind);
		eventfd_write(live->wake_fd, 1);
	}
	pthread_mutex_unlock(&live->counters_lock);
	return ret;
}

void live__detach(struct live *live, enum ring_kind kind)
{
	pthread_mutex_lock(&live->counters_lock);
	live__close(live, 1U << kind);
	pthread_mutex_unlock(&live->counters_lock);
	live->processor.lost_in_rings[kind] = live->processor.lost_ahead[kind] = 0;
	eventfd_write(live->wake_fd, 1);
}

void live__set_source(struct live *live, const struct live_source *source)
{
	pthread_mutex_lock(&live->lock);
	live->source = source ? *source : (struct live_source){};
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->wake_fd, 1);
}

void live__set_cmdlines(struct live *live, struct cmdlines *cmdlines, bool eager)
{
	live->cmdlines = cmdlines;
	live->eager = eager;
}

void live__set_tick(struct live *live, u64 ns)
{
	pthread_mutex_lock(&live->lock);
	live->tick_ns = ns;
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->wake_fd, 1);
}

static int live__spawn(struct live *live, void *(*fn)(void *), const char *name, struct error *err)
{
	if (thread__spawn(&live->threads[live->nr_threads], name, fn, live, err))
		return error__code(err);
	live->nr_threads++;
	return 0;
}

static int live__start_reader(struct live *live, struct error *err)
{
	const struct sched_param param = { .sched_priority = live->realtime };
	int ret = live__spawn(live, live__read, "xtop-reader", err);

	if (ret || !live->realtime)
		return ret;
	ret = pthread_setschedparam(live->threads[0], SCHED_FIFO, &param);
	if (!ret)
		return 0;
	error__set(err, -ret, "cannot take real-time priority %d: %s", live->realtime,
		   strerror(ret));
	return error__fix(err, "Run as root, raise ulimit -r, or leave -r out.");
}

static int live__start_processing(struct live *live, struct error *err)
{
	int ret;

	pthread_mutex_lock(&live->lock);
	ret = live__spawn(live, live__process, "xtop-process", err);
	live->processing = !ret;
	pthread_mutex_unlock(&live->lock);
	return ret;
}

static void live__enable(struct live *live, enum ring_kind kind)
{
	pthread_mutex_lock(&live->counters_lock);
	counters__enable(&live->counters, kind);
	pthread_mutex_unlock(&live->counters_lock);
}

/* Tracking begins before /proc is read, and sampling after, unless one event does both. */
static int live__start_in_order(struct live *live, struct pipeline *pipeline, struct error *err)
{
	enum ring_kind host = live->counters.tracking_host;
	u64 start_time = clock__now();

	live__enable(live, RING_TRACKING);
	live__enable(live, host);
	if (attachment__find_threads(&live->attachment, err) || live__start_reader(live, err) ||
	    live__synthesize(live, pipeline, err) || live__start_processing(live, err))
		return error__code(err);
	if (host == RING_TRACKING)
		start_time = clock__now();
	live__enable(live, RING_WAITS);
	live__enable(live, RING_SAMPLES);
	if (target__refuse_ended(live->target, err) || target__start(live->target, err))
		return error__code(err);

	pthread_mutex_lock(&live->lock);
	live->stats.start_time = start_time;
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->wake_fd, 1);
	return 0;
}

int live__start(struct live *live, struct pipeline *pipeline, struct error *err)
{
	struct error ignored;
	int ret;

	pthread_mutex_lock(&live->call_lock);
	ret = live__start_in_order(live, pipeline, err);
	pthread_mutex_unlock(&live->call_lock);
	if (ret)
		live__stop(live, &ignored);
	return ret;
}

int live__call(struct live *live, int (*fn)(void *arg), void *arg)
{
	struct live_call call;

	pthread_mutex_lock(&live->call_lock);
	pthread_mutex_lock(&live->lock);
	live->call = (struct live_call){ .state = CALL_ASKED, .fn = fn, .arg = arg };
	eventfd_write(live->wake_fd, 1);
	while (live->processing && live->call.state != CALL_DONE)
		pthread_cond_wait(&live->call_done, &live->lock);
	call = live->call;
	live->call.state = CALL_NONE;
	pthread_mutex_unlock(&live->lock);

	if (call.state != CALL_DONE)
		call.result = fn(arg);
	pthread_mutex_unlock(&live->call_lock);
	return call.result;
}

int live__ended_fd(const struct live *live)
{
	return live->ended_fd;
}

/* Makes the reader's next round its last. @failure may be NULL. */
static void live__end(struct live *live, const struct error *failure)
{
	pthread_mutex_lock(&live->lock);
	live->stopping = true;
	if (failure && !live->failure.code) {
		live->failure = *failure;
		live->failure.code = error__code(failure);
	}
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->wake_fd, 1);
}

void live__fail(struct live *live, const struct error *err)
{
	live__end(live, err);
	pthread_cond_signal(&live->round_ready);
	eventfd_write(live->ended_fd, 1);
}

int live__stop(struct live *live, struct error *err)
{
	live__end(live, NULL);
	while (live->nr_threads)
		pthread_join(live->threads[--live->nr_threads], NULL);
	workload__stop(&live->target->workload);
	if (!live->failure.code)
		return 0;
	*err = live->failure;
	return error__code(err);
}

struct live_stats live__stats(struct live *live)
{
	struct live_stats stats;

	pthread_mutex_lock(&live->lock);
	stats = live->stats;
	stats.queued_bytes = record_queue__size(live->filling) + live->taken_bytes;
	pthread_mutex_unlock(&live->lock);
	stats.time = max(stats.time, stats.start_time);
	return stats;
}
