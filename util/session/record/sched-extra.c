// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/sched-extra.h"

#include "util/event/private-records.h"
#include "util/sched/syscalls.h"

_Static_assert(SCHED_UNTOLD == 4 && SHED_ALL == 3 && CLUE_FILE <= WAKE_DETAIL,
	       "recordings hold these numbers: translate them here, or raise EXTRA_VERSION");

/* Both are by their numbers in files, so a new one goes at the end. */
static const enum sched_event_kind kinds[] = { SCHED_WAKING, SCHED_FOUND,  SCHED_LOSS,
					       SCHED_BLIND,  SCHED_ESCAPE, SCHED_LEFT };
static const u8 clues[] = {
	CLUE_NONE,	DETAIL_MUTEX,	DETAIL_RWLOCK,	  DETAIL_FILE_LOCK, DETAIL_KERNEL_LOCK,
	DETAIL_FUTEX,	DETAIL_COND,	DETAIL_SEMAPHORE, DETAIL_JOIN,	    DETAIL_CHILD,
	DETAIL_PIPE,	DETAIL_EVENTFD, DETAIL_TERMINAL,  DETAIL_SIGNAL,    DETAIL_POLL,
	DETAIL_ACCEPT,	DETAIL_SOCKET,	DETAIL_DISK,	  DETAIL_SYNC,	    DETAIL_SLEEP,
	DETAIL_TIMEOUT, CLUE_FILE,	DETAIL_GIL,
};

#define IN_SYSCALL 1
#define HEARSAY 2

#define HAS_GONE 1
#define HAS_COUNTS 2
#define HAS_NOT_RUN 4
#define WAS_FOUND 8
#define HAS_NOT_BLOCKED 16

static size_t number_of(enum sched_event_kind kind)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(kinds) && kinds[i] != kind)
		i++;
	return i;
}

bool sched_extra__takes(enum sched_event_kind kind)
{
	return number_of(kind) < ARRAY_SIZE(kinds);
}

/* The bits above WAKE_DETAIL are flags, which stay as they are. */
static u8 number_of_clue(u8 clue)
{
	const u8 *found = memchr(clues, clue & WAKE_DETAIL, sizeof(clues));

	return (clue & ~WAKE_DETAIL) | (found ? found - clues : 0);
}

static u8 take_clue(struct cursor *c)
{
	u8 number = cursor__uleb(c);
	size_t index = number & WAKE_DETAIL;

	return (number & ~WAKE_DETAIL) | (index < sizeof(clues) ? clues[index] : CLUE_NONE);
}

static void put_thread(struct bytes *b, const struct thread_id *id)
{
	bytes__uleb(b, (u32)id->pid + 1);
	bytes__uleb(b, (u32)id->tid + 1);
	bytes__text(b, id->name, sizeof(id->name) - 1);
}

static void take_thread(struct cursor *c, struct thread_id *id)
{
	const char *name;

	id->pid = cursor__uleb(c) - 1;
	id->tid = cursor__uleb(c) - 1;
	name = cursor__string(c);
	memcpy(id->name, name, strnlen(name, sizeof(id->name) - 1));
}

static void put_event(struct bytes *b, const struct sched_event *event, const u64 *words, u32 nr)
{
	const u64 numbers[] = {
		number_of(event->kind),
		event->time,
		(u32)event->cpu + 1,
		(event->in_syscall ? IN_SYSCALL : 0) | (event->hearsay ? HEARSAY : 0),
		event->how,
		number_of_clue(event->clue),
		number_of_clue(event->syscall_clue),
		event->syscall,
		event->futex,
		event->ns,
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		bytes__uleb(b, numbers[i]);
	put_thread(b, &event->thread);
	put_thread(b, &event->waker);
	bytes__uleb(b, nr);
	bytes__put(b, words, nr * sizeof(*words));
}

void sched_extra__put(struct bytes *b, u64 time, const struct sched_event *event, const u64 *words,
		      u32 nr)
{
	size_t start = extra__begin(b, EXTRA_SCHED, RECORDED_ID(0), time);

	put_event(b, event, words, nr);
	perf_record__end(b, start);
}

void sched_extra__put_reading(struct bytes *b, u64 time, const struct sched_reading *reading,
			      const u64 *words, u32 nr)
{
	size_t start = extra__begin(b, EXTRA_READING, RECORDED_ID(0), time);

	bytes__uleb(b, reading->tid);
	bytes__uleb(b, reading->time);
	bytes__uleb(b, (reading->has_gone ? HAS_GONE : 0) | (reading->has_counts ? HAS_COUNTS : 0) |
			       (reading->has_not_run ? HAS_NOT_RUN : 0) |
			       (reading->has_not_blocked ? HAS_NOT_BLOCKED : 0) |
			       (reading->found ? WAS_FOUND : 0));
	bytes__uleb(b, reading->counts.running);
	bytes__uleb(b, reading->counts.runnable);
	bytes__uleb(b, reading->counts.turns);
	if (reading->found)
		put_event(b, reading->found, words, nr);
	perf_record__end(b, start);
}

/* Clues index tables. */
static bool has_known_clues(const struct sched_event *event)
{
	if (event->syscall_clue > CLUE_FILE)
		return false;
	return event->kind == SCHED_WAKING ? (event->clue & WAKE_DETAIL) < NR_WAIT_DETAILS :
					     (event->clue & ~CLUE_FOREIGN) <= CLUE_FILE;
}

bool sched_extra__take(struct cursor *c, struct sched_event *event, struct chain *chain)
{
	u64 kind = cursor__uleb(c), flags, nr;

	*event = (struct sched_event){ .time = cursor__uleb(c) };
	event->cpu = cursor__uleb(c) - 1;
	flags = cursor__uleb(c);
	event->in_syscall = flags & IN_SYSCALL;
	event->hearsay = flags & HEARSAY;
	event->how = cursor__uleb(c);
	event->clue = take_clue(c);
	event->syscall_clue = take_clue(c);
	event->syscall = cursor__uleb(c);
	event->futex = cursor__uleb(c);
	event->ns = cursor__uleb(c);
	take_thread(c, &event->thread);
	take_thread(c, &event->waker);
	nr = cursor__uleb(c);
	if (kind >= ARRAY_SIZE(kinds) || nr > CALLCHAIN_MAX)
		return false;
	event->kind = kinds[kind];
	for (chain->nr = 0; chain->nr < nr; chain->nr++)
		chain->words[chain->nr] = cursor__u64(c);
	return !cursor__overrun(c) && event->how <= SCHED_UNTOLD && has_known_clues(event);
}

bool sched_extra__take_reading(struct cursor *c, struct sched_reading *reading,
			       struct sched_event *found, struct chain *chain)
{
	u64 flags;

	*reading = (struct sched_reading){ .tid = cursor__uleb(c) };
	reading->time = cursor__uleb(c);
	flags = cursor__uleb(c);
	reading->has_gone = flags & HAS_GONE;
	reading->has_counts = flags & HAS_COUNTS;
	reading->has_not_run = flags & HAS_NOT_RUN;
	reading->has_not_blocked = flags & HAS_NOT_BLOCKED;
	reading->counts.running = cursor__uleb(c);
	reading->counts.runnable = cursor__uleb(c);
	reading->counts.turns = cursor__uleb(c);
	if (!(flags & WAS_FOUND))
		return !cursor__overrun(c);
	reading->found = found;
	return sched_extra__take(c, found, chain) && found->kind == SCHED_FOUND;
}
