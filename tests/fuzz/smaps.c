// SPDX-License-Identifier: GPL-2.0
#include "tests/fuzz/fuzz.h"
#include "util/memory/dumps.h"
#include "util/memory/proc-memory.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct memory_dumps *dumps = memory_dumps__new(NULL);
	struct memory_piece piece = { .strings = &dumps->strings, .dump_id = "0" };
	FILE *smaps = fopen(fuzz__path(data, size), "re");

	fuzz__assert(smaps);
	if (!smaps__parse(smaps, &piece))
		fuzz__assert(!memory_dumps__add(dumps, &piece) && !memory_dumps__compose(dumps));
	fclose(smaps);
	memory_content__exit(&piece.content);
	memory_dumps__delete(dumps);
	return 0;
}
