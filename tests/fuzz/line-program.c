// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/line-program.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct ranges rows = {};

	line_program__run(cursor__of(data, size), 1, &rows);
	ranges__find(&rows, 0x1100);
	ranges__exit(&rows);
	return 0;
}
