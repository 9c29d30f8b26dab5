// SPDX-License-Identifier: GPL-2.0
#include "util/sched/locks.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

struct locks *locks__new(void)
{
	const struct frame other = { .function = FRAME_NAME_OTHER, .flags = FRAME_MARKER };
	struct locks *locks = calloc(1, sizeof(*locks));
	u32 first_frame = 0;

	if (!locks)
		return NULL;
	locks->frames = frames__new();
	if (locks->frames && !frames__add(locks->frames, &other) &&
	    !intern__add(&locks->stacks, &first_frame, 0, NULL) &&
	    intern__add(&locks->stacks, &first_frame, sizeof(first_frame), NULL) > 0) {
		locks->other = intern__nr(&locks->stacks) - 1;
		return locks;
	}
	locks__delete(locks);
	return NULL;
}

static void lock__delete(struct lock *lock)
{
	array__exit(&lock->waiters.all);
	array__exit(&lock->releasers.all);
	free(lock->name);
	free(lock);
}

void locks__delete(struct locks *locks)
{
	if (!locks)
		return;
	array__for_each(lock, &locks->all)
		lock__delete(*lock);
	array__exit(&locks->all);
	idmap__exit(&locks->by_hash);
	intern__exit(&locks->stacks);
	frames__put(locks->frames);
	free(locks);
}

bool locks__is_full(const struct locks *locks)
{
	return intern__memory(&locks->stacks) + frames__memory(locks->frames) > LOCKS_STACK_MEMORY;
}

s64 locks__add_stack(struct locks *locks, const u32 *frames, u32 depth)
{
	return intern__add(&locks->stacks, frames, depth * sizeof(*frames), NULL);
}

static int compare_locks(const void *left, const void *right)
{
	const struct lock *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(b->sums.ns, a->sums.ns) ?: memcmp(&a->id, &b->id, sizeof(a->id));
}

static int compare_stacks(const void *left, const void *right)
{
	const struct lock_stack *a = left, *b = right;

	return compare_values(b->ns, a->ns) ?: compare_values(a->stack, b->stack);
}

void locks__sort(struct locks *locks)
{
	array__sort(&locks->all, compare_locks);
	array__for_each(lock, &locks->all) {
		array__sort(&(*lock)->waiters.all, compare_stacks);
		array__sort(&(*lock)->releasers.all, compare_stacks);
	}
}

static u64 lock_id__hash(const struct lock_id *id)
{
	return hash__bytes(id, sizeof(*id));
}

static void locks__leave_out_lighter(struct locks *locks)
{
	array__sort(&locks->all, compare_locks);
	while (locks->all.nr > LOCKS_MAX / 2) {
		struct lock *lock = locks->all.items[--locks->all.nr];

		lock_sums__add(&locks->left_out, &lock->sums);
		idmap__remove(&locks->by_hash, lock_id__hash(&lock->id));
		lock__delete(lock);
	}
}

static struct lock *locks__get(struct locks *locks, const struct lock_id *id)
{
	struct lock *lock = idmap__get(&locks->by_hash, lock_id__hash(id));

	if (lock)
		return lock;
	if (locks->all.nr == LOCKS_MAX)
		locks__leave_out_lighter(locks);
	lock = calloc(1, sizeof(*lock));
	if (!lock || array__push(&locks->all, lock)) {
		free(lock);
		return NULL;
	}
	lock->id = *id;
	return idmap__set(&locks->by_hash, lock_id__hash(id), lock) ? NULL : lock;
}

static int lock_stacks__add(struct lock_stacks *stacks, struct lock_stack more, u32 other)
{
	struct lock_stack *lightest = NULL;
	u64 folded = more.ns;

	array__for_each(known, &stacks->all) {
		if (known->stack == more.stack) {
			known->ns += more.ns;
			return 0;
		}
		if (known->stack != other && (!lightest || known->ns < lightest->ns))
			lightest = known;
	}
	if (!lightest || stacks->all.nr < LOCK_STACKS_MAX || more.stack == other)
		return array__push(&stacks->all, more);
	if (lightest->ns < more.ns) {
		folded = lightest->ns;
		*lightest = more;
	}
	return lock_stacks__add(stacks, (struct lock_stack){ other, folded }, other);
}

int locks__add(struct locks *locks, const struct lock_id *id, const char *name,
	       const struct lock_sums *sums, u32 waiter, s64 releaser)
{
	struct lock *lock = locks__get(locks, id);

	if (lock && name && !lock->name)
		lock->name = strdup(name);
	if (!lock || (name && !lock->name))
		return -ENOMEM;
	lock_sums__add(&lock->sums, sums);
	if (releaser >= 0 &&
	    lock_stacks__add(&lock->releasers, (struct lock_stack){ releaser, sums->ns },
			     locks->other))
		return -ENOMEM;
	return lock_stacks__add(&lock->waiters, (struct lock_stack){ waiter, sums->ns },
				locks->other);
}
