// SPDX-License-Identifier: GPL-2.0
/* The reader of folded files. */
#include "tests/fuzz/stack-file.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	fuzz__stack_file(data, size, SOURCE_FOLDED);
	return 0;
}
