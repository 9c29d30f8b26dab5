// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "tests/fuzz/fuzz.h"
#include "util/symbol/file.h"
#include "util/symbol/go-rule.h"

static void look_up(const struct go_table *table, u64 vaddr)
{
	struct saved_register saved[GO_SAVED_MAX];
	struct source_line lines[8];
	struct rule rule = {};
	int nr = go_table__lines(table, vaddr, lines, ARRAY_SIZE(lines));

	while (nr--)
		fprintf(fuzz__sink(), "%s %s", lines[nr].function, lines[nr].file ?: "");
	go_table__rule(table, unwind_arch__find(vaddr % 2 ? EM_X86_64 : EM_AARCH64), vaddr,
		       vaddr & 2, &rule, saved);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct symtab symtab = {};
	struct go_table *table;
	struct elf_file *file;

	elf_file__open(file__from_memory(data, size), &file);
	if (!go_table__open(file, true, &table) && !go_table__add_symbols(table, &symtab)) {
		array__for_each(entry, &symtab.entries) {
			fputs(entry->name, fuzz__sink());
			for (int i = 0; i < 8; i++)
				look_up(table, entry->start + i);
		}
	}
	symtab__exit(&symtab);
	go_table__delete(table);
	elf_file__close(file);
	return 0;
}
