// SPDX-License-Identifier: GPL-2.0
/*
 * Libraries that are mapped from inside an archive, as Android does from an APK. To be
 * mapped, one must be stored whole and start at a page. Its own header is therefore
 * enough to find it, whatever the archive's format.
 */
#include "util/symbol/archive.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "util/symbol/file.h"

#define MEMBER_ALIGN 4096

bool archive__is_named(const char *path)
{
	static const char *const suffixes[] = { ".apk", ".jar", ".zip", ".tar" };
	const char *dot = strrchr(path, '.');

	for (size_t i = 0; dot && i < ARRAY_SIZE(suffixes); i++)
		if (!strncmp(dot, suffixes[i], 4) && (!dot[4] || dot[4] == ' ' /* (deleted) */))
			return true;
	return false;
}

/* The size of the ELF file at @start, which ends with its section headers; or 0. */
static u64 member_size(int fd, u64 start)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} h;

	if (pread(fd, &h, sizeof(h), start) != sizeof(h) || memcmp(h.wide.e_ident, ELFMAG, SELFMAG))
		return 0;
	if (h.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return h.narrow.e_shoff + (u64)h.narrow.e_shnum * h.narrow.e_shentsize;
	return h.wide.e_shoff + (u64)h.wide.e_shnum * h.wide.e_shentsize;
}

/* libelf reads a file only from its start. */
static int copy_member(int fd, off_t start, u64 size)
{
	int copy = file__from_memory(NULL, 0);

	while (copy >= 0 && size) {
		ssize_t sent = sendfile(copy, fd, &start, size);

		if (sent <= 0) {
			close(copy);
			return -EMEDIUMTYPE;
		}
		size -= sent;
	}
	return copy;
}

int archive__open_member(int fd, u64 offset, struct elf_file **opened)
{
	*opened = NULL;
	if (fd < 0)
		return fd;
	for (u64 back = offset % MEMBER_ALIGN; back <= offset && back < ARCHIVE_MEMBER_MAX;
	     back += MEMBER_ALIGN) {
		u64 size = member_size(fd, offset - back);

		if (size <= back)
			continue;
		if (size > ARCHIVE_MEMBER_MAX ||
		    elf_file__open(copy_member(fd, offset - back, size), opened))
			break;
		(*opened)->archive_fd = fd;
		(*opened)->archive_offset = offset - back;
		return 0;
	}
	close(fd);
	return -EMEDIUMTYPE;
}
