// SPDX-License-Identifier: GPL-2.0
/*
 * A mangled name has the parameters last. Overloads are therefore neighbours once
 * the names are sorted, and only a few need to be demangled.
 */
#include "util/symbol/overloads.h"

#include <stdlib.h>
#include <string.h>

/* How many neighbours may be the same function again: aliases, clones, kinds of constructor. */
#define VARIANTS_MAX 32

int overloads__add(struct overloads *overloads, const char *mangled)
{
	return strncmp(mangled, "_Z", 2) ? 0 : array__push(&overloads->names, mangled);
}

void overloads__exit(struct overloads *overloads)
{
	array__exit(&overloads->names);
	overloads->sorted = false;
}

/* Skips what says that a function is static, or that a method is const or the like. */
static const char *unqualified(const char *mangled)
{
	const char *at = mangled + 2;

	while (*at == 'N' || *at == 'K' || *at == 'L' || *at == 'V' || *at == 'R' || *at == 'O')
		at++;
	return at;
}

static int compare_mangled(const void *a, const void *b)
{
	return strcmp(unqualified(*(const char *const *)a), unqualified(*(const char *const *)b));
}

static bool overloads__differ(const struct overloads *overloads, size_t index, int step,
			      const char *name, const char *signature)
{
	struct demangled buf;

	for (int i = 0; i < VARIANTS_MAX && index < overloads->names.nr; i++, index += step) {
		const char *other = overloads->names.items[index];

		if (strcmp(demangle(other, &buf), name))
			break;
		if (strcmp(demangle_signature(other, &buf) ?: signature, signature))
			return true;
	}
	return false;
}

const char *overloads__tell_apart(struct overloads *overloads, const char *mangled,
				  const char *name, struct demangled *buf)
{
	const char *signature = demangle_signature(mangled, buf), **names = overloads->names.items;
	size_t nr = overloads->names.nr, len = strlen(name);
	const char **found;

	if (!nr || !signature || strncmp(signature, name, len) || signature[len] != '(')
		return name;
	if (!overloads->sorted)
		qsort(names, nr, sizeof(*names), compare_mangled);
	overloads->sorted = true;
	found = bsearch(&mangled, names, nr, sizeof(*names), compare_mangled);
	if (found && (overloads__differ(overloads, found - names, 1, name, signature) ||
		      overloads__differ(overloads, found - names - 1, -1, name, signature)))
		return signature;
	return name;
}
