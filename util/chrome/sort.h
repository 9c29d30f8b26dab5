/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_SORT_H
#define XTOP_CHROME_SORT_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/*
 * Defines `int name(type *items, size_t nr)`, a merge sort by @before(a, b) that
 * returns 0 or -ENOMEM. Unlike qsort() it is stable, needs room for half of the
 * items only, and takes nearly linear time on what is nearly in order, as traces are.
 */
#define DEFINE_STABLE_SORT(name, type, before)                             \
	static void name##_with(type items[], size_t nr, type spare[])     \
	{                                                                  \
		type *right = items + nr / 2, *to = right, *left_end;      \
		if (nr < 2)                                                \
			return;                                            \
		name##_with(items, nr / 2, spare);                         \
		name##_with(right, nr - nr / 2, spare);                    \
		while (to > items && before(right, to - 1))                \
			to--;                                              \
		if (to == right)                                           \
			return;                                            \
		left_end = mempcpy(spare, to, (right - to) * sizeof(*to)); \
		while (spare < left_end) {                                 \
			if (right < items + nr && before(right, spare))    \
				*to++ = *right++;                          \
			else                                               \
				*to++ = *spare++;                          \
		}                                                          \
	}                                                                  \
	static int name(type *items, size_t nr)                            \
	{                                                                  \
		type *spare;                                               \
		if (nr < 2)                                                \
			return 0;                                          \
		spare = malloc(nr / 2 * sizeof(*spare));                   \
		if (!spare)                                                \
			return -ENOMEM;                                    \
		name##_with(items, nr, spare);                             \
		free(spare);                                               \
		return 0;                                                  \
	}

#endif /* XTOP_CHROME_SORT_H */
