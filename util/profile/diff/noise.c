// SPDX-License-Identifier: GPL-2.0
#include "util/profile/diff/noise.h"

#include <math.h>

#define TERMS_MAX 20000
#define PRECISION 1e-12
#define TINY 1e-300
/* From this variance on, the normal distribution is as good, and the fraction converges slowly. */
#define NORMAL_VARIANCE 1e5

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
	double value = 1, c = 1, d = 0;

	for (int term = 1; term < TERMS_MAX; term++) {
		double m = term >> 1;
		double step = term & 1 ?
				      -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) :
				      m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));

		d = 1 + step * d;
		c = 1 + step / c;
		d = 1 / (fabs(d) < TINY ? TINY : d);
		c = fabs(c) < TINY ? TINY : c;
		value *= c * d;
		if (fabs(c * d - 1) < PRECISION)
			break;
	}
	return 1 / value;
}

/* The regularised incomplete beta function, which gives the tails of both distributions. */
static double beta_tail(double a, double b, double x)
{
	double front;

	if (x <= 0 || x >= 1)
		return x > 0;
	front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));
	if (x < (a + 1) / (a + b + 2))
		return front * beta_fraction(a, b, x) / a;
	return 1 - front * beta_fraction(b, a, 1 - x) / b;
}

static double probability(double value)
{
	return value < 1 ? fmax(value, 0) : 1;
}

double noise__of_counts(double old, double new, double share)
{
	double expected = (old + new) * share, variance = expected * (1 - share);

	if (new == expected)
		return 1;
	if (variance > NORMAL_VARIANCE)
		return probability(erfc((fabs(new - expected) - 0.5) / sqrt(2 * variance)));
	return probability(2 * (new > expected ? beta_tail(new, old + 1, share) :
						 beta_tail(old, new + 1, 1 - share)));
}

/* Both tails of Student's distribution, beyond a t of @change / sqrt(@variance). */
static double t_tails(double change, double variance, double freedom)
{
	if (!change)
		return 1;
	return probability(beta_tail(freedom / 2, 0.5,
				     freedom * variance / (freedom * variance + change * change)));
}

/* Returns the mean, and adds the squares of the deviations from it to @squares. */
static double spread(const double *values, size_t nr, double *squares)
{
	double mean = 0;

	for (size_t i = 0; i < nr; i++)
		mean += (values[i] - mean) / (i + 1);
	for (size_t i = 0; i < nr; i++)
		*squares += (values[i] - mean) * (values[i] - mean);
	return mean;
}

double noise__of_runs(const double *old, size_t nr_old, const double *new, size_t nr_new)
{
	double squares = 0, before = spread(old, nr_old, &squares);
	double change = spread(new, nr_new, &squares) - before;
	double freedom = nr_old + nr_new - 2;

	return t_tails(change, squares / freedom * (1.0 / nr_old + 1.0 / nr_new), freedom);
}

static double variance_of_mean(const struct noise_waits *waits)
{
	double deviations = fmax(waits->squares - waits->sum * waits->sum / waits->count, 0);

	return deviations / (waits->count - 1) / waits->count;
}

double noise__of_lengths(const struct noise_waits *old, const struct noise_waits *new, double times,
			 double change, double variance)
{
	variance += times * times * (variance_of_mean(old) + variance_of_mean(new));
	return t_tails(change, variance, fmin(old->count, new->count) - 1);
}
