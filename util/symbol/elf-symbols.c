// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/elf-symbols.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Which symbols of a section count. */
enum section_use {
	SECTION_UNKNOWN,
	SECTION_IGNORED,
	SECTION_TYPED,	/* functions and objects */
	SECTION_LABELS, /* and labels without a type */
};

struct loader {
	const struct elf_file *file;
	const char *strings;
	u64 strings_size;
	u8 uses[SHN_LORESERVE];
};

static enum section_use classify_section(const struct elf_file *file, size_t index)
{
	const char *name = NULL;
	GElf_Shdr shdr;
	size_t names;

	if (!gelf_getshdr(elf_getscn(file->elf, index), &shdr) || !(shdr.sh_flags & SHF_ALLOC))
		return SECTION_IGNORED;
	if (!elf_getshdrstrndx(file->elf, &names))
		name = elf_strptr(file->elf, names, shdr.sh_name);
	if (!name)
		return SECTION_TYPED;
	/* Of a module's sections only .text has a known address: the module's own. */
	if (file->ehdr.e_type == ET_REL && strcmp(name, ".text"))
		return SECTION_IGNORED;
	return strstr(name, "text") || strstr(name, "data") ? SECTION_LABELS : SECTION_TYPED;
}

static bool loader__wants(struct loader *loader, const GElf_Sym *sym)
{
	u8 visibility = GELF_ST_VISIBILITY(sym->st_other);
	u8 *use;

	if (!sym->st_name || sym->st_name >= loader->strings_size || sym->st_shndx == SHN_UNDEF ||
	    sym->st_shndx >= SHN_LORESERVE)
		return false;
	use = &loader->uses[sym->st_shndx];
	if (*use == SECTION_UNKNOWN)
		*use = classify_section(loader->file, sym->st_shndx);

	switch (GELF_ST_TYPE(sym->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return *use != SECTION_IGNORED;
	case STT_NOTYPE:
		/* Arm and RISC-V mark code and data with $x, $d and the like. */
		return *use == SECTION_LABELS && visibility != STV_HIDDEN &&
		       visibility != STV_INTERNAL && loader->strings[sym->st_name] != '$';
	default:
		return false;
	}
}

/* Reads the string table straight into @arena, where the names then stay. */
static int loader__read_strings(struct loader *loader, size_t index, struct arena *arena)
{
	const struct elf_file *file = loader->file;
	struct stat st;
	GElf_Shdr shdr;
	char *strings;

	if (!gelf_getshdr(elf_getscn(file->elf, index), &shdr) || shdr.sh_type != SHT_STRTAB ||
	    fstat(file->fd, &st) || shdr.sh_size > (u64)st.st_size)
		return -ENOEXEC;
	strings = arena__alloc(arena, shdr.sh_size + 1);
	if (!strings)
		return -ENOMEM;
	if (pread(file->fd, strings, shdr.sh_size, shdr.sh_offset) != (ssize_t)shdr.sh_size)
		return -ENOEXEC;
	strings[shdr.sh_size] = '\0';
	loader->strings = strings;
	loader->strings_size = shdr.sh_size;
	return 0;
}

static int loader__add_all(struct loader *loader, struct symtab *symtab, Elf_Data *data, u64 shift)
{
	bool thumb = loader->file->ehdr.e_machine == EM_ARM;
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(data, i, &sym); i++) {
		struct symtab_entry entry;
		if (!loader__wants(loader, &sym))
			continue;
		if (thumb && GELF_ST_TYPE(sym.st_info) == STT_FUNC)
			sym.st_value &= ~1ULL;
		entry = (struct symtab_entry){
			.start = sym.st_value + shift,
			.name = loader->strings + sym.st_name,
			.size = sym.st_size < UINT32_MAX ? sym.st_size : UINT32_MAX,
			.binding = GELF_ST_BIND(sym.st_info),
		};
		if (symtab__add(symtab, entry))
			return -ENOMEM;
	}
	return 0;
}

ssize_t elf_symbols__load(struct symtab *symtab, const struct elf_file *file, const char *section,
			  u64 shift)
{
	struct loader loader = { .file = file };
	size_t before = symtab->entries.nr;
	Elf_Data *data;
	GElf_Shdr shdr;
	Elf_Scn *scn;
	int ret;

	scn = elf_file__section(file, section, &shdr);
	if (!scn)
		return 0;
	data = elf_getdata(scn, NULL);
	if (!data)
		return -ENOEXEC;
	ret = loader__read_strings(&loader, shdr.sh_link, &symtab->names) ?:
		      loader__add_all(&loader, symtab, data, shift);
	ret = symtab__sort(symtab, UINT32_MAX) ?: ret;
	return ret ?: (ssize_t)(symtab->entries.nr - before);
}

bool elf_symbols__find(const struct elf_file *file, const char *section, const char *name,
		       GElf_Sym *sym)
{
	GElf_Shdr shdr;
	Elf_Data *data = elf_getdata(elf_file__section(file, section, &shdr), NULL);

	for (int i = 0; data && gelf_getsym(data, i, sym); i++) {
		const char *found = elf_strptr(file->elf, shdr.sh_link, sym->st_name);

		if (found && sym->st_shndx != SHN_UNDEF && !strcmp(found, name))
			return true;
	}
	return false;
}

u64 elf_symbols__address(const struct elf_file *file, const char *name)
{
	GElf_Sym sym;

	return elf_symbols__find(file, ".symtab", name, &sym) ? sym.st_value : 0;
}
