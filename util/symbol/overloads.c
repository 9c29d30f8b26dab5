// SPDX-License-Identifier: GPL-2.0
/*
 * A mangled name has the parameters last. Overloads are therefore neighbours once
 * the names are sorted, and only a few need to be demangled. To sort all names of
 * a large program takes longer than to load them, so they are dealt into buckets
 * that keep overloads together, and a bucket is sorted when it is first searched.
 */
#include "util/symbol/overloads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/hash.h"

/* How many neighbours may be the same function again: aliases, clones, kinds of constructor. */
#define VARIANTS_MAX 32
#define NAMES_PER_BUCKET 8
#define PREFETCH_AHEAD 16
#define STEM_TYPICAL 48

struct overloads_bucket {
	const char **names;
	u32 nr;
	bool sorted;
};

int overloads__add(struct overloads *overloads, const char *name)
{
	return array__push(&overloads->names, name);
}

static bool is_mangled(const char *name)
{
	return name[0] == '_' && name[1] == 'Z';
}

void overloads__exit(struct overloads *overloads)
{
	array__exit(&overloads->names);
	free(overloads->buckets);
	overloads->buckets = NULL;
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

static size_t overloads__nr_buckets(const struct overloads *overloads)
{
	return overloads->names.nr / NAMES_PER_BUCKET + 2;
}

/* Bucket 0 has the names that are not mangled, and is never searched. */
static u32 overloads__bucket_of(const struct overloads *overloads, const char *name)
{
	return is_mangled(name) ? 1 + hash_stem(name) % (overloads__nr_buckets(overloads) - 1) : 0;
}

/* Reorders the names so that each bucket is a run of them. */
static int overloads__deal(struct overloads *overloads)
{
	size_t nr = overloads->names.nr, nr_buckets = overloads__nr_buckets(overloads);
	struct overloads_bucket *buckets = calloc(nr_buckets, sizeof(*buckets));
	const char **dealt = calloc(nr, sizeof(*dealt)), **next = dealt;
	u32 *homes = calloc(nr, sizeof(*homes));

	if (!buckets || !dealt || !homes) {
		free(homes);
		free(dealt);
		free(buckets);
		return -ENOMEM;
	}
	for (size_t i = 0; i < nr; i++) {
		/* The names come in order of address, from all over the table of strings. */
		if (i + PREFETCH_AHEAD < nr) {
			__builtin_prefetch(overloads->names.items[i + PREFETCH_AHEAD]);
			__builtin_prefetch(overloads->names.items[i + PREFETCH_AHEAD] +
					   STEM_TYPICAL);
		}
		homes[i] = overloads__bucket_of(overloads, overloads->names.items[i]);
		buckets[homes[i]].nr++;
	}
	for (size_t i = 0; i < nr_buckets; i++) {
		next += buckets[i].nr;
		buckets[i].names = next;
	}
	for (size_t i = nr; i-- > 0;)
		*--buckets[homes[i]].names = overloads->names.items[i];
	free(homes);
	free(overloads->names.items);
	overloads->names.items = dealt;
	overloads->names.cap = nr;
	overloads->buckets = buckets;
	return 0;
}

static bool bucket__differs(const struct overloads_bucket *bucket, size_t index, int step,
			    const char *name, const char *signature)
{
	struct demangled buf;

	for (int i = 0; i < VARIANTS_MAX && index < bucket->nr; i++, index += step) {
		const char *other = bucket->names[index];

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
	struct overloads_bucket *bucket;
	const char **found, *signature;
	size_t len = strlen(name);

	if (!overloads->names.nr || !is_mangled(mangled) ||
	    (!overloads->buckets && overloads__deal(overloads)))
		return name;
	bucket = &overloads->buckets[overloads__bucket_of(overloads, mangled)];
	if (!bucket->sorted)
		qsort(bucket->names, bucket->nr, sizeof(*bucket->names), compare_mangled);
	bucket->sorted = true;
	found = bsearch(&mangled, bucket->names, bucket->nr, sizeof(*found), compare_mangled);
	signature = found ? demangle_signature(mangled, buf) : NULL;
	if (!signature || strncmp(signature, name, len) || signature[len] != '(')
		return name;
	if (bucket__differs(bucket, found - bucket->names, 1, name, signature) ||
	    bucket__differs(bucket, found - bucket->names - 1, -1, name, signature))
		return signature;
	return name;
}
