// SPDX-License-Identifier: GPL-2.0
/*
 * A mangled name has the parameters last. Overloads are therefore neighbours once
 * the names are sorted, and only a few need to be demangled.
 */
#include "util/symbol/overloads.h"

#include <stdlib.h>
#include <string.h>

#include "util/base/hash.h"

/* How many neighbours may be the same function again: aliases, clones, kinds of constructor. */
#define VARIANTS_MAX 32
#define SLOTS_PER_NAME 16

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

/* Of the identifiers that a name begins with, each after its length. Overloads have the same. */
static u64 hash_stem(const char *mangled)
{
	const char *stem = unqualified(mangled), *at = stem;
	size_t len;

	/* Only a nested name has several. In any other the second is a parameter's type. */
	do {
		for (len = 0; *at >= '0' && *at <= '9'; at++)
			len = len * 10 + *at - '0';
		at += strnlen(at, len);
	} while (len && mangled[2] == 'N');
	return hash__bytes(stem, at - stem);
}

/* Most names have a stem of their own, and need not be sorted. Without memory all are kept. */
static void overloads__drop_unique(struct overloads *overloads)
{
	size_t nr = overloads->names.nr, nr_slots = SLOTS_PER_NAME * nr, kept = 0;
	const char **names = overloads->names.items;
	size_t *slots = calloc(nr, sizeof(*slots));
	u8 *users = calloc(nr_slots, sizeof(*users));

	if (slots && users) {
		for (size_t i = 0; i < nr; i++) {
			slots[i] = hash_stem(names[i]) % nr_slots;
			users[slots[i]] += users[slots[i]] < 2;
		}
		for (size_t i = 0; i < nr; i++)
			if (users[slots[i]] > 1)
				names[kept++] = names[i];
		overloads->names.nr = kept;
	}
	free(users);
	free(slots);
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
	const char **names = overloads->names.items, **found, *signature;
	size_t len = strlen(name);

	if (!overloads->names.nr)
		return name;
	if (!overloads->sorted) {
		overloads__drop_unique(overloads);
		qsort(names, overloads->names.nr, sizeof(*names), compare_mangled);
		overloads->sorted = true;
	}
	found = strncmp(mangled, "_Z", 2) ? NULL :
					    bsearch(&mangled, names, overloads->names.nr,
						    sizeof(*names), compare_mangled);
	signature = found ? demangle_signature(mangled, buf) : NULL;
	if (!signature || strncmp(signature, name, len) || signature[len] != '(')
		return name;
	if (overloads__differ(overloads, found - names, 1, name, signature) ||
	    overloads__differ(overloads, found - names - 1, -1, name, signature))
		return signature;
	return name;
}
