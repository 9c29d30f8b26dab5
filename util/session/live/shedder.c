// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/shedder.h"

#include <linux/kernel.h>
#include <string.h>
#include <sys/eventfd.h>

#include "util/base/clock.h"
#include "util/session/live/governor.h"
#include "util/session/live/internal.h"
#include "util/session/live/poller.h"
#include "util/session/live/tracing-meter.h"

/* The first event of waits is for switches, and the others are for syscalls. */
#define SWITCH_MEMBER 1U
#define SYSCALL_MEMBERS (~SWITCH_MEMBER)
/* Opening the events of many threads takes long, so it waits for so many times as long. */
#define PAUSE_PER_OPENING 25
#define RETRY_NS (5 * NSEC_PER_SEC)
/* For a high cost that nobody has chosen. A short command's start does not count as one. */
#define WARNING_SHARE 0.1
#define WARNING_COST_NS (100 * NSEC_PER_MSEC)

struct shedder {
	struct shedder_parts parts;
	struct live *live;

	/* Under the lock of the live source. */
	struct governor governor;
	struct cost_model model;
	struct wait_costs costs; /* that the governor has yet to hear of */
	u64 cost_ns;		 /* in all */
	double paused_rate;	 /* of what was last switched off, in CPUs */

	/* The processing thread's own. */
	struct analysis analysis;
	struct tracing_meter meter;
	struct poller *poller;	/* or NULL */
	enum shed_level closed; /* how far the events are */
	bool wakeups_rest;
	u64 next_opening;
	bool has_warned;
};

static struct event_group *shedder__group(const struct shedder *shedder)
{
	return &shedder->live->counters.groups[RING_WAITS];
}

static u32 members_shed_at(enum shed_level level)
{
	return level == SHED_ALL ? ALL_MEMBERS : level ? SYSCALL_MEMBERS : 0;
}

void shedder__count(struct shedder *shedder, enum ring_kind kind, const struct record_queue *queue,
		    size_t offset)
{
	if (kind == RING_WAITS)
		cost_model__count_waits(&shedder->model, queue, offset, &shedder->costs);
	if (kind == RING_TRACKING || kind == shedder->live->counters.tracking_host)
		cost_model__count_births(&shedder->model, queue, offset, &shedder->costs);
}

/* Under the lock. */
static void shedder__count_inherited(struct shedder *shedder, enum shed_level level)
{
	const struct live *live = shedder->live;
	const struct event_group *group = shedder__group(shedder);
	const struct evsel *first = live->evlist->evsels.items[group->first];
	bool inherits = first->attr.inherit && first->format && level != SHED_ALL &&
			!(live->attachment.on_cpus & 1U << RING_WAITS);
	u32 nr_cpus = inherits ? live->rings.nr : 0;

	shedder->model.inherited =
		nr_cpus * ((first->copy_sizes ? NR_COPY_SIZES : 1) + (level ? 0 : group->nr - 1));
}

/* Under the lock. */
static int shedder__announce(struct shedder *shedder, enum shed_level level, u64 time,
			     struct record_queue *queue)
{
	struct shedding_record *record = record_queue__append(queue, sizeof(*record));

	if (!record)
		return -ENOMEM;
	*record = (struct shedding_record){
		.head = { { .type = XTOP_RECORD_SHEDDING, .size = sizeof(*record) }, time },
		.level = level,
	};
	governor__enter(&shedder->governor, level);
	shedder->live->shed_tick_ns = POLLER_TICK_NS;
	return 0;
}

