/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_BROWSER_FRAME_H
#define XTOP_UI_BROWSER_FRAME_H

/* What the files of the browser's frame share. The main thread owns all but what is the worker's. */
#include <linux/kernel.h>

#include "util/output/outfile.h"
#include "util/session/record/recorder.h"
#include "util/target/busy-meter.h"
#include "util/ui/browser.h"
#include "util/ui/header.h"
#include "util/ui/screens.h"
#include "util/ui/wall-screens.h"

/* What the worker is to do to the feed. */
struct request {
	bool refresh; /* take in what is new; while the rows are held, for the strip alone */
	bool move;    /* the range has changed */
	bool reload;  /* the strip is for other threads or columns */
	bool change_baseline;
	int baseline_event; /* as feed__mark_baseline() takes it */
	bool close_wall;
	bool refresh_wall;
	bool record;
};

/* What the strip is made for. */
struct strip_choice {
	struct thread_choice threads;
	u32 event;
	u32 columns;
};

struct browser {
	struct screen frame;
	const struct browser_options *options;
	struct session *session;
	struct scope scope;
	struct header header;
	ARRAY(struct event_summary) events;
	struct request wanted;
	u64 next_refresh;
	bool drained;  /* the last samples are in the strip */
	bool complete; /* the rows have no more to wait for */
	bool final;    /* and the page shows them */
	struct strip_choice strip;
	struct load *load;
	struct time_axis axis_before;	 /* as it was before a range was typed */
	struct session_status refreshed; /* as of the last refresh */
	struct wall_view wall;
	u64 wall_start; /* when the tracing began, in the run's elapsed time */
	struct error wall_error;
	/* The worker's. */
	struct {
		struct request request;
		enum hists_aging aging;
		bool has_baseline;
		bool rows; /* they are made anew */
		struct time_axis axis;
		struct strip_choice strip;
		struct load *load;
		struct session_status status;
		ARRAY(struct event_summary) events;
		struct feed feed;
		struct busy_meter meter;
		bool wall_failed;
		struct error wall_error;
		struct stamped_path recording;
		struct recorded recorded;
		struct error record_error; /* its code is 0 without one */
	} next;
};

static inline struct browser *browser__of(struct screen *frame)
{
	return container_of(frame, struct browser, frame);
}

/* browser-work.c: the steps of struct screen_ops that set the worker's task, and do it. */

int browser__prepare(struct screen *frame);
int browser__work(struct screen *frame, struct error *err);

/* browser-keys.c */

extern const struct key_help browser_help[];

int browser__key(struct screen *frame, int key);

#endif /* XTOP_UI_BROWSER_FRAME_H */
