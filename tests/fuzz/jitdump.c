// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/jitdump.h"

#include "tests/fuzz/fuzz.h"
#include "util/symbol/file.h"

/* A file that is read as it grows must end up like one that is read at once. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct jitdump grown = {}, whole = {};
	int fd = file__from_memory(data, size / 2);
	ssize_t rest = size - size / 2;
	struct source_line line;

	jitdump__update(&grown, fd);
	fuzz__assert(!rest || write(fd, data + size / 2, rest) == rest);
	jitdump__update(&grown, fd);
	jitdump__update(&whole, fd);
	fuzz__assert(grown.error == whole.error && grown.codes.all.nr == whole.codes.all.nr &&
		     grown.lines.nr == whole.lines.nr);
	array__for_each(code, &whole.codes.all) {
		u64 last = code->start + code->size - 1;
		const struct jit_code *found = jit_codes__find(&whole.codes, last, code->since);

		fuzz__assert(!found || last - found->start < found->size);
		if (jitdump__line(&whole, code, last, &line))
			fuzz__assert(line.file && *line.file);
	}
	jitdump__exit(&grown);
	jitdump__exit(&whole);
	close(fd);
	return 0;
}
