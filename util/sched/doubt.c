// SPDX-License-Identifier: GPL-2.0
#include "util/sched/doubt.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>

#include "util/base/hash.h"

/* A wait of this age is taken to last, and is worth a look at its stack. */
#define LONG_WAIT_NS (10 * NSEC_PER_MSEC)
#define OWED_MAX_NS (200 * NSEC_PER_MSEC)

static struct namesake *life__namesake(const struct thread_life *life,
				       const struct sched_world *world)
{
	return &world->namesakes[hash__bytes(life->facts.id.name, THREAD_NAME_SIZE) % NR_NAMESAKES];
}

static bool life__is_namesake(const struct thread_life *life, const struct namesake *namesake)
{
	return !memcmp(namesake->name, life->facts.id.name, THREAD_NAME_SIZE);
}

void thread_life__bequeath(const struct thread_life *life, struct sched_world *world)
{
	struct namesake *namesake = life__namesake(life, world);

	if (life->doubt->mix.ns <= 0)
		return;
	if (!life__is_namesake(life, namesake)) {
		*namesake = (struct namesake){};
		memcpy(namesake->name, life->facts.id.name, THREAD_NAME_SIZE);
	}
	mix__merge(&namesake->mix, &life->doubt->mix);
}

static const struct mix *life__mix(const struct thread_life *life, const struct sched_world *world)
{
	static const struct mix empty;
	const struct namesake *namesake = life__namesake(life, world);

	/* What it does on the other CPUs is not in its mix. */
	if (world->coverage.some_cpus)
		return &empty;
	return life->doubt->mix.ns <= 0 && life__is_namesake(life, namesake) ? &namesake->mix :
									       &life->doubt->mix;
}

void thread_life__mix(struct thread_life *life, const struct sched_world *world,
		      struct thread_span *span)
{
	const struct mix_place *lent;

	if (!life->stack_shed || span->state == THREAD_UNKNOWN) {
		if (!world->peeking)
			mix__add(&life->doubt->mix, span);
		return;
	}
	span->flags |= SPAN_STACK_SHED;
	lent = span->stack || world->peeking ? NULL : mix__lend(&life->doubt->mix, span);
	if (!lent)
		return;
	span->stack = life->open.stack = lent->stack;
	span->state = lent->state;
	span->detail = lent->detail;
}

void thread_life__doubt(struct thread_life *life, u64 time)
{
	struct doubt *doubt = life->doubt;

	if (life->doubted)
		return;
	life->doubted = true;
	/* Its first reading may come after the gap has begun, and must then reach back to the start. */
	doubt->sure_until = max(life->untouched ? 0 : time, life->open.counted_until);
	doubt->owed_running = doubt->owed_runnable = 0;
	doubt->hint = (struct shed_hint){};
	if (life->newborn && life->entered >= time)
		doubt->counted_at = life->entered;
	else if (!thread_state__is_blocked(life->state) || life->entered > doubt->counted_at)
		doubt->counted_at = 0;
}

static void life__hint_own_wait(const struct thread_life *life, struct shed_hint *hint)
{
	if (thread_state__is_blocked(life->state) && !life->stack_shed)
		hint->waits[hint->nr_waits++] = (struct mix_place){ life->open.stack, life->state,
								    life->detail };
}

static bool life__waits_long(const struct thread_life *life, u64 time)
{
	return thread_state__is_blocked(life->state) && time >= life->entered + LONG_WAIT_NS;
}

static int life__estimate(struct thread_life *life, struct sched_world *world,
			  const struct shed_hint *hint, u64 time)
{
	struct thread_span pieces[MIX_PIECES_MAX],
		shed = { .cpu = -1, .state = THREAD_UNKNOWN, .flags = SPAN_SHED };
	unsigned int nr = 0;

	if (life->doubt->sure_until > life->open.counted_until &&
	    thread_life__count_open(life, world, life->doubt->sure_until))
		return -ENOMEM;
	shed.flags |= hint->is_awake ? SPAN_AWAKE : 0;
	shed.start = life->open.counted_until;
	shed.end = life->open.counted_until = max(time, shed.start);
	if (shed.end > shed.start)
		nr = mix__estimate(life__mix(life, world), hint, &shed, pieces);
	for (unsigned int i = 0; i < nr; i++)
		if (thread_life__tell(life, world, &pieces[i]))
			return -ENOMEM;
	thread_life__enter(life, THREAD_UNKNOWN, time);
	life->leaving_stack = SCHED_NO_STACK;
	life->leaving_clue = CLUE_NONE;
	life->has_run_delay = false;
	life->cpu = -1;
	return 0;
}

int thread_life__estimate(struct thread_life *life, struct sched_world *world, u64 time)
{
	struct shed_hint hint = life->doubt->hint;

	if (life__waits_long(life, life->doubt->sure_until))
		hint = (struct shed_hint){};
	if (life->doubt->hint.nr_waits || life__waits_long(life, life->doubt->sure_until)) {
		hint.nr_waits = 0;
		life__hint_own_wait(life, &hint);
	}
	return life__estimate(life, world, &hint, time);
}