int shedder__guard(struct shedder *shedder, struct record_queue *queue)
{
	struct governor *governor = &shedder->governor;
	struct live *live = shedder->live;
	u64 now = clock__now();
	enum shed_level level;

	shedder->cost_ns += wait_costs__sum(&shedder->costs);
	if (governor->level && governor__keeps_open(governor))
		shedder->cost_ns += COST_IDLE_SHARE * governor->rates[COST_SYSCALLS] *
				    (now - governor->now);
	governor__spend(governor, &shedder->costs, now);
	shedder->costs = (struct wait_costs){};
	level = governor->share > 0 ? governor__choose(governor) : SHED_NOTHING;
	if (level <= governor->level)
		return 0;
	/* That lock comes before the one that is held. */
	if (pthread_mutex_trylock(&live->counters_lock)) {
		live->shed_tick_ns = POLLER_TICK_NS;
		return 0;
	}
	counters__pause(&live->counters, RING_WAITS, members_shed_at(level));
	pthread_mutex_unlock(&live->counters_lock);
	if (level == SHED_ALL && shedder->parts.wakeups)
		wakeups__pause(shedder->parts.wakeups);
	shedder->paused_rate = governor__rate_at(governor, governor->level) -
			       governor__rate_at(governor, level);
	return shedder__announce(shedder, level, now, queue);
}

/* Under the lock. */
static void shedder__charge_idle(struct shedder *shedder, double rate, u64 since)
{
	double ns = COST_IDLE_SHARE * rate * (clock__now() - since);

	shedder->cost_ns += ns;
	if (shedder->governor.level == SHED_ALL)
		governor__charge(&shedder->governor, ns);
}

/* Closes what the reader has switched off for @level. */
static void shedder__close(struct shedder *shedder, enum shed_level level)
{
	struct live *live = shedder->live;
	u64 begun = clock__now();

	pthread_mutex_lock(&live->counters_lock);
	counters__close_members(&live->counters, RING_WAITS, members_shed_at(level));
	pthread_mutex_unlock(&live->counters_lock);
	shedder->closed = level;

	pthread_mutex_lock(&live->lock);
	shedder__count_inherited(shedder, level);
	shedder__charge_idle(shedder, shedder->paused_rate, begun);
	shedder->governor.has_clones = false;
	pthread_mutex_unlock(&live->lock);
}

static int shedder__rest_wakeups(struct shedder *shedder, struct error *err)
{
	if (!shedder->parts.wakeups || shedder->wakeups_rest)
		return 0;
	shedder->wakeups_rest = true;
	return wakeups__rest(shedder->parts.wakeups, err);
}

/*
 * The tasks that the target has by now. They are taken from the threads that are watched: a
 * child may have lost its parent, and an id that the user gave may have passed to a stranger.
 */
static int shedder__find_target(const struct shedder *shedder, struct target *now)
{
	const struct target *target = shedder->live->target;
	struct thread_times *times = shedder->parts.feed->times;
	bool inherits = shedder->live->counters.tracking.attr.inherit;
	bool by_process = inherits && target->kind != TARGET_THREADS;
	struct tid_list ids = {};
	int ret;

	*now = (struct target){ .kind = target->kind,
				.cpus = target->cpus,
				.spared = target->spared,
				.uid = target->uid,
				.cgroup_fd = target->cgroup_fd };
	memcpy(now->description, target->description, sizeof(now->description));
	if (!target__has_tasks(target) || target->kind == TARGET_USER)
		return 0;
	now->kind = by_process ? TARGET_PROCESSES : TARGET_THREADS;
	now->tree = by_process;
	ret = thread_times__list_ids(times, by_process, &ids);
	now->ids = (struct pid_list){ ids.items, ids.nr, ids.cap };
	return ret;
}

/* Opens the events that @level has and that are closed, but leaves them off. */
static int shedder__attach(struct shedder *shedder, enum shed_level level,
			   const struct target *target, struct error *err)
{
	struct live *live = shedder->live;
	struct event_group *group = shedder__group(shedder);
	u32 open = ~members_shed_at(shedder->closed);
	int ret;

	if (level >= shedder->closed)
		return 0;
	pthread_mutex_lock(&live->counters_lock);
	if (!open)
		live->evlist->evsels.items[group->first]->attr.sample_period =
			level == SHED_STACKS ? SHED_STACKS_PERIOD : 1;
	group->left_out = members_shed_at(level) | open;
	ret = attachment__add(&live->attachment, 1U << RING_WAITS,
			      live->attachment.on_cpus & 1U << RING_WAITS, target, err);
	group->left_out = members_shed_at(level);
	if (ret)
		counters__close_members(&live->counters, RING_WAITS, ~open);
	else
		shedder->closed = level;
	pthread_mutex_unlock(&live->counters_lock);
	return ret;
}

