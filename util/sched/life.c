// SPDX-License-Identifier: GPL-2.0
#include "util/sched/life.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/sched/doubt.h"

/* How long before a switch out a wake-up is taken to be the end of that wait. */
#define EARLY_WAKE_NS NSEC_PER_MSEC

/* Away from the CPUs in sight for longer than this, a thread may have run on another. */
#define BRIEF_ABSENCE_NS NSEC_PER_MSEC

static bool may_have_run_unseen(const struct sched_world *world, u64 absence)
{
	return world->blind_until || (world->coverage.some_cpus && absence > BRIEF_ABSENCE_NS);
}

static bool sees_switch_ins(const struct sched_world *world)
{
	return world->coverage.switch_records || sched_world__is_whole(world);
}

static bool sees_wakeups(const struct sched_world *world)
{
	return world->coverage.all_wakeups ||
	       (world->coverage.wakeups && sched_world__is_whole(world));
}

static __always_inline int life__tell(struct thread_life *life, struct sched_world *world,
				      struct thread_span *span)
{
	if (unlikely(life->facts.hearsay) && !sched_world__is_whole(world))
		span->flags = (span->flags & ~SPAN_LATENCY) | SPAN_HEARSAY;
	if (span->state == THREAD_RUNNING)
		world->cpu_time += span->end - span->start;
	return life->hidden ? 0 : world->observer.span(world->observer.context, &life->facts, span);
}

int thread_life__tell(struct thread_life *life, struct sched_world *world, struct thread_span *span)
{
	return life__tell(life, world, span);
}

/* Moves @open on to @time, and returns the span that it has covered. */
static __always_inline struct thread_span life__pass(const struct thread_life *life,
						     struct open_span *open,
						     enum thread_state state, u64 time)
{
	struct thread_span span = {
		.start = open->counted_until,
		.end = max(time, open->counted_until),
		.stack = open->stack,
		.cpu = life->cpu,
		.state = state,
		.flags = open->told || state == THREAD_RUNNING ? 0 : SPAN_COUNTS,
	};

	open->counted_until = span.end;
	open->told |= span.end > span.start;
	return span;
}

/* Ends the open span at @time. An empty one is told only for the sake of @flags or @waker. */
static __always_inline int life__end_span(struct thread_life *life, struct sched_world *world,
					  enum thread_state state, u64 time, unsigned int flags,
					  const struct thread_id *waker)
{
	struct thread_span span = life__pass(life, &life->open, state, time);

	if (span.end == span.start && !waker && !(flags & ~SPAN_BLURRED))
		return 0;
	if (state != THREAD_RUNNING && may_have_run_unseen(world, time - life->entered)) {
		span.state = THREAD_UNKNOWN;
	} else {
		span.flags |= flags;
		span.waker = state == THREAD_RUNNABLE && life->has_successor ? &life->successor :
									       waker;
		if (thread_state__is_blocked(state)) {
			span.detail = life->detail;
			span.futex = life->futex;
		}
	}
	if (span.state == THREAD_UNKNOWN)
		span.stack = SCHED_NO_STACK;
	if (span.state == THREAD_RUNNABLE)
		life->run_delay += span.end - span.start;
	if (unlikely(life->doubt))
		thread_life__mix(life, world, &span);
	if ((span.flags & SPAN_BLURRED) && world->coverage.settles) {
		if (!world->peeking)
			return array__push(&life->blurred, span);
		span.flags &= ~SPAN_BLURRED;
	}
	return life__tell(life, world, &span);
}

static __always_inline int life__count(struct thread_life *life, struct sched_world *world,
				       enum thread_state state, u64 time)
{
	return life__end_span(life, world, state, time, 0, NULL);
}

/* For a wait whose wake-up was not seen. */
static int life__count_blurred(struct thread_life *life, struct sched_world *world, u64 time)
{
	world->missed_wakeups |= !life->facts.hearsay && !sees_wakeups(world);
	return life__end_span(life, world, life->state, time, SPAN_BLURRED, NULL);
}

static int life__count_syscall(struct thread_life *life, struct sched_world *world, u64 time)
{
	struct thread_span span;

	if (!life->in_syscall || !world->coverage.syscall_exits ||
	    time <= life->syscall.counted_until)
		return 0;
	span = life__pass(life, &life->syscall, THREAD_SYSCALL, time);
	span.detail = life->syscall_id;
	return life__tell(life, world, &span);
}

int thread_life__leave_syscall(struct thread_life *life, struct sched_world *world, u64 time)
{
	int ret = life__count_syscall(life, world, time);

	life->saw_syscall = true;
	life->in_syscall = false;
	life->syscall_clue = CLUE_NONE;
	life->futex = 0;
	return ret;
}

