// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/symtab.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "util/symbol/demangle.h"

#define RADIX_BITS 11
#define RADIX_MASK ((1U << RADIX_BITS) - 1)
/* The last symbol, if it has no size, reaches to the end of the page after its own. */
#define LAST_SYMBOL_PAGE 4096ULL
/* How many entries before the nearest are searched for one that encloses it. */
#define ENCLOSING_MAX 16
#define PLT_SUFFIX "@plt"

static void radix_pass(const struct symtab_entry *from, struct symtab_entry *to, size_t nr,
		       int shift)
{
	size_t next[RADIX_MASK + 1] = {}, sum = 0;

	for (size_t i = 0; i < nr; i++)
		next[from[i].start >> shift & RADIX_MASK]++;
	for (size_t digit = 0; digit <= RADIX_MASK; digit++) {
		sum += next[digit];
		next[digit] = sum - next[digit];
	}
	for (size_t i = 0; i < nr; i++)
		to[next[from[i].start >> shift & RADIX_MASK]++] = from[i];
}

/* Leaves the @nr @entries in @sorted, and garbage in their place. */
static void radix_sort(struct symtab_entry *entries, struct symtab_entry *sorted, size_t nr)
{
	struct symtab_entry *from = entries;
	u64 varying = 0;

	for (size_t i = 1; i < nr; i++)
		varying |= entries[i - 1].start ^ entries[i].start;
	while (varying) {
		struct symtab_entry *to = from == entries ? sorted : entries;
		int shift = __builtin_ctzll(varying);

		radix_pass(from, to, nr, shift);
		varying &= ~((u64)RADIX_MASK << shift);
		from = to;
	}
	if (from != sorted)
		memcpy(sorted, from, nr * sizeof(*sorted));
}

/*
 * A stable sort, since the order of aliases decides between them. A table is sorted
 * again after each addition, such as of a few PLT stubs, so what is in order already
 * is only merged with the rest.
 */
static int symtab__order(struct symtab *symtab)
{
	struct symtab_entry *entries = symtab->entries.items, *rest;
	size_t nr = symtab->entries.nr, nr_head = 1, nr_rest;

	while (nr_head < nr && entries[nr_head - 1].start <= entries[nr_head].start)
		nr_head++;
	if (nr_head >= nr)
		return 0;
	nr_rest = nr - nr_head;
	rest = malloc(nr_rest * sizeof(*rest));
	if (!rest)
		return -ENOMEM;
	radix_sort(entries + nr_head, rest, nr_rest);
	while (nr_rest) {
		if (nr_head && entries[nr_head - 1].start > rest[nr_rest - 1].start)
			entries[--nr] = entries[--nr_head];
		else
			entries[--nr] = rest[--nr_rest];
	}
	free(rest);
	return 0;
}

int symtab__sort(struct symtab *symtab, u32 size_max)
{
	if (symtab__order(symtab)) {
		symtab__clear(symtab);
		return -ENOMEM;
	}
	for (size_t i = 0; i < symtab->entries.nr; i++) {
		struct symtab_entry *entry = &symtab->entries.items[i];
		u64 gap;

		if (entry->size)
			continue;
		if (i + 1 < symtab->entries.nr)
			gap = entry[1].start - entry->start;
		else
			gap = (-entry->start & (LAST_SYMBOL_PAGE - 1)) + LAST_SYMBOL_PAGE;
		entry->size = gap < size_max ? gap : size_max;
		entry->sizeless = true;
	}
	return 0;
}

/* Returns @name, with its parameters in @buf if the function is overloaded. */
static const char *symtab__sign(struct symtab *symtab, struct symtab_entry *entry, const char *name,
				struct demangled *buf)
{
	/* This is the first name to be demangled, so the others are still mangled. */
	if (!symtab->overloads.names.nr) {
		array__for_each(other, &symtab->entries)
			if (!other->plt && overloads__add(&symtab->overloads, other->name))
				break;
	}
	return overloads__tell_apart(&symtab->overloads, entry->name, name, buf);
}

