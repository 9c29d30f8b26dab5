// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/journal.h"

#include <linux/kernel.h>
#include <string.h>

/* Beside the tally's own bound. A few journals may be waiting for the namer. */
#define JOURNAL_FULL_BYTES ((size_t)4 << 20)
/* A cut visits every thread, so with many of them cuts must be as much rarer. */
#define FULL_BYTES_PER_THREAD 1024
#define RECENT_MIN 4096

/* Enough for thousands of threads. Pages that are not needed are never touched. */
#define NR_HOMES 8192
#define NR_SHORTCUTS 16384
#define HAS_WAKER (1U << 7)

/*
 * Where in the sums a span like an earlier one goes. To find that by its actors and its key
 * makes the replay of scheduler events a third slower. Most of the cost that is left is in
 * cache misses, so each thread's first span of a sort has its home beside the thread's others.
 */
struct span_shortcuts {
	struct span_shortcut {
		u64 thread;
		u64 traits;
		struct thread_id waker;
		u32 version;
		u32 index;
	} homes[NR_HOMES][4], spans[NR_SHORTCUTS];
	u32 latencies[LATENCY_BUCKETS]; /* 1 + an index */
};

struct journal *journal__new(u64 start, bool keeps_moments)
{
	static const struct actor nobody;
	struct journal *journal = calloc(1, sizeof(*journal));

	if (!journal)
		return NULL;
	journal->start = journal->end = start;
	journal->keeps_moments = keeps_moments;
	journal->lock_waits = INTERN_INIT(struct lock_waits);
	journal->tally = tally__new();
	journal->recent = calloc(RECENT_MIN, sizeof(*journal->recent));
	journal->recent_mask = RECENT_MIN - 1;
	if (journal->tally && journal->recent && !array__push(&journal->stacks, 0) &&
	    !intern__add(&journal->actors, &nobody, sizeof(nobody), NULL))
		return journal;
	journal__delete(journal);
	return NULL;
}

void journal__delete(struct journal *journal)
{
	if (!journal)
		return;
	tally__delete(journal->tally);
	intern__exit(&journal->actors);
	array__exit(&journal->stacks);
	idmap__exit(&journal->stack_ids);
	array__exit(&journal->moments);
	array__exit(&journal->open);
	weight_table__exit(&journal->sums);
	lock_waits__exit(&journal->lock_waits);
	free(journal->shortcuts);
	free(journal->recent);
	free(journal);
}

s64 journal__add_stack(struct journal *journal, u64 stack)
{
	s64 id = idmap__get_index(&journal->stack_ids, stack);

	if (likely(id >= 0))
		return id;
	id = journal->stacks.nr;
	return array__push(&journal->stacks, stack)			?:
		       idmap__set_index(&journal->stack_ids, stack, id) ?:
									  id;
}

s64 journal__copy_stack(struct journal *journal, const struct journal *from, u32 id)
{
	s64 copy = stack_table__copy(journal->tally->stacks, from->tally->stacks,
				     from->stacks.items[id]);

	return copy < 0 ? copy : journal__add_stack(journal, copy);
}

static __always_inline const struct actor *journal__actor(const struct journal *journal, u32 id)
{
	return intern__key(&journal->actors, id);
}

/* Returns the id of @actor, and leaves it in @recent. */
static noinline s64 journal__add_actor(struct journal *journal, const struct actor *actor,
				       u32 *recent)
{
	s64 id = intern__add(&journal->actors, actor, sizeof(*actor), NULL);

	if (id >= 0)
		*recent = id;
	return id;
}

static __always_inline s64 journal__thread(struct journal *journal,
					   const struct thread_facts *thread)
{
	u32 *recent = &journal->recent[thread->key & journal->recent_mask].thread;
	const struct thread_facts *known = &journal__actor(journal, *recent)->facts;

	if (likely(known->key == thread->key && known->version == thread->version))
		return *recent;
	return journal__add_actor(journal, &(struct actor){ .facts = *thread, .cpu = -1 }, recent);
}

