/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_STATE_TOTALS_H
#define XTOP_PROFILE_WRITER_STATE_TOTALS_H

#include "util/base/array.h"
#include "util/profile/profile.h"

struct state_total {
	const char *state; /* the pointer that the profile's origins have */
	u64 value;
};

/* How a wall profile divides by state, heaviest first. Other profiles have no states. */
struct state_totals {
	ARRAY(struct state_total) all;
};

/* Returns 0 or -ENOMEM. Call state_totals__exit() either way. */
int state_totals__init(struct state_totals *totals, const struct profile *profile);
void state_totals__exit(struct state_totals *totals);

#endif /* XTOP_PROFILE_WRITER_STATE_TOTALS_H */
