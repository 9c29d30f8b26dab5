/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_ELF_SYMBOLS_H
#define XTOP_SYMBOL_ELF_SYMBOLS_H

#include "util/symbol/elf-file.h"
#include "util/symbol/symtab.h"

/*
 * Symbols out of ELF files. Both loaders leave @symtab sorted and independent of
 * @file, and return how many symbols they added or a negative errno.
 */

/* Adds those that perf would of @section, .symtab or .dynsym, at their address plus @shift. */
ssize_t elf_symbols__load(struct symtab *symtab, const struct elf_file *file, const char *section,
			  u64 shift);

/* Adds NAME@plt for each PLT stub of an x86-64 or arm64 file. Load the other symbols first. */
ssize_t elf_symbols__load_plt(struct symtab *symtab, const struct elf_file *file);

/* The value of the symbol @name in .symtab, or 0. */
u64 elf_symbols__address(const struct elf_file *file, const char *name);

/* Finds the symbol @name, if @section defines it. */
bool elf_symbols__find(const struct elf_file *file, const char *section, const char *name,
		       GElf_Sym *sym);

/* The sections that hold PLT stubs. */
#define NR_PLT_SECTIONS 4
extern const char *const plt_sections[NR_PLT_SECTIONS];

#endif /* XTOP_SYMBOL_ELF_SYMBOLS_H */
