// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/twins.h"

#include <errno.h>
#include <stdint.h>

void twins__forget_all(struct twins *twins)
{
	idmap__for_each(entry, &twins->threads)
		free(entry->value);
	idmap__exit(&twins->threads);
}

void twins__forget(struct twins *twins, pid_t tid)
{
	free(idmap__remove(&twins->threads, tid));
}

void twins__exit(struct twins *twins)
{
	twins__forget_all(twins);
	idmap__exit(&twins->slots);
	idmap__exit(&twins->places);
}

int twins__add_counter(struct twins *twins, u64 id, u64 place)
{
	s64 slot = idmap__get_index(&twins->places, place);

	if (slot < 0) {
		slot = twins->places.nr;
		twins__forget_all(twins);
		if (idmap__set_index(&twins->places, place, slot))
			return -ENOMEM;
	}
	return idmap__set_index(&twins->slots, id, slot);
}

void twins__remove_counter(struct twins *twins, u64 id)
{
	idmap__remove(&twins->slots, id);
}

static u64 *twins__speakers(struct twins *twins, pid_t tid)
{
	u64 *speakers = idmap__get(&twins->threads, tid);

	if (speakers)
		return speakers;
	speakers = calloc(twins->places.nr, sizeof(*speakers));
	if (speakers && idmap__set(&twins->threads, tid, speakers)) {
		free(speakers);
		return NULL;
	}
	return speakers;
}

int twins__check(struct twins *twins, const union perf_event *record,
		 const struct perf_sample *sample)
{
	uintptr_t slot = (uintptr_t)idmap__get(&twins->slots, sample->id);
	u64 *speakers;

	if (record->header.type == PERF_RECORD_LOST) {
		/* A tid may have passed to another thread unseen. */
		twins__forget_all(twins);
		return 0;
	}
	if (!slot--)
		return 0;
	speakers = twins__speakers(twins, sample->tid);
	if (!speakers)
		return -ENOMEM;
	if (speakers[slot] && speakers[slot] != sample->id)
		return 1;
	speakers[slot] = sample->id;

	if (record->header.type == PERF_RECORD_FORK) {
		twins__forget(twins, record->fork.tid);
	} else if (record->header.type == PERF_RECORD_EXIT && twins->exited != sample->tid) {
		twins__forget(twins, twins->exited);
		twins->exited = sample->tid;
	}
	return 0;
}