static __always_inline s64 journal__waker(struct journal *journal, const struct thread_id *waker)
{
	u32 *recent = &journal->recent[waker->tid & journal->recent_mask].waker;

	if (likely(*recent &&
		   !memcmp(&journal__actor(journal, *recent)->facts.id, waker, sizeof(*waker))))
		return *recent;
	return journal__add_actor(journal, &(struct actor){ .facts.id = *waker, .cpu = -1 },
				  recent);
}

static __always_inline int journal__add(struct journal *journal, struct moment *moment)
{
	/* What comes late joins this journal, since views have taken the ones before. */
	if (unlikely(moment__end(moment) <= journal->start) &&
	    (!weight_key__is_span(&moment->key) || !moment->value))
		moment->start = journal->start + 1;
	journal->end = max(journal->end, moment__end(moment));
	if (journal->keeps_moments || unlikely(!moment__is_after(moment, journal->start)))
		return array__push(&journal->moments, *moment);
	return weight_table__add_moment(&journal->sums, moment, 0, UINT64_MAX);
}

int journal__add_sample(struct journal *journal, const struct tally_key *key, u64 thread, u64 stack,
			const struct perf_sample *sample)
{
	struct actor actor = { .facts = { .key = thread,
					  .id = { .pid = key->pid, .tid = key->tid } },
			       .cgroup = key->cgroup,
			       .cpu = key->cpu,
			       .is_sampled = true };
	u32 *recent = &journal->recent[key->tid & journal->recent_mask].sampled;
	s64 id = journal__add_stack(journal, stack | JOURNAL_OF_SAMPLE);

	memcpy(actor.facts.id.name, key->comm, THREAD_NAME_SIZE);
	if (id < 0 || (!key->comm[0] && tally__expect_name(journal->tally, key->tid)) ||
	    (memcmp(journal__actor(journal, *recent), &actor, sizeof(actor)) &&
	     journal__add_actor(journal, &actor, recent) < 0))
		return -ENOMEM;
	return journal__add(journal, &(struct moment){
					     .key = { .actor = *recent,
						      .stack = id,
						      .kind = WEIGHT_SAMPLE,
						      .event = key->event },
					     .start = sample->time,
					     .value = sample->period,
					     .cpu = sample->cpu,
				     });
}

/* All of a span's key but its actors, and never 0. */
static __always_inline u64 span__traits(const struct thread_span *span)
{
	return span->stack << 32 | (u32)span->detail << 16 | (span->flags & WEIGHT_FLAGS) << 8 |
	       span->state << 1 | 1;
}

static __always_inline struct span_shortcut *journal__home(const struct journal *journal,
							   const struct thread_facts *thread,
							   const struct thread_span *span)
{
	unsigned int sort = span->state == THREAD_SYSCALL ? 3 : min_t(u8, span->state, THREAD_LOCK);

	return &journal->shortcuts->homes[thread->key % NR_HOMES][sort];
}

static __always_inline struct span_shortcut *journal__shortcut(const struct journal *journal,
							       const struct thread_facts *thread,
							       const struct thread_span *span)
{
	u64 mix = thread->key * NR_THREAD_TIMES + span->state + span->stack * 1021 +
		  span->detail * 4099;

	if (span->waker)
		mix += (u32)span->waker->tid * 2039;
	return &journal->shortcuts->spans[mix % NR_SHORTCUTS];
}

