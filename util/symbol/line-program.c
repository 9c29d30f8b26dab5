// SPDX-License-Identifier: GPL-2.0
/* Section 6.2 of DWARF 5, as far as addresses, files and lines need it. */
#include "util/symbol/line-program.h"

#include <dwarf.h>

struct row {
	u64 address;
	u32 file, line;
};

struct program {
	u8 instruction_size, line_range, opcode_base;
	s8 line_base;
	const u8 *nr_operands; /* by opcode, from 1 */
	u64 lowest;
	struct ranges *rows;

	struct row row, previous;
	bool in_sequence, discarded;
};

static const struct row first_row = { .file = 1, .line = 1 };

static s64 read_sleb(struct cursor *c)
{
	const u8 *start = c->pos;
	u64 value = cursor__uleb(c), bits = 7 * (c->pos - start);

	return bits && bits < 64 && value >> (bits - 1) ? value | ~0ULL << bits : value;
}

/* Narrows @c to the opcodes. */
static bool program__read_header(struct program *program, struct cursor *c)
{
	u64 size = cursor__u32(c);
	bool wide = size == DWARF3_LENGTH_64_BIT;
	struct cursor header;
	u16 version;

	*c = cursor__slice(c, wide ? cursor__u64(c) : size);
	version = cursor__u16(c);
	cursor__bytes(c, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
	header = cursor__slice(c, wide ? cursor__u64(c) : cursor__u32(c));
	program->instruction_size = cursor__u8(&header);
	cursor__bytes(&header, version >= 4 ? 2 : 1); /* VLIW, and what is a statement */
	program->line_base = cursor__u8(&header);
	program->line_range = cursor__u8(&header);
	program->opcode_base = cursor__u8(&header);
	program->nr_operands = cursor__bytes(&header, program->opcode_base - 1);
	return !cursor__overrun(&header) && program->line_range;
}

static void program__emit(struct program *program)
{
	const struct row *previous = &program->previous;

	if (!program->in_sequence)
		program->discarded = program->row.address < program->lowest;
	else if (!program->discarded && previous->address < program->row.address)
		ranges__add(program->rows, previous->address, program->row.address,
			    (u64)previous->file << 32 | previous->line);
	program->in_sequence = true;
	program->previous = program->row;
}

static void program__advance(struct program *program, u64 instructions)
{
	program->row.address += instructions * program->instruction_size;
}

static void program__run_extended(struct program *program, struct cursor c)
{
	u8 opcode = cursor__u8(&c);

	if (opcode == DW_LNE_set_address)
		program->row.address = cursor__left(&c) == 4 ? cursor__u32(&c) : cursor__u64(&c);
	if (opcode != DW_LNE_end_sequence)
		return;
	program__emit(program);
	program->in_sequence = false;
	program->row = first_row;
}

static void program__run_standard(struct program *program, u8 opcode, struct cursor *c)
{
	switch (opcode) {
	case DW_LNS_copy:
		program__emit(program);
		break;
	case DW_LNS_advance_pc:
		program__advance(program, cursor__uleb(c));
		break;
	case DW_LNS_advance_line:
		program->row.line += (u32)read_sleb(c);
		break;
	case DW_LNS_set_file:
		program->row.file = cursor__uleb(c);
		break;
	case DW_LNS_const_add_pc:
		program__advance(program, (255 - program->opcode_base) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->row.address += cursor__u16(c);
		break;
	default:
		for (int i = 0; i < program->nr_operands[opcode - 1]; i++)
			cursor__uleb(c);
	}
}

void line_program__run(struct cursor c, u64 lowest, struct ranges *rows)
{
	struct program program = { .lowest = lowest, .rows = rows, .row = first_row };

	if (!program__read_header(&program, &c))
		return;
	while (cursor__left(&c)) {
		u8 opcode = cursor__u8(&c), special = opcode - program.opcode_base;

		if (!opcode) {
			program__run_extended(&program, cursor__slice(&c, cursor__uleb(&c)));
		} else if (opcode < program.opcode_base) {
			program__run_standard(&program, opcode, &c);
		} else {
			program__advance(&program, special / program.line_range);
			program.row.line += program.line_base + special % program.line_range;
			program__emit(&program);
		}
	}
	ranges__sort(rows);
}
