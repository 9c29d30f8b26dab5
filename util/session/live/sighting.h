/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_SIGHTING_H
#define XTOP_SESSION_LIVE_SIGHTING_H

#include "util/sched/perf-feed.h"
#include "util/session/live/proc-stack.h"

/* One look at a thread through /proc, which becomes a SCHED_FOUND with its reason and its stack. */
struct sighting {
	struct sched_event event;
	s64 syscall;
	u64 args[SYSCALL_CLUE_ARGS];
	u64 chain[1 + PROC_STACK_MAX];
	u32 nr_chain;
	u64 regs[2];
	size_t stack_size;
	u8 *stack;
};

/* The event gets @time. Returns false if the thread has gone. Any one thread may call. */
bool sighting__read(struct sighting *sighting, const struct perf_feed *feed,
		    struct proc_stacks *stacks, pid_t tid, u64 time);

/* Completes the event, on the processing thread, and frees the rest. Returns 0 or -ENOMEM. */
int sighting__finish(struct sighting *sighting, struct perf_feed *feed);

/* For one that has been read and will not be finished. */
void sighting__exit(struct sighting *sighting);

#endif /* XTOP_SESSION_LIVE_SIGHTING_H */
