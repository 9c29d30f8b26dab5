/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_SPOTTER_H
#define XTOP_SESSION_RECORD_SPOTTER_H

#include "util/machine/machine.h"
#include "util/session/record/segment.h"

#define SPOTTER_RECENT 4096
/* Nothing is mapped in the first page. */
#define SPOTTER_STRAY 0xbad

/*
 * Lists the addresses that a replay of some stacks will look up, each once. Set the machine
 * of a zeroed struct. Only the processing thread may call. Failures are -ENOMEM.
 */
struct spotter {
	struct machine *machine;
	struct spots *spots;
	struct idmap listed;	    /* by the hash of a spot */
	u64 salt;		    /* tells the present list from earlier ones */
	u64 recent[SPOTTER_RECENT]; /* hashes of addresses, which spare looking them up */
};

/* Starts on another list, which it borrows. */
void spotter__begin(struct spotter *spotter, struct spots *spots);
void spotter__exit(struct spotter *spotter);

/*
 * The @nr @words are a stack of @thread at @time, as callchain__read() gives it. A caller that
 * is in no map becomes SPOTTER_STRAY: a walk by frame pointers may have taken any data for it.
 */
int spotter__add_stack(struct spotter *spotter, struct thread *thread, u64 time, u64 *words,
		       u32 nr);

/* Adds the variable at @address in @thread's process. */
int spotter__add_variable(struct spotter *spotter, const struct thread *thread, u64 address);

#endif /* XTOP_SESSION_RECORD_SPOTTER_H */
