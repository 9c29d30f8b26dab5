// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/journal.h"

#include <linux/kernel.h>
#include <string.h>

/* Beside the tally's own bound. A few journals may be waiting for the namer. */
#define JOURNAL_FULL_BYTES ((size_t)4 << 20)

struct journal *journal__new(u64 start, bool keeps_moments)
{
	static const struct actor nobody;
	struct journal *journal = calloc(1, sizeof(*journal));

	if (!journal)
		return NULL;
	journal->start = journal->end = start;
	journal->keeps_moments = keeps_moments;
	journal->tally = tally__new();
	if (journal->tally && !array__push(&journal->stacks, 0) &&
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
	u32 *recent = &journal->recent_threads[thread->key % JOURNAL_RECENT];
	const struct thread_facts *known = &journal__actor(journal, *recent)->facts;

	if (likely(known->key == thread->key && known->version == thread->version))
		return *recent;
	return journal__add_actor(journal, &(struct actor){ .facts = *thread, .cpu = -1 }, recent);
}

static __always_inline s64 journal__waker(struct journal *journal, const struct thread_id *waker)
{
	u32 *recent = &journal->recent_wakers[(u32)waker->tid % JOURNAL_RECENT];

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
	u32 *recent = &journal->recent_sampled[(u32)key->tid % JOURNAL_RECENT];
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

int journal__add_span(struct journal *journal, const struct thread_facts *thread,
		      const struct thread_span *span, bool open)
{
	s64 actor = journal__thread(journal, thread);
	s64 waker = span->waker ? journal__waker(journal, span->waker) : 0;
	struct moment moment = {
		.key = { .actor = actor,
			 .stack = span->stack,
			 .waker = waker,
			 .kind = span->state,
			 .flags = span->flags },
		.start = span->start,
		.value = span->end - span->start,
		.cpu = span->cpu,
	};

	if (unlikely(actor < 0 || waker < 0))
		return -ENOMEM;
	return unlikely(open) ? array__push(&journal->open, moment) :
				journal__add(journal, &moment);
}

int journal__add_exit(struct journal *journal, const struct thread_facts *thread)
{
	s64 actor = journal__thread(journal, thread);
	struct moment moment = { .key = { .actor = actor, .kind = WEIGHT_EXIT },
				 .start = thread->died,
				 .cpu = -1 };

	return actor < 0 ? actor : journal__add(journal, &moment);
}

static int journal__add_count(struct journal *journal, enum weight_kind kind, u64 count, u64 time)
{
	struct moment moment = { .key.kind = kind, .start = time, .value = count, .cpu = -1 };

	return count ? journal__add(journal, &moment) : 0;
}

int journal__add_health(struct journal *journal, const struct health *health, u64 time)
{
	if (journal__add_count(journal, WEIGHT_LOST, health->lost, time) ||
	    journal__add_count(journal, WEIGHT_DROPPED, health->dropped, time))
		return -ENOMEM;
	return journal__add_count(journal, WEIGHT_LATE, health->late, time);
}

bool journal__is_full(const struct journal *journal)
{
	return tally__is_full(journal->tally) ||
	       journal->moments.nr * sizeof(struct moment) + weight_table__memory(&journal->sums) +
			       intern__memory(&journal->actors) >=
		       JOURNAL_FULL_BYTES;
}
