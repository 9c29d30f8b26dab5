/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_WAIT_CYCLES_H
#define XTOP_TARGET_WAIT_CYCLES_H

#include "util/target/lock-wait.h"

/* Each thread waits for the next, and the last for the first, which has the lowest tid. */
struct wait_cycle {
	ARRAY(struct lock_wait) waits;
};

/* A zeroed struct is empty. */
struct wait_cycles {
	ARRAY(struct wait_cycle) all;
	u64 time; /* just before they were seen */
};

/*
 * Fills the empty @cycles with those among @threads. If there seem to be any, it sleeps
 * briefly, and keeps those in which no thread has run meanwhile. Returns 0 or -ENOMEM.
 */
int wait_cycles__find(struct wait_cycles *cycles, const struct pid_list *threads);
void wait_cycles__exit(struct wait_cycles *cycles);

#endif /* XTOP_TARGET_WAIT_CYCLES_H */
