/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LINEAGE_H
#define XTOP_SESSION_LINEAGE_H

#include "util/event/sample.h"
#include "util/sched/summary.h"

struct cmdlines;

/*
 * The parent and the command line of each process, by its pid and its lifetime. It stands
 * beside the history, so that arguments reach nothing but the tables that ask for them.
 * At its bounds it forgets the processes that exited first; without memory, a process
 * stays unknown. The processing thread tells it of events, oldest first.
 */
struct lineage;

/* It keeps @exited_max exited processes. It borrows @cmdlines, which may be NULL. */
struct lineage *lineage__new(size_t exited_max, struct cmdlines *cmdlines);
void lineage__delete(struct lineage *lineage);

static inline bool lineage__takes(const union perf_event *record)
{
	return record->header.type <= PERF_RECORD_FORK && record->header.type != PERF_RECORD_MMAP;
}

void lineage__event(struct lineage *lineage, const union perf_event *record,
		    const struct perf_sample *sample);

/* For a birth that no record of perf's tells of. */
void lineage__fork(struct lineage *lineage, s32 pid, s32 ppid, u64 time);

/* Says that all events up to @time have come. */
void lineage__advance(struct lineage *lineage, u64 time);

/* Fills in what it knows of each row's process. Any thread may call. Returns 0 or -ENOMEM. */
int lineage__describe(struct lineage *lineage, struct thread_summary *table);

#endif /* XTOP_SESSION_LINEAGE_H */
