/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_DIFF_NOISE_H
#define XTOP_PROFILE_DIFF_NOISE_H

#include <stddef.h>

/* Two-sided tests. Each returns the chance that noise alone makes a difference so large. */

/*
 * The exact binomial test of two Poisson counts, which need not be whole. Without a change,
 * a sample is among the @new ones with the probability @share.
 */
double noise__of_counts(double old, double new, double share);

/* Student's t-test of two groups of values, with at least three values in all. */
double noise__of_runs(const double *old, size_t nr_old, const double *new, size_t nr_new);

#endif /* XTOP_PROFILE_DIFF_NOISE_H */
