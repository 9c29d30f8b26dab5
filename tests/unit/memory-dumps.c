// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdarg.h>

#include "tests/lib/harness.h"
#include "util/memory/writer.h"
#include "util/chrome/trace.h"
#include "util/memory/proc-memory.h"

#define NR_SEEDS 150
#define NR_DUMPS 2
#define NR_PIDS 3
#define NR_NODES 14
#define MAX_PIECES 6
#define FACT_SIZE 256

/* The smallest parts of a process dump, and the member of "dumps" that each belongs in. */
enum fact_kind {
	FACT_MEMBER,
	FACT_NODE,
	FACT_EDGE,
	NR_FACT_KINDS
};

struct fact {
	enum fact_kind kind;
	int piece;
	char json[FACT_SIZE];
};

struct facts {
	struct fact all[NR_NODES * 3 + 2];
	int nr;
};

static __printf(3, 4) void facts__add(struct facts *facts, enum fact_kind kind, const char *fmt,
				      ...)
{
	struct fact *fact = &facts->all[facts->nr++];
	va_list args;

	fact->kind = kind;
	va_start(args, fmt);
	vsnprintf(fact->json, sizeof(fact->json), fmt, args);
	va_end(args);
}

static void facts__add_attr(struct facts *facts, const char *node, int guid, bool weak,
			    const char *attr, int value)
{
	facts__add(facts, FACT_NODE,
		   "\"%s\":{\"guid\":\"%d\",\"flags\":%d,\"attrs\":{\"%s\":"
		   "{\"type\":\"scalar\",\"units\":\"bytes\",\"value\":\"%x\"}}}",
		   node, guid, weak, attr, value);
}

static void facts__invent(struct facts *facts, u64 *random, int pid)
{
	static const char *const names[NR_NODES] = {
		"v8/objects", "cc/a/b", "cc/c",	    "tracing",	"gpu/android_memtrack/gl",
		"v8/heap/x",  "v8",	"v8/heap",  "cc/a",	"malloc/allocated_objects",
		"v8-extra",   "malloc", "global/1", "global/2",
	};

	facts->nr = 0;
	facts__add(facts, FACT_MEMBER, "\"process_totals\":{\"resident_set_bytes\":\"%x\"}",
		   (int)random__below(random, 1 << 20));
	facts__add(facts, FACT_MEMBER,
		   "\"process_mmaps\":{\"vm_regions\":[{\"mf\":\"\",\"bs\":{\"pss\":\"%x\"}}]}",
		   (int)random__below(random, 1 << 20));
	for (int i = 0; i < NR_NODES; i++) {
		int guid = pid * NR_NODES + i;
		bool weak = !random__below(random, 10);

		facts__add_attr(facts, names[i], guid, weak, "resident_size",
				random__below(random, 99));
		if (random__below(random, 4))
			facts__add_attr(facts, names[i], guid, weak, "size",
					random__below(random, 9999));
		if (i < NR_NODES - 2 && random__below(random, 2))
			facts__add(facts, FACT_EDGE,
				   "{\"source\":\"%d\",\"target\":\"%d\",\"importance\":%d}", guid,
				   guid + 1 + (int)random__below(random, NR_NODES - 1 - i),
				   (int)random__below(random, 2));
	}
}

static void shuffle(void *items, size_t nr, size_t size, u64 *random)
{
	char *bytes = items, spare[sizeof(struct fact)];

	for (; nr > 1; nr--) {
		char *last = bytes + (nr - 1) * size,
		     *other = bytes + random__below(random, nr) * size;

		memcpy(spare, last, size);
		memmove(last, other, size);
		memcpy(other, spare, size);
	}
}

static char *facts__event(const struct facts *facts, int dump, int pid, int piece)
{
	static const char *const opening[] = { "", "\"allocators\":{", "\"allocators_graph\":[" };
	static const char *const closing[] = { "", "},", "]" };
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fprintf(out, "{\"ph\":\"v\",\"id\":%d,\"pid\":%d,\"ts\":%d,\"args\":{\"dumps\":{", dump,
		pid, dump);
	for (int kind = 0; kind < NR_FACT_KINDS; kind++) {
		int nr = 0;

		fputs(opening[kind], out);
		for (const struct fact *fact = facts->all; fact < facts->all + facts->nr; fact++)
			if (fact->kind == kind && fact->piece == piece)
				fprintf(out, "%s%s", nr++ ? "," : "", fact->json);
		fputs(kind == FACT_MEMBER && nr ? "," : closing[kind], out);
	}
	fputs("}}},", out);
	fclose(out);
	return text;
}

