// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elf.h>
#include <linux/kernel.h>
#include <stdint.h>
#include <uchar.h>

#include "tests/lib/harness.h"
#include "util/base/fd.h"
#include "util/base/macro.h"
#include "util/symbol/demangle.h"
#include "util/symbol/expression.h"
#include "util/symbol/file.h"
#include "util/symbol/jit-map.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/ranges.h"

static void add(struct symtab *symtab, u64 start, u32 size, u8 binding, const char *name)
{
	symtab__add(symtab, (struct symtab_entry){ start, name, size, binding });
}

static const char *name_at(struct symtab *symtab, u64 addr)
{
	struct symbol symbol;

	return symtab__find(symtab, addr, &symbol) ? symbol.name : "";
}

static const char *jit_name_at(struct jit_map *map, u64 addr)
{
	const struct jit_code *code = jit_map__code(map, addr, JIT_LATEST);

	return code ? code->name : "";
}

static int file_of(const char *text)
{
	return file__from_memory(text, strlen(text));
}

TEST(aliases_are_chosen_by_binding_then_underscores_then_length)
{
	struct symtab symtab = {};

	add(&symtab, 0x300, 8, STB_GLOBAL, "__many_underscores");
	add(&symtab, 0x300, 8, STB_GLOBAL, "short");
	add(&symtab, 0x300, 8, STB_GLOBAL, "longest");
	add(&symtab, 0x300, 8, STB_GLOBAL, "equally");
	add(&symtab, 0x100, 8, STB_WEAK, "weak");
	add(&symtab, 0x100, 8, STB_LOCAL, "_local");
	add(&symtab, 0x200, 8, STB_LOCAL, "local");
	add(&symtab, 0x200, 8, STB_GLOBAL, "_global");
	ASSERT_EQ(0, symtab__sort(&symtab, UINT32_MAX));
	EXPECT_STREQ("_local", name_at(&symtab, 0x107));
	EXPECT_STREQ("_global", name_at(&symtab, 0x200));
	EXPECT_STREQ("longest", name_at(&symtab, 0x304));
	EXPECT_STREQ("", name_at(&symtab, 0x108));
	EXPECT_STREQ("", name_at(&symtab, 0xff));
	symtab__exit(&symtab);
}

TEST(a_symbol_without_size_reaches_the_next_and_one_inside_another_ends)
{
	struct symtab symtab = {};

	add(&symtab, 0x100, 0, STB_GLOBAL, "label");
	add(&symtab, 0x200, 0x100, STB_GLOBAL, "outer");
	add(&symtab, 0x210, 0x10, STB_GLOBAL, "inner");
	add(&symtab, 0x1010, 0, STB_GLOBAL, "last");
	ASSERT_EQ(0, symtab__sort(&symtab, UINT32_MAX));
	EXPECT_STREQ("label", name_at(&symtab, 0x1ff));
	EXPECT_STREQ("inner", name_at(&symtab, 0x21f));
	EXPECT_STREQ("outer", name_at(&symtab, 0x220));
	EXPECT_STREQ("last", name_at(&symtab, 0x2fff));
	EXPECT_STREQ("", name_at(&symtab, 0x3000));
	symtab__exit(&symtab);
}

TEST(random_symbols_are_all_found_after_sorting)
{
	struct symtab symtab = {};
	struct symbol symbol;
	u64 seed = 1;

	for (int i = 0; i < 5000; i++)
		add(&symtab, random__next(&seed) & ~0xfULL, 16, STB_GLOBAL, "f");
	ASSERT_EQ(0, symtab__sort(&symtab, UINT32_MAX));
	seed = 1;
	for (int i = 0; i < 5000; i++) {
		u64 addr = random__next(&seed);

		ASSERT_TRUE(symtab__find(&symtab, addr, &symbol));
		ASSERT_EQ(addr & ~0xfULL, symbol.start);
	}
	symtab__exit(&symtab);
}

