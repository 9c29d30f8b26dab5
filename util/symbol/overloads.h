/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_OVERLOADS_H
#define XTOP_SYMBOL_OVERLOADS_H

#include "util/base/array.h"
#include "util/symbol/demangle.h"

/* The raw names of one object, which it borrows. Add them all, then ask. A zeroed struct is empty. */
struct overloads {
	ARRAY(const char *) names;
	struct overloads_bucket *buckets; /* NULL until the first question */
};

int overloads__add(struct overloads *overloads, const char *name);
void overloads__exit(struct overloads *overloads);

/*
 * Returns @mangled with its parameters, in @buf, if another function also demangles
 * to @name and has other parameters. Else it returns @name.
 */
const char *overloads__tell_apart(struct overloads *overloads, const char *mangled,
				  const char *name, struct demangled *buf);

#endif /* XTOP_SYMBOL_OVERLOADS_H */
