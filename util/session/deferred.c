// SPDX-License-Identifier: GPL-2.0
#include "util/session/deferred.h"

#include <errno.h>
#include <string.h>

#include "util/base/cursor.h"
#include "util/machine/callchain.h"

/* Each part of a joined chain comes from one record, whose size has 16 bits. */
#define JOINED_WORDS_MAX (2 * 65536 / sizeof(u64))

/* The callers of one stay in the kernel, which all of its samples share. */
struct user_chain {
	u64 cookie;
	u64 *ips;
	u32 nr;
	u32 refs;
	bool awaited;
};

struct held_record {
	struct held_record *next;
	struct user_chain *chain; /* or NULL */
	struct perf_sample sample;
	u64 record[];
};

static void user_chain__put(struct user_chain *chain)
{
	if (!chain || --chain->refs)
		return;
	free(chain->ips);
	free(chain);
}

/* The thread has moved on, so what has not come for its last cookie never will. */
static void deferred__forget(struct deferred *deferred, s32 tid)
{
	struct user_chain *chain = idmap__remove(&deferred->chains, (u32)tid);

	if (chain)
		chain->awaited = false;
	user_chain__put(chain);
}

/* A sample may also come just after the record of its callers. NULL without memory. */
static struct user_chain *deferred__chain(struct deferred *deferred, s32 tid, u64 cookie)
{
	struct user_chain *chain = idmap__get(&deferred->chains, (u32)tid);

	if (chain && chain->cookie == cookie)
		return chain;
	deferred__forget(deferred, tid);
	chain = malloc(sizeof(*chain));
	if (!chain || idmap__set(&deferred->chains, (u32)tid, chain)) {
		free(chain);
		return NULL;
	}
	*chain = (struct user_chain){ .cookie = cookie, .refs = 1, .awaited = true };
	return chain;
}

static int deferred__read_callers(struct deferred *deferred, const union perf_event *record,
				  s32 tid)
{
	struct cursor c = cursor__of(&record->header + 1,
				     record->header.size - sizeof(record->header));
	u64 cookie = cursor__u64(&c), nr = cursor__u64(&c);
	const void *ips = cursor__array(&c, nr, sizeof(u64));
	struct user_chain *chain;

	if (cursor__overrun(&c))
		return -EBADMSG;
	chain = deferred__chain(deferred, tid, cookie);
	if (!chain)
		return -ENOMEM;
	/* Each event of the thread writes the same record. */
	if (chain->awaited && nr) {
		chain->ips = malloc(nr * sizeof(u64));
		if (!chain->ips)
			return -ENOMEM;
		memcpy(chain->ips, ips, nr * sizeof(u64));
		chain->nr = nr;
	}
	chain->awaited = false;
	return 0;
}

static size_t held_record__size(const union perf_event *record)
{
	return sizeof(struct held_record) + record->header.size;
}

int deferred__add(struct deferred *deferred, const struct evlist *evlist,
		  const union perf_event *record, const struct perf_sample *sample)
{
	struct user_chain *chain = NULL;
	struct held_record *held;

	if (record->header.type == RECORD_CALLCHAIN_DEFERRED)
		return deferred__read_callers(deferred, record, sample->tid);
	if (record->header.type == PERF_RECORD_EXIT)
		deferred__forget(deferred, sample->tid);
	if (deferred__has_cookie(sample)) {
		chain = deferred__chain(deferred, sample->tid,
					sample->callchain[sample->nr_callchain - 1]);
		if (!chain || array__reserve(&deferred->words, JOINED_WORDS_MAX))
			return -ENOMEM;
	}
	held = malloc(held_record__size(record));
	if (!held)
		return -ENOMEM;
	*held = (struct held_record){ .chain = chain };
	memcpy(held->record, record, record->header.size);
	evlist__parse_sample(evlist, (const void *)held->record, &held->sample);
	if (chain)
		chain->refs++;
	*(deferred->first ? &deferred->last->next : &deferred->first) = held;
	deferred->last = held;
	deferred->bytes += held_record__size(record);
	return 0;
}

static void deferred__join(struct deferred *deferred, const struct user_chain *chain,
			   struct perf_sample *sample)
{
	u64 *words = deferred->words.items, nr = sample->nr_callchain - 2;

	memcpy(words, sample->callchain, nr * sizeof(*words));
	if (chain->nr) {
		words[nr++] = PERF_CONTEXT_USER;
		memcpy(words + nr, chain->ips, chain->nr * sizeof(*words));
		nr += chain->nr;
	} else {
		words[nr++] = CALLCHAIN_TRUNCATED;
		deferred->nr_unjoined++;
	}
	sample->callchain = words;
	sample->nr_callchain = nr;
}

static void held_record__delete(struct held_record *held)
{
	if (held)
		user_chain__put(held->chain);
	free(held);
}

const union perf_event *deferred__next(struct deferred *deferred, bool the_end,
				       struct perf_sample *sample)
{
	struct held_record *held = deferred->first;
	const union perf_event *record;

	if (!held || (held->chain && held->chain->awaited && !the_end &&
		      deferred->bytes <= DEFERRED_BYTES_MAX))
		return NULL;
	record = (const void *)held->record;
	held_record__delete(deferred->taken);
	deferred->taken = held;
	deferred->first = held->next;
	deferred->bytes -= held_record__size(record);
	*sample = held->sample;
	if (held->chain)
		deferred__join(deferred, held->chain, sample);
	return record;
}

void deferred__exit(struct deferred *deferred)
{
	while (deferred->first) {
		struct held_record *held = deferred->first;

		deferred->first = held->next;
		held_record__delete(held);
	}
	held_record__delete(deferred->taken);
	idmap__for_each(slot, &deferred->chains)
		user_chain__put(slot->value);
	idmap__exit(&deferred->chains);
	array__exit(&deferred->words);
}
