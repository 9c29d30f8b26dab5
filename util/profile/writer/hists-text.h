/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_HISTS_TEXT_H
#define XTOP_PROFILE_WRITER_HISTS_TEXT_H

#include <stdio.h>

#include "util/profile/writer/hists-writer.h"

/* Histograms as plain tables, laid out like those of perf report --stdio. */

/* The line that says what was profiled, at what rate, and what was lost. */
void hists_text__print_run(const struct hists_run *run, FILE *out);

/* The table of @view, which is of @event. Returns 0 or -ENOMEM. */
int hists_text__print_event(struct hists *hists, u32 event, const struct hists_view *view,
			    const struct hists_style *style, FILE *out);

#endif /* XTOP_PROFILE_WRITER_HISTS_TEXT_H */
