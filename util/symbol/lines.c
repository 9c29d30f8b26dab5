// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/lines.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/base/trust.h"
#include "util/symbol/dwarf-names.h"
#include "util/symbol/line-program.h"
#include "util/symbol/ranges.h"

/* How deep namespaces, blocks and inlined calls may nest. */
#define NESTING_MAX 256

struct unit {
	Dwarf_Die die;
	Dwarf_Die tree; /* with the functions: @die, or that of a .dwo file */
	bool indexed;
	bool has_discarded;
	struct ranges functions; /* to the offsets of their DIEs */
	struct ranges rows;	 /* of line_program__run(), if it has discarded code */
};

struct lines {
	struct elf_file *file, *shared_file;
	Dwarf *dwarf, *shared;
	bool demangle;
	bool indexed;
	ARRAY(struct unit) units;
	struct ranges unit_ranges; /* clang writes no .debug_aranges */
	u64 code_start;		   /* the linker leaves code that it discarded below this */
	char *own_path;		   /* NULL if .dwo files are not to be opened */
	struct idmap scoped_names; /* by the address of a DIE */
	struct intern strings;
};

/* Before 0.189, libdw reads past a section of strings whose last one has no end. */
static bool strings_end(Elf *elf)
{
	Elf_Scn *scn = NULL;
	GElf_Shdr shdr;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &shdr)) {
		const char *name = elf_strptr(elf, names, shdr.sh_name) ?: "";
		const Elf_Data *data;

		if (fnmatch("*debug*_str", name, 0) && fnmatch("*debug*_str.dwo", name, 0))
			continue;
		data = elf_getdata(scn, NULL);
		if (data && data->d_buf && data->d_size && ((char *)data->d_buf)[data->d_size - 1])
			return false;
	}
	return true;
}

static Dwarf *read_dwarf(struct elf_file *file)
{
	Dwarf *dwarf;

	elf_file__unpack_zstd(file);
	dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	/* Only now are they unpacked. */
	if (dwarf && !strings_end(file->elf)) {
		dwarf_end(dwarf);
		dwarf = NULL;
	}
	elf_file__detach(file);
	return dwarf;
}

/* libdw opens whatever path a unit names, so that must not be a stranger's choice. */
static char *trusted_path(const struct elf_file *file)
{
	char link[32];

	if (trust__content(elf_file__disk_fd(file), NO_AUTHORS) == DISTRUST_OWNER)
		return NULL;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", file->fd);
	return realpath(link, NULL) ?: strdup("/");
}

struct lines *lines__new(struct elf_file *file, bool demangle_names)
{
	struct lines *lines = calloc(1, sizeof(*lines));

	if (!lines) {
		elf_file__close(file);
		return NULL;
	}
	lines->file = file;
	lines->demangle = demangle_names;
	lines->code_start = elf_file__code_start(file) ?: 1;
	lines->own_path = trusted_path(file);
	lines->dwarf = read_dwarf(file);
	if (lines->dwarf)
		return lines;
	lines__delete(lines);
	return NULL;
}

void lines__delete(struct lines *lines)
{
	if (!lines)
		return;
	array__for_each(unit, &lines->units) {
		ranges__exit(&unit->functions);
		ranges__exit(&unit->rows);
	}
	idmap__exit(&lines->scoped_names);
	free(lines->own_path);
	array__exit(&lines->units);
	ranges__exit(&lines->unit_ranges);
	intern__exit(&lines->strings);
	dwarf_end(lines->dwarf);
	dwarf_end(lines->shared);
	elf_file__close(lines->file);
	elf_file__close(lines->shared_file);
	free(lines);
}

const char *lines__shared_file(const struct lines *lines, struct dso_build_id *id)
{
	const void *data;
	const char *path;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(lines->dwarf, &path, &data);

	if (size <= 0)
		return NULL;
	*id = build_id__of(data, size);
	return path;
}

bool lines__share(struct lines *lines, struct elf_file *file)
{
	lines->shared_file = file;
	lines->shared = read_dwarf(file);
	if (lines->shared)
		dwarf_setalt(lines->dwarf, lines->shared);
	return lines->shared;
}

