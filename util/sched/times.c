// SPDX-License-Identifier: GPL-2.0
/* Which threads there are, and which of them has each CPU. What each does is in life.c. */
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>

#include "util/sched/doubt.h"
#include "util/sched/times-internal.h"

#define IDLE 0
/* A thread goes on for a while after the record of its exit. */
#define LAST_STEPS_NS NSEC_PER_SEC

struct thread_times *thread_times__new(const struct thread_observer *observer, u64 last_key)
{
	struct thread_times *times = calloc(1, sizeof(*times));

	if (!times)
		return NULL;
	times->world.observer = *observer;
	times->last_key = last_key;
	INIT_LIST_HEAD(&times->in_sight);
	for (int cpu = 0; cpu < SCHED_CPUS_MAX; cpu++)
		times->cpus[cpu].current = SCHED_NOBODY;
	return times;
}

static void life__delete(struct thread_life *life)
{
	array__exit(&life->blurred);
	free(life->doubt);
	free(life);
}

void thread_times__delete(struct thread_times *times)
{
	if (!times)
		return;
	idmap__for_each(slot, &times->lives)
		life__delete(slot->value);
	idmap__exit(&times->lives);
	free(times->world.namesakes);
	free(times);
}

struct sched_coverage *thread_times__coverage(struct thread_times *times)
{
	return &times->world.coverage;
}

void thread_times__begin(struct thread_times *times, u64 time)
{
	if (times->begun)
		return;
	times->begun = true;
	times->start = times->now = time;
	idmap__for_each(slot, &times->lives) {
		struct thread_life *life = slot->value;

		life->entered = life->open.counted_until = life->syscall.counted_until = time;
		life->facts.born = time;
	}
}

bool thread_times__has_begun(const struct thread_times *times)
{
	return times->begun;
}

static __always_inline struct thread_life *times__find(struct thread_times *times, s32 tid)
{
	struct thread_life **recent = &times->recent[(u32)tid % RECENT_LIVES];

	if (tid <= IDLE)
		return NULL;
	if (unlikely(!*recent || (*recent)->facts.id.tid != tid))
		*recent = idmap__get(&times->lives, tid);
	return *recent;
}

void thread_times__identify(struct thread_times *times, struct thread_id *thread)
{
	const struct thread_life *life = times__find(times, thread->tid);

	if (life && life->facts.id.name[0])
		memcpy(thread->name, life->facts.id.name, THREAD_NAME_SIZE);
	if (life && thread->pid < 0)
		thread->pid = life->facts.id.pid;
}

u64 thread_times__key(struct thread_times *times, s32 tid)
{
	const struct thread_life *life = times__find(times, tid);

	return life ? life->facts.key : 0;
}

static struct grave *times__grave(struct thread_times *times, s32 tid)
{
	return &times->graves[(u32)tid % GRAVES];
}

static noinline struct thread_life *times__add_life(struct thread_times *times,
						    const struct sched_event *event)
{
	const struct thread_observer *observer = &times->world.observer;
	bool born = event->kind == SCHED_FORK;
	bool from_start = !born && event->kind != SCHED_EXEC && !times->world.coverage.all_known &&
			  times__grave(times, event->thread.tid)->tid != event->thread.tid;
	struct thread_life *life = calloc(1, sizeof(*life));

	if (!life)
		return NULL;
	life->doubt = times->world.namesakes ? calloc(1, sizeof(*life->doubt)) : NULL;
	if ((times->world.namesakes && !life->doubt) ||
	    idmap__set(&times->lives, event->thread.tid, life)) {
		life__delete(life);
		return NULL;
	}
	list_add(&life->in_sight, &times->in_sight);
	life->facts.key = ++times->last_key;
	life->facts.id.pid = event->thread.pid;
	life->facts.id.tid = event->thread.tid;
	life->cpu = -1;
	life->hidden = observer->shows && !observer->shows(observer->context, event->thread.tid);
	if (observer->identify)
		observer->identify(observer->context, &life->facts.id);

	thread_life__enter(life, born ? THREAD_RUNNABLE : THREAD_UNKNOWN,
			   from_start ? times->start : times->now);
	life->newborn = life->has_run_delay = born;
	life->untouched = life->deducible = from_start;
	life->saw_syscall = !from_start || times->has_shed;
	life->syscall = life->open;
	life->facts.born = life->entered;
	life->facts.creator = born ? event->waker.tid : 0;
	life->facts.hearsay = event->hearsay;
	if (from_start && times->last_loss &&
	    thread_life__lose(life, &times->world, 0, times->last_loss))
		return NULL;
	if (times->world.level == SHED_ALL)
		thread_life__doubt(life, times->world.gap_start);
	return life;
}

