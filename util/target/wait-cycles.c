// SPDX-License-Identifier: GPL-2.0
#include "util/target/wait-cycles.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/idmap.h"

#define SECOND_LOOK_NS (100 * NSEC_PER_MSEC)

struct waiter {
	struct lock_wait wait;
	const struct waiter *reached_from;
};

/* The waiters at one time. */
struct look {
	ARRAY(struct waiter) waiters;
	struct idmap by_tid, by_inner_tid;
};

static u64 inner_key(const struct lock_wait *wait, pid_t inner_tid)
{
	return wait->namespace << 32 | (u32)inner_tid;
}

static int look__take(struct look *look, const struct pid_list *threads)
{
	char *file_locks = NULL;
	int ret = 0;

	array__for_each(tid, threads) {
		struct waiter waiter = {};

		if (!ret && lock_wait__read(&waiter.wait, *tid, &file_locks))
			ret = array__push(&look->waiters, waiter);
	}
	free(file_locks);
	array__for_each(waiter, &look->waiters) {
		const struct lock_wait *wait = &waiter->wait;

		if (ret || idmap__set(&look->by_tid, wait->tid, waiter) ||
		    idmap__set(&look->by_inner_tid, inner_key(wait, wait->inner_tid), waiter))
			return -ENOMEM;
	}
	return ret;
}

static void look__exit(struct look *look)
{
	array__exit(&look->waiters);
	idmap__exit(&look->by_tid);
	idmap__exit(&look->by_inner_tid);
}

/* The thread that @wait is for, if that waits too. */
static struct waiter *look__owner(const struct look *look, const struct lock_wait *wait)
{
	struct waiter *owner;

	/* Any thread of a process could release its file lock, or end it. */
	if (wait->kind == LOCK_WAIT_FILE || wait->kind == LOCK_WAIT_CHILD) {
		owner = idmap__get(&look->by_tid, (u32)wait->owner);
		return owner && owner->wait.alone ? owner : NULL;
	}
	owner = idmap__get(&look->by_inner_tid, inner_key(wait, wait->owner));
	if (!owner || (wait->kind == LOCK_WAIT_JOIN && &owner->wait == wait))
		return NULL;
	return wait->owner_is_local && owner->wait.pid != wait->pid ? NULL : owner;
}

static int wait_cycles__add(struct wait_cycles *cycles, const struct look *look,
			    const struct waiter *member)
{
	const struct waiter *first = member, *at = member;
	struct wait_cycle *cycle = array__add(&cycles->all);

	if (!cycle)
		return -ENOMEM;
	*cycle = (struct wait_cycle){};
	while ((at = look__owner(look, &at->wait)) != member)
		first = at->wait.tid < first->wait.tid ? at : first;
	at = first;
	do {
		if (array__push(&cycle->waits, at->wait))
			return -ENOMEM;
	} while ((at = look__owner(look, &at->wait)) != first);
	return 0;
}

static int wait_cycles__collect(struct wait_cycles *cycles, struct look *look)
{
	array__for_each(start, &look->waiters) {
		struct waiter *at = start;

		for (; at && !at->reached_from; at = look__owner(look, &at->wait))
			at->reached_from = start;
		if (at && at->reached_from == start && wait_cycles__add(cycles, look, at))
			return -ENOMEM;
	}
	return 0;
}

/* The threads were read one after another, so the first look alone may show what never was. */
static bool wait_cycle__holds(const struct wait_cycle *cycle, char **file_locks)
{
	array__for_each(before, &cycle->waits) {
		struct lock_wait now;

		if (!lock_wait__read(&now, before->tid, file_locks) ||
		    now.switches != before->switches || now.kind != before->kind ||
		    now.address != before->address || now.owner != before->owner)
			return false;
	}
	return true;
}

static void wait_cycles__confirm(struct wait_cycles *cycles)
{
	char *file_locks = NULL;
	size_t kept = 0;

	fd__poll_until(NULL, 0, clock__now() + SECOND_LOOK_NS);
	array__for_each(cycle, &cycles->all) {
		if (wait_cycle__holds(cycle, &file_locks))
			cycles->all.items[kept++] = *cycle;
		else
			array__exit(&cycle->waits);
	}
	cycles->all.nr = kept;
	free(file_locks);
}

int wait_cycles__find(struct wait_cycles *cycles, const struct pid_list *threads)
{
	struct look look = {};
	int ret;

	cycles->time = clock__now();
	ret = look__take(&look, threads) ?: wait_cycles__collect(cycles, &look);
	look__exit(&look);
	if (!ret && cycles->all.nr)
		wait_cycles__confirm(cycles);
	return ret;
}

void wait_cycles__exit(struct wait_cycles *cycles)
{
	array__for_each(cycle, &cycles->all)
		array__exit(&cycle->waits);
	array__exit(&cycles->all);
}
