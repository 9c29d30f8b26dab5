// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the rows of a diff, and tells changes from noise. perf-xtop-diff(1) states the tests.
 *
 * Samples and waits are taken to arrive as a Poisson process. Where their weights vary, as
 * those of waits do, a row is as noisy as a smaller number of equal ones, each of which
 * weighs (sum of squares) / (sum). The test is made on that smaller number.
 * That test is blind to a few waits that all grew, so their lengths get a second one.
 */
#include <math.h>
#include <string.h>

#include "util/profile/diff/diff.h"
#include "util/profile/diff/noise.h"

/* Scaling rounds, so weights this close are equal. */
#define ROUNDING 1e-13

enum column {
	COLUMN_SELF,
	COLUMN_CHILDREN,
	COLUMN_TOTAL
};

struct comparison {
	struct diff *diff;
	bool has_counts;
	/* What the way of measuring makes one sample or wait weigh, relative to the other side. */
	double grain[DIFF_SIDES];
	double *values[DIFF_SIDES]; /* room for one of each run */
};

static struct diff_sum diff_run__sum(const struct diff_run *run, enum column column, u32 function)
{
	if (column == COLUMN_TOTAL)
		return run->total;
	if (function >= run->functions.nr)
		return (struct diff_sum){};
	return column == COLUMN_SELF ? run->functions.items[function].self :
				       run->functions.items[function].children;
}

/* A sample weighs the period that it was taken with. The length of a wait is no such choice. */
static void comparison__find_grains(struct comparison *c)
{
	double usual = 0;

	diff__for_each_run(run, c->diff)
		if (run->count && !usual)
			usual = run->scale * run->total.value / run->count;
	for (int side = 0; side < DIFF_SIDES; side++) {
		double nr = c->diff->sides[side].nr;

		array__for_each(run, &c->diff->sides[side]) {
			double grain = run->scale;

			if (run->info.kind == PROFILE_CPU)
				grain = run->count ? run->scale * run->total.value / run->count :
						     usual;
			c->grain[side] += (grain ?: 1) / (nr * nr);
		}
	}
}

/*
 * Takes the chance @p that the counts give for a change of @delta, and lowers it if the waits grew
 * or shrank by more than their lengths vary. What a change in their number can explain is left out,
 * so half as many waits of twice the length are no change.
 */
static double comparison__test_lengths(const struct comparison *c, enum column column, u32 function,
				       double delta, double p)
{
	struct noise_waits waits[DIFF_SIDES] = {};
	double times[DIFF_SIDES] = {}, variance = 0, length = 0, unexplained;

	for (int side = 0; side < DIFF_SIDES; side++) {
		array__for_each(run, &c->diff->sides[side]) {
			struct diff_sum sum = diff_run__sum(run, column, function);
			double scale = run->scale / c->diff->sides[side].nr;

			noise_waits__add(&waits[side], &sum.waits);
			times[side] += sum.waits.count * scale;
			variance += fmax(sum.squares - sum.waits.squares, 0) * scale * scale;
		}
		if (waits[side].count < 2)
			return p;
		length += waits[side].sum / waits[side].count / DIFF_SIDES;
	}
	unexplained = fmax(fabs(delta) - fabs(times[DIFF_NEW] - times[DIFF_OLD]) * length, 0);
	p = fmin(p, noise__of_lengths(&waits[DIFF_OLD], &waits[DIFF_NEW],
				      (times[DIFF_OLD] + times[DIFF_NEW]) / DIFF_SIDES, unexplained,
				      variance));
	/* Either of two tests may now raise a false alarm. */
	return fmin(2 * p, 1);
}

