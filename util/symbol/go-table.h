/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_GO_TABLE_H
#define XTOP_SYMBOL_GO_TABLE_H

#include "util/symbol/elf-file.h"
#include "util/symbol/symtab.h"

/*
 * The table by which Go's runtime prints its own stacks (.gopclntab), and which no
 * stripping removes. It is a copy that needs no file, and any thread may read it.
 * Addresses are virtual ones.
 */
struct go_table;

/*
 * Returns 0, -ENOENT if @file is not of Go, -ENOMEM, or -EBADMSG if the table is damaged
 * or older than Go 1.18. Inlined calls are known only @with_inlines.
 */
int go_table__open(const struct elf_file *file, bool with_inlines, struct go_table **opened);
void go_table__delete(struct go_table *table);

/* Leaves @symtab sorted and independent of @table. Returns 0 or -ENOMEM. */
int go_table__add_symbols(const struct go_table *table, struct symtab *symtab);

/* As dso__lines(). The strings live as long as @table. */
int go_table__lines(const struct go_table *table, u64 vaddr, struct source_line *out, int max);

/* The runtime's abi.FuncFlag. */
enum go_function_flags {
	GO_TOP_FRAME = 1 << 0,
	GO_WRITES_SP = 1 << 1, /* in ways that the frame's size does not follow */
	GO_ASSEMBLY = 1 << 2,
};

struct go_frame {
	const char *function;
	u8 flags;
	bool is_first; /* no code before @start has a frame */
	u32 size;      /* how far the stack pointer is below its value at the entry */
	u64 start;     /* of the stretch of code that has this size */
	u64 end;
};

bool go_table__frame(const struct go_table *table, u64 vaddr, struct go_frame *frame);

#endif /* XTOP_SYMBOL_GO_TABLE_H */
