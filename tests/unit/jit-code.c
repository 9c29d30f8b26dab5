// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdio.h>

#include "tests/lib/harness.h"
#include "util/symbol/file.h"
#include "util/symbol/jit-map.h"
#include "util/symbol/jitdump.h"

TEST(the_newest_code_by_a_time_is_found)
{
	struct jit_codes codes = {};
	u64 seed = 3;

	for (u64 i = 0; i < 500; i++)
		ASSERT_EQ(0, jit_codes__add(&codes,
					    (struct jit_code){ random__below(&seed, 100) * 9,
							       1 + random__below(&seed, 1 << i % 9),
							       .since = i / 2 }));
	for (int i = 0; i < 20000; i++) {
		u64 addr = random__below(&seed, 1200), time = random__below(&seed, 260);
		const struct jit_code *newest = NULL;

		array__for_each(code, &codes.all)
			if (addr - code->start < code->size && code->since <= time)
				newest = code;
		ASSERT_EQ(newest, jit_codes__find(&codes, addr, time));
	}
	jit_codes__exit(&codes);
}

TEST(a_map_that_is_rewritten_keeps_its_past)
{
	int fd = file__from_memory("10 8 kept\n20 8 old\n30 8 gone\n", 29);
	struct jit_map map = {};

	ASSERT_EQ(1, jit_map__update(&map, fd, true));
	ASSERT_EQ(29, pwrite(fd, "10 8 kept\n20 8 new\n40 8 late\n", 29, 0));
	map.since = 50;
	map.now = 100;
	ASSERT_EQ(1, jit_map__update(&map, fd, true));
	EXPECT_EQ(5, map.codes.all.nr);
	EXPECT_STREQ("kept", jit_map__code(&map, 0x10, 200)->name);
	EXPECT_STREQ("old", jit_map__code(&map, 0x20, 49)->name);
	EXPECT_STREQ("new", jit_map__code(&map, 0x20, 50)->name);
	EXPECT_STREQ("gone", jit_map__code(&map, 0x30, 99)->name);
	EXPECT_EQ(NULL, jit_map__code(&map, 0x30, 100));
	EXPECT_STREQ("late", jit_map__code(&map, 0x40, 1)->name);
	jit_map__exit(&map);
	close(fd);
}

TEST(code_that_a_jitdump_moves_keeps_its_name_and_lines)
{
	const struct {
		u32 header[10];
		u32 debug[2];
		u64 debug_body[4];
		u32 line[2];
		char file[8];
		u32 load[2];
		u64 load_body[6];
		char name_and_code[24];
		u32 move[2];
		u64 move_body[7];
	} file = {
		{ 0x4a695444, 1, 40 },
		{ 2, 56 },
		{ 10, 0x100, 1, 0x104 },
		{ 7 },
		"a.c",
		{ 0, 80 },
		{ 10, 0, 0x100, 0x100, 16 },
		"f",
		{ 1, 64 },
		{ 20, 0, 0x200, 0x100, 0x200, 16 },
	};
	int fd = file__from_memory(&file, sizeof(file));
	const struct jit_code *code;
	struct jitdump dump = {};
	struct source_line line;

	ASSERT_EQ(1, jitdump__update(&dump, fd));
	EXPECT_EQ(NULL, jit_codes__find(&dump.codes, 0x100, 9));
	EXPECT_NE(NULL, jit_codes__find(&dump.codes, 0x100, 19));
	EXPECT_EQ(NULL, jit_codes__find(&dump.codes, 0x100, 20));
	code = jit_codes__find(&dump.codes, 0x20f, 20);
	ASSERT_NE(NULL, code);
	EXPECT_STREQ("f", code->name);
	EXPECT_FALSE(jitdump__line(&dump, code, 0x203, &line));
	ASSERT_TRUE(jitdump__line(&dump, code, 0x204, &line));
	EXPECT_STREQ("a.c", line.file);
	EXPECT_EQ(7, line.line);
	jitdump__exit(&dump);
	close(fd);
}

TEST_HARNESS_MAIN