TEST(later_additions_are_merged_in_behind_their_aliases)
{
	static char names[2000][8];
	struct symtab symtab = {};
	u64 seed = 3;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		sprintf(names[i], "f%04zu", i);
		add(&symtab, random__below(&seed, 500) << 7, 1, STB_GLOBAL, names[i]);
		if (i % 333 < 2)
			ASSERT_EQ(0, symtab__sort(&symtab, UINT32_MAX));
	}
	ASSERT_EQ(ARRAY_SIZE(names), symtab.entries.nr);
	for (size_t i = 1; i < symtab.entries.nr; i++) {
		const struct symtab_entry *entry = &symtab.entries.items[i];

		ASSERT_LT(compare_values(entry[-1].start, entry->start) ?:
				  strcmp(entry[-1].name, entry->name),
			  0);
	}
	symtab__exit(&symtab);
}

TEST(overloads_are_found_among_many_names)
{
	static char names[900][24];
	struct symtab symtab = { .demangle = true };
	char want[24];

	/* The first 300 functions come twice, the second time with another parameter. */
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		sprintf(names[i], "_ZN3app4f%03zuE%c", i % 600, i < 600 ? 'i' : 'd');
		add(&symtab, i, 1, STB_GLOBAL, names[i]);
	}
	ASSERT_EQ(0, symtab__sort(&symtab, UINT32_MAX));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		sprintf(want, "app::f%03zu%s", i % 600,
			i < 300 ? "(int)" :
			i < 600 ? "" :
				  "(double)");
		ASSERT_STREQ(want, name_at(&symtab, i));
	}
	symtab__exit(&symtab);
}

TEST(every_address_in_reach_has_the_same_symbol_or_none)
{
	static char names[300][8];
	struct symtab symtab = {};
	u64 seed = 5, reached = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		sprintf(names[i], "f%zu", i);
		add(&symtab, 4 * random__below(&seed, 1000),
		    random__below(&seed, i % 50 ? 20 : 600), STB_GLOBAL, names[i]);
	}
	ASSERT_EQ(0, symtab__sort(&symtab, UINT32_MAX));
	for (u64 addr = 0; addr < 5000; addr++) {
		struct reach reach = { 100, 100 };
		struct symbol symbol = { .name = "" };

		symtab__find_around(&symtab, addr, &symbol, &reach);
		for (u64 near = addr - reach.below; near <= addr + reach.above; near++)
			ASSERT_STREQ(symbol.name, name_at(&symtab, near));
		reached += reach.below + reach.above;
	}
	EXPECT_GT(reached, 5 * 5000);
	symtab__exit(&symtab);
}

TEST(the_latest_of_overlapping_ranges_wins)
{
	s64 painted[1100];
	struct ranges ranges = {};
	u64 seed = 2;

	memset(painted, 0xff, sizeof(painted));
	for (int value = 0; value < 200; value++) {
		u64 start = random__below(&seed, 1000), end = start + random__below(&seed, 40);

		ASSERT_EQ(0, ranges__add(&ranges, start, end, value));
		ranges__sort(&ranges);
		while (start < end)
			painted[start++] = value;
		for (size_t addr = 0; addr < ARRAY_SIZE(painted); addr++) {
			const struct range *range = ranges__find(&ranges, addr);

			ASSERT_EQ(painted[addr], range ? (s64)range->value : -1);
		}
	}
	ranges__exit(&ranges);
}

TEST(a_name_that_expands_exponentially_is_left_mangled)
{
	char name[1024] = "_Z1fI1AIiiE", *end = name + strlen(name);
	struct demangled buf;

	for (int i = 1; i < 36; i++) {
		char previous = i < 10 ? '0' + i : 'A' + i - 10;

		end += sprintf(end, "S0_IS%c_S%c_E", previous, previous);
	}
	strcpy(end, "Evv");
	EXPECT_STREQ(name, demangle(name, &buf));
	EXPECT_STREQ("f<A<int, int>, A<A<int, int>, A<int, int> > >",
		     demangle("_Z1fI1AIiiES0_IS1_S1_EEvv", &buf));
}

