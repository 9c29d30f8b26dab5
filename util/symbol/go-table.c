// SPDX-License-Identifier: GPL-2.0
/*
 * The formats are those of Go's runtime/symtab.go. All is found through the runtime's
 * moduledata: the table has no section of its own in some position-independent
 * programs, and since Go 1.26 does not say where the text starts.
 */
#include "util/symbol/go-table.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/base/cursor.h"

#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1
/* The names follow the table's header, after some padding. */
#define HEADER_SIZE_MAX 256
#define PCDATA_INLINE_INDEX 2
#define FUNCDATA_INLINE_TREE 3
/* No size is given for a function's tree of inlined calls. */
#define INLINE_TREE_MAX (1 << 20)
#define NO_OFFSET (~0U)

/* In the order that they have in the file and, as slices of three words, in moduledata. */
enum part {
	NAMES,
	UNITS,
	FILES,
	VALUES,
	FUNCTIONS,
	NR_PARTS
};

/* The words of moduledata. */
enum {
	MODULE_HEADER = 0,
	MODULE_PARTS = 1,
	MODULE_NR_ENTRIES = 17,
	MODULE_TEXT = 22,
	MODULE_FUNCDATA_1_18 = 38,
	MODULE_FUNCDATA_1_20 = 40,
	NR_MODULE_WORDS,
};

struct go_table {
	u8 *bytes, *funcdata_bytes;
	struct cursor parts[NR_PARTS], funcdata;
	bool since_1_20;
	u8 instruction_size;
	u32 nr_functions;
	u64 text;
};

/* But for @entry and @flags, these are offsets into the parts. */
struct function {
	u64 entry;
	const char *name;
	u32 sizes, files, lines, unit;
	u32 inline_indexes, inline_tree;
	u8 flags;
};

/* What holds for a stretch of a function's code. */
struct stretch {
	s32 value;
	u64 start, end;
	bool after_zeros;
};

static struct cursor seek(struct cursor c, u64 offset)
{
	cursor__bytes(&c, offset);
	return c;
}

static u32 u32_at(struct cursor c, u64 offset)
{
	c = seek(c, offset);
	return cursor__u32(&c);
}

/* NULL unless a string starts at @offset. The part is known to end with a NUL. */
static const char *go_table__string(const struct go_table *table, enum part part, u32 offset)
{
	const struct cursor *c = &table->parts[part];

	if (offset >= cursor__left(c) || (offset && c->pos[offset - 1]))
		return NULL;
	return (const char *)c->pos + offset;
}

/* The functions start with pairs of an entry and the offset of a record, and one more entry. */
static u64 go_table__entry(const struct go_table *table, u32 index)
{
	return table->text + u32_at(table->parts[FUNCTIONS], index * 8ULL);
}

static bool go_table__function(const struct go_table *table, u32 index, struct function *function)
{
	struct cursor c = table->parts[FUNCTIONS], pcdata, funcdata;
	u32 nr_pcdata;

	c = seek(c, u32_at(c, index * 8ULL + 4));
	function->entry = table->text + cursor__u32(&c);
	function->name = go_table__string(table, NAMES, cursor__u32(&c));
	cursor__u64(&c); /* the size of the arguments, and where deferred calls return */
	function->sizes = cursor__u32(&c);
	function->files = cursor__u32(&c);
	function->lines = cursor__u32(&c);
	nr_pcdata = cursor__u32(&c);
	function->unit = cursor__u32(&c);
	cursor__bytes(&c, table->since_1_20 ? 5 : 1); /* the first line, and a kind */
	function->flags = cursor__u8(&c);
	cursor__u8(&c);
	pcdata = seek(c, 1);
	funcdata = seek(pcdata, nr_pcdata * 4ULL);
	function->inline_indexes = nr_pcdata > PCDATA_INLINE_INDEX ?
					   u32_at(pcdata, 4ULL * PCDATA_INLINE_INDEX) :
					   0;
	function->inline_tree = cursor__u8(&c) > FUNCDATA_INLINE_TREE ?
					u32_at(funcdata, 4ULL * FUNCDATA_INLINE_TREE) :
					NO_OFFSET;
	return !cursor__overrun(&funcdata) && function->name &&
	       function->entry == go_table__entry(table, index);
}

