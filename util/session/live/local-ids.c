// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/local-ids.h"

#include <linux/kernel.h>
#include <stdint.h>

int local_ids__add(struct local_ids *ids, s32 kernel_id, s32 local_id)
{
	if (kernel_id <= 0 || local_id <= 0 ||
	    (intptr_t)idmap__get(&ids->by_kernel_id, kernel_id) == local_id)
		return 0;
	return idmap__set(&ids->by_kernel_id, kernel_id, (void *)(intptr_t)local_id) ?:
		       idmap__set(&ids->by_local_id, local_id, (void *)(intptr_t)kernel_id);
}

static void local_ids__depart(struct local_ids *ids, s32 local_id)
{
	s32 *oldest = &ids->departed[ids->nr_departed++ % LOCAL_IDS_DEPARTED];

	idmap__remove(&ids->by_kernel_id, *oldest);
	*oldest = (intptr_t)idmap__remove(&ids->by_local_id, local_id);
}

static int local_ids__event(struct analysis *analysis, const union perf_event *record,
			    const struct perf_sample *sample, struct error *err)
{
	struct local_ids *ids = container_of(analysis, struct local_ids, analysis);
	u64 kernel_id;

	if (record->header.type == PERF_RECORD_EXIT)
		local_ids__depart(ids, record->fork.tid);
	if (record->header.type != PERF_RECORD_SAMPLE || !sample->evsel->format ||
	    !tracepoint_field__number(&ids->common_pid, sample->raw, sample->raw_size, &kernel_id))
		return 0;
	return local_ids__add(ids, kernel_id, sample->tid) ? error__nomem(err) : 0;
}

void local_ids__init(struct local_ids *ids, struct tracepoint_field common_pid)
{
	*ids = (struct local_ids){ .analysis.event = local_ids__event, .common_pid = common_pid };
}

void local_ids__exit(struct local_ids *ids)
{
	idmap__exit(&ids->by_kernel_id);
	idmap__exit(&ids->by_local_id);
}
