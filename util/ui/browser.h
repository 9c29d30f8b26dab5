/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_BROWSER_H
#define XTOP_UI_BROWSER_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/profile/annotate.h"
#include "util/session/session.h"

/*
 * The interactive view of a session, live or replayed, whose samples are in its
 * history with their stacks and instructions. For the main thread, and one browser
 * at a time: it takes over the terminal and the signals that concern it.
 */
struct browser_options {
	u64 delay_ns;	      /* between the refreshes of a live run */
	u64 duration_ns;      /* return once a live run is this old; 0 is never */
	double percent_limit; /* rows below it are hidden */
	u32 entries;	      /* the most rows to list; 0 is all */
	u32 event;	      /* the index of the one to start with */
	bool zero;	      /* each refresh starts from nothing, instead of decaying */
	bool show_samples;
	bool show_period;
	struct annotation_options annotation;
	bool hierarchy;
	bool shared_terminal;		  /* the target may write to our terminal */
	int stop_fd;			  /* return once this is readable; -1 for none */
	const struct target *target;	  /* of a live run */
	const struct wait_options *waits; /* how it watches them, if the user asks */
	size_t stack_memory;
	struct notes *notes;
};

/* Whether the terminal can show a browser. If not, @err says why. It changes nothing. */
int browser__check_terminal(struct error *err);

#define BROWSER_CUT_SHORT 1

/*
 * Runs until the user quits, or as the options say: then a live run returns
 * BROWSER_CUT_SHORT. The end of the target leaves the final result on view. The
 * terminal is as it was when this returns.
 */
int browser__run(struct session *session, const struct browser_options *options, struct error *err);

#endif /* XTOP_UI_BROWSER_H */
