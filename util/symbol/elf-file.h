/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_ELF_FILE_H
#define XTOP_SYMBOL_ELF_FILE_H

#include <gelf.h>
#include <sys/types.h>

#include "util/base/array.h"
#include "util/base/cursor.h"
#include "util/symbol/build-id.h"

#define LAYOUT_SEGMENTS_MAX 16

/* How file offsets, or other addresses of a dso, turn into the virtual addresses of an ELF file. */
struct layout {
	u32 nr;
	struct segment {
		u64 addr;
		u64 vaddr;
		u64 size;
	} segments[LAYOUT_SEGMENTS_MAX];
};

bool layout__vaddr(const struct layout *layout, u64 addr, u64 *vaddr);

/*
 * An open ELF file, for one thread at a time. It is read, not mapped, unless it
 * is huge: a mapped file that someone overwrites would kill us with SIGBUS.
 */
struct elf_file {
	int fd;
	Elf *elf;
	GElf_Ehdr ehdr;
	struct dso_build_id build_id;
	struct layout layout; /* a debug file has that of the file it was split from */
	u64 text_vaddr;
	bool has_code;	/* a debug file has none */
	int archive_fd; /* that @fd has a copy of a part of; or -1 */
	u64 archive_offset;
	ARRAY(void *) unpacked;
};

/* A cursor in the byte order of @file. */
static inline struct cursor elf_file__cursor(const struct elf_file *file, const void *data,
					     size_t size)
{
	struct cursor c = cursor__of(data, size);

	c.swap = (file->ehdr.e_ident[EI_DATA] == ELFDATA2MSB) != (BYTE_ORDER == BIG_ENDIAN);
	return c;
}

/* The descriptor whose inode, owner and age are those of @file. */
static inline int elf_file__disk_fd(const struct elf_file *file)
{
	return file->archive_fd < 0 ? file->fd : file->archive_fd;
}

/*
 * Takes over @fd, even on failure, and passes on a negative errno given in its
 * place. Returns -ENOEXEC for anything but ELF.
 */
int elf_file__open(int fd, struct elf_file **opened);
void elf_file__close(struct elf_file *file);

/* Gives up the descriptor. What has been read stays, and nothing more can be. */
void elf_file__detach(struct elf_file *file);

/* The section called @name, if it has content, or NULL. */
Elf_Scn *elf_file__section(const struct elf_file *file, const char *name, GElf_Shdr *shdr);
bool elf_file__has(const struct elf_file *file, const char *section);

/* Unpacks the sections in zstd, which libelf does not know before 0.189. Call it before libdw. */
void elf_file__unpack_zstd(struct elf_file *file);

/* The lowest virtual address that has code. */
u64 elf_file__code_start(const struct elf_file *file);

/* Copies what is loaded at @vaddr. Returns how many bytes, or -ENOENT. */
ssize_t elf_file__read(const struct elf_file *file, u64 vaddr, void *buf, size_t size);

/* The checksum that a .gnu_debuglink section holds for this file. */
u32 elf_file__crc(const struct elf_file *file);

/* Opens the symbols that are packed into .gnu_debugdata (MiniDebugInfo). */
int elf_file__open_embedded(const struct elf_file *file, struct elf_file **embedded);

#endif /* XTOP_SYMBOL_ELF_FILE_H */
