/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_SUMMARY_RESULTS_H
#define XTOP_UI_SUMMARY_RESULTS_H

#include "util/output/format.h"
#include "util/sched/summary-order.h"
#include "util/sched/summary-writer.h"
#include "util/session/session.h"

/* Shows the waits of a session without the browser, on the main thread. Write errors stay in @out. */
struct summary_results {
	enum format format;
	bool has_profile; /* it replaces the table */
	enum wait_kind profile;
	struct locks *locks; /* these replace it too; borrowed, or NULL */
	enum thread_grouping grouping;
	bool as_tree; /* in place of the grouping */
	struct row_order order;
	bool show_idle;
	FILE *out;

	struct health health; /* of all the results so far */
	struct thread_chrome chrome;
	struct wait_options waits;
	u64 mark; /* where the last result ended */
};

/* Returns the options that a session needs for these results, which they point into. */
struct session_options summary_results__begin(struct summary_results *results);
void summary_results__exit(struct summary_results *results);

/* Writes what has happened since the last result. */
int summary_results__write(struct summary_results *results, struct session *session,
			   struct error *err);

#endif /* XTOP_UI_SUMMARY_RESULTS_H */