void thread_life__enter(struct thread_life *life, enum thread_state state, u64 time)
{
	time = max(time, life->open.counted_until);
	life->state = state;
	life->detail = DETAIL_NONE;
	life->entered = life->last_seen_running = life->open.counted_until = time;
	life->open.told = life->just_left = life->has_successor = false;
	life->untouched = life->newborn = life->deducible = life->presumed = life->lost = false;
	if (state == THREAD_RUNNING || state == THREAD_UNKNOWN) {
		life->open.stack = SCHED_NO_STACK;
		life->early_wake_time = 0;
		life->stack_shed = false;
	}
}

static void life__set_reason(struct thread_life *life, struct wait_reason reason)
{
	life->state = reason.state;
	life->detail = reason.detail;
}

/* Ends a wait at @time. The stack stays for the wait for a CPU that follows. */
static int life__wake(struct thread_life *life, struct sched_world *world,
		      const struct thread_id *by, unsigned int wake, u64 time)
{
	int ret;

	if (life->state == THREAD_UNKNOWN)
		life->state = THREAD_OTHER;
	if (wake)
		life__set_reason(life,
				 wait_reason__end((struct wait_reason){ life->state, life->detail },
						  wake));
	/* The start of this wait would have given its reason. */
	if (unlikely(life->lost) && !life->detail)
		ret = life__count(life, world, THREAD_UNKNOWN, time);
	else
		ret = life__end_span(life, world, life->state, time, 0, by);
	thread_life__enter(life, THREAD_RUNNABLE, time);
	return ret;
}

static int life__waking(struct thread_life *life, struct sched_world *world,
			const struct sched_event *event)
{
	int ret = 0;

	if (thread_state__is_blocked(life->state) || life->deducible)
		return life__wake(life, world, &event->waker, event->clue, event->time);
	if (life->state == THREAD_RUNNING && !life->early_wake_time) {
		life->early_waker = event->waker;
		life->early_wake = event->clue;
	}
	if (life->state == THREAD_RUNNING)
		life->early_wake_time = event->time;
	if (life->state == THREAD_UNKNOWN) {
		ret = life__count(life, world, THREAD_UNKNOWN, event->time);
		thread_life__enter(life, THREAD_RUNNABLE, event->time);
	}
	return ret;
}

/* Counts what ends as the thread gets a CPU at @time. */
static int life__count_until_in(struct thread_life *life, struct sched_world *world, u64 time)
{
	if (thread_state__is_blocked(life->state)) {
		if (!life->early_wake_time)
			return life__count_blurred(life, world, time);
		if (life__wake(life, world, &life->early_waker, life->early_wake, life->entered))
			return -ENOMEM;
	}
	if (life->state == THREAD_RUNNABLE)
		return life__end_span(life, world, THREAD_RUNNABLE, time, SPAN_LATENCY, NULL);
	if (life->presumed || (life->deducible && sees_wakeups(world)))
		return life__count(life, world, THREAD_RUNNABLE, time);
	if (life->state == THREAD_RUNNING && thread_life__vanish(life, world))
		return -ENOMEM;
	return life__count(life, world, THREAD_UNKNOWN, time);
}

static int life__switch_in(struct thread_life *life, struct sched_world *world, s32 cpu, u64 time)
{
	int ret;

	/* A tracepoint and a switch record both tell of it. */
	if (life->state == THREAD_RUNNING && !life->presumed &&
	    (cpu == life->cpu || cpu < 0 || life->cpu < 0))
		return 0;
	ret = life__count_until_in(life, world, time);
	thread_life__enter(life, THREAD_RUNNING, time);
	life->cpu = cpu;
	return ret;
}

/* The thread is on a CPU at the time of @event, and has been for @ns. */
static int life__is_running(struct thread_life *life, struct sched_world *world,
			    const struct sched_event *event, u64 ns)
{
	u64 time = event->time;
	int ret = 0;

	if (life->deducible && sees_switch_ins(world) && !world->blind_until) {
		thread_life__enter(life, THREAD_RUNNING, life->open.counted_until);
	} else if (life->state != THREAD_RUNNING && ns) {
		ret = life__switch_in(life, world, event->cpu, time - min(ns, time));
	} else if (life->state != THREAD_RUNNING) {
		/* Inside one syscall, nearly all the time until its return is the wait. */
		if (thread_state__is_blocked(life->state) && event->kind == SCHED_SYSCALL_EXIT)
			ret = life__count_blurred(life, world, time);
		else
			ret = life__count(life, world, THREAD_UNKNOWN, time);
		thread_life__enter(life, THREAD_RUNNING, time);
	}
	life->presumed = life->untouched = false;
	life->last_seen_running = max(life->last_seen_running, time);
	if (event->cpu >= 0)
		life->cpu = event->cpu;
	return ret;
}