/* Unless the run has ended, or the reader has shed more than @from since @begun. */
static int shedder__switch_on(struct shedder *shedder, enum shed_level from, enum shed_level level,
			      u64 begun)
{
	struct live *live = shedder->live;
	bool goes_on;
	int ret = 0;

	pthread_mutex_lock(&live->counters_lock);
	goes_on = !live->counters.stopped &&
		  shedder__group(shedder)->paused == members_shed_at(from);
	if (goes_on)
		counters__resume(&live->counters, RING_WAITS, members_shed_at(level));

	pthread_mutex_lock(&live->lock);
	shedder__count_inherited(shedder, shedder->closed);
	shedder__charge_idle(shedder, shedder->paused_rate, begun);
	if (goes_on)
		ret = shedder__announce(shedder, level, clock__now(), live->filling);
	pthread_mutex_unlock(&live->lock);
	pthread_mutex_unlock(&live->counters_lock);
	return ret;
}

static int shedder__open(struct shedder *shedder, enum shed_level from, enum shed_level level,
			 struct error *err)
{
	struct wakeups *wakeups = shedder->wakeups_rest ? shedder->parts.wakeups : NULL;
	u64 begun = clock__now(), cpu_time = clock__read(CLOCK_THREAD_CPUTIME_ID);
	struct error refusal;
	struct target now;
	int ret = shedder__find_target(shedder, &now);