/* Notes where @span, which is in the sums under @key, has gone. */
static int journal__lay_shortcut(struct journal *journal, const struct thread_facts *thread,
				 const struct thread_span *span, struct weight_key key)
{
	u32 bucket = latency__bucket(span->end - span->start);
	struct span_shortcut *shortcut;
	s64 index;

	key.flags &= WEIGHT_FLAGS;
	index = weight_table__index(&journal->sums, key);
	if (!journal->shortcuts)
		journal->shortcuts = calloc(1, sizeof(*journal->shortcuts));
	if (index < 0 || !journal->shortcuts)
		return -ENOMEM;
	shortcut = journal__home(journal, thread, span);
	if (shortcut->thread == thread->key && shortcut->version == thread->version)
		shortcut = journal__shortcut(journal, thread, span);
	*shortcut = (struct span_shortcut){
		.thread = thread->key,
		.traits = span__traits(span) + !!span->waker * HAS_WAKER,
		.waker = span->waker ? *span->waker : (struct thread_id){},
		.version = thread->version,
		.index = index,
	};
	if (!(span->flags & SPAN_LATENCY) || journal->shortcuts->latencies[bucket])
		return 0;
	index = weight_table__index(&journal->sums, (struct weight_key){ .kind = WEIGHT_LATENCY,
									 .bucket = bucket });
	if (index < 0)
		return index;
	journal->shortcuts->latencies[bucket] = index + 1;
	return 0;
}

/* The readers and the writers of an rwlock wait on the two halves of one long word. */
static u32 futex__hash(s32 pid, u64 address)
{
	return hash__u64(hash__u64(address / sizeof(u64)) + pid) | 1;
}

static noinline int journal__add_span_slowly(struct journal *journal,
					     const struct thread_facts *thread,
					     const struct thread_span *span, bool open)
{
	s64 actor = journal__thread(journal, thread);
	s64 waker = span->waker ? journal__waker(journal, span->waker) : 0;
	struct moment moment = {
		.key = { .actor = actor,
			 .stack = span->stack,
			 .waker = waker,
			 .kind = span->state,
			 .flags = span->flags,
			 .detail = span->detail },
		.start = span->start,
		.value = span->end - span->start,
		.cpu = span->cpu,
	};

	if (unlikely(actor < 0 || waker < 0))
		return -ENOMEM;
	if (unlikely(span->flags & SPAN_SHED))
		moment.nr_waits = min_t(u64, span->nr_waits, UINT32_MAX);
	else if (span->futex)
		moment.lock = futex__hash(thread->id.pid, span->futex);
	if (unlikely(open))
		return array__push(&journal->open, moment);
	if (journal->keeps_moments || span->start <= journal->start || (span->flags & SPAN_SHED))
		return journal__add(journal, &moment);
	return journal__add(journal, &moment) ?:
		       journal__lay_shortcut(journal, thread, span, moment.key);
}

static __always_inline bool span_shortcut__fits(const struct span_shortcut *shortcut,
						const struct thread_facts *thread,
						const struct thread_span *span)
{
	if (shortcut->thread != thread->key || shortcut->version != thread->version)
		return false;
	if (!span->waker)
		return shortcut->traits == span__traits(span);
	return shortcut->traits == span__traits(span) + HAS_WAKER &&
	       !memcmp(&shortcut->waker, span->waker, sizeof(*span->waker));
}

int journal__add_span(struct journal *journal, const struct thread_facts *thread,
		      const struct thread_span *span)
{
	struct weight *sums = journal->sums.all.items;
	const struct span_shortcut *shortcut;
	u64 ns = span->end - span->start;

	if (!journal->shortcuts || span->start <= journal->start)
		return journal__add_span_slowly(journal, thread, span, false);
	shortcut = journal__home(journal, thread, span);
	if (!span_shortcut__fits(shortcut, thread, span)) {
		shortcut = journal__shortcut(journal, thread, span);
		if (!span_shortcut__fits(shortcut, thread, span))
			return journal__add_span_slowly(journal, thread, span, false);
	}
	/* A thread that is woken is about to be runnable, and then to run. */
	if (span->waker) {
		__builtin_prefetch(journal->shortcuts->homes[thread->key % NR_HOMES]);
		__builtin_prefetch(&journal->shortcuts->homes[thread->key % NR_HOMES][1].waker);
	}
	if (span->flags & SPAN_LATENCY) {
		u32 known = journal->shortcuts->latencies[latency__bucket(ns)];

		if (!known)
			return journal__add_span_slowly(journal, thread, span, false);
		weight__add(&sums[known - 1], 1, 0, ns, span->end);
	}
	weight__add(&sums[shortcut->index], !!(span->flags & SPAN_COUNTS), ns, ns, span->end);
	journal->end = max(journal->end, span->end);
	return 0;
}

