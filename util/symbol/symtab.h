/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_SYMTAB_H
#define XTOP_SYMBOL_SYMTAB_H

#include "util/base/arena.h"
#include "util/base/array.h"
#include "util/symbol/dso.h"
#include "util/symbol/overloads.h"

/*
 * Symbols by address. Add entries, sort, then find. Sizes are filled in and
 * aliases chosen by perf's rules, but a name is only demangled, and an alias
 * only chosen, once it is looked up. A zeroed struct is an empty table. One
 * thread at a time, though any may find in one without @demangle and PLT entries.
 */
struct symtab {
	ARRAY(struct symtab_entry) entries;
	struct arena names; /* for whoever adds entries to keep their names in */
	struct overloads overloads;
	bool demangle;
};

struct symtab_entry {
	u64 start;
	const char *name;
	u32 size;     /* 0: up to the next symbol */
	u8 binding;   /* STB_* */
	bool plt : 1; /* a stub that calls @name */
	bool spelled : 1;
	bool sizeless : 1; /* sorting gave it its size */
	u16 signature_len; /* at the end of the @name of an overloaded function */
};

static inline int symtab__add(struct symtab *symtab, struct symtab_entry entry)
{
	return array__push(&symtab->entries, entry);
}

/* Sorts, and gives entries without a size one of at most @size_max. Returns 0 or -ENOMEM. */
int symtab__sort(struct symtab *symtab, u32 size_max);

/* Returns false if no symbol covers @addr. Either way it narrows @reach. */
bool symtab__find_around(struct symtab *symtab, u64 addr, struct symbol *symbol,
			 struct reach *reach);

/* Only among the symbols that came with a size. A label tells nothing of the data after it. */
bool symtab__find_sized(struct symtab *symtab, u64 addr, struct symbol *symbol);

static inline bool symtab__find(struct symtab *symtab, u64 addr, struct symbol *symbol)
{
	return symtab__find_around(symtab, addr, symbol, &(struct reach){});
}

/* Gives the empty @symtab the entries of @from, in their order. Returns 0 or -ENOMEM. */
int symtab__copy(struct symtab *symtab, const struct symtab *from);

/* Drops the entries. Names that were handed out stay valid. */
void symtab__clear(struct symtab *symtab);
void symtab__exit(struct symtab *symtab);

#endif /* XTOP_SYMBOL_SYMTAB_H */