static int times__bury(struct thread_times *times, struct thread_life *life, u64 quiet_until)
{
	s32 tid = life->facts.id.tid;
	const struct thread_observer *observer = &times->world.observer;
	int ret = thread_life__settle(life, &times->world, NULL);

	if (life->doubt)
		thread_life__bequeath(life, &times->world);
	life->facts.died = life->open.counted_until;
	life->facts.version++;
	if (!ret && observer->died && !life->hidden)
		ret = observer->died(observer->context, &life->facts);
	*times__grave(times, tid) = (struct grave){ .tid = tid, .quiet_until = quiet_until };
	times->recent[(u32)tid % RECENT_LIVES] = NULL;
	idmap__remove(&times->lives, tid);
	list_del(&life->in_sight);
	life__delete(life);
	return ret;
}

static struct sched_cpu *times__cpu(struct thread_times *times, s32 cpu)
{
	return cpu >= 0 && cpu < SCHED_CPUS_MAX ? &times->cpus[cpu] : NULL;
}

static int times__lose(struct thread_times *times, const struct sched_event *event)
{
	struct sched_cpu *cpu = times__cpu(times, event->cpu);
	struct thread_life *life, *next;

	times->last_loss = times->now;
	list_for_each_entry_safe(life, next, &times->in_sight, in_sight) {
		if (life->doubted)
			continue;
		/* What runs on another CPU cannot have left it unseen. */
		if (cpu && life->state == THREAD_RUNNING && life->cpu >= 0 &&
		    life->cpu != event->cpu)
			continue;
		if (thread_life__lose(life, &times->world, cpu ? cpu->last_event : 0, times->now))
			return -ENOMEM;
		list_del_init(&life->in_sight);
	}
	if (cpu)
		cpu->current = SCHED_NOBODY;
	return 0;
}

static int times__go_blind(struct thread_times *times, const struct sched_event *event)
{
	struct sched_cpu *cpu = times__cpu(times, event->cpu);
	int ret = times__lose(times, event);

	if (cpu)
		cpu->blind_until = event->time + event->ns;
	times->world.blind_until = max(times->world.blind_until, event->time + event->ns);
	return ret;
}

/* Whoever runs has been seen to start on a CPU in sight. The others may have done anything. */
static noinline int times__see_again(struct thread_times *times)
{
	u64 until = times->world.blind_until;
	struct thread_life *life, *next;

	times->last_loss = until;
	list_for_each_entry_safe(life, next, &times->in_sight, in_sight) {
		if (life->state == THREAD_RUNNING || life->doubted)
			continue;
		if (thread_life__lose(life, &times->world, 0, until))
			return -ENOMEM;
		list_del_init(&life->in_sight);
	}
	times->world.blind_until = 0;
	return 0;
}

noinline int times__regain(struct thread_times *times, struct thread_life *life)
{
	list_add(&life->in_sight, &times->in_sight);
	return thread_life__lose(life, &times->world, 0, times->last_loss);
}

int times__pass(struct thread_times *times, u64 time)
{
	times->now = max(times->now, time);
	if (unlikely(times->world.blind_until) && times->now > times->world.blind_until)
		return times__see_again(times);
	return 0;
}

/* Follows a CPU through a switch. @life is the event's, and may be NULL. */
static int times__hand_over(struct thread_times *times, struct thread_life *life,
			    const struct sched_event *event)
{
	struct sched_cpu *cpu = times__cpu(times, event->cpu);
	bool in = event->kind == SCHED_SWITCH_IN;
	s32 tid = event->thread.tid, holder;
	struct thread_life *other;

	if (!cpu || event->time < cpu->last_event)
		return 0;
	holder = cpu->current;
	cpu->current = in ? tid : SCHED_NOBODY;
	if (!in) {
		cpu->was_idle = tid == IDLE;
		times->world.saw_idle |= tid == IDLE;
	}
	/* Nothing waits long for a CPU that is idle, so a wake-up must be missing. */
	if (life && in && cpu->was_idle)
		life->deducible = false;
	if (holder == SCHED_NOBODY || holder == tid)
		return 0;

	times->world.saw_gap = true;
	if (life && !in)
		life->deducible = false;
	other = times__find(times, holder);
	if (other && other->state == THREAD_RUNNING && other->cpu == event->cpu && !other->doubted)
		return thread_life__vanish(other, &times->world);
	return 0;
}

