// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/jit-map.h"

#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "util/symbol/file.h"

/* A map that is read as it grows must end up like one that is read at once. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct jit_map grown = {}, whole = {};
	int fd = file__from_memory(data, size / 2);
	ssize_t rest = size - size / 2;

	fuzz__assert(jit_map__update(&grown, fd, true) >= 0);
	fuzz__assert(!rest || write(fd, data + size / 2, rest) == rest);
	fuzz__assert(jit_map__update(&grown, fd, false) >= 0);
	fuzz__assert(jit_map__update(&whole, fd, false) >= 0);
	array__for_each(code, &whole.codes.all) {
		u64 last = code->start + code->size - 1;
		const struct jit_code *a = jit_map__code(&whole, last, JIT_LATEST);
		const struct jit_code *b = jit_map__code(&grown, last, JIT_LATEST);

		fuzz__assert(a && b && a->start == b->start && !strcmp(a->name, b->name));
	}
	jit_map__exit(&grown);
	jit_map__exit(&whole);
	close(fd);
	return 0;
}
