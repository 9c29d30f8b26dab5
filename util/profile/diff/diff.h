/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_DIFF_DIFF_H
#define XTOP_PROFILE_DIFF_DIFF_H

#include "util/base/array.h"
#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/profile/diff/noise.h"
#include "util/profile/profile.h"

/* The chance of any false alarm among the self weights; likewise for the inclusive ones, and the total. */
#define DIFF_ALPHA 0.01

enum diff_side {
	DIFF_OLD,
	DIFF_NEW,
	DIFF_SIDES
};

enum diff_normalize {
	DIFF_ABSOLUTE,
	DIFF_BY_DURATION, /* each run is scaled to the mean duration of the old ones */
	DIFF_BY_TOTAL,	  /* or to their mean total */
};

enum diff_test {
	DIFF_TEST_NONE,	    /* there is one run a side, and its weights come without counts */
	DIFF_TEST_SAMPLING, /* there is one run a side */
	DIFF_TEST_SPREAD,   /* the spread of the runs counts too */
};

/* Weights as a run has them. The noise of their sum follows from the sum of their squares. */
struct diff_sum {
	u64 value;
	double squares;
	struct noise_waits waits; /* the part that was added as waits */
};

struct diff_function {
	struct diff_sum self, children;
	u64 stamp; /* of the stack that last counted in children */
};

/* One profile, summed by function. */
struct diff_run {
	char name[256]; /* untrusted text */
	struct profile_info info;
	bool has_counts;
	u64 count;
	struct diff_sum total;
	ARRAY(struct diff_function) functions;
	struct profile *stacks; /* or NULL */
	double scale;		/* from its values to those of the result */
};

/* A weight on both sides. Where a side has several runs, it is their mean. */
struct diff_change {
	double weights[DIFF_SIDES];
	double p; /* the chance that noise makes such a change, before any correction */
	bool significant;
};

struct diff_row {
	const char *name;
	struct diff_change self, children;
};

/*
 * Compares profiles by function. Zero it and fill in the first group of members; then for
 * each run begin, add and end; then conclude, read the last group, and exit. One thread.
 */
struct diff {
	enum diff_normalize normalize;
	bool keeps_stacks;
	bool has_objects; /* all runs tell them, so code without names is summed by object */
	bool by_children; /* the order of the rows */
	struct notes *notes;

	ARRAY(struct diff_run) sides[DIFF_SIDES];
	struct frames *functions; /* one frame for each name */
	struct diff_run *run;	  /* the one being added, whose frames the next two are of */
	const struct frames *frames;
	ARRAY(u32) function_of_frame;
	u64 stamp;

	const char *unit;  /* "ns", "samples", "count", or such as "bytes" */
	char measure[192]; /* the unit and what it is of, in words; untrusted text */
	enum diff_test test;
	struct diff_change total;
	ARRAY(struct diff_row) rows; /* the largest change first */
	struct health health;
};

/* It borrows @frames, which may still grow, until the run's end. These return 0 or -ENOMEM. */
int diff__begin_run(struct diff *diff, enum diff_side side, const char *name,
		    const struct frames *frames);
/* With @of_waits, the count is of waits whose lengths are to be compared too. */
int diff__add(struct diff *diff, const struct profile_sample *sample, bool of_waits);
void diff__end_run(struct diff *diff, const struct profile_info *info, bool has_counts);

/* Each side must have a run. Fails if the runs cannot be compared. */
int diff__conclude(struct diff *diff, struct error *err);

/* Of a diff that keeps stacks: a new profile of the weights of one @side, or NULL without memory. */
struct profile *diff__profile(const struct diff *diff, enum diff_side side);

void diff__exit(struct diff *diff);

/* Settles the unit, the measure and the scale of each run. It is a step of diff__conclude(). */
int diff__find_scales(struct diff *diff, struct error *err);

/* Visits the runs of both sides. A break leaves only the one side. */
#define diff__for_each_run(run, diff)                                   \
	for (int run##_side = 0; run##_side < DIFF_SIDES; run##_side++) \
		array__for_each(run, &(diff)->sides[run##_side])

static inline double diff_change__delta(const struct diff_change *change)
{
	return change->weights[DIFF_NEW] - change->weights[DIFF_OLD];
}

#endif /* XTOP_PROFILE_DIFF_DIFF_H */