/* Whether @event brings a thread that is not known into being. */
static bool times__admits(struct thread_times *times, const struct sched_event *event)
{
	const struct grave *grave = times__grave(times, event->thread.tid);

	if (event->thread.tid <= IDLE || event->kind == SCHED_RENAME || event->kind == SCHED_EXIT ||
	    event->echo || (event->hearsay && times->world.coverage.scope == SCHED_SCOPE_TASKS))
		return false;
	if (event->kind == SCHED_FORK || event->kind == SCHED_EXEC ||
	    grave->tid != event->thread.tid)
		return true;
	return event->kind != SCHED_FOUND && event->time >= grave->quiet_until;
}

/* Whether @event tells nothing that sched_switch does not. */
static bool times__is_echo(const struct thread_times *times, const struct thread_life *life,
			   const struct sched_event *event)
{
	if (!event->echo)
		return false;
	if (event->kind == SCHED_EXIT)
		return sched_world__is_whole(&times->world) && times->world.level < SHED_STACKS;
	return !life || (life->state != THREAD_RUNNING && !life->doubted);
}

/* The records of tasks are never shed, and nor is what /proc tells. */
static bool comes_in_gap(const struct sched_event *event)
{
	return event->kind == SCHED_FORK || event->kind == SCHED_EXEC ||
	       event->kind == SCHED_EXIT || event->kind == SCHED_ESCAPE ||
	       event->kind == SCHED_RENAME || event->kind == SCHED_FOUND;
}

/* Events take a while to stop and to start, and only some threads have them meanwhile. */
static bool times__sheds(const struct thread_times *times, const struct sched_event *event)
{
	if (times->world.level == SHED_ALL)
		return !comes_in_gap(event);
	return event->kind == SCHED_SYSCALL_ENTER || event->kind == SCHED_SYSCALL_EXIT;
}

static __always_inline void life__learn(struct thread_life *life, const struct sched_event *event)
{
	struct thread_facts *facts = &life->facts;
	const char *name = event->thread.name;

	if (event->thread.pid > 0 && facts->id.pid != event->thread.pid) {
		facts->id.pid = event->thread.pid;
		facts->version++;
	}
	if (name[0] && memcmp(facts->id.name, name, THREAD_NAME_SIZE) &&
	    strncmp(facts->id.name, name, THREAD_NAME_SIZE - 1)) {
		memset(facts->id.name, 0, THREAD_NAME_SIZE);
		memcpy(facts->id.name, name, strnlen(name, THREAD_NAME_SIZE - 1));
		facts->version++;
	}
	if (unlikely(facts->hearsay) && !event->hearsay && event->kind != SCHED_RENAME) {
		facts->hearsay = false;
		facts->version++;
	}
}

static __always_inline int times__apply(struct thread_times *times, struct thread_life *life,
					const struct sched_event *event)
{
	life__learn(life, event);
	if (unlikely(life->doubted)) {
		if (comes_in_gap(event) && event->kind != SCHED_EXIT && event->kind != SCHED_ESCAPE)
			return 0;
		if (thread_life__estimate(life, &times->world, event->time))
			return -ENOMEM;
		life->doubted = false;
	}
	if (thread_life__event(life, &times->world, event))
		return -ENOMEM;
	if (likely(!life->exited))
		return 0;
	return times__bury(times, life,
			   event->kind == SCHED_EXIT ? event->time + LAST_STEPS_NS : 0);
}

/* Whether the thread of @event was on that CPU just before it. */
static bool was_running(const struct sched_event *event)
{
	return !event->hearsay && event->kind != SCHED_SWITCH_IN && event->kind != SCHED_WAKING &&
	       event->kind != SCHED_FORK && event->kind != SCHED_FOUND;
}

/*
 * A thread that calls exec ends its leader and goes on under the leader's id. No record
 * tells of that, but the dead id turns up on the CPU that the thread had. @life is new.
 */
