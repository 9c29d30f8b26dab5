/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_THROTTLE_METER_H
#define XTOP_TARGET_THROTTLE_METER_H

#include "util/base/array.h"
#include "util/target/target.h"

/* What cpu.stat says of how often cpu.max has held a cgroup of version 2 back. */
struct throttling {
	char *dir;
	const char *name; /* from the root; the end of @dir, and untrusted text */
	u64 count;
	u64 ns; /* summed over CPUs */
};

/* The cgroups of a target's processes, threads or command, or that of -G, and those above them. */
struct throttle_meter {
	ARRAY(struct throttling) groups;
};

/* Starts a zeroed @meter. What cannot be read is left out. Returns 0 or -ENOMEM. */
int throttle_meter__start(struct throttle_meter *meter, const struct target *target);

/* Leaves in each group what it has counted since then. */
void throttle_meter__stop(struct throttle_meter *meter);
void throttle_meter__exit(struct throttle_meter *meter);

#endif /* XTOP_TARGET_THROTTLE_METER_H */
