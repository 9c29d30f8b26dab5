/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_RESULTS_H
#define XTOP_UI_RESULTS_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/profile/writer/annotation-writer.h"
#include "util/output/outfile.h"
#include "util/session/session.h"

/* Shows the samples of a session without the browser, on the main thread. */
struct results {
	struct session *session;
	struct hists_style style;
	const struct annotation_style
		*annotations; /* for results__write(), in place of tables; or NULL */
	struct outfile *out;
	struct notes *notes;
	/* For a live run: */
	u64 delay_ns;
	u32 iterations; /* results, each of one delay alone; 0 is one of the whole run */
	bool zero;	/* on a terminal, start each refresh from nothing instead of decaying */
	bool keys;	/* on a terminal, read `q` from standard input */
	int stop_fd;	/* the run ends once this is readable */
	void (*on_result)(void); /* called after each result but the last; may be NULL */

	struct hists *summed;	     /* in place of the standing table */
	bool folded;		     /* the history that it is the sum of has folded stacks */
	struct session_status shown; /* as of the latest result */
};

/* Writes all that the session has, as one result. */
int results__write(struct results *results, struct error *err);

/* Follows a live run to its end, stops it, and writes its results as plain output. */
int results__run_batch(struct results *results, struct error *err);

/* The same for a terminal, as perf top --stdio: each refresh replaces the last. */
int results__run_stdio(struct results *results, struct error *err);

/* Stops a run whose samples are in its history, and draws the table of all of them. */
int results__draw_history(struct results *results, struct error *err);

#endif /* XTOP_UI_RESULTS_H */
