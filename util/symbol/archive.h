/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_ARCHIVE_H
#define XTOP_SYMBOL_ARCHIVE_H

#include "util/symbol/elf-file.h"

/* The largest library that is read from an archive. */
#define ARCHIVE_MEMBER_MAX ((u64)1 << 30)

bool archive__is_named(const char *path);

/*
 * As elf_file__open(), for the file that is stored around @offset of the archive @fd.
 * Returns -EMEDIUMTYPE if there is none.
 */
int archive__open_member(int fd, u64 offset, struct elf_file **opened);

#endif /* XTOP_SYMBOL_ARCHIVE_H */
