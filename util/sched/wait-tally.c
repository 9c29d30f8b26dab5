// SPDX-License-Identifier: GPL-2.0
#include "util/sched/wait-tally.h"

#include <string.h>

/* How many events pass between looks at the tally's size. */
#define SIZE_CHECK_PERIOD 256

int wait_tally__init(struct wait_tally *waits)
{
	waits->tally = tally__new();
	return waits->tally ? 0 : -ENOMEM;
}

void wait_tally__exit(struct wait_tally *waits)
{
	tally__delete(waits->tally);
	intern__exit(&waits->origins);
}

/* A scheduler event's stack is the table's id plus one, since 0 stands for none. */
static s64 handle_of(s64 id)
{
	return id < 0 ? id : id + 1;
}

s64 wait_tally__stack(struct wait_tally *waits, const struct perf_sample *sample)
{
	struct thread *thread = machine__thread(waits->machine, sample->pid, sample->tid);

	if (!thread)
		return -ENOMEM;
	return handle_of(
		stack_table__intern(waits->tally->stacks, waits->machine, thread, sample, 0));
}

/* Whether the origin in @key is one of the first @limit. Origins last, so they need a bound. */
static int wait_tally__admits(struct wait_tally *waits, const struct tally_key *key, u32 limit)
{
	if (intern__nr(&waits->origins) >= limit)
		return intern__find(&waits->origins, key, sizeof(*key)) >= 0;
	return intern__add(&waits->origins, key, sizeof(*key), NULL) < 0 ? -ENOMEM : 1;
}

static int wait_tally__origin(struct wait_tally *waits, const struct thread_id *thread,
			      struct tally_key *key)
{
	int admitted = 0;

	*key = (struct tally_key){ .pid = thread->pid, .tid = thread->tid, .cpu = -1 };
	memcpy(key->comm, thread->name, sizeof(key->comm));
	if (waits->by_thread || !thread->name[0])
		admitted = wait_tally__admits(waits, key, waits->origins_max);
	if (admitted)
		return admitted;
	key->pid = key->tid = -1;
	if (thread->name[0])
		admitted = wait_tally__admits(waits, key, 2 * waits->origins_max);
	if (!admitted)
		memcpy(key->comm, THREAD_NAME_OTHERS, sizeof(key->comm));
	return admitted;
}

int wait_tally__add(struct wait_tally *waits, const struct thread_id *thread,
		    enum thread_state state, u64 stack, u64 count, u64 ns)
{
	static const struct evsel nowhere;
	struct tally_key key;
	s64 handle = stack;

	if (!(waits->states & 1U << state))
		return 0;
	/* A sample of no address at all comes out as one unknown frame. */
	if (stack == SCHED_NO_STACK)
		handle = wait_tally__stack(waits, &(struct perf_sample){ .evsel = &nowhere });
	if (handle < 0 || wait_tally__origin(waits, thread, &key) < 0)
		return -ENOMEM;
	key.event = state;
	return tally__add(waits->tally, &key, handle - 1, count, ns);
}

struct move {
	const struct stack_table *from;
	struct stack_table *to;
};

static s64 move_stack(void *context, u64 handle)
{
	const struct move *move = context;

	return handle_of(stack_table__copy(move->to, move->from, handle - 1));
}

static int describe_events(struct tally *tally)
{
	const struct tally_event event = { .info.kind = PROFILE_WAIT, .has_callchains = true };

	while (tally->events.nr < NR_THREAD_TIMES)
		if (array__push(&tally->events, event))
			return -ENOMEM;
	return 0;
}

int wait_tally__cut(struct wait_tally *waits, struct error *err)
{
	struct tally *full = waits->tally, *fresh = tally__new();

	if (!fresh || describe_events(full) ||
	    thread_times__move_stacks(waits->times, move_stack,
				      &(struct move){ full->stacks, fresh->stacks })) {
		tally__delete(fresh);
		return error__nomem(err);
	}
	waits->tally = fresh;
	return waits->sink->take(waits->sink, full, err);
}

int wait_tally__cut_if_full(struct wait_tally *waits, struct error *err)
{
	if (++waits->unchecked % SIZE_CHECK_PERIOD || !tally__is_full(waits->tally))
		return 0;
	return wait_tally__cut(waits, err);
}
