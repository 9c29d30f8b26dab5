// SPDX-License-Identifier: GPL-2.0
#include "util/profile/annotate-disasm.h"

#include <capstone.h>
#include <elf.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/cursor.h"

#define ARM64_INSTRUCTION_SIZE 4

struct disasm {
	csh handle;
	cs_insn *insn;
	u16 machine;
	char bytes[64];
};

enum disasm_syntax disasm_syntax__find(const char *name)
{
	if (!strcmp(name, "intel"))
		return SYNTAX_INTEL;
	return strcmp(name, "att") ? SYNTAX_UNSET : SYNTAX_ATT;
}

struct disasm *disasm__new(u16 machine, enum disasm_syntax syntax)
{
	cs_mode x86_mode = machine == EM_386 ? CS_MODE_32 : CS_MODE_64;
	bool arm = machine == EM_AARCH64;
	struct disasm *disasm;

	if (!arm && machine != EM_X86_64 && machine != EM_386)
		return NULL;
	disasm = calloc(1, sizeof(*disasm));
	if (!disasm)
		return NULL;
	if (cs_open(arm ? CS_ARCH_ARM64 : CS_ARCH_X86, arm ? CS_MODE_ARM : x86_mode,
		    &disasm->handle)) {
		free(disasm);
		return NULL;
	}
	if (!arm)
		cs_option(disasm->handle, CS_OPT_SYNTAX,
			  syntax == SYNTAX_INTEL ? CS_OPT_SYNTAX_INTEL : CS_OPT_SYNTAX_ATT);
	cs_option(disasm->handle, CS_OPT_DETAIL, CS_OPT_ON);
	disasm->machine = machine;
	disasm->insn = cs_malloc(disasm->handle);
	if (!disasm->insn) {
		disasm__delete(disasm);
		return NULL;
	}
	return disasm;
}

void disasm__delete(struct disasm *disasm)
{
	if (!disasm)
		return;
	if (disasm->insn)
		cs_free(disasm->insn, 1);
	cs_close(&disasm->handle);
	free(disasm);
}

static void skip_x86_operands(struct cursor *c)
{
	u8 modrm = cursor__u8(c), mod = modrm >> 6, base = modrm & 7;

	if (mod != 3 && base == 4)
		base = cursor__u8(c) & 7;
	if (mod == 1)
		cursor__bytes(c, 1);
	else if (mod == 2 || (mod == 0 && base == 5))
		cursor__bytes(c, 4);
}

/*
 * The size of an x86-64 instruction with a VEX or EVEX prefix, or 0. capstone
 * lacks many of them, among them some in glibc's string functions, and a wrong
 * step would garble the instructions that follow.
 */
static size_t vector_instruction_size(const u8 *code, size_t size)
{
	enum {
		VEX2 = 0xc5,
		VEX3 = 0xc4,
		EVEX = 0x62,
		MAP_0F = 1,
		MAP_0F3A = 3,
		VZEROUPPER = 0x77
	};
	struct cursor c = cursor__of(code, size);
	u8 prefix = cursor__u8(&c), map = cursor__u8(&c) & 7, opcode;

	if (prefix == VEX2)
		map = MAP_0F;
	else if (prefix == VEX3 || prefix == EVEX)
		cursor__bytes(&c, prefix == EVEX ? 2 : 1);
	else
		return 0;
	opcode = cursor__u8(&c);
	if (map != MAP_0F || opcode != VZEROUPPER)
		skip_x86_operands(&c);
	/* The shuffles, shifts and comparisons that take an immediate. */
	if (map == MAP_0F3A ||
	    (map == MAP_0F && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", opcode)))
		cursor__bytes(&c, 1);
	return cursor__overrun(&c) ? 0 : size - cursor__left(&c);
}

static struct instruction disasm__raw_bytes(struct disasm *disasm, const u8 *code, size_t size)
{
	size_t len = 0;

	for (size_t i = 0; i < size; i++)
		len += snprintf(disasm->bytes + len, sizeof(disasm->bytes) - len, "%s%02x",
				i ? " " : "", code[i]);
	return (struct instruction){ .mnemonic = ".byte", .operands = disasm->bytes, .size = size };
}

static enum instruction_flow disasm__flow(const struct disasm *disasm)
{
	const cs_insn *insn = disasm->insn;
	bool arm = disasm->machine == EM_AARCH64;

	if (cs_insn_group(disasm->handle, insn, CS_GRP_RET))
		return FLOW_RETURN;
	if (cs_insn_group(disasm->handle, insn, CS_GRP_CALL) ||
	    (arm && (insn->id == ARM64_INS_BL || insn->id == ARM64_INS_BLR)))
		return FLOW_CALL;
	return cs_insn_group(disasm->handle, insn, CS_GRP_JUMP) ? FLOW_JUMP : FLOW_ON;
}

/* A direct branch has its target as its last operand. */
static u64 disasm__target(const struct disasm *disasm)
{
	const cs_arm64 *arm = &disasm->insn->detail->arm64;
	const cs_x86 *x86 = &disasm->insn->detail->x86;

	if (disasm->machine != EM_AARCH64)
		return x86->op_count == 1 && x86->operands->type == X86_OP_IMM ?
			       x86->operands->imm :
			       0;
	if (!arm->op_count || arm->operands[arm->op_count - 1].type != ARM64_OP_IMM)
		return 0;
	return arm->operands[arm->op_count - 1].imm;
}

struct instruction disasm__decode(struct disasm *disasm, const u8 *code, size_t size, u64 vaddr)
{
	size_t known_size = 0, left = size;
	struct instruction result;
	const u8 *next = code;

	if (disasm->machine == EM_AARCH64)
		known_size = min(size, (size_t)ARM64_INSTRUCTION_SIZE);
	else if (disasm->machine == EM_X86_64)
		known_size = vector_instruction_size(code, size);

	if (!cs_disasm_iter(disasm->handle, &next, &left, &vaddr, disasm->insn) ||
	    (known_size && disasm->insn->size != known_size))
		return disasm__raw_bytes(disasm, code, known_size ?: 1);

	result = (struct instruction){
		.mnemonic = disasm->insn->mnemonic,
		.operands = disasm->insn->op_str,
		.size = disasm->insn->size,
		.flow = disasm__flow(disasm),
	};
	if (result.flow == FLOW_JUMP || result.flow == FLOW_CALL)
		result.target = disasm__target(disasm);
	return result;
}
