// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/lock-waits.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/profile/profile.h"
#include "util/sched/reasons.h"
#include "util/symbol/dso.h"

/* The waiters of glibc's rwlock sleep on the two words at this offset. */
#define RWLOCK_WORDS 8

struct lock_feed {
	const struct lexicon *lexicon;
	struct locks *locks;
	struct frame_copier copier;
};

void lock_waits__exit(struct intern *table)
{
	for (u32 i = 0; i < intern__nr(table); i++) {
		struct lock_waits *waits = intern__value(table, i);

		dso__put(waits->variable.dso);
		free(waits->path);
	}
	intern__exit(table);
}

/* Whether one of the innermost user frames of the stack @id has @part in its name. */
static bool lock_feed__calls(const struct lock_feed *feed, u32 id, const char *part)
{
	u32 depth, seen = 0;
	const u32 *stack = lexicon__stack(feed->lexicon, id, &depth);

	for (u32 i = 0; i < depth && seen < WAITER_FRAMES_MAX; i++) {
		const struct frame *frame = frames__at(feed->lexicon->frames, stack[i]);

		if (frame->flags & FRAME_KERNEL)
			continue;
		if (strstr(frame->function, part))
			return true;
		seen++;
	}
	return false;
}

/* The address of the lock that has the futex at @word, or 0. */
static u64 lock_feed__address(const struct lock_feed *feed, u32 waiter, u64 word)
{
	if (!word || lock_feed__calls(feed, waiter, "pthread_mutex_"))
		return word;
	if (lock_feed__calls(feed, waiter, "pthread_rwlock_"))
		return (word & ~7ULL) - RWLOCK_WORDS;
	/* A runtime's own lock parks each waiter on something of the waiter's. */
	if (lock_feed__calls(feed, waiter, "pthread_cond_") ||
	    lock_feed__calls(feed, waiter, "sem_wait"))
		return 0;
	return word;
}

static s64 lock_feed__stack(struct lock_feed *feed, u32 id)
{
	u32 frames[PROFILE_DEPTH_MAX], depth;
	const u32 *stack = lexicon__stack(feed->lexicon, id, &depth);
	int nr;

	if (!depth)
		return 0;
	if (locks__is_full(feed->locks))
		return feed->locks->other;
	nr = frame_copier__copy(&feed->copier, stack, depth, frames);
	return nr < 0 ? nr : locks__add_stack(feed->locks, frames, nr);
}

static int lock_feed__take(struct lock_feed *feed, const struct lock_waits_key *key,
			   const struct lock_waits *waits)
{
	struct variable variable = waits->variable;
	struct lock_id id = key->id;
	char name[VARIABLE_NAME_SIZE];
	s64 waiter, releaser;

	if (id.detail == DETAIL_GIL || waits->clue == DETAIL_GIL) {
		/* It is made of several futexes. */
		id.detail = DETAIL_GIL;
		id.address = 0;
	} else if (id.detail != DETAIL_FILE_LOCK && id.detail != DETAIL_KERNEL_LOCK) {
		u64 word = id.address;

		id.detail = wait_detail__is_futex(waits->clue) ? waits->clue : id.detail;
		id.address = lock_feed__address(feed, waits->waiter, word);
		variable.distance -= word - id.address;
	}
	if (!wait_detail__is_contention(id.detail))
		return 0;
	waiter = lock_feed__stack(feed, waits->waiter);
	releaser = lock_feed__stack(feed, waits->releaser);
	if (waiter < 0 || releaser < 0)
		return -ENOMEM;
	return locks__add(feed->locks, &id,
			  waits->path	     ?:
				  id.address ? variable__name(&variable, name) :
					       NULL,
			  &waits->sums, waiter, key->was_woken ? releaser : -1);
}

int lock_waits__feed(const struct intern *table, const struct lexicon *lexicon, struct locks *locks)
{
	struct lock_feed feed = { lexicon, locks, { .from = lexicon->frames } };
	int ret = 0;

	if (!locks)
		return 0;
	feed.copier.to = locks->frames;
	for (u32 i = 0; !ret && i < intern__nr(table); i++) {
		const struct lock_waits_key *key = intern__key(table, i);

		ret = lock_feed__take(&feed, key, intern__value(table, i));
	}
	frame_copier__exit(&feed.copier);
	return ret;
}
