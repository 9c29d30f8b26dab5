/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_HISTS_H
#define XTOP_PROFILE_HISTS_H

#include <linux/types.h>
#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/profile/calltree.h"
#include "util/profile/profile.h"
#include "util/profile/sort.h"
#include "util/base/error.h"

struct dso;
struct location;
struct tally;
struct tally_event;

/*
 * Histograms, one for each event: samples added up into rows by the sort keys.
 * This is where addresses get their names, so adding can be slow and does not
 * belong on the processing thread. One thread at a time.
 *
 * Rows are always exact. The stacks behind them are kept only on request, within
 * a limit. Strings last as long as the hists, and equal ones are equal pointers.
 */
struct hists;
struct idmap;

struct hists_options {
	struct sort_order sort;
	bool children;		    /* also add each sample to the rows of its callers */
	bool inlines;		    /* inlined functions are frames of their own */
	bool lines;		    /* frames carry file and line */
	bool stacks;		    /* keep the stacks, for profiles and call trees */
	bool only_for_trees;	    /* so that events without call chains need no names for them */
	bool hits;		    /* keep the sampled instructions, for annotation */
	bool relative;		    /* what the filters leave out does not count in the totals */
	bool hide_unresolved;	    /* samples and callers without a symbol do not count at all */
	enum calltree_key tree_key; /* what the frames must tell apart for call trees */
	const regex_t *parent;	    /* picks the callers that SORT_PARENT shows */
	bool only_parented;	    /* rows without such a caller are left out, as by a filter */
	size_t stack_memory;	    /* bytes for the stacks of all events; 0 is no limit */
	/* Comma-separated names. Other rows are left out, but still count in the totals. */
	const char *comms;
	const char *dsos;
	const char *symbols;
	const char *symbol_part;	 /* likewise, the functions whose names lack this text */
	const struct idmap *pids, *tids; /* likewise, by their keys; or NULL */
};

/* The keys that samples must be told apart by: those of the rows, and what the filters look at. */
struct sort_order hists_options__keys(const struct hists_options *options);

/* The lines that its frames need. */
enum resolver_lines hists_options__lines(const struct hists_options *options);

/* Whether anything depends on the callers of a sample. */
bool hists_options__needs_callers(const struct hists_options *options);

struct hists_row {
	u64 id;		      /* the same keys always have the same id */
	struct origin origin; /* has only what is among the sort keys */
	const char *dso;      /* these are NULL unless they are sort keys */
	const char *sym;
	const char *srcline;
	const char *srcfile;
	const char *symoff;
	const char *const *fields; /* a cell for each field of the sort order */
	const struct frame *frame; /* the first frame that was counted here */
	u64 samples;
	u64 period;
	u64 kernel_period;
	u64 children_period;
};

/* One event's rows, hottest first: a copy, which any thread may keep. */
struct hists_view {
	const char *name;
	struct sort_order sort;
	bool has_callchains;
	bool has_children; /* children_period is filled in, and orders the rows */
	u64 samples;
	u64 period;
	u64 kernel_period;
	u8 decimals;		/* of all periods, as in struct profile_info */
	u32 kin;		/* the same for the events that differ only in their kind of core */
	u32 leader;		/* the event that leads its group, or itself */
	const char *unmeasured; /* as in struct tally_event */
	size_t nr_rows;
	struct hists_row rows[];
};

/* What orders the rows of @view. */
static inline u64 hists_view__weight(const struct hists_view *view, const struct hists_row *row)
{
	return view->has_children ? row->children_period : row->period;
}

struct hists *hists__new(const struct hists_options *options);
void hists__delete(struct hists *hists);

/* Names the addresses of @tally and adds its samples. Returns 0 or -ENOMEM. */
int hists__add(struct hists *hists, const struct tally *tally);

/*
 * The same for samples that have their names already: first begin, with the @nr
 * @events, and then add each. The frames of @sample are those of hists__frames(), and
 * its origin is ignored for @origin. @leaf may be NULL. Both return 0 or -ENOMEM.
 */
int hists__begin(struct hists *hists, const struct tally_event *events, size_t nr);
int hists__add_sample(struct hists *hists, u32 event, const struct origin *origin,
		      const struct profile_sample *sample, const struct location *leaf);
struct frames *hists__frames(const struct hists *hists);
const struct hists_options *hists__options(const struct hists *hists);

enum hists_aging {
	HISTS_KEEP,
	HISTS_DECAY, /* fade all weights by one refresh */
	HISTS_CLEAR,
};

/*
 * Ages the weights once, at the start of the next hists__add() or hists__begin(). So what a view
 * has just shown stays whole until then, and no new sample is aged with it.
 */
void hists__age_before_next_add(struct hists *hists, enum hists_aging aging);

u32 hists__nr_events(const struct hists *hists);

/* Returns a view to free(), or NULL without memory. */
struct hists_view *hists__view(const struct hists *hists, u32 event);

/* The event's stacks. They belong to @hists and change with it. */
struct profile *hists__profile(const struct hists *hists, u32 event);

/* Which call trees hists__calltrees() builds. */
struct hists_trees {
	u32 event;
	enum calltree_direction direction;
	bool self_only; /* only the stacks whose leaf is the row; callees then start at the root */
	bool own_whole; /* callees start at the root in the stacks whose leaf is the row */
	enum calltree_key key;
	bool bounded; /* cut the trees short that share a stack with very many others */
	u64 min_value;
	/* If it is set, the rows have pooled ids, and take the stacks of the origins that it admits. */
	bool (*pools)(const struct origin *origin, const void *context);
	const void *context;
};

/* The id that the rows of all origins share which have the object, symbol and line of @row. */
u64 hists_row__pooled_id(const struct hists_row *row);

/*
 * Fills @trees with the call tree of each of @nr distinct @rows, in one pass over
 * the stacks. The first level of a tree is the row's own frame, but for the callees of
 * self_only. The caller deletes them. Returns 0, or -ENOMEM with none made.
 */
int hists__calltrees(struct hists *hists, const struct hists_trees *which,
		     const struct hists_row *rows, size_t nr, struct calltree **trees);

/* The samples of one function by instruction, in order of address. */
struct hists_hits {
	struct dso *dso; /* a reference of its own; NULL if there were no samples */
	size_t nr;
	struct hists_hit {
		u64 addr; /* as dso__symbol() takes it */
		u64 period;
		u64 samples;
	} hits[];
};

/* The hits in @frame's function, over all origins. Returns NULL without memory. */
struct hists_hits *hists__hits(const struct hists *hists, u32 event, const struct frame *frame);
void hists_hits__delete(struct hists_hits *hits);

/*
 * Objects may share a name, and hists__hits() then picks the hottest. This calls @fn for each,
 * with hits that it may change, and returns its first failure or -ENOMEM.
 */
int hists__walk_hits(const struct hists *hists, u32 event, const struct frame *frame,
		     int (*fn)(struct hists_hits *hits, void *arg), void *arg);

/* The text of a row's cell, as perf report prints it but without the symbol's [.] mark. */
struct hists_cell {
	char buf[48];
};

const char *hists_row__cell(const struct hists_row *row, enum sort_key key,
			    struct hists_cell *cell);

#endif /* XTOP_PROFILE_HISTS_H */