TEST(a_growing_jit_map_waits_for_the_rest_of_a_line)
{
	int fd = file_of("\xef\xbb\xbf"
			 "100 10 first\n200 10 sec");
	struct jit_map map = {};
	const char *first;

	EXPECT_EQ(1, jit_map__update(&map, fd, true));
	first = jit_name_at(&map, 0x100);
	EXPECT_STREQ("", jit_name_at(&map, 0x200));
	EXPECT_EQ(0, jit_map__update(&map, fd, true));
	dprintf(fd, "ond\n100 8 moved\n");
	EXPECT_EQ(1, jit_map__update(&map, fd, true));
	EXPECT_STREQ("second", jit_name_at(&map, 0x200));
	EXPECT_STREQ("moved", jit_name_at(&map, 0x107));

	ASSERT_EQ(0, ftruncate(fd, 0) || lseek(fd, 0, SEEK_SET));
	dprintf(fd, "300 1 anew\n400 1 and longer than the file was before\n");
	EXPECT_EQ(1, jit_map__update(&map, fd, true));
	EXPECT_STREQ("", jit_name_at(&map, 0x100));
	EXPECT_STREQ("anew", jit_name_at(&map, 0x300));
	EXPECT_STREQ("first", first);
	jit_map__exit(&map);
}

TEST(a_jit_map_in_utf16_may_grow_and_outlast_the_buffer)
{
	static const char16_t head[] = u"\ufeff100 10 caf\u00e9\U0001f600\r\n";
	static const char16_t filler[] = u"300 10 filler\r\n";
	static const char16_t tail[] = u"200 10 last";
	int fd = file__from_memory(head, sizeof(head) - 2);
	struct jit_map map = {};

	for (size_t size = 0; size < 2 * FILE_LINE_MAX; size += sizeof(filler) - 2)
		ASSERT_TRUE(fd__write_all(fd, filler, sizeof(filler) - 2));
	ASSERT_TRUE(fd__write_all(fd, tail, 5));
	EXPECT_EQ(1, jit_map__update(&map, fd, true));
	EXPECT_STREQ("caf\u00e9\U0001f600", jit_name_at(&map, 0x100));
	ASSERT_TRUE(fd__write_all(fd, (const char *)tail + 5, sizeof(tail) - 7));
	EXPECT_EQ(1, jit_map__update(&map, fd, false));
	EXPECT_STREQ("last", jit_name_at(&map, 0x200));
	jit_map__exit(&map);
}

TEST(a_rewritten_jit_map_keeps_one_copy_of_each_name)
{
	int fd = file_of("100 10 kept\n");
	struct jit_map map = {};
	const char *kept;

	EXPECT_EQ(1, jit_map__update(&map, fd, true));
	kept = jit_name_at(&map, 0x100);
	ASSERT_EQ(0, ftruncate(fd, 0) || lseek(fd, 0, SEEK_SET));
	dprintf(fd, "200 10 kept\n");
	EXPECT_EQ(1, jit_map__update(&map, fd, true));
	EXPECT_EQ(kept, jit_name_at(&map, 0x200));
	jit_map__exit(&map);
}

TEST(a_lone_cr_ends_a_line)
{
	struct jit_map map = {};
	int fd = file_of("100 10 first\r200 10 second\r\n300 10 third\n400 10 last\r");

	EXPECT_EQ(1, jit_map__update(&map, fd, true));
	EXPECT_STREQ("first", jit_name_at(&map, 0x100));
	EXPECT_STREQ("second", jit_name_at(&map, 0x200));
	EXPECT_STREQ("last", jit_name_at(&map, 0x400));
	jit_map__exit(&map);
}

TEST(an_overlong_line_costs_only_itself)
{
	struct jit_map map = {};
	int fd = file_of("");

	dprintf(fd, "100 10 %0*d 10 tail\n200 10 next\n", (int)FILE_LINE_MAX - 6, 1);
	EXPECT_EQ(1, jit_map__update(&map, fd, false));
	EXPECT_EQ(1, map.codes.all.nr);
	EXPECT_STREQ("next", jit_name_at(&map, 0x200));
	jit_map__exit(&map);
}

