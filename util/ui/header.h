/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_HEADER_H
#define XTOP_UI_HEADER_H

#include "util/session/session.h"
#include "util/ui/feed.h"
#include "util/ui/scope.h"

struct event_summary {
	const char *name;
	u64 samples;
	double kernel_percent;
	const char *unmeasured; /* as in struct tally_event */
};

struct wall_totals {
	bool traced; /* the rest is 0 until it is */
	u64 nr_threads;
	u64 duration_ns;
	struct extent extent;
	struct health health;
};

/* What the browser says around every screen. A plain value. */
struct header {
	struct session_status status;
	const struct event_summary *event; /* NULL until there is one */
	size_t nr_events;
	const struct scope *scope;
	struct notes *notes;
	u64 rate; /* samples a second, of all events */
	struct wall_totals wall;
	int off_cpu_percent; /* of the time of the target's threads */
	struct feed_facts facts;
	struct time_axis axis;
	struct extent range; /* what the screens were made for; it lags behind that of the axis */
	const struct load *load; /* NULL until there is one */
	bool shows_wall;
	bool zero;
	bool frozen;
	bool has_baseline;
};

/* Takes its lines off the top of @area, and notes, hint and strip off the foot, if it can spare them. */
void header__draw(const struct header *header, struct area *area);

#endif /* XTOP_UI_HEADER_H */
