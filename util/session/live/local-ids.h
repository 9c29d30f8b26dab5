/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_LOCAL_IDS_H
#define XTOP_SESSION_LIVE_LOCAL_IDS_H

#include "util/event/analysis.h"
#include "util/base/idmap.h"
#include "util/event/tracepoint.h"

/* A thread still wakes its parent after perf has told of its exit, so this many are remembered. */
#define LOCAL_IDS_DEPARTED 256

/*
 * What our pid namespace calls the threads that tracepoints name by the kernel's
 * ids. As an analysis it learns from each sample of a tracepoint, which has both
 * ids of its thread. Only the processing thread may call, once that runs.
 */
struct local_ids {
	struct analysis analysis;
	struct tracepoint_field common_pid;
	struct idmap by_kernel_id, by_local_id; /* the values are ids too */
	s32 departed[LOCAL_IDS_DEPARTED];
	size_t nr_departed;
};

void local_ids__init(struct local_ids *ids, struct tracepoint_field common_pid);
void local_ids__exit(struct local_ids *ids);

/* Returns 0 or -ENOMEM. */
int local_ids__add(struct local_ids *ids, s32 kernel_id, s32 local_id);

#endif /* XTOP_SESSION_LIVE_LOCAL_IDS_H */
