/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_BUSY_METER_H
#define XTOP_TARGET_BUSY_METER_H

#include "util/target/target.h"

/*
 * How much of their time a target's threads spend off CPU, by the kernel's own
 * accounts in /proc. That costs the target nothing, and unlike a count of samples
 * it holds for any event and any privilege. It starts zeroed. One thread at a time.
 */
struct busy_meter {
	u64 time; /* of the last reading */
	u64 due;
	u64 cpu_ns;
	u64 threads;
	int off_percent; /* between the last two readings */
};

/*
 * Takes a reading if one is due. The percentage is 0 until there are two, and for a
 * target that is not made of named processes or threads, where idle ones are the rule.
 */
void busy_meter__update(struct busy_meter *meter, const struct target *target);

#endif /* XTOP_TARGET_BUSY_METER_H */
