/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_FEED_H
#define XTOP_UI_FEED_H

#include "util/base/array.h"
#include "util/session/session.h"

/*
 * What the browser's screens are made from, all as of the last refresh: the samples,
 * the rows of each event and of the baseline, and the wall time. Each refresh is a
 * query of the session. Only the worker may use it. It starts zeroed but for the first
 * three members, which it borrows.
 */
struct feed {
	struct session *session;
	struct notes *notes;
	size_t stack_memory;

	struct hists *hists;
	u64 mark; /* where the last refresh ended */
	ARRAY(struct hists_view *) views;
	ARRAY(struct hists_view *) baselines;

	struct excerpt wall;
	struct thread_summary *summary; /* of that; NULL unless waits are watched */
	u64 wall_start, wall_mark;
};

/*
 * Takes in the samples up to now. The older ones then age as @aging says before
 * more are added, so that stacks and hits match the rows until the next refresh.
 * The @last one shows the whole run instead.
 */
int feed__refresh(struct feed *feed, bool last, enum hists_aging aging, struct error *err);

/*
 * Takes in the wall time since waits were first watched, or with @zero since the last
 * call. In a live run, the first call starts to watch them as @waits say.
 */
int feed__refresh_wall(struct feed *feed, const struct wait_options *waits, bool zero,
		       struct error *err);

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
