// SPDX-License-Identifier: GPL-2.0
/*
 * A wait counts once it ends, for the stack of the event that began it.
 *
 * Go's tool keeps only the waits after a goroutine's first run, if it ever runs,
 * and only those of its last life, if its id comes back as those of C threads
 * do. Its name may show late, too. None of that is in doubt for a goroutine whose
 * go statement is in the trace, so its waits go straight to its group. Those of
 * any other are held under its id until the end, and stamped with an epoch that
 * moves on whenever they cease to count.
 */
#include "util/go/waits.h"

#include <errno.h>
#include <string.h>

#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/go/times.h"

#define NOT_WAITING WAIT_KINDS
#define RECENT_SUMS 1024

struct waiter {
	const char *name;
	bool settled;
	bool has_run;
	u64 epoch;
	enum wait_kind kind;
	u64 since;
	const struct go_stack *stack;
};

struct wait_key {
	const void *owner; /* the name of a settled goroutine, or else its waiter */
	const struct go_stack *stack;
	u32 kind;
	u32 settled;
};

struct wait_sum {
	u64 epoch;
	u64 count;
	u64 ns;
};

struct go_waits {
	const struct time_ranges *times;
	struct idmap waiters;
	struct intern sums;
	/* A few stacks do most of the waiting, and this finds their sums at a third of the cost. */
	struct recent_sum {
		struct wait_key key;
		struct wait_sum *sum;
	} recent[RECENT_SUMS];
};

struct go_waits *go_waits__new(const struct time_ranges *times)
{
	struct go_waits *waits = calloc(1, sizeof(*waits));

	if (!waits)
		return NULL;
	waits->times = times;
	waits->sums = INTERN_INIT(struct wait_sum);
	return waits;
}

void go_waits__delete(struct go_waits *waits)
{
	if (!waits)
		return;
	idmap__for_each(slot, &waits->waiters)
		free(slot->value);
	idmap__exit(&waits->waiters);
	intern__exit(&waits->sums);
	free(waits);
}

static enum wait_kind kind_of_wait(const struct go_event *event)
{
	if (event->to == GO_RUNNABLE)
		return WAIT_SCHED;
	if (event->to == GO_SYSCALL)
		return WAIT_SYSCALL;
	return event->to == GO_WAITING ? go_reason__kind(event->text) : NOT_WAITING;
}

static struct waiter *go_waits__begin_life(struct go_waits *waits, struct waiter *waiter,
					   const struct go_event *event)
{
	const char *name = go_event__start_function(event);

	if (!waiter) {
		waiter = calloc(1, sizeof(*waiter));
		if (!waiter || idmap__set(&waits->waiters, event->goroutine, waiter)) {
			free(waiter);
			return NULL;
		}
		waiter->settled = name && event->from == GO_ABSENT;
	}
	waiter->name = name;
	waiter->has_run = false;
	waiter->epoch++;
	waiter->kind = NOT_WAITING;
	return waiter;
}

static struct wait_sum *go_waits__sum(struct go_waits *waits, const struct wait_key *key)
{
	u64 hash =
		hash__u64((uintptr_t)key->owner * WAIT_KINDS + (uintptr_t)key->stack + key->kind);
	struct recent_sum *recent = &waits->recent[hash % RECENT_SUMS];

	if (!recent->sum || recent->key.owner != key->owner || recent->key.stack != key->stack ||
	    recent->key.kind != key->kind) {
		recent->key = *key;
		recent->sum = intern__get(&waits->sums, key, sizeof(*key));
	}
	return recent->sum;
}

static int go_waits__count(struct go_waits *waits, const struct waiter *waiter, u64 now)
{
	struct wait_key key = {
		.owner = waiter->settled ? (const void *)waiter->name : waiter,
		.stack = waiter->stack,
		.kind = waiter->kind,
		.settled = waiter->settled,
	};
	struct wait_sum *sum;

	if (!time_ranges__touch(waits->times, waiter->since, now))
		return 0;
	sum = go_waits__sum(waits, &key);
	if (!sum)
		return -ENOMEM;
	if (!waiter->settled && sum->epoch != waiter->epoch)
		*sum = (struct wait_sum){ .epoch = waiter->epoch };
	sum->count++;
	sum->ns += time_ranges__overlap(waits->times, waiter->since, now);
	return 0;
}

int go_waits__event(struct go_waits *waits, const struct go_event *event)
{
	struct waiter *waiter;

	if (event->kind != GO_EVENT_STATE)
		return 0;
	waiter = idmap__get(&waits->waiters, event->goroutine);
	if (!waiter || event->from == GO_ABSENT)
		waiter = go_waits__begin_life(waits, waiter, event);
	if (!waiter)
		return -ENOMEM;

	if (event->to == GO_RUNNING && !waiter->has_run) {
		waiter->has_run = true;
		waiter->epoch++;
	} else if (waiter->kind != NOT_WAITING && go_waits__count(waits, waiter, event->time)) {
		return -ENOMEM;
	}
	if (!waiter->name)
		waiter->name = go_event__start_function(event);
	waiter->kind = kind_of_wait(event);
	waiter->since = event->time;
	waiter->stack = event->stack;
	if (event->to == GO_ABSENT && waiter->settled)
		free(idmap__remove(&waits->waiters, event->goroutine));
	return 0;
}

static int add_sample(struct profile *profile, const char *name, const struct go_stack *stack,
		      const struct wait_sum *sum)
{
	u32 frames[GO_STACK_DEPTH_MAX], depth = stack ? stack->depth : 0;
	s64 origin = profile__add_origin(profile, &ORIGIN_NAMED(name ?: ""));

	if (origin < 0)
		return origin;
	for (u32 i = 0; i < depth; i++) {
		struct frame frame = {
			.function = stack->frames[i].function,
			.file = stack->frames[i].file,
			.address = stack->frames[i].pc,
			.line = stack->frames[i].line,
		};
		s64 id = frames__add(profile__frames(profile), &frame);

		if (id < 0)
			return id;
		frames[i] = id;
	}
	return profile__add(profile, &(struct profile_sample){ frames, depth, origin, sum->count,
							       sum->ns, 0 });
}

int go_waits__finish(struct go_waits *waits, struct profile *profiles[WAIT_KINDS])
{
	for (int kind = 0; kind < WAIT_KINDS; kind++) {
		profiles[kind] = profile__new(PROFILE_WAIT, wait_kind__name(kind), NULL);
		if (!profiles[kind])
			return -ENOMEM;
		profile__info(profiles[kind])->show_lines = true;
	}
	for (u32 i = 0; i < intern__nr(&waits->sums); i++) {
		const struct wait_key *key = intern__key(&waits->sums, i);
		const struct wait_sum *sum = intern__value(&waits->sums, i);
		const struct waiter *held = key->settled ? NULL : key->owner;

		if (held && held->epoch != sum->epoch)
			continue;
		if (add_sample(profiles[key->kind], held ? held->name : key->owner, key->stack,
			       sum))
			return -ENOMEM;
	}
	return 0;
}