/* Loads the dumps that @seed invents, each in @nr_pieces that @order deals out and shuffles. */
static int load(struct chrome_trace *trace, u64 seed, int nr_pieces, u64 order)
{
	char *events[NR_DUMPS * NR_PIDS * MAX_PIECES], *text;
	size_t nr = 0, size;
	FILE *out = open_memstream(&text, &size);
	struct facts facts;
	struct input *in;
	struct error err;
	int ret;

	for (int i = 0; i < NR_DUMPS * NR_PIDS; i++) {
		facts__invent(&facts, &seed, i % NR_PIDS);
		shuffle(facts.all, facts.nr, sizeof(*facts.all), &order);
		for (int k = 0; k < facts.nr; k++)
			facts.all[k].piece = random__below(&order, nr_pieces);
		for (int piece = 0; piece < nr_pieces; piece++)
			events[nr++] = facts__event(&facts, i / NR_PIDS, i % NR_PIDS, piece);
	}
	shuffle(events, nr, sizeof(*events), &order);
	fputc('[', out);
	while (nr--) {
		fputs(events[nr], out);
		free(events[nr]);
	}
	fclose(out);

	in = input__from_bytes(text, size);
	ret = chrome_trace__load(trace, in, CHROME_TRACE_DUMPS, NULL, NULL, &err);
	input__close(in);
	free(text);
	return ret || trace->health.dropped || trace->health.truncated ||
	       trace->dumps->dumps.nr != NR_DUMPS;
}

/* The whole JSON result, or NULL. */
static char *result_of(u64 seed, int nr_pieces, u64 order)
{
	struct chrome_trace trace;
	char *text = NULL;
	size_t size;

	if (!load(&trace, seed, nr_pieces, order)) {
		struct memory_view view = { .dumps = trace.dumps, .health = &trace.health };
		FILE *out = open_memstream(&text, &size);

		memory_view__write_json(&view, out);
		fclose(out);
	}
	chrome_trace__exit(&trace);
	return text;
}

TEST(any_split_and_shuffle_gives_the_same_result)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		char *whole = result_of(seed, 1, 0);
		char *split = result_of(seed, 1 + seed % MAX_PIECES, seed + 1);

		ASSERT_TRUE(whole && split);
		ASSERT_TRUE(strstr(whole, "effective_size"));
		ASSERT_STREQ(whole, split);
		free(whole);
		free(split);
	}
}

TEST(smaps_gives_each_region_its_name_and_stats)
{
	static char text[] = "7f00-8f00 r-xp 00000000 08:01 42      /a dir/lib.so (deleted)\n"
			     "Pss:  3 kB\nPss_Dirty:  9 kB\nShared_Clean:  4 kB\nSwapPss:  9 kB\n"
			     "ffffffffff600000-ffffffffff601000 rw-s 00000000 00:00 0 \n"
			     "Private_Dirty:  5 kB\nSwap:  6 kB\nVmFlags: rd wr\n";
	struct intern strings = {};
	struct memory_piece piece = { .strings = &strings };
	FILE *smaps = fmemopen(text, strlen(text), "r");
	const struct memory_region *regions;

	ASSERT_EQ(0, smaps__parse(smaps, &piece));
	ASSERT_EQ(2, piece.content.regions.nr);
	regions = piece.content.regions.items;
	EXPECT_STREQ("/a dir/lib.so (deleted)", regions[0].file);
	EXPECT_EQ(0x1000, regions[0].size);
	EXPECT_EQ(REGION_READ | REGION_EXEC, regions[0].protection);
	EXPECT_EQ(0, memcmp(regions[0].stats, (u64[]){ 3072, 0, 0, 0, 4096, 0 },
			    sizeof(regions->stats)));
	EXPECT_STREQ("", regions[1].file);
	EXPECT_EQ(0xffffffffff600000, regions[1].start);
	EXPECT_EQ(REGION_READ | REGION_WRITE | REGION_MAY_SHARE, regions[1].protection);
	EXPECT_EQ(0, memcmp(regions[1].stats, (u64[]){ 0, 5120, 0, 0, 0, 6144 },
			    sizeof(regions->stats)));
	fclose(smaps);
	memory_content__exit(&piece.content);
	intern__exit(&strings);
}

TEST(hugetlb_pages_are_counted)
{
	static char text[] = "200000-800000 rw-s 00000000 00:0f 1 /anon_hugepage (deleted)\n"
			     "Pss:  0 kB\nShared_Hugetlb:  4096 kB\nPrivate_Hugetlb:  2048 kB\n"
			     "800000-a00000 rw-p 00000000 00:0f 2 /anon_hugepage (deleted)\n"
			     "Pss:  0 kB\nShared_Hugetlb:  0 kB\nPrivate_Hugetlb:  2048 kB\n";
	struct intern strings = {};
	struct memory_piece piece = { .strings = &strings };
	FILE *smaps = fmemopen(text, strlen(text), "r");
	struct memory_maps *maps;

	ASSERT_EQ(0, smaps__parse(smaps, &piece));
	maps = memory_maps__new(&piece.content, 0);
	EXPECT_EQ(4 << 20, maps->classes[MAP_SHARED_MEMORY].stats[REGION_SHARED_DIRTY]);
	EXPECT_EQ(2 << 20, maps->classes[MAP_SHARED_MEMORY].stats[REGION_PSS]);
	EXPECT_EQ(2 << 20, maps->classes[MAP_NATIVE_HEAP].stats[REGION_PRIVATE_DIRTY]);
	free(maps);
	fclose(smaps);
	memory_content__exit(&piece.content);
	intern__exit(&strings);
}

TEST_HARNESS_MAIN