static bool go_table__find(const struct go_table *table, u64 vaddr, struct function *function)
{
	u32 low = 0, high = table->nr_functions + 1;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (go_table__entry(table, middle) <= vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	return low && low <= table->nr_functions && go_table__function(table, low - 1, function);
}

/* Values are pairs of a change in zigzag code and a length. Where there is none it gives -1. */
static struct stretch go_table__value(const struct go_table *table, const struct function *function,
				      u32 offset, u64 vaddr)
{
	struct stretch stretch = { .value = -1, .end = function->entry, .after_zeros = true };
	struct cursor c = seek(table->parts[VALUES], offset);

	for (bool first = true; offset; first = false) {
		u32 change = cursor__uleb(&c);

		stretch.after_zeros &= stretch.value <= 0;
		stretch.value = (u32)stretch.value + (-(change & 1) ^ change >> 1);
		stretch.start = stretch.end;
		stretch.end += cursor__uleb(&c) * table->instruction_size;
		if ((!change && !first) || cursor__overrun(&c))
			break;
		if (vaddr < stretch.end)
			return stretch;
	}
	return (struct stretch){ .value = -1 };
}

bool go_table__frame(const struct go_table *table, u64 vaddr, struct go_frame *frame)
{
	struct function function;
	struct stretch size;

	if (!go_table__find(table, vaddr, &function))
		return false;
	size = go_table__value(table, &function, function.sizes, vaddr);
	*frame = (struct go_frame){ .function = function.name,
				    .flags = function.flags,
				    .is_first = size.after_zeros,
				    .size = size.value,
				    .start = size.start,
				    .end = size.end };
	return size.value >= 0;
}

static struct source_line go_table__line(const struct go_table *table,
					 const struct function *function, u64 vaddr)
{
	s32 file = go_table__value(table, function, function->files, vaddr).value;
	s32 line = go_table__value(table, function, function->lines, vaddr).value;
	struct cursor c = seek(table->parts[UNITS], ((u64)function->unit + (u32)file) * 4);
	const char *path = go_table__string(table, FILES, cursor__u32(&c));

	if (file < 0 || line < 0 || cursor__overrun(&c) || !path)
		return (struct source_line){ .function = function->name };
	return (struct source_line){ .function = function->name, .file = path, .line = line };
}

int go_table__lines(const struct go_table *table, u64 vaddr, struct source_line *out, int max)
{
	struct function function;
	int nr = 0;

	if (!go_table__find(table, vaddr, &function))
		return 0;
	while (nr < max) {
		s32 index = go_table__value(table, &function, function.inline_indexes, vaddr).value;
		struct source_line *line = &out[nr++];
		struct cursor call;

		*line = go_table__line(table, &function, vaddr);
		if (index < 0)
			break;
		/* A call has its callee's name, and then an instruction with the line of the call. */
		call = seek(seek(table->funcdata, function.inline_tree),
			    table->since_1_20 ? index * 16ULL + 4 : index * 20ULL + 12);
		line->function = go_table__string(table, NAMES, cursor__u32(&call));
		vaddr = function.entry + cursor__u32(&call);
		if (cursor__overrun(&call) || !line->function)
			return 0;
	}
	return nr;
}

int go_table__add_symbols(const struct go_table *table, struct symtab *symtab)
{
	const struct cursor *names = &table->parts[NAMES];
	char *copy = arena__alloc(&symtab->names, cursor__left(names));
	struct function function;
	int ret = copy ? 0 : -ENOMEM;

	if (copy)
		memcpy(copy, names->pos, cursor__left(names));
	for (u32 i = 0; !ret && i < table->nr_functions; i++) {
		go_table__function(table, i, &function);
		ret = symtab__add(symtab,
				  ((struct symtab_entry){
					  .start = function.entry,
					  .name = copy + (function.name - (const char *)names->pos),
					  .size = go_table__entry(table, i + 1) - function.entry,
					  .binding = STB_GLOBAL }));
	}
	return symtab__sort(symtab, UINT32_MAX) ?: ret;
}

/* Reads up to @size bytes at @vaddr into @bytes, which the caller frees. */
static struct cursor read_bytes(const struct elf_file *file, u64 vaddr, u64 size, u8 **bytes)
{
	struct stat st;
	ssize_t got;

	size = fstat(file->fd, &st) ? 0 : min_t(u64, size, st.st_size);
	*bytes = size ? malloc(size) : NULL;
	got = *bytes ? elf_file__read(file, vaddr, *bytes, size) : 0;
	return elf_file__cursor(file, *bytes, max_t(ssize_t, got, 0));
}

/* lld leaves the pointers of a position-independent program to its relocations. */
static void relocate(const struct elf_file *file, u64 vaddr, u8 *bytes, size_t size)
{
	GElf_Shdr shdr;
	Elf_Data *data = elf_getdata(elf_file__section(file, ".rela.dyn", &shdr), NULL);
	GElf_Rela rela;

	if (gelf_getclass(file->elf) != ELFCLASS64 || size < sizeof(u64))
		return;
	for (int i = 0; data && gelf_getrela(data, i, &rela); i++) {
		struct cursor addend = elf_file__cursor(file, &rela.r_addend, sizeof(u64));
		u64 value = cursor__u64(&addend);

		if (!GELF_R_SYM(rela.r_info) && rela.r_offset - vaddr <= size - sizeof(u64))
			memcpy(bytes + (rela.r_offset - vaddr), &value, sizeof(value));
	}
}

/* Whether @c is at moduledata. If so it fills @module, and what the header tells of @table. */
static bool go_table__try_module(struct go_table *table, const struct elf_file *file,
				 struct cursor c, u64 module[NR_MODULE_WORDS])
{
	bool wide = gelf_getclass(file->elf) == ELFCLASS64;
	u8 header[8];
	u32 magic;

	for (int i = 0; i < NR_MODULE_WORDS; i++) {
		module[i] = wide ? cursor__u64(&c) : cursor__u32(&c);
		if (i == MODULE_PARTS && module[i] - module[MODULE_HEADER] - 1 >= HEADER_SIZE_MAX)
			return false;
	}
	if (elf_file__read(file, module[MODULE_HEADER], header, sizeof(header)) != sizeof(header))
		return false;
	magic = u32_at(elf_file__cursor(file, header, sizeof(header)), 0);
	table->since_1_20 = magic == MAGIC_GO_1_20;
	table->instruction_size = header[6];
	return table->since_1_20 || magic == MAGIC_GO_1_18;
}

static bool go_table__find_module(struct go_table *table, const struct elf_file *file,
				  u64 module[NR_MODULE_WORDS])
{
	size_t word = gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT);
	bool found = false;
	struct cursor c;
	GElf_Shdr shdr;
	u8 *bytes;

	if (!elf_file__section(file, ".go.module", &shdr) &&
	    !elf_file__section(file, ".noptrdata", &shdr))
		return false;
	c = read_bytes(file, shdr.sh_addr, shdr.sh_size, &bytes);
	relocate(file, shdr.sh_addr, bytes, cursor__left(&c));
	for (; !found && cursor__left(&c); cursor__bytes(&c, word))
		found = go_table__try_module(table, file, c, module);
	free(bytes);
	return found;
}