int journal__add_open_span(struct journal *journal, const struct thread_facts *thread,
			   const struct thread_span *span)
{
	return journal__add_span_slowly(journal, thread, span, true);
}

int journal__add_exit(struct journal *journal, const struct thread_facts *thread)
{
	s64 actor = journal__thread(journal, thread);
	struct moment moment = { .key = { .actor = actor, .kind = WEIGHT_EXIT },
				 .start = thread->died,
				 .cpu = -1 };

	return actor < 0 ? actor : journal__add(journal, &moment);
}

int journal__add_interrupt(struct journal *journal, const struct thread_facts *thread,
			   const struct interrupt *interrupt)
{
	struct moment moment = { .key = { .kind = WEIGHT_INTERRUPT,
					  .cpu = interrupt->cpu,
					  .handler = interrupt->handler },
				 .start = interrupt->end,
				 .value = interrupt->ns,
				 .cpu = interrupt->cpu };
	s64 actor;

	if (journal__add(journal, &moment))
		return -ENOMEM;
	if (!thread || interrupt->handler == INTERRUPT_UNPAIRED)
		return 0;
	actor = journal__thread(journal, thread);
	moment.key.actor = actor;
	moment.key.cpu = 0;
	return actor < 0 ? actor : journal__add(journal, &moment);
}

static int journal__add_count(struct journal *journal, enum weight_kind kind, u64 count, u64 time)
{
	struct moment moment = { .key.kind = kind, .start = time, .value = count, .cpu = -1 };

	return count ? journal__add(journal, &moment) : 0;
}

int journal__add_health(struct journal *journal, const struct health *health, u64 time)
{
	for (int i = 0; i < NR_TRACING_TIMES; i++) {
		struct moment moment = { .key = { .kind = WEIGHT_TRACING, .detail = i },
					 .start = time,
					 .value = health->tracing[i],
					 .cpu = -1 };

		if (moment.value && journal__add(journal, &moment))
			return -ENOMEM;
	}
	if (journal__add_count(journal, WEIGHT_LOST, health->lost, time) ||
	    journal__add_count(journal, WEIGHT_PYTHON, health->python_stacks, time) ||
	    journal__add_count(journal, WEIGHT_UNCONFIRMED, health->unconfirmed, time) ||
	    journal__add_count(journal, WEIGHT_DROPPED, health->dropped, time))
		return -ENOMEM;
	return journal__add_count(journal, WEIGHT_LATE, health->late, time);
}

int journal__fit(struct journal *journal, size_t nr_threads)
{
	journal->nr_threads = nr_threads;
	for (size_t nr = journal->recent_mask + 1; nr < nr_threads; nr *= 2) {
		struct recent_actors *recent = reallocarray(journal->recent, 2 * nr,
							    sizeof(*recent));

		if (!recent)
			return -ENOMEM;
		memcpy(recent + nr, recent, nr * sizeof(*recent));
		journal->recent = recent;
		journal->recent_mask = 2 * nr - 1;
	}
	return 0;
}

bool journal__is_full(const struct journal *journal)
{
	return tally__is_full(journal->tally) ||
	       journal->moments.nr * sizeof(struct moment) + weight_table__memory(&journal->sums) +
			       intern__memory(&journal->actors) +
			       intern__memory(&journal->lock_waits) >=
		       max(JOURNAL_FULL_BYTES, journal->nr_threads * FULL_BYTES_PER_THREAD);
}