/* Takes what fits into @ns out of @owed, once that has grown by @more. */
static u64 pay(u64 *owed, u64 more, u64 ns)
{
	u64 paid = min(*owed + more, ns);

	*owed = min_t(u64, *owed + more - paid, OWED_MAX_NS);
	return paid;
}

static bool doubt__follows(const struct doubt *doubt, const struct sched_reading *reading)
{
	const struct sched_counts *now = &reading->counts;

	return reading->has_counts && doubt->counted_at && now->turns >= doubt->counts.turns &&
	       now->running >= doubt->counts.running && now->runnable >= doubt->counts.runnable;
}

static bool reading__has_wait(const struct sched_reading *reading)
{
	return reading->found && reading->found->how != SCHED_PREEMPTED;
}

static struct mix_place reading__wait(const struct sched_reading *reading)
{
	const struct sched_event *found = reading->found;
	struct wait_reason reason = { .state = THREAD_OTHER };

	if (found->clue || found->syscall_clue)
		reason = wait_reason__of_clues(found->clue, found->syscall_clue,
					       found->how == SCHED_UNINTERRUPTIBLE);
	return (struct mix_place){ found->stack, reason.state, reason.detail };
}

static struct shed_hint life__hint(struct thread_life *life, const struct sched_world *world,
				   const struct sched_reading *reading)
{
	struct doubt *doubt = life->doubt;
	const struct sched_counts *now = &reading->counts, *then = &doubt->counts;
	u64 ns = reading->time - doubt->sure_until, running;
	struct shed_hint hint = { .has_shares = doubt__follows(doubt, reading) };
	bool is_slow = life__waits_long(life, doubt->sure_until) || life__mix(life, world)->ns <= 0;

	if (hint.has_shares) {
		running = pay(&doubt->owed_running, now->running - then->running, ns);
		hint.running = (double)running / ns;
		hint.runnable = (double)pay(&doubt->owed_runnable, now->runnable - then->runnable,
					    ns - running) /
				ns;
		hint.waits_per_ns = (double)(now->turns - then->turns) / ns;
		hint.is_awake = reading->has_not_blocked;
		is_slow = !hint.is_awake && sched_counts__are_slow(then, now, ns);
	}
	if (is_slow)
		life__hint_own_wait(life, &hint);
	if (is_slow && reading__has_wait(reading))
		hint.waits[hint.nr_waits++] = reading__wait(reading);
	return hint;
}

/* Gives the open wait what @reading has found of it. */
static void life__take_wait(struct thread_life *life, const struct sched_reading *reading)
{
	const struct mix_place wait = reading__wait(reading);

	life->state = wait.state;
	life->detail = wait.detail;
	life->open.stack = wait.stack;
	life->stack_shed = false;
}

static bool life__has_not_run(const struct thread_life *life, const struct sched_reading *reading)
{
	return thread_state__is_blocked(life->state) && reading->has_not_run;
}

int thread_life__read(struct thread_life *life, struct sched_world *world,
		      const struct sched_reading *reading)
{
	bool is_traced = world->level != SHED_ALL && reading->time >= world->gap_end;
	struct doubt *doubt = life->doubt;
	bool is_same = life->doubted ? life__has_not_run(life, reading) :
				       is_traced && thread_state__is_blocked(life->state) &&
					       life->entered < reading->time;

	if (is_same && life->stack_shed && reading__has_wait(reading))
		life__take_wait(life, reading);
	if (!life->doubted || reading->time <= doubt->sure_until)
		return 0;
	if (!is_same) {
		struct shed_hint hint = life__hint(life, world, reading);

		if (life__estimate(life, world, &hint, reading->time))
			return -ENOMEM;
		/* Only whether there were any counts from here on, as stacks do not keep. */
		memset(hint.waits, 0, sizeof(hint.waits));
		hint.is_awake = false;
		doubt->hint = hint;
		if (reading__has_wait(reading)) {
			life__take_wait(life, reading);
			/* It is among those that the estimate has counted. */
			life->open.told = hint.has_shares;
		} else if (is_traced && reading->found) {
			life->state = THREAD_RUNNING;
			life->presumed = true;
		}
	}
	doubt->counts = reading->counts;
	doubt->counted_at = reading->has_counts ? reading->time : 0;
	doubt->sure_until = reading->time;
	life->doubted = !is_traced || life->state == THREAD_UNKNOWN;
	return 0;
}

bool thread_life__asks(const struct thread_life *life, u64 now, struct sched_query *query)
{
	*query = (struct sched_query){
		.tid = life->facts.id.tid,
		.counts = life->doubt->counts,
		.counted_at = life->doubted && life->doubt->counted_at ? life->doubt->sure_until :
									 0,
		.has_wait = thread_state__is_blocked(life->state) && !life->stack_shed,
	};
	return life->doubted || (life->stack_shed && life__waits_long(life, now));
}
