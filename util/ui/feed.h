/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_FEED_H
#define XTOP_UI_FEED_H

#include "util/base/array.h"
#include "util/profile/annotate.h"
#include "util/session/session.h"
#include "util/ui/time-axis.h"

/* What is known of the samples on view. A plain value. */
struct feed_facts {
	struct extent extent; /* of the last query, as is the health */
	struct health health;
	double folded_percent; /* of its samples: those that history kept without their callers */
};

/*
 * What the browser's screens are made from, all as of the last refresh: the samples,
 * the rows of each event and of the baseline, and the wall time. Each refresh is a
 * query of the session. Only the worker may use it. It starts zeroed but for the first
 * four members, which it borrows.
 */
struct feed {
	struct session *session;
	struct notes *notes;
	size_t stack_memory;
	struct annotation_options annotation;

	struct hists *hists;
	u64 mark;	   /* where the last refresh ended */
	u64 times_renamed; /* of the past, as last seen */
	struct feed_facts facts;
	ARRAY(struct hists_view *) views;
	ARRAY(struct hists_view *) baselines;

	struct excerpt wall;
	struct thread_summary *summary; /* of that; NULL unless waits are watched */
	u64 wall_start, wall_mark;
};

/*
 * Takes in the samples up to now; or with @afresh_ns, starts again from so long ago. The
 * older ones then age as @aging says before more are added, so that stacks and hits
 * match the rows until the next refresh.
 */
int feed__refresh(struct feed *feed, u64 afresh_ns, enum hists_aging aging, struct error *err);

/* Whether, since the last call, names have come for samples that were taken in without them. */
bool feed__names_have_come(struct feed *feed);

/* Has the samples of @range alone, without decay. A zeroed one is the whole run. */
int feed__show(struct feed *feed, const struct extent *range, struct error *err);

/* The load for a strip of @columns on @axis. Sets the buckets of @request. NULL on failure. */
struct load *feed__load(struct feed *feed, const struct time_axis *axis, u32 columns,
			struct load_request *request, struct error *err);

/* Returns the percentage of the samples whose stacks were folded, and notes what that means. */
double excerpt__note_folding(const struct excerpt *excerpt, struct notes *notes);

/*
 * Takes in the wall time since waits were first watched, or with @zero since the last
 * call; of that only @range, unless it is zeroed. In a live run, the first call starts
 * to watch them as @waits say.
 */
int feed__refresh_wall(struct feed *feed, const struct wait_options *waits, bool zero,
		       const struct extent *range, struct error *err);

/* Forgets the wall time, and stops watching waits. */
int feed__close_wall(struct feed *feed, struct error *err);

/* Makes each event's rows its baseline; or with @event >= 0, that one's the baseline of all. */
int feed__mark_baseline(struct feed *feed, int event);
void feed__drop_baseline(struct feed *feed);

/* These return NULL if there is none. */
const struct hists_view *feed__view(const struct feed *feed, u32 event);
const struct hists_view *feed__baseline(const struct feed *feed, u32 event);

void feed__exit(struct feed *feed);

#endif /* XTOP_UI_FEED_H */
