/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_DIFF_NOISE_H
#define XTOP_PROFILE_DIFF_NOISE_H

#include <stddef.h>

/* The lengths of some waits. Where the sum of their squares is not known, it is an upper bound. */
struct noise_waits {
	double count, sum, squares;
};

static inline void noise_waits__add(struct noise_waits *waits, const struct noise_waits *more)
{
	waits->count += more->count;
	waits->sum += more->sum;
	waits->squares += more->squares;
}

/* Two-sided tests. Each returns the chance that noise alone makes a difference so large. */

/*
 * The exact binomial test of two Poisson counts, which need not be whole. Without a change,
 * a sample is among the @new ones with the probability @share.
 */
double noise__of_counts(double old, double new, double share);

/* Student's t-test of two groups of values, with at least three values in all. */
double noise__of_runs(const double *old, size_t nr_old, const double *new, size_t nr_new);

/*
 * Welch's t-test of a @change in a total, which is made of waits and of other weights that have the
 * @variance. Each side has two waits or more, and its mean length counts @times in the total.
 */
double noise__of_lengths(const struct noise_waits *old, const struct noise_waits *new, double times,
			 double change, double variance);

#endif /* XTOP_PROFILE_DIFF_NOISE_H */