static bool go_table__read_parts(struct go_table *table, const struct elf_file *file,
				 const u64 module[NR_MODULE_WORDS])
{
	const u64 *slice = module + MODULE_PARTS, *last = slice + 3ULL * FUNCTIONS;
	struct cursor c = read_bytes(file, slice[0], last[0] + last[1] - slice[0], &table->bytes);

	/* A part reaches to the next: some linkers state the length of the units in bytes. */
	for (int part = 0; part < NR_PARTS; part++, slice += 3) {
		struct cursor *bytes = &table->parts[part];

		*bytes = cursor__slice(&c, slice == last ? slice[1] : slice[3] - slice[0]);
		if (!cursor__left(bytes) || ((part == NAMES || part == FILES) && bytes->end[-1]))
			return false;
	}
	table->text = module[MODULE_TEXT];
	table->nr_functions = module[MODULE_NR_ENTRIES] - 1;
	return table->nr_functions < cursor__left(&table->parts[FUNCTIONS]) / 8;
}

static bool go_table__read(struct go_table *table, const struct elf_file *file, bool with_inlines)
{
	u64 module[NR_MODULE_WORDS], last_tree = 0;
	struct function function;

	if (!go_table__find_module(table, file, module) ||
	    !go_table__read_parts(table, file, module))
		return false;
	for (u32 i = 0; i < table->nr_functions; i++) {
		if (!go_table__function(table, i, &function) ||
		    function.entry > go_table__entry(table, i + 1))
			return false;
		if (function.inline_tree != NO_OFFSET)
			last_tree = max_t(u64, last_tree, function.inline_tree);
	}
	if (with_inlines)
		table->funcdata = read_bytes(
			file,
			module[table->since_1_20 ? MODULE_FUNCDATA_1_20 : MODULE_FUNCDATA_1_18],
			last_tree + INLINE_TREE_MAX, &table->funcdata_bytes);
	return true;
}

int go_table__open(const struct elf_file *file, bool with_inlines, struct go_table **opened)
{
	struct go_table *table;

	*opened = NULL;
	if (!file || !elf_file__has(file, ".noptrdata"))
		return -ENOENT;
	table = calloc(1, sizeof(*table));
	if (!table)
		return -ENOMEM;
	if (!go_table__read(table, file, with_inlines)) {
		go_table__delete(table);
		return -EBADMSG;
	}
	*opened = table;
	return 0;
}

void go_table__delete(struct go_table *table)
{
	if (!table)
		return;
	free(table->bytes);
	free(table->funcdata_bytes);
	free(table);
}
