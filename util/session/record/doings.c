// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/doings.h"

struct thread_doing {
	struct sched_event found;
	ARRAY(u64) words;
	u64 since;
	bool is_running;
	bool is_leaving; /* the stack is that of the switch out that follows */
	bool has_changed;
};

static void thread_doing__delete(struct thread_doing *doing)
{
	if (doing)
		array__exit(&doing->words);
	free(doing);
}

void doings__exit(struct doings *doings)
{
	idmap__for_each(slot, &doings->by_tid)
		thread_doing__delete(slot->value);
	idmap__exit(&doings->by_tid);
	array__exit(&doings->changed);
}

static int doings__touch(struct doings *doings, struct thread_doing *doing)
{
	if (doing->has_changed)
		return 0;
	doing->has_changed = true;
	return array__push(&doings->changed, doing->found.thread.tid);
}

static struct thread_doing *doings__add(struct doings *doings, s32 tid)
{
	struct thread_doing *doing = calloc(1, sizeof(*doing));

	if (!doing || idmap__set(&doings->by_tid, tid, doing)) {
		free(doing);
		return NULL;
	}
	doing->found = (struct sched_event){ .kind = SCHED_FOUND,
					     .how = SCHED_UNTOLD,
					     .cpu = -1,
					     .thread = { .pid = -1, .tid = tid } };
	return doing;
}

static int thread_doing__set_stack(struct thread_doing *doing, const struct sched_event *event,
				   const u64 *words, u32 nr)
{
	if (array__reserve(&doing->words, nr + 1))
		return -ENOMEM;
	if (nr)
		memcpy(doing->words.items, words, nr * sizeof(*words));
	doing->words.nr = nr;
	doing->found.clue = event->clue;
	doing->since = event->time;
	return 0;
}

static void thread_doing__set_syscall(struct thread_doing *doing, bool in_syscall, u8 clue,
				      const struct sched_event *event)
{
	doing->found.in_syscall = in_syscall;
	doing->found.syscall_clue = clue;
	doing->found.syscall = event->syscall;
	doing->found.futex = event->futex;
}

static int thread_doing__follow(struct thread_doing *doing, const struct sched_event *event,
				const u64 *words, u32 nr)
{
	bool was_leaving = doing->is_leaving;

	switch (event->kind) {
	case SCHED_FOUND:
		if (doing->found.how != SCHED_UNTOLD)
			return 0;
		doing->found.how = event->how;
		doing->found.ns = event->ns;
		thread_doing__set_syscall(doing, event->in_syscall, event->syscall_clue, event);
		return thread_doing__set_stack(doing, event, words, nr);
	case SCHED_LEAVING:
	case SCHED_LEFT:
		doing->is_leaving = event->kind == SCHED_LEAVING;
		return thread_doing__set_stack(doing, event, words, nr);
	case SCHED_SWITCH_OUT:
		if (event->echo && !doing->is_running)
			return 0;
		doing->found.how = event->how;
		doing->is_running = doing->is_leaving = false;
		return was_leaving ? 0 : thread_doing__set_stack(doing, event, words, nr);
	case SCHED_WAKING:
		doing->found.how = SCHED_PREEMPTED;
		return 0;
	case SCHED_SYSCALL_ENTER:
	case SCHED_SYSCALL_EXIT:
		thread_doing__set_syscall(doing, event->kind == SCHED_SYSCALL_ENTER, event->clue,
					  event);
		break;
	case SCHED_ESCAPE:
		doing->found.how = SCHED_UNTOLD;
		return 0;
	default:
		break;
	}
	doing->found.how = SCHED_PREEMPTED;
	doing->is_running = event->kind != SCHED_FORK;
	doing->words.nr = 0;
	return 0;
}

static int doings__lose(struct doings *doings)
{
	idmap__for_each(slot, &doings->by_tid) {
		struct thread_doing *doing = slot->value;

		if (doing->found.how == SCHED_UNTOLD)
			continue;
		doing->found.how = SCHED_UNTOLD;
		doing->found.in_syscall = false;
		doing->found.syscall_clue = CLUE_NONE;
		doing->words.nr = 0;
		if (doings__touch(doings, doing))
			return -ENOMEM;
	}
	return 0;
}