static int life__end(struct thread_life *life, struct sched_world *world,
		     const struct sched_event *event)
{
	life->exited = true;
	return life__is_running(life, world, event, 0) ?:
		       thread_life__advance(life, world, event->time);
}

/* For a thread that has just left its CPU with @clue in its stack. */
static __always_inline void life__find_reason(struct thread_life *life, unsigned int clue)
{
	if (life->left != SCHED_PREEMPTED && (clue || life->syscall_clue))
		life__set_reason(life, wait_reason__of_clues(clue, life->syscall_clue,
							     life->left == SCHED_UNINTERRUPTIBLE));
}

static void life__wait_at(struct thread_life *life, u64 stack)
{
	life->open.stack = stack;
	if (life->in_syscall || !life->saw_syscall)
		life->syscall.stack = life->syscall.stack ?: stack;
}

/* Other events have stacks too, which come while the thread runs. */
static void life__left(struct thread_life *life, const struct sched_event *event)
{
	if (!life->just_left || event->cpu != life->cpu)
		return;
	life->just_left = false;
	life__find_reason(life, event->clue);
	life__wait_at(life, event->stack);
}

static void life__yield_to(struct thread_life *life, const struct thread_id *next)
{
	life->has_successor = true;
	life->successor = (struct thread_id){ .pid = next->pid, .tid = next->tid };
	memcpy(life->successor.name, next->name, strnlen(next->name, THREAD_NAME_SIZE - 1));
}

static int life__switch_out(struct thread_life *life, struct sched_world *world,
			    const struct sched_event *event)
{
	if (life__is_running(life, world, event, 0) ||
	    life__end_span(life, world, THREAD_RUNNING, event->time, SPAN_COUNTS, NULL))
		return -ENOMEM;
	if (event->how == SCHED_DEAD)
		return life__end(life, world, event);
	if (event->time - min(life->early_wake_time, event->time) > EARLY_WAKE_NS)
		life->early_wake_time = 0;

	life->left = event->how;
	thread_life__enter(life, event->how == SCHED_PREEMPTED ? THREAD_RUNNABLE : THREAD_OTHER,
			   event->time);
	life__find_reason(life, event->clue ?: life->leaving_clue);
	life__wait_at(life, event->stack ?: life->leaving_stack);
	life->just_left = true;
	life->stack_shed = event->echo && world->level == SHED_STACKS;
	if (world->observer.wants_successors && event->has_successor)
		life__yield_to(life, &event->waker);
	life->leaving_stack = SCHED_NO_STACK;
	life->leaving_clue = CLUE_NONE;
	return 0;
}

static int life__enter_syscall(struct thread_life *life, struct sched_world *world,
			       const struct sched_event *event)
{
	/* raw_syscalls and syscalls both tell of it, and one may have no stack. */
	u64 stack = event->stack ?: life->in_syscall ? life->syscall.stack : SCHED_NO_STACK;

	if (event->stack || !life->in_syscall)
		life->syscall_id = event->syscall;
	life->in_syscall = life->saw_syscall = true;
	life->syscall_clue = event->clue;
	life->futex = event->futex;
	life->syscall =
		(struct open_span){ .counted_until = max(event->time, life->syscall.counted_until),
				    .stack = stack };
	return life__is_running(life, world, event, 0);
}

static int life__exit_syscall(struct thread_life *life, struct sched_world *world,
			      const struct sched_event *event)
{
	life->in_syscall |= !life->saw_syscall;
	return thread_life__leave_syscall(life, world, event->time) ?:
		       life__is_running(life, world, event, 0);
}

static void life__found(struct thread_life *life, const struct sched_event *event)
{
	bool blocked = event->how != SCHED_PREEMPTED;
	/* It was read after the last loss, and has done nothing since. */
	bool again = life->lost && blocked && life->entered < event->time;

	if (event->how == SCHED_UNTOLD || !(life->untouched || again))
		return;
	thread_life__enter(life, blocked ? THREAD_OTHER : THREAD_RUNNING, life->open.counted_until);
	life->left = event->how;
	life->syscall_clue = event->syscall_clue;
	life__find_reason(life, event->clue);
	life->presumed = !blocked;
	life->futex = event->futex;
	life->syscall.counted_until = life->open.counted_until;
	life->open.stack = event->stack;
	life->in_syscall = event->in_syscall;
	life->saw_syscall = true;
	life->syscall.stack = event->stack;
	life->syscall_id = event->syscall;
	life->run_delay = event->ns;
	life->has_run_delay = true;
}