static void lines__add_ranges(const struct lines *lines, struct ranges *ranges, Dwarf_Die *die,
			      u64 value)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		if (start >= lines->code_start && ranges__add(ranges, start, end, value))
			return;
}

static void lines__index(struct lines *lines)
{
	struct unit unit = {};
	Dwarf_CU *cu = NULL;

	lines->indexed = true;
	while (!dwarf_get_units(lines->dwarf, cu, &cu, NULL, NULL, &unit.die, NULL)) {
		if (!unit.die.addr)
			continue;
		if (array__push(&lines->units, unit))
			break;
		lines__add_ranges(lines, &lines->unit_ranges, &unit.die, lines->units.nr - 1);
	}
	ranges__sort(&lines->unit_ranges);
}

/* Functions may be defined in namespaces, in types, and in other functions. */
static void lines__index_functions(const struct lines *lines, struct ranges *functions,
				   Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth == NESTING_MAX || dwarf_child(parent, &die))
		return;
	do {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			lines__add_ranges(lines, functions, &die, dwarf_dieoffset(&die));
		lines__index_functions(lines, functions, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

/* Whether opening @name in @dir, which may be relative to the file of @lines, could block. */
static bool lines__is_special(const struct lines *lines, const char *dir, const char *name)
{
	int base = strrchr(lines->own_path, '/') - lines->own_path;
	char path[PATH_MAX];
	struct stat st;

	if (name[0] == '/')
		dir = "/";
	return snprintf(path, sizeof(path), "%.*s/%s/%s", dir[0] == '/' ? 0 : base, lines->own_path,
			dir, name) >= PATH_MAX ||
	       (!stat(path, &st) && !S_ISREG(st.st_mode));
}

/* libdw looks beside the file and in the compiler's folder, and checks the unit's id. */
static void lines__follow_split(const struct lines *lines, struct unit *unit)
{
	const char *name = die__string(&unit->die, DW_AT_dwo_name) ?:
				   die__string(&unit->die, DW_AT_GNU_dwo_name);
	const char *dir = die__string(&unit->die, DW_AT_comp_dir);
	Dwarf_Die split;

	if (!name || !lines->own_path || lines__is_special(lines, ".", name) ||
	    lines__is_special(lines, dir ?: ".", name))
		return;
	if (!dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) &&
	    split.addr && strings_end(dwarf_getelf(dwarf_cu_getdwarf(split.cu))))
		unit->tree = split;
}

static void lines__sift_rows(const struct lines *lines, struct unit *unit)
{
	Dwarf_Attribute attr;
	Dwarf_Word offset;
	Dwarf_Lines *all;
	Dwarf_Addr first;
	struct cursor c;
	GElf_Shdr shdr;
	Elf_Data *data;
	size_t nr;

	if (dwarf_getsrclines(&unit->die, &all, &nr) ||
	    dwarf_lineaddr(dwarf_onesrcline(all, 0), &first) || first >= lines->code_start)
		return;
	data = elf_getdata(elf_file__section(lines->file, ".debug_line", &shdr), NULL);
	if (!data || dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attr), &offset))
		return;
	unit->has_discarded = true;
	c = elf_file__cursor(lines->file, data->d_buf, data->d_size);
	cursor__bytes(&c, offset);
	line_program__run(c, lines->code_start, &unit->rows);
}

static void lines__index_unit(const struct lines *lines, struct unit *unit)
{
	unit->indexed = true;
	unit->tree = unit->die;
	lines__follow_split(lines, unit);
	lines__index_functions(lines, &unit->functions, &unit->tree, 0);
	ranges__sort(&unit->functions);
	lines__sift_rows(lines, unit);
}

/*
 * Moves @scope to its block or inlined call that holds @vaddr, if there is one. A
 * scope without addresses holds what its children do: in DWARF 4, an empty range
 * at the start of a unit reads as the end of the list.
 */
