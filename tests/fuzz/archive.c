// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/archive.h"

#include "tests/fuzz/fuzz.h"
#include "util/symbol/file.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct elf_file *file;

	if (!archive__open_member(file__from_memory(data, size), size / 2, &file)) {
		fuzz__assert(file->archive_offset <= size / 2);
		elf_file__unpack_zstd(file);
	}
	elf_file__close(file);
	return 0;
}
