/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_HISTS_WRITER_H
#define XTOP_PROFILE_WRITER_HISTS_WRITER_H

#include <stdbool.h>
#include <stdio.h>

#include "util/profile/hists.h"
#include "util/base/array.h"
#include "util/base/health.h"
#include "util/base/notes.h"
#include "util/output/format.h"
#include "util/profile/writer/calltree-text.h"

/* How much of the histograms to show, and how. A plain value that borrows its strings. */
struct hists_style {
	enum format format;
	const char *event;    /* only the event of this name; NULL for all */
	double percent_limit; /* rows below it are left out */
	u32 entries;	      /* the most rows for each event; 0 is all */
	/* For text alone: */
	struct columns columns;
	bool show_samples;
	bool show_period;
	bool show_modes; /* the shares of the kernel and of user space */
	bool hierarchy;
	bool rows_only;		/* without the lines that begin with # */
	bool show_empty;	/* also the events without samples */
	const char *separator;	/* between cells, in place of padding; or NULL */
	u16 widths[NR_COLUMNS]; /* of the columns from the left; 0 is as wide as needed */
	enum {
		GROUPS_APART,
		GROUPS_JOINED, /* the events of a group share a table */
		GROUPS_FORCED, /* and without any group, all events do */
	} groups;
	u32 group_order; /* the index of the event that orders the rows of a group */
	enum {
		TREES_NONE,
		TREES_AUTO, /* down with the Children column, else up, as in perf */
		TREES_DOWN, /* from callers to callees */
		TREES_UP,
	} trees;
	bool trees_asked; /* a hierarchy has none otherwise */
	struct calltree_style tree;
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

struct event_view {
	u32 event;
	struct hists_view *view;
};

/* The events to show. It starts zeroed, and owns their views. */
struct event_selection {
	ARRAY(struct event_view) events;
	size_t nr_sampled;
};

/* Takes the events that @wanted names, or with NULL all. Call event_selection__exit() either way. */
int event_selection__fill(struct event_selection *selection, const struct hists *hists,
			  const char *wanted, struct error *err);
void event_selection__exit(struct event_selection *selection);

/* Whether a row of @weight, in an event of @total, reaches the percent limit. */
bool hists_style__shows(const struct hists_style *style, u64 weight, u64 total);

/* How many rows of @view, from the first, @style shows. */
size_t hists_style__nr_rows(const struct hists_style *style, const struct hists_view *view);

#endif /* XTOP_PROFILE_WRITER_HISTS_WRITER_H */