	ret = ret ?: shedder__attach(shedder, level, &now, &refusal);
	if (!ret && wakeups)
		ret = wakeups__resume(wakeups, &now, &refusal);
	shedder->wakeups_rest = false;
	array__exit(&now.ids);
	cpu_time = clock__read(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
	shedder->next_opening = begun + (ret ? RETRY_NS : PAUSE_PER_OPENING * cpu_time);
	if (ret == -ENOMEM || (!ret && shedder__switch_on(shedder, from, level, begun)))
		return error__nomem(err);
	if (!ret)
		return 0;
	/* The run goes on as it is, and its coverage says so. The next round tidies up. */
	notes__add(shedder->live->notes,
		   "what was left out to keep within --overhead could not be traced again: %s. %s",
		   refusal.cause, refusal.fix);
	if (wakeups)
		wakeups__pause(wakeups);
	return 0;
}

static void shedder__warn(struct shedder *shedder)
{
	const struct health *health = shedder->meter.health;

	if (shedder->has_warned || shedder->parts.overhead.chosen ||
	    shedder->parts.overhead.share > 0 || health->tracing[TRACING_COST] < WARNING_COST_NS ||
	    health__overhead(health) <= WARNING_SHARE)
		return;
	shedder->has_warned = true;
	notes__add(
		shedder->live->notes,
		"tracing waits slows the target: it adds about %.0f%% to its CPU time. --overhead 5 bounds that, and --overhead none accepts it",
		100 * health__overhead(health));
}

static void shedder__set_tick(struct shedder *shedder)
{
	struct live *live = shedder->live;
	u64 tick = 0;

	pthread_mutex_lock(&live->lock);
	if (shedder->governor.level >= SHED_STACKS ||
	    shedder->governor.level != shedder->meter.level || poller__is_busy(shedder->poller))
		tick = POLLER_TICK_NS;
	if (tick > live->shed_tick_ns)
		eventfd_write(live->wake_fd, 1);
	live->shed_tick_ns = tick;
	pthread_mutex_unlock(&live->lock);
}

static int shedder__advance(struct analysis *analysis, u64 time, struct error *err)
{
	struct shedder *shedder = container_of(analysis, struct shedder, analysis);
	struct live *live = shedder->live;
	enum shed_level level, wanted;
	bool has_ended, keeps_open;
	u64 cost_ns;

	pthread_mutex_lock(&live->lock);
	shedder->governor.busy_cpus = shedder->meter.busy_cpus;
	level = shedder->governor.level;
	wanted = governor__choose(&shedder->governor);
	keeps_open = governor__keeps_open(&shedder->governor) && shedder->closed != SHED_STACKS;
	cost_ns = shedder->cost_ns;
	has_ended = live->stopping || live->stats.end;
	pthread_mutex_unlock(&live->lock);

	tracing_meter__advance(&shedder->meter, time, cost_ns);
	shedder__warn(shedder);
	if (has_ended || shedder->parts.overhead.share <= 0)
		return 0;
	shedder__set_tick(shedder);
	if (level > shedder->closed && !keeps_open)
		shedder__close(shedder, level);
	if (level == SHED_ALL && shedder__rest_wakeups(shedder, err))
		return error__code(err);
	/* The threads must all be known, as of about now. */
	if (wanted < level && level == shedder->meter.level && time >= shedder->next_opening &&
	    thread_times__coverage(shedder->parts.feed->times)->all_known)
		return shedder__open(shedder, level, wanted, err);
	return 0;
}

static int shedder__event(struct analysis *analysis, const union perf_event *record,
			  const struct perf_sample *sample, struct error *err __maybe_unused)
{
	struct shedder *shedder = container_of(analysis, struct shedder, analysis);

	if (unlikely(record->header.type == XTOP_RECORD_SHEDDING))
		tracing_meter__enter(&shedder->meter,
				     thread_times__level(shedder->parts.feed->times), sample->time);
	return 0;
}

static void shedder__choose_levels(struct shedder *shedder)
{
	const struct shedder_parts *parts = &shedder->parts;
	const struct sched_decoder *decoder = &parts->feed->decoder;
	bool has_syscalls = sched_decoder__has(decoder, SCHED_TP_SYSCALL_ENTER);
	bool only_syscalls = parts->waits->stacks == 1U << THREAD_SYSCALL;

	shedder->governor = (struct governor){
		.share = parts->overhead.share,
		.sheds_syscalls = has_syscalls && !only_syscalls,
		.sheds_stacks = sched_decoder__has(decoder, SCHED_TP_SWITCH) && !only_syscalls,
		.sheds_all = shedder->live->counters.tracking_host != RING_WAITS,
	};
	shedder->model =
		(struct cost_model){ .scale = cost_model__measure(),
				     .syscalls = has_syscalls,
				     .wakeups = parts->wakeups,
				     .samples = shedder->live->counters.groups[RING_SAMPLES].nr };
	shedder->meter = (struct tracing_meter){ .health = &parts->pipeline->health,
						 .times = parts->feed->times,
						 .wants_syscalls = has_syscalls,
						 .wants_stacks = parts->feed->has_switch_stacks };
	if (parts->overhead.share > 0 && !shedder->governor.sheds_all)
		notes__add(
			shedder->live->notes,
			"with so many threads only syscalls can be left out, so --overhead may not hold; raise ulimit -n");
}

struct shedder *shedder__new(const struct shedder_parts *parts)
{
	struct shedder *shedder = calloc(1, sizeof(*shedder));
	struct thread_times *times = parts->feed->times;
	bool sheds = parts->overhead.share > 0;
	bool polls = sheds && !thread_times__coverage(times)->some_cpus;

	if (!shedder)
		return NULL;
	shedder->parts = *parts;
	shedder->live = parts->live;
	shedder->poller = polls ? poller__new(parts->pipeline, parts->feed) : NULL;
	if ((polls && !shedder->poller) || (sheds && thread_times__allow_shedding(times))) {
		poller__delete(shedder->poller);
		free(shedder);
		return NULL;
	}
	shedder__choose_levels(shedder);
	shedder->analysis = (struct analysis){ .event = shedder__event,
					       .advance = shedder__advance };
	pipeline__add(parts->pipeline, &shedder->analysis);

	pthread_mutex_lock(&shedder->live->lock);
	shedder__count_inherited(shedder, SHED_NOTHING);
	shedder->live->shedder = shedder;
	pthread_mutex_unlock(&shedder->live->lock);
	return shedder;
}

void shedder__delete(struct shedder *shedder)
{
	if (!shedder)
		return;
	pthread_mutex_lock(&shedder->live->lock);
	shedder->live->shedder = NULL;
	shedder->live->shed_tick_ns = 0;
	pthread_mutex_unlock(&shedder->live->lock);
	pipeline__remove(shedder->parts.pipeline, &shedder->analysis);
	poller__delete(shedder->poller);
	free(shedder);
}
