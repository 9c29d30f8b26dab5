// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/elf-file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "util/symbol/file.h"

/* From this size on, a copy of a file's DWARF would cost too much memory. */
#define MAPPED_SIZE_MIN ((off_t)256 << 20)
/* Up to this size. /proc/kcore is far larger. */
#define MAPPED_SIZE_MAX ((off_t)64 << 30)
/* The most that a section may unpack to. */
#define SECTION_SIZE_MAX ((u64)4 << 30)
/* At best, four bytes stand for a block of 128 KiB. */
#define ZSTD_RATIO_MAX 32768

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

bool layout__vaddr(const struct layout *layout, u64 addr, u64 *vaddr)
{
	for (const struct segment *seg = layout->segments; seg < layout->segments + layout->nr;
	     seg++) {
		if (addr - seg->addr < seg->size) {
			*vaddr = addr - seg->addr + seg->vaddr;
			return true;
		}
	}
	return false;
}

static Elf_Scn *elf_file__any_section(const struct elf_file *file, const char *name,
				      GElf_Shdr *shdr)
{
	Elf_Scn *scn = NULL;
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	while ((scn = elf_nextscn(file->elf, scn)) && gelf_getshdr(scn, shdr)) {
		const char *found = elf_strptr(file->elf, names, shdr->sh_name);

		if (found && !strcmp(found, name))
			return scn;
	}
	return NULL;
}

Elf_Scn *elf_file__section(const struct elf_file *file, const char *name, GElf_Shdr *shdr)
{
	Elf_Scn *scn = elf_file__any_section(file, name, shdr);

	return scn && shdr->sh_type != SHT_NOBITS && shdr->sh_size ? scn : NULL;
}

bool elf_file__has(const struct elf_file *file, const char *section)
{
	GElf_Shdr shdr;

	return elf_file__section(file, section, &shdr);
}

static void elf_file__find_layout(struct elf_file *file)
{
	struct layout *layout = &file->layout;
	u64 next_offset = 0;
	GElf_Phdr phdr;
	GElf_Shdr text;

	file->has_code = true;
	if (elf_file__any_section(file, ".text", &text)) {
		file->text_vaddr = text.sh_addr;
		file->has_code = text.sh_type != SHT_NOBITS;
		if (file->ehdr.e_type == ET_REL)
			layout->segments[layout->nr++] = (struct segment){ text.sh_offset, 0,
									   text.sh_size };
	}
	for (int i = 0; layout->nr < LAYOUT_SEGMENTS_MAX && gelf_getphdr(file->elf, i, &phdr);
	     i++) {
		if (phdr.p_type != PT_LOAD)
			continue;
		/*
		 * Splitting off a debug file loses the offsets. Linkers put each segment
		 * at the first offset that is congruent with its address.
		 */
		if (!file->has_code) {
			phdr.p_offset = next_offset +
					(phdr.p_vaddr - next_offset) % (phdr.p_align ?: 1);
			phdr.p_filesz = phdr.p_memsz;
			next_offset = phdr.p_offset + phdr.p_filesz;
		}
		layout->segments[layout->nr++] = (struct segment){ phdr.p_offset, phdr.p_vaddr,
								   phdr.p_filesz };
	}
}

static void init_libelf(void)
{
	elf_version(EV_CURRENT);
}

int elf_file__open(int fd, struct elf_file **opened)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct elf_file *file;
	struct stat st;
	const void *id;
	ssize_t id_size;
	bool mapped;

	*opened = NULL;
	if (fd < 0)
		return fd;
	file = calloc(1, sizeof(*file));
	if (!file) {
		close(fd);
		return -ENOMEM;
	}
	pthread_once(&once, init_libelf);
	mapped = !fstat(fd, &st) && st.st_size >= MAPPED_SIZE_MIN && st.st_size <= MAPPED_SIZE_MAX;
	file->fd = fd;
	file->archive_fd = -1;
	file->elf = elf_begin(fd, mapped ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
	if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->ehdr)) {
		elf_file__close(file);
		return -ENOEXEC;
	}
	id_size = dwelf_elf_gnu_build_id(file->elf, &id);
	if (id_size > 0)
		file->build_id = build_id__of(id, id_size);
	elf_file__find_layout(file);
	*opened = file;
	return 0;
}