static struct diff_change comparison__make(const struct comparison *c, enum column column,
					   u32 function)
{
	const struct diff *diff = c->diff;
	double counts[DIFF_SIDES], squares = 0, dispersion;
	struct diff_change change = { .p = 1 };

	for (int side = 0; side < DIFF_SIDES; side++) {
		size_t nr = diff->sides[side].nr;

		for (size_t i = 0; i < nr; i++) {
			const struct diff_run *run = &diff->sides[side].items[i];
			struct diff_sum sum = diff_run__sum(run, column, function);
			double grains = run->scale / nr / c->grain[side];

			c->values[side][i] = sum.value * run->scale;
			change.weights[side] += c->values[side][i];
			squares += sum.squares * grains * grains;
		}
		change.weights[side] /= nr;
		counts[side] = change.weights[side] / c->grain[side];
	}
	if (fabs(diff_change__delta(&change)) <= change.weights[DIFF_OLD] * ROUNDING) {
		change.weights[DIFF_NEW] = change.weights[DIFF_OLD];
		return change;
	}
	if (diff->test == DIFF_TEST_NONE)
		return change;
	dispersion = squares / (counts[DIFF_OLD] + counts[DIFF_NEW]);
	change.p = 0;
	if (c->has_counts) {
		change.p = noise__of_counts(counts[DIFF_OLD] / dispersion,
					    counts[DIFF_NEW] / dispersion,
					    c->grain[DIFF_OLD] /
						    (c->grain[DIFF_OLD] + c->grain[DIFF_NEW]));
		change.p = comparison__test_lengths(c, column, function,
						    diff_change__delta(&change), change.p);
	}
	if (diff->test == DIFF_TEST_SPREAD)
		change.p = fmax(change.p,
				noise__of_runs(c->values[DIFF_OLD], diff->sides[DIFF_OLD].nr,
					       c->values[DIFF_NEW], diff->sides[DIFF_NEW].nr));
	return change;
}

static double diff_change__both(const struct diff_change *change)
{
	return change->weights[DIFF_OLD] + change->weights[DIFF_NEW];
}

static struct diff_change *diff_row__change(struct diff_row *row, enum column column)
{
	return column == COLUMN_SELF ? &row->self : &row->children;
}

/*
 * Bonferroni's correction, with weights: half of DIFF_ALPHA is shared equally among the
 * rows, and half by their size. So thousands of tiny rows do not drown the few that matter.
 */
static void diff__judge(struct diff *diff, enum column column)
{
	double nr = 0, all = 0;

	array__for_each(row, &diff->rows) {
		double both = diff_change__both(diff_row__change(row, column));

		nr += both > 0;
		all += both;
	}
	array__for_each(row, &diff->rows) {
		struct diff_change *change = diff_row__change(row, column);

		change->significant =
			nr &&
			change->p < DIFF_ALPHA / 2 * (1 / nr + diff_change__both(change) / all);
	}
}

static int compare_changes(const struct diff_change *a, const struct diff_change *b)
{
	return compare_values(fabs(diff_change__delta(b)), fabs(diff_change__delta(a)));
}

static int compare_rows(const void *left, const void *right, void *by_children)
{
	const struct diff_row *a = left, *b = right;
	int self = compare_changes(&a->self, &b->self);

	if (self && !*(bool *)by_children)
		return self;
	return compare_changes(&a->children, &b->children) ?: self ?: strcmp(a->name, b->name);
}

static int comparison__run(struct comparison *c)
{
	struct diff *diff = c->diff;

	comparison__find_grains(c);
	diff->total = comparison__make(c, COLUMN_TOTAL, 0);
	diff->total.significant = diff->total.p < DIFF_ALPHA;
	for (u32 id = 0; id < frames__nr(diff->functions); id++) {
		const struct diff_row row = { frames__at(diff->functions, id)->function,
					      comparison__make(c, COLUMN_SELF, id),
					      comparison__make(c, COLUMN_CHILDREN, id) };

		if (diff_change__both(&row.children) && array__push(&diff->rows, row))
			return -ENOMEM;
	}
	diff__judge(diff, COLUMN_SELF);
	diff__judge(diff, COLUMN_CHILDREN);
	if (diff->rows.nr)
		qsort_r(diff->rows.items, diff->rows.nr, sizeof(*diff->rows.items), compare_rows,
			&diff->by_children);
	return 0;
}

int diff__conclude(struct diff *diff, struct error *err)
{
	size_t nr_old = diff->sides[DIFF_OLD].nr, nr_runs = nr_old + diff->sides[DIFF_NEW].nr;
	struct comparison c = { .diff = diff, .has_counts = true };
	int ret;

	if (diff__find_scales(diff, err))
		return error__code(err);
	diff__for_each_run(run, diff)
		c.has_counts &= run->has_counts;
	if (nr_runs > DIFF_SIDES)
		diff->test = DIFF_TEST_SPREAD;
	else
		diff->test = c.has_counts ? DIFF_TEST_SAMPLING : DIFF_TEST_NONE;
	c.values[DIFF_OLD] = calloc(nr_runs, sizeof(double));
	if (!c.values[DIFF_OLD])
		return error__nomem(err);
	c.values[DIFF_NEW] = c.values[DIFF_OLD] + nr_old;
	ret = comparison__run(&c);
	free(c.values[DIFF_OLD]);
	return ret ? error__nomem(err) : 0;
}
