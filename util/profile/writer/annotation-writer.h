/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_ANNOTATION_WRITER_H
#define XTOP_PROFILE_WRITER_ANNOTATION_WRITER_H

#include "util/profile/annotate.h"
#include "util/profile/writer/hists-writer.h"

/* What is particular to listings of code. A plain value that borrows its string. */
struct annotation_style {
	struct annotation_options options;
	const char
		*symbol; /* that the rows were filtered by, so that it must have samples; or NULL */
	/* For text alone: */
	bool source_summary;
	bool full_paths;
	bool of_event;	 /* percentages are of the whole event, and not of the function */
	bool of_samples; /* and of samples, not of their periods */
};

/*
 * Lists the code of each function that @rows shows of @hists, as text or JSON. The histograms
 * must be sorted by object and symbol, without children, and have their hits.
 */
int annotations__write(struct hists *hists, const struct hists_style *rows,
		       const struct annotation_style *style, const struct hists_run *run, FILE *out,
		       struct notes *notes, struct error *err);

#endif /* XTOP_PROFILE_WRITER_ANNOTATION_WRITER_H */