int doings__event(struct doings *doings, const struct sched_event *event, const u64 *words, u32 nr)
{
	s32 tid = event->thread.tid;
	struct thread_doing *doing;

	if (event->kind == SCHED_LOSS || event->kind == SCHED_BLIND)
		return doings__lose(doings);
	if (tid <= 0 || event->kind == SCHED_RENAME)
		return 0;
	if (event->kind == SCHED_EXIT ||
	    (event->kind == SCHED_SWITCH_OUT && event->how == SCHED_DEAD)) {
		thread_doing__delete(idmap__remove(&doings->by_tid, tid));
		return 0;
	}
	doing = idmap__get(&doings->by_tid, tid);
	if (!doing && (event->hearsay || event->echo))
		return 0;
	doing = doing ?: doings__add(doings, tid);
	return doing ? doings__touch(doings, doing) ?:
						      thread_doing__follow(doing, event, words, nr) :
		       -ENOMEM;
}

int doings__reading(struct doings *doings, const struct sched_reading *reading, const u64 *words,
		    u32 nr)
{
	struct thread_doing *doing = idmap__get(&doings->by_tid, reading->tid);

	if (!doing || reading->time < doing->since || (reading->has_not_run && !reading->found))
		return 0;
	doing->found.how = SCHED_UNTOLD;
	doing->words.nr = 0;
	return doings__touch(doings, doing) ?:
		       reading->found ? thread_doing__follow(doing, reading->found, words, nr) :
					0;
}

int doings__shed(struct doings *doings)
{
	idmap__for_each(slot, &doings->by_tid) {
		struct thread_doing *doing = slot->value;

		if (!doing->found.in_syscall)
			continue;
		thread_doing__set_syscall(doing, false, CLUE_NONE, &(struct sched_event){});
		if (doings__touch(doings, doing))
			return -ENOMEM;
	}
	return 0;
}

int doings__set_run_delay(struct doings *doings, s32 tid, u64 ns)
{
	struct thread_doing *doing = idmap__get(&doings->by_tid, tid);

	if (!doing)
		return 0;
	doing->found.ns = ns;
	return doings__touch(doings, doing);
}

static int thread_doing__leave_relic(const struct thread_doing *doing, struct thread *thread,
				     struct segment *segment, struct spotter *spotter)
{
	size_t size = doing->words.nr * sizeof(u64);
	struct relic *relic = calloc(1, sizeof(*relic) + sizeof(struct doing) + size);
	struct doing *kept;

	if (!relic || array__push(&segment->relics, relic)) {
		free(relic);
		return -ENOMEM;
	}
	relic->refs = 1;
	relic->size = sizeof(*kept) + size;
	kept = (struct doing *)relic->data;
	kept->found = doing->found;
	if (!size)
		return 0;
	memcpy(kept->words, doing->words.items, size);
	spotter__begin(spotter, &relic->spots);
	return spotter__add_stack(spotter, thread, doing->since, kept->words, doing->words.nr) ?:
		       doing->found.futex ?
		       spotter__add_variable(spotter, thread, doing->found.futex) :
		       0;
}

int doings__leave_relics(struct doings *doings, struct segment *segment, struct spotter *spotter)
{
	array__for_each(tid, &doings->changed) {
		struct thread_doing *doing = idmap__get(&doings->by_tid, *tid);
		struct thread *thread = machine__find_thread(spotter->machine, *tid);

		/* A thread has events for a while after the record of its exit. */
		if (!thread || !list_empty(&thread->exited)) {
			thread_doing__delete(idmap__remove(&doings->by_tid, *tid));
		} else if (doing && doing->has_changed) {
			doing->has_changed = false;
			if (thread_doing__leave_relic(doing, thread, segment, spotter))
				return -ENOMEM;
		}
	}
	doings->changed.nr = 0;
	return 0;
}