static bool enter_scope(Dwarf_Die *scope, u64 vaddr, int depth)
{
	Dwarf_Addr base, start, end;
	Dwarf_Die die, inner;

	if (depth == NESTING_MAX || dwarf_child(scope, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
			continue;
		inner = die;
		if (dwarf_ranges(&die, 0, &base, &start, &end) ?
			    dwarf_haspc(&die, vaddr) > 0 :
			    enter_scope(&inner, vaddr, depth + 1)) {
			*scope = die;
			return true;
		}
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

/* Fills @chain with the function at @vaddr and the calls inlined there, outermost first. */
static int unit__chain(struct unit *unit, u64 vaddr, Dwarf_Die *chain)
{
	const struct range *function;
	Dwarf_Die scope;
	int nr = 0;

	function = ranges__find(&unit->functions, vaddr);
	if (!function || !dwarf_offdie(dwarf_cu_getdwarf(unit->tree.cu), function->value, &scope))
		return 0;
	chain[nr++] = scope;
	for (int depth = 1; enter_scope(&scope, vaddr, depth); depth++)
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			chain[nr++] = scope;
	return nr;
}

static bool unit__is_cxx(struct unit *unit)
{
	int language = dwarf_srclang(&unit->tree);

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static const char *lines__scoped_name(struct lines *lines, Dwarf_Die *die)
{
	const char *name = idmap__get(&lines->scoped_names, (uintptr_t)die->addr);
	struct demangled buf;

	if (name || !die__scoped_name(die, &buf))
		return name;
	name = intern__string(&lines->strings, buf.text);
	if (name)
		idmap__set(&lines->scoped_names, (uintptr_t)die->addr, (void *)name);
	return name;
}

static const char *lines__function(struct lines *lines, struct unit *unit, Dwarf_Die *die)
{
	const char *name = die__linkage_name(die);
	struct demangled buf;

	if (!name)
		return unit__is_cxx(unit) ? lines__scoped_name(lines, die) : dwarf_diename(die);
	if (!lines->demangle)
		return name;
	/* In C it is an assembler label, such as glibc's __GI_ aliases; perf shows those too. */
	return intern__string(&lines->strings, demangle(name, &buf));
}

static const char *lines__path(struct lines *lines, struct unit *unit, const char *file)
{
	const char *dir = die__string(&unit->die, DW_AT_comp_dir);
	char path[PATH_MAX];

	if (!file || file[0] == '/' || !dir || dir[0] != '/')
		return file;
	snprintf(path, sizeof(path), "%s/%s", dir, file);
	return intern__string(&lines->strings, path);
}

static const char *lines__file(struct lines *lines, struct unit *unit, u64 index)
{
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(&unit->die, &files, NULL))
		return NULL;
	return lines__path(lines, unit, dwarf_filesrc(files, index, NULL, NULL));
}

static struct source_line lines__row(struct lines *lines, struct unit *unit, u64 vaddr)
{
	const struct range *row = ranges__find(&unit->rows, vaddr);
	Dwarf_Line *line = unit->has_discarded ? NULL : dwarf_getsrc_die(&unit->die, vaddr);
	struct source_line here = {};
	int number;

	if (row) {
		here.file = lines__file(lines, unit, row->value >> 32);
		here.line = row->value;
	} else if (line && !dwarf_lineno(line, &number)) {
		here.file = lines__path(lines, unit, dwarf_linesrc(line, NULL, NULL));
		here.line = number;
	}
	return here;
}

static struct source_line lines__call_site(struct lines *lines, struct unit *unit, Dwarf_Die *call)
{
	struct source_line site = {};
	Dwarf_Attribute attr;
	Dwarf_Word value;

	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attr), &value))
		site.line = value;
	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attr), &value))
		site.file = lines__file(lines, unit, value);
	return site;
}

int lines__find(struct lines *lines, u64 vaddr, struct source_line *out, int max)
{
	struct source_line here;
	Dwarf_Die chain[NESTING_MAX];
	const struct range *range;
	int depth, nr = 0;
	struct unit *unit;

	if (!lines->indexed)
		lines__index(lines);
	range = ranges__find(&lines->unit_ranges, vaddr);
	if (!range || max < 1)
		return 0;
	unit = &lines->units.items[range->value];
	if (!unit->indexed)
		lines__index_unit(lines, unit);
	here = lines__row(lines, unit, vaddr);
	depth = unit__chain(unit, vaddr, chain);
	if (!depth && here.file)
		out[nr++] = here;
	while (depth-- && nr < max) {
		here.function = lines__function(lines, unit, &chain[depth]);
		out[nr++] = here;
		here = lines__call_site(lines, unit, &chain[depth]);
	}
	return nr;
}
