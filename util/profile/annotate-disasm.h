/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_ANNOTATE_DISASM_H
#define XTOP_PROFILE_ANNOTATE_DISASM_H

#include <linux/types.h>
#include <stddef.h>

/* A disassembler for x86 and arm64, in objdump's syntax. One thread at a time. */
struct disasm;

enum instruction_flow {
	FLOW_ON,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN,
};

struct instruction {
	const char *mnemonic; /* both texts last until the next call */
	const char *operands;
	u64 target; /* of a direct jump or call, and otherwise 0 */
	u32 size;
	enum instruction_flow flow;
};

/* Of x86; arm64 has only one. */
enum disasm_syntax {
	SYNTAX_UNSET, /* stands for AT&T's */
	SYNTAX_ATT,
	SYNTAX_INTEL,
};

/* The syntax that objdump's -M calls @name, or SYNTAX_UNSET. */
enum disasm_syntax disasm_syntax__find(const char *name);

/* Returns NULL if the ELF @machine is not known, or without memory. */
struct disasm *disasm__new(u16 machine, enum disasm_syntax syntax);
void disasm__delete(struct disasm *disasm);

/* Decodes the start of @size > 0 bytes. What it cannot name still has a size, so that it goes on. */
struct instruction disasm__decode(struct disasm *disasm, const u8 *code, size_t size, u64 vaddr);

#endif /* XTOP_PROFILE_ANNOTATE_DISASM_H */