TEST(kallsyms_is_split_by_module)
{
	struct kallsyms_module *module;
	struct kallsyms kallsyms;

	ASSERT_EQ(0, kallsyms__load(&kallsyms, file_of("0000000000000000 D per_cpu\n"
						       "ffffffff81000000 T _text\r\n"
						       "ffffffff81000010 r constant\n"
						       "ffffffffc0002000 t second\t[mod]\n"
						       "ffffffffc0000000 b data\t[mod]\n"
						       "ffffffffc0001000 t first  [mod]")));
	module = kallsyms__module(&kallsyms, "[mod]");
	ASSERT_NE(NULL, module);
	EXPECT_FALSE(kallsyms.hidden);
	EXPECT_EQ(0xffffffff81000000, kallsyms__address(&kallsyms, "_text"));
	EXPECT_STREQ("_text", name_at(&kallsyms.core, 0xffffffff81000010));
	EXPECT_STREQ("", name_at(&kallsyms.core, 0xffffffffc0001000));
	EXPECT_STREQ("first", name_at(&module->symtab, 0xffffffffc0001fff));
	EXPECT_EQ(0xffffffffc0001000, module->text);
	kallsyms__exit(&kallsyms);
}

/* The result with sp at 0x1000, where the stack holds 7, and the pc at @pc; or -1. */
static s64 evaluate(const Dwarf_Op *ops, size_t nr, u64 pc)
{
	const u64 word = htole64(7);
	const struct stack_copy stack = { 0x1000, sizeof(word), (const u8 *)&word };
	struct registers regs = {};
	u64 result;

	registers__set(&regs, X86_64_SP, stack.start);
	registers__set(&regs, X86_64_PC, pc);
	return expression__evaluate(&(struct expression){ ops, nr }, &regs, &stack, 0, &result) ?
		       result :
		       -1;
}

#define EVALUATE(pc, ...)                     \
	evaluate((Dwarf_Op[]){ __VA_ARGS__ }, \
		 sizeof((Dwarf_Op[]){ __VA_ARGS__ }) / sizeof(Dwarf_Op), pc)
#define PLT_CFA                                                                       \
	LIST_OF({ DW_OP_breg7, 8 }, { DW_OP_breg16 }, { DW_OP_lit15 }, { DW_OP_and }, \
		{ DW_OP_lit11 }, { DW_OP_ge }, { DW_OP_lit3 }, { DW_OP_shl }, { DW_OP_plus })

TEST(expressions_compute_and_branch)
{
	EXPECT_EQ(0x1008, EVALUATE(0x406, PLT_CFA));
	EXPECT_EQ(0x1010, EVALUATE(0x40b, PLT_CFA));
	EXPECT_EQ(5, EVALUATE(0, { DW_OP_lit2 }, { DW_OP_breg7 }, { DW_OP_deref }, { DW_OP_swap },
			      { DW_OP_minus }));
	EXPECT_EQ(1, EVALUATE(0, { DW_OP_lit1 }, { DW_OP_dup, .offset = 1 },
			      { DW_OP_bra, 1, .offset = 2 }, { DW_OP_lit9, .offset = 5 },
			      { DW_OP_nop, .offset = 6 }));
}

TEST(bad_expressions_fail_and_end)
{
	EXPECT_EQ(-1, EVALUATE(0, { DW_OP_breg7, 1 }, { DW_OP_deref }));
	EXPECT_EQ(-1, EVALUATE(0, { DW_OP_breg3 }));
	EXPECT_EQ(-1, EVALUATE(0, { DW_OP_lit1 }, { DW_OP_plus }));
	EXPECT_EQ(-1, EVALUATE(0, { DW_OP_skip, -3 }));
}

TEST_HARNESS_MAIN