void elf_file__detach(struct elf_file *file)
{
	if (file->fd < 0)
		return;
	elf_cntl(file->elf, ELF_C_FDDONE);
	close(file->fd);
	if (file->archive_fd >= 0)
		close(file->archive_fd);
	file->fd = file->archive_fd = -1;
}

void elf_file__close(struct elf_file *file)
{
	if (!file)
		return;
	elf_file__detach(file);
	elf_end(file->elf);
	array__for_each(bytes, &file->unpacked)
		free(*bytes);
	array__exit(&file->unpacked);
	free(file);
}

static void elf_file__unpack_section(struct elf_file *file, Elf_Scn *scn, u64 size)
{
	size_t header = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *raw = elf_rawdata(scn, NULL), *data = elf_getdata(scn, NULL);
	bool possible = raw && size <= SECTION_SIZE_MAX && size / ZSTD_RATIO_MAX < raw->d_size;
	void *bytes = possible ? malloc(size) : NULL;
	GElf_Shdr shdr;

	if (!bytes || !data || !gelf_getshdr(scn, &shdr) ||
	    ZSTD_decompress(bytes, size, (u8 *)raw->d_buf + header, raw->d_size - header) != size ||
	    array__push(&file->unpacked, bytes)) {
		free(bytes);
		return;
	}
	data->d_buf = bytes;
	data->d_size = size;
	data->d_type = ELF_T_BYTE;
	shdr.sh_flags &= ~(u64)SHF_COMPRESSED;
	gelf_update_shdr(scn, &shdr);
}

void elf_file__unpack_zstd(struct elf_file *file)
{
	GElf_Chdr chdr;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn));)
		if (gelf_getchdr(scn, &chdr) && chdr.ch_type == ELFCOMPRESS_ZSTD &&
		    elf_compress(scn, 0, 0) < 0)
			elf_file__unpack_section(file, scn, chdr.ch_size);
}

u64 elf_file__code_start(const struct elf_file *file)
{
	u64 start = ~0ULL;
	GElf_Shdr shdr;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn)) && gelf_getshdr(scn, &shdr);)
		if (shdr.sh_flags & SHF_EXECINSTR && shdr.sh_addr < start)
			start = shdr.sh_addr;
	return start;
}

ssize_t elf_file__read(const struct elf_file *file, u64 vaddr, void *buf, size_t size)
{
	for (u32 i = 0; file->has_code && i < file->layout.nr; i++) {
		const struct segment *seg = &file->layout.segments[i];
		u64 inside = vaddr - seg->vaddr;
		ssize_t got;

		if (inside >= seg->size)
			continue;
		if (size > seg->size - inside)
			size = seg->size - inside;
		got = pread(file->fd, buf, size, seg->addr + inside);
		return got > 0 ? got : -ENOENT;
	}
	return -ENOENT;
}

u32 elf_file__crc(const struct elf_file *file)
{
	uLong crc = crc32(0, NULL, 0);
	u8 chunk[16384];
	ssize_t got;

	for (off_t offset = 0; (got = pread(file->fd, chunk, sizeof(chunk), offset)) > 0;
	     offset += got)
		crc = crc32(crc, chunk, got);
	return crc;
}

int elf_file__open_embedded(const struct elf_file *file, struct elf_file **embedded)
{
	GElf_Shdr shdr;
	Elf_Data *data = elf_rawdata(elf_file__section(file, ".gnu_debugdata", &shdr), NULL);

	return elf_file__open(data ? file__from_xz(data->d_buf, data->d_size) : -ENOENT, embedded);
}
