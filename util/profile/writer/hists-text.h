/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_HISTS_TEXT_H
#define XTOP_PROFILE_WRITER_HISTS_TEXT_H

#include <stdio.h>

#include "util/profile/writer/grid.h"

/* Histograms as plain tables, laid out like those of perf report --stdio. */

/* The line that says what was profiled, at what rate, and what was lost. */
void hists_text__print_run(const struct hists_run *run, FILE *out);

/* The lines that name the @nr @events of a table, with their samples and periods. */
void hists_text__print_totals(const struct event_view *events, size_t nr, FILE *out);

/* One table, with the @nr @events side by side. Returns 0 or -ENOMEM. */
int hists_text__print_events(struct hists *hists, const struct event_view *events, size_t nr,
			     const struct hists_style *style, FILE *out);

#endif /* XTOP_PROFILE_WRITER_HISTS_TEXT_H */