static noinline int times__follow_exec(struct thread_times *times, struct thread_life *life,
				       const struct sched_event *event)
{
	const struct sched_event end = { .kind = SCHED_EXIT,
					 .time = event->time,
					 .cpu = event->cpu };
	struct sched_cpu *cpu = times__cpu(times, event->cpu);
	struct thread_life *caller = cpu ? times__find(times, cpu->current) : NULL;
	s32 tid = event->thread.tid;

	if (!caller || caller->state != THREAD_RUNNING || caller->cpu != event->cpu ||
	    (caller->facts.id.pid > 0 && caller->facts.id.pid != tid) ||
	    times__grave(times, tid)->tid != tid || !was_running(event))
		return 0;
	cpu->current = tid;
	life->cpu = event->cpu;
	thread_life__enter(life, THREAD_RUNNING, times->now);
	return times__apply(times, caller, &end);
}

static bool is_timed(const struct sched_event *event)
{
	return event->kind != SCHED_RENAME && event->kind != SCHED_FOUND;
}

int thread_times__event(struct thread_times *times, const struct sched_event *event)
{
	struct thread_life *life = times__find(times, event->thread.tid);
	struct sched_cpu *cpu = times__cpu(times, event->cpu);

	if (unlikely(times->world.observer.event) &&
	    times->world.observer.event(times->world.observer.context, event))
		return -ENOMEM;
	if (times__is_echo(times, life, event) ||
	    (unlikely(times->world.level) && times__sheds(times, event)))
		return 0;
	if (event->kind == SCHED_LEFT)
		return life ? thread_life__event(life, &times->world, event) : 0;
	/* A loss that is found at the end has no time. */
	if (event->kind == SCHED_LOSS && !event->time)
		return times__lose(times, event);
	/* What is found after a loss has a time, by which that loss is over. */
	if (unlikely(event->kind == SCHED_FOUND) && times->last_loss &&
	    times__pass(times, event->time))
		return -ENOMEM;
	if (is_timed(event)) {
		thread_times__begin(times, event->time);
		/* A switch in that is hearsay is the second half of one record. */
		if (event->time < times->now && !(event->kind == SCHED_SWITCH_IN && event->hearsay))
			times->late++;
		if (times__pass(times, event->time))
			return -ENOMEM;
		/* The kernel tells of a full ring with the next event, which may be much later. */
		if (event->kind == SCHED_LOSS)
			return cpu && cpu->blind_until > cpu->last_event ?
				       0 :
				       times__lose(times, event);
		if (event->kind == SCHED_BLIND)
			return times__go_blind(times, event);
	}
	if (life && unlikely(list_empty(&life->in_sight)) && times__regain(times, life))
		return -ENOMEM;
	if (is_timed(event)) {
		/* What the thread has done since then stands. */
		if (event->time < (life ? life->entered : times->start))
			return 0;
		if (cpu)
			cpu->last_event = max(cpu->last_event, event->time);
	}
	/* The tid is in use again, and the end of its last thread was not seen. */
	if (life && event->kind == SCHED_FORK && !life->newborn) {
		if (thread_life__vanish(life, &times->world) || times__bury(times, life, 0))
			return -ENOMEM;
		life = NULL;
	}
	if (!life && times__admits(times, event)) {
		life = times__add_life(times, event);
		if (!life || times__follow_exec(times, life, event))
			return -ENOMEM;
	} else if (!life && event->kind == SCHED_FORK) {
		/* Should it prove to be watched, it has not been there since the start. */
		*times__grave(times,
			      event->thread.tid) = (struct grave){ .tid = event->thread.tid };
	}
	if ((event->kind == SCHED_SWITCH_OUT || event->kind == SCHED_SWITCH_IN) &&
	    times__hand_over(times, life, event))
		return -ENOMEM;
	return life ? times__apply(times, life, event) : 0;
}

int thread_times__tick(struct thread_times *times, u64 time)
{
	thread_times__begin(times, time);
	return times__pass(times, time);
}

bool thread_times__still_runs(struct thread_times *times, s32 tid, s32 cpu_nr, u64 time)
{
	struct thread_life *life = times__find(times, tid);
	struct sched_cpu *cpu = times__cpu(times, cpu_nr);

	if (!life || !cpu || life->state != THREAD_RUNNING || life->cpu != cpu_nr ||
	    life->facts.hearsay || life->presumed || life->facts.id.pid <= 0 || time < times->now ||
	    times->world.blind_until)
		return false;
	times->now = cpu->last_event = life->last_seen_running = time;
	return true;
}