int thread_life__event(struct thread_life *life, struct sched_world *world,
		       const struct sched_event *event)
{
	switch (event->kind) {
	case SCHED_SWITCH_OUT:
		return life__switch_out(life, world, event);
	case SCHED_SWITCH_IN:
		return life__switch_in(life, world, event->cpu, event->time);
	case SCHED_LEAVING:
		life->leaving_stack = event->stack;
		life->leaving_clue = event->clue;
		return 0;
	case SCHED_LEFT:
		life__left(life, event);
		return 0;
	case SCHED_WAKING:
		return life__waking(life, world, event);
	case SCHED_RAN:
		return life__is_running(life, world, event, event->ns);
	case SCHED_EXEC:
		/* Its record has a ring of its own, so it may come from a CPU that is out of sight. */
		return life__is_running(life, world, event, 0) ?:
			       world->blind_until	       ? thread_life__vanish(life, world) :
								 0;
	case SCHED_SYSCALL_ENTER:
		return life__enter_syscall(life, world, event);
	case SCHED_SYSCALL_EXIT:
		return life__exit_syscall(life, world, event);
	case SCHED_EXIT:
		return life__end(life, world, event);
	case SCHED_ESCAPE:
		if (life__is_running(life, world, event, 0) ||
		    life__count_syscall(life, world, event->time))
			return -ENOMEM;
		life->in_syscall = false;
		return thread_life__vanish(life, world);
	case SCHED_FOUND:
		life__found(life, event);
		return world->level ? thread_life__leave_syscall(life, world, 0) : 0;
	default:
		return 0;
	}
}

int thread_life__count_open(struct thread_life *life, struct sched_world *world, u64 time)
{
	bool blocked = thread_state__is_blocked(life->state);

	if (life__count_syscall(life, world, time))
		return -ENOMEM;
	/* A recording with gaps may tell of a thread once and never follow it. */
	if (life->facts.hearsay && world->saw_gap)
		return life__count(life, world, THREAD_UNKNOWN, time);
	if (blocked && sees_wakeups(world))
		return life__count(life, world, life->state, time);
	if (life->state != THREAD_RUNNING && !sees_switch_ins(world))
		return life__count(life, world, THREAD_UNKNOWN, time);
	return blocked ? life__count_blurred(life, world, time) :
			 life__count(life, world, life->state, time);
}

int thread_life__advance(struct thread_life *life, struct sched_world *world, u64 time)
{
	return life->doubted ? thread_life__estimate(life, world, time) :
			       thread_life__count_open(life, world, time);
}

int thread_life__lose(struct thread_life *life, struct sched_world *world, u64 from, u64 to)
{
	int ret = thread_life__advance(life, world, from) ?:
			  life__count(life, world, THREAD_UNKNOWN, to);

	thread_life__enter(life, THREAD_UNKNOWN, to);
	life->deducible = life->saw_syscall = life->lost = true;
	life->in_syscall = life->has_run_delay = false;
	life->syscall_clue = CLUE_NONE;
	life->futex = 0;
	return ret;
}

int thread_life__vanish(struct thread_life *life, struct sched_world *world)
{
	int ret = life__count(life, world, THREAD_RUNNING, life->last_seen_running);

	thread_life__enter(life, THREAD_UNKNOWN, life->last_seen_running);
	return ret;
}

/* Nothing tells which of the waits the @owed time belongs to, so each gets its share, at its end. */
static int life__share_out(struct thread_life *life, struct sched_world *world, u64 owed)
{
	u64 left = 0;

	array__for_each(span, &life->blurred)
		left += span->end - span->start;
	owed = min(owed, left);
	life->run_delay += owed;
	array__for_each(span, &life->blurred) {
		u64 ns = span->end - span->start, share = share__of(owed, ns, left);
		struct thread_span runnable = *span;

		owed -= share;
		left -= ns;
		runnable.start = span->end -= share;
		runnable.state = THREAD_RUNNABLE;
		runnable.flags = SPAN_COUNTS | (span->flags & SPAN_STACK_SHED);
		runnable.detail = DETAIL_NONE;
		span->flags &= ~SPAN_BLURRED;
		if (life__tell(life, world, span) || (share && life__tell(life, world, &runnable)))
			return -ENOMEM;
	}
	return 0;
}

int thread_life__settle(struct thread_life *life, struct sched_world *world, const u64 *run_delay)
{
	int ret = 0;

	if (run_delay && !life->has_run_delay) {
		life->run_delay = *run_delay;
		life->has_run_delay = true;
	}
	if (run_delay)
		ret = life__share_out(life, world, *run_delay - min(life->run_delay, *run_delay));
	for (size_t i = 0; !run_delay && !ret && i < life->blurred.nr; i++)
		ret = life__tell(life, world, &life->blurred.items[i]);
	life->blurred.nr = 0;
	return ret;
}
