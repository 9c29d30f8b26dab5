/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_HISTS_WRITER_H
#define XTOP_PROFILE_WRITER_HISTS_WRITER_H

#include <stdbool.h>
#include <stdio.h>

#include "util/profile/hists.h"
#include "util/base/health.h"
#include "util/base/notes.h"
#include "util/output/format.h"

/* How much of the histograms to show, and how. A plain value that borrows its strings. */
struct hists_style {
	enum format format;
	const char *event;    /* only the event of this name; NULL for all */
	double percent_limit; /* rows below it are left out */
	u32 entries;	      /* the most rows for each event; 0 is all */
	/* For text alone: */
	bool show_samples;
	bool hierarchy;
	bool rows_only; /* without the lines that begin with # */
	enum {
		TREES_NONE,
		TREES_AUTO, /* down with the Children column, else up, as in perf */
		TREES_DOWN, /* from callers to callees */
		TREES_UP,
	} trees;
	bool trees_asked;  /* a hierarchy has none otherwise */
	u32 tree_branches; /* the most at one fork; 0 is all */
	double tree_limit; /* the percentage below which branches are left out */
};

#define HISTS_TREE_LIMIT 0.5 /* the default */

/* Takes from @style what its format cannot show, and makes @options keep what the rest needs. */
void hists_style__settle(struct hists_style *style, struct hists_options *options);

/* What is said about the run as a whole. */
struct hists_run {
	const char *source;
	struct extent extent;
	u64 left_out_ns; /* of that, between the ranges of --time */
	u64 elapsed_ns;	 /* of a live run, else 0 */
	u64 samples;	 /* taken in that time */
	struct health health;
	bool folded; /* the samples come from a history that has folded stacks, and has said so */
};

/*
 * Writes one result. The formats that draw on stacks hold one event: the chosen
 * one, else the first with samples, on all kinds of core. Write errors stay in @out.
 */
int hists__write(struct hists *hists, const struct hists_style *style, const struct hists_run *run,
		 FILE *out, struct notes *notes, struct error *err);

/* How many rows of @view, from the first, @style shows. */
size_t hists_style__nr_rows(const struct hists_style *style, const struct hists_view *view);

#endif /* XTOP_PROFILE_WRITER_HISTS_WRITER_H */
