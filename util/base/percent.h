/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_PERCENT_H
#define XTOP_BASE_PERCENT_H

#include <linux/types.h>

/* The percentage that @part is of @whole, which may be 0. */
static inline double percent__of(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : 0;
}

/* @part / @whole of @amount, rounded down. It is all of @amount when @part is the whole. */
static inline u64 share__of(u64 amount, u64 part, u64 whole)
{
	u64 share = part < whole ? (long double)amount * part / whole : amount;

	return share < amount ? share : amount;
}

#endif /* XTOP_BASE_PERCENT_H */
