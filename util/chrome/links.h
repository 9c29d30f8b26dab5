/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_LINKS_H
#define XTOP_CHROME_LINKS_H

#include "util/chrome/timeline.h"

/* Async slices and flows: events that an id links, across threads and in any order. */

enum link_role {
	LINK_BEGIN,
	LINK_STEP,
	LINK_END,
};

struct link_point {
	u64 key; /* a hash of all that it is matched on, which stands in for the texts */
	s64 time;
	u32 label;
	u32 thread : 28;
	u32 role : 2;
	u32 nests : 1;	  /* an async slice that may begin while its key is open */
	u32 is_bound : 1; /* a flow that a slice carries */
};

/* Each matches the timeline's points and frees them. Returns 0 or -ENOMEM. */
int timeline__match_async(struct timeline *timeline);
int timeline__match_flows(struct timeline *timeline);

#endif /* XTOP_CHROME_LINKS_H */