/* The name as it is shown. Without memory that is the raw one. */
static const char *symtab__spell(struct symtab *symtab, struct symtab_entry *entry)
{
	struct demangled buf, signature;
	const char *name;
	size_t size, plain_len;
	char *copy;

	if (entry->spelled || (!symtab->demangle && !entry->plt))
		return entry->name;
	entry->spelled = true;
	name = symtab->demangle ? demangle(entry->name, &buf) : entry->name;
	if (name == entry->name && !entry->plt)
		return name;
	plain_len = strlen(name);
	if (!entry->plt && entry->name[1] == 'Z')
		name = symtab__sign(symtab, entry, name, &signature);
	size = strlen(name) + sizeof(PLT_SUFFIX);
	copy = arena__alloc(&symtab->names, size);
	if (copy) {
		snprintf(copy, size, "%s%s", name, entry->plt ? PLT_SUFFIX : "");
		entry->name = copy;
		entry->signature_len = strlen(name) - plain_len;
	}
	return entry->name;
}

/* Positive if @a is the better name for an address than @b, and 0 for a tie. */
static int symtab__prefer(struct symtab *symtab, struct symtab_entry *a, struct symtab_entry *b)
{
	const char *name_a, *name_b;
	int order;

	order = compare_values(a->binding != STB_WEAK, b->binding != STB_WEAK) ?:
			compare_values(a->binding == STB_GLOBAL, b->binding == STB_GLOBAL);
	if (order)
		return order;
	name_a = symtab__spell(symtab, a);
	name_b = symtab__spell(symtab, b);
	return compare_values(strspn(name_b, "_"), strspn(name_a, "_")) ?:
		       compare_values(strlen(name_a) - a->signature_len,
				      strlen(name_b) - b->signature_len);
}

/* How many entries start at or before @addr. */
static size_t symtab__rank(const struct symtab *symtab, u64 addr)
{
	size_t low = 0, high = symtab->entries.nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symtab->entries.items[middle].start <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool symtab__find_around(struct symtab *symtab, u64 addr, struct symbol *symbol,
			 struct reach *reach)
{
	size_t rank = symtab__rank(symtab, addr);
	struct symtab_entry *best = NULL;

	reach__stop_at(reach, addr, 0);
	if (rank < symtab->entries.nr)
		reach__stop_at(reach, addr, symtab->entries.items[rank].start);
	for (size_t i = rank; i-- > 0;) {
		struct symtab_entry *entry = &symtab->entries.items[i];

		if (best ? entry->start != best->start : rank - i > ENCLOSING_MAX)
			break;
		reach__stop_at_ends(reach, addr, entry->start, entry->size);
		if (addr - entry->start < entry->size &&
		    (!best || symtab__prefer(symtab, entry, best) >= 0))
			best = entry;
	}
	if (best)
		*symbol = (struct symbol){ symtab__spell(symtab, best), best->start, best->size };
	return best;
}

bool symtab__find_sized(struct symtab *symtab, u64 addr, struct symbol *symbol)
{
	size_t rank = symtab__rank(symtab, addr);

	for (size_t i = rank; i-- > 0 && rank - i <= ENCLOSING_MAX;) {
		struct symtab_entry *entry = &symtab->entries.items[i];

		if (entry->sizeless || addr - entry->start >= entry->size)
			continue;
		*symbol = (struct symbol){ symtab__spell(symtab, entry), entry->start,
					   entry->size };
		return true;
	}
	return false;
}

int symtab__copy(struct symtab *symtab, const struct symtab *from)
{
	array__for_each(entry, &from->entries) {
		struct symtab_entry copy = *entry;

		copy.name = arena__strndup(&symtab->names, entry->name, strlen(entry->name));
		if (!copy.name || symtab__add(symtab, copy))
			return -ENOMEM;
	}
	return 0;
}

void symtab__clear(struct symtab *symtab)
{
	array__exit(&symtab->entries);
	overloads__exit(&symtab->overloads);
}

void symtab__exit(struct symtab *symtab)
{
	symtab__clear(symtab);
	arena__exit(&symtab->names);
}
