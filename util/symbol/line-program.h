/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_LINE_PROGRAM_H
#define XTOP_SYMBOL_LINE_PROGRAM_H

#include "util/base/cursor.h"
#include "util/symbol/ranges.h"

/*
 * The lines of code that the linker discarded stay in a unit's table, counted from
 * address 0. libdw sorts them in among the others, after which none can tell them apart.
 *
 * This runs the DWARF line program at @c, and adds to @rows the sequences that start at
 * or after @lowest. A value has the file's index in its upper half, and the line in the lower.
 * It leaves @rows sorted, and stops at damage.
 */
void line_program__run(struct cursor c, u64 lowest, struct ranges *rows);

#endif /* XTOP_SYMBOL_LINE_PROGRAM_H */
