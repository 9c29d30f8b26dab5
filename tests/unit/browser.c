// SPDX-License-Identifier: GPL-2.0
/* The parts of the browser that need no terminal. */
#include <elf.h>
#include <linux/kernel.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/lib/harness.h"
#include "util/profile/annotate-disasm.h"
#include "util/profile/annotate-source.h"
#include "util/profile/hierarchy.h"
#include "util/base/macro.h"
#include "util/session/history/compact.h"
#include "util/ui/feed.h"
#include "util/ui/flame.h"
#include "util/ui/keys.h"
#include "util/ui/outline.h"
#include "util/ui/time-axis.h"

#define CODE(bytes) LIST_OF((const u8 *)(bytes), sizeof(bytes) - 1)

TEST(x86_branches_have_their_targets)
{
	struct disasm *disasm = disasm__new(EM_X86_64, SYNTAX_ATT);
	struct instruction insn = disasm__decode(disasm, CODE("\x75\xf0"), 0x1020);

	EXPECT_STREQ("jne", insn.mnemonic);
	EXPECT_EQ(FLOW_JUMP, insn.flow);
	EXPECT_EQ(0x1012, insn.target);
	insn = disasm__decode(disasm, CODE("\xe8\x10\x00\x00\x00"), 0x1000);
	EXPECT_EQ(FLOW_CALL, insn.flow);
	EXPECT_EQ(0x1015, insn.target);
	EXPECT_EQ(0, disasm__decode(disasm, CODE("\xff\xe0"), 0x1000).target);
	EXPECT_EQ(FLOW_RETURN, disasm__decode(disasm, CODE("\xc3"), 0).flow);
	EXPECT_EQ(1, disasm__decode(disasm, CODE("\xe8\x10"), 0).size);
	disasm__delete(disasm);
}

TEST(vector_instructions_have_their_size_even_without_a_name)
{
	static const struct {
		const u8 *code;
		size_t size;
	} cases[] = {
		{ CODE("\xc5\xf8\x77") },			  /* vzeroupper */
		{ CODE("\xc5\xfb\x93\xc0") },			  /* kmovd */
		{ CODE("\xc4\xe1\xf9\x98\xc8") },		  /* kortestd */
		{ CODE("\x62\xf3\x7d\x20\x3f\x47\x01\x00") },	  /* vpcmpeqb 0x20(%rdi) */
		{ CODE("\x62\xf3\x7d\x20\x3f\x44\x17\xff\x04") }, /* vpcmpneqb -0x20(%rdi,%rdx) */
		{ CODE("\x62\xb2\x66\x20\x26\xc3") },		  /* vptestnmb */
		{ CODE("\xc5\xfd\x70\x05\x01\x00\x00\x00\x1b") }, /* vpshufd 1(%rip) */
	};
	struct disasm *disasm = disasm__new(EM_X86_64, SYNTAX_ATT);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		u8 padded[16] = {};

		memcpy(padded, cases[i].code, cases[i].size);
		EXPECT_EQ(cases[i].size, disasm__decode(disasm, padded, sizeof(padded), 0).size);
	}
	disasm__delete(disasm);
}

TEST(arm64_branches_have_their_targets)
{
	struct disasm *disasm = disasm__new(EM_AARCH64, SYNTAX_ATT);
	struct instruction insn = disasm__decode(disasm, CODE("\x04\x00\x00\x94"), 0x1000);

	EXPECT_STREQ("bl", insn.mnemonic);
	EXPECT_EQ(FLOW_CALL, insn.flow);
	EXPECT_EQ(0x1010, insn.target);
	insn = disasm__decode(disasm, CODE("\x40\x00\x18\x36"), 0x1000);
	EXPECT_STREQ("tbz", insn.mnemonic);
	EXPECT_EQ(FLOW_JUMP, insn.flow);
	EXPECT_EQ(0x1008, insn.target);
	EXPECT_EQ(0xffc, disasm__decode(disasm, CODE("\xe1\xff\xff\x54"), 0x1000).target);
	EXPECT_EQ(FLOW_RETURN, disasm__decode(disasm, CODE("\xc0\x03\x5f\xd6"), 0).flow);
	EXPECT_EQ(4, disasm__decode(disasm, CODE("\xff\xff\xff\xff\xff"), 0).size);
	disasm__delete(disasm);
	EXPECT_EQ(NULL, disasm__new(EM_RISCV, SYNTAX_ATT));
}

TEST(source_with_crlf_and_a_byte_order_mark_reads_clean_and_a_fifo_is_left_alone)
{
	static const char text[] = "\xef\xbb\xbf"
				   "int a;\r\n\t\tb =\t1;\r\nlast";
	char path[] = "/tmp/xtop-source.XXXXXX";
	struct sources sources;
	int fd = mkstemp(path);

	ASSERT_EQ(strlen(text), write(fd, text, strlen(text)));
	sources__init(&sources);
	EXPECT_STREQ("int a;", sources__line(&sources, path, 1));
	EXPECT_STREQ("b = 1;", sources__line(&sources, path, 2));
	EXPECT_STREQ("last", sources__line(&sources, path, 3));
	EXPECT_EQ(NULL, sources__line(&sources, path, 4));
	sources__exit(&sources);

	sources__init(&sources);
	sources.built = 1;
	EXPECT_STREQ(SOURCE_EDITED, sources__line(&sources, path, 1));
	sources__exit(&sources);

	unlink(path);
	ASSERT_EQ(0, mkfifo(path, 0600));
	EXPECT_EQ(NULL, sources__line(&sources, path, 1));
	sources__exit(&sources);
	unlink(path);
}

TEST(hierarchy_levels_add_up_and_sort_by_their_sums)
{
	const struct sort_order sort = { { SORT_DSO, SORT_SYM }, 2 };
	const struct hists_row rows[] = {
		{ .id = 0, .dso = "a", .sym = "x", .samples = 5, .period = 50 },
		{ .id = 1, .dso = "b", .sym = "x", .samples = 4, .period = 40 },
		{ .id = 2, .dso = "b", .sym = "y", .samples = 3, .period = 30 },
		{ .id = 3, .dso = "c", .sym = "only a caller", .children_period = 120 },
	};
	struct hierarchy *hierarchy = hierarchy__new(&sort, rows, ARRAY_SIZE(rows));
	const struct hierarchy_node *root = hierarchy__root(hierarchy);

	EXPECT_EQ(120, root->period);
	ASSERT_EQ(2, root->nr_children);
	EXPECT_STREQ("b", root->children[0]->row->dso);
	EXPECT_EQ(70, root->children[0]->period);
	EXPECT_EQ(7, root->children[0]->samples);
	ASSERT_EQ(2, root->children[0]->nr_children);
	EXPECT_EQ(root->children[0]->children[1], hierarchy__find(hierarchy, 2));
	hierarchy__delete(hierarchy);
}

TEST(the_latest_change_to_a_fold_wins)
{
	struct folds folds = {};
	struct fold top;

	folds__set(&folds, 2, false, false);
	folds__set(&folds, 1, true, true);
	top = folds__get(&folds, 1, NULL, false);
	EXPECT_TRUE(folds__get(&folds, 2, &top, false).open);
	folds__set(&folds, 2, false, false);
	EXPECT_FALSE(folds__get(&folds, 2, &top, false).open);
	EXPECT_TRUE(folds__get(&folds, 3, &top, false).open);
	folds__set_all(&folds, false);
	EXPECT_FALSE(folds__get(&folds, 1, NULL, false).open);
	folds__exit(&folds);
}

static u64 selection_among(struct outline *outline, const char *ids)
{
	outline__begin(outline);
	for (; *ids; ids++)
		outline__add_row(outline, NULL, *ids, NULL, false);
	outline__end(outline);
	return outline__selected(outline)->id;
}

TEST(the_selection_follows_its_row_even_through_an_absence)
{
	struct outline outline = {};

	EXPECT_EQ('a', selection_among(&outline, "abc"));
	EXPECT_EQ('b', selection_among(&outline, "bac"));
	outline__key(&outline, K_DOWN);
	EXPECT_EQ('a', selection_among(&outline, "bca"));
	EXPECT_EQ('c', selection_among(&outline, "bc"));
	EXPECT_EQ('a', selection_among(&outline, "abc"));
	outline__exit(&outline);
}

/* A tree of seeded random stacks over a few functions. */
static struct calltree *random_tree(struct frames *frames, u64 seed, int nr_functions)
{
	struct profile *profile = profile__new(PROFILE_CPU, "test", frames);
	u32 origin = profile__add_origin(profile, &ORIGIN_NAMED("t")), ids[6];
	struct calltree *tree;

	for (int i = 0; i < 200; i++) {
		struct profile_sample sample = { ids,
						 1 + random__below(&seed, ARRAY_SIZE(ids)),
						 origin,
						 1,
						 1 + random__below(&seed, 100),
						 0 };

		for (u32 j = 0; j < sample.depth; j++) {
			char name[] = { 'a' + random__below(&seed, nr_functions), '\0' };

			ids[j] = frames__add(frames, &(struct frame){ .function = name });
		}
		profile__add(profile, &sample);
	}
	tree = calltree__of_profile(profile, 0, NULL, NULL);
	profile__delete(profile);
	return tree;
}

TEST(a_long_list_of_branches_folds_its_tail_and_still_adds_up)
{
	struct frames *frames = frames__new();
	struct calltree *tree = random_tree(frames, 1, 20);
	struct outline outline = {};
	struct outline_line row;
	double sum = 0;

	outline__begin(&outline);
	row = outline__add_row(&outline, NULL, 1, NULL, true);
	outline__add_tree(&outline, &row, calltree__root(tree), 50);
	ASSERT_EQ(0, outline__end(&outline));
	ASSERT_EQ(8, outline.lines.nr);
	EXPECT_EQ(OUTLINE_MORE, outline.lines.items[7].kind);
	array__for_each(line, &outline.lines)
		sum += line->percent;
	EXPECT_TRUE(sum > 49.99 && sum < 50.01);
	outline__exit(&outline);
	calltree__delete(tree);
	frames__put(frames);
}

TEST(flame_boxes_stay_within_their_callers_whatever_the_keys_and_trees)
{
	static const int keys[] = { K_UP, K_DOWN, K_DOWN, K_LEFT, K_RIGHT, K_ENTER, K_ESC, K_END };
	struct frames *frames = frames__new();
	struct flame flame = {};
	u64 seed = 7;

	for (int round = 0; round < 2000; round++) {
		if (round % 10 == 0) {
			flame.width = 1 + random__below(&seed, 200);
			flame__set_tree(&flame, random_tree(frames, round, 2 + round % 7));
		}
		ASSERT_LE(0, flame__key(&flame, keys[random__below(&seed, ARRAY_SIZE(keys))]));
		ASSERT_NE(NULL, flame.boxes.items[flame.selected].node);
		for (size_t i = 1; i < flame.boxes.nr; i++) {
			const struct flame_box *box = &flame.boxes.items[i];
			const struct flame_box *parent = &flame.boxes.items[box->parent];

			ASSERT_LT(0, box->width);
			ASSERT_LE(parent->x, box->x);
			ASSERT_LE(box->x + box->width, parent->x + parent->width);
			ASSERT_TRUE(box[-1].depth < box->depth ||
				    box[-1].x + box[-1].width <= box->x);
		}
	}
	flame__exit(&flame);
	frames__put(frames);
}

#define MS(n) ((n)*1000000ULL)

/* A run from 1 s to 3 s. Its first second is coarse, and waits are watched until 2.5 s. */
static struct past past_of_two_threads(void)
{
	struct past past = {
		.lexicon = lexicon__new(),
		.facts = { .run = { MS(1000), MS(3000) }, .waits = { MS(1000), MS(2500) } },
	};
	const struct actor actors[] = {
		{ .facts = { .key = 1, .id.tid = 7 } },
		{ .facts = { .key = 2, .id.tid = 8 } },
		{ .facts = { .key = 3, .id.tid = 9, .hearsay = 1 } },
		{ .facts = { .key = 1, .id.tid = 7 }, .is_sampled = 1 },
	};
	const struct tally_event clock = { .info.value_is_ns = true };
	const struct weight sum = { { .actor = 1, .kind = THREAD_RUNNING }, .value = MS(300) + 1 };
	const struct moment moments[] = {
		{ { .actor = 4, .kind = WEIGHT_SAMPLE }, MS(2100), MS(10) },
		{ { .actor = 2, .kind = THREAD_LOCK }, MS(1400), MS(800) },
		{ { .actor = 3, .kind = THREAD_LOCK }, MS(2000), MS(300) },
		{ { .actor = 1, .kind = THREAD_SYSCALL }, MS(2000), MS(400) },
		{ { .actor = 4, .kind = WEIGHT_SAMPLE }, MS(2900), MS(10) },
	};
	const struct slice_parts parts[] = {
		{ .start = MS(1000), .end = MS(2000), .weights = &sum, .nr_weights = 1 },
		{ true, MS(2000), MS(3000), .moments = moments, .nr_moments = ARRAY_SIZE(moments) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		lexicon__add_actor(past.lexicon, &actors[i]);
	if (array__push(&past.slices, time_slice__new(&parts[0])) ||
	    array__push(&past.slices, time_slice__new(&parts[1])) ||
	    array__push(&past.events, clock))
		abort();
	return past;
}

TEST(load_cuts_spans_spreads_slices_and_falls_back_on_samples)
{
	struct load_request request = { .from = MS(1000), .step_ns = MS(500), .nr = 5 };
	const u64 running[] = { MS(150), MS(150) + 1, 0, MS(10), 0 };
	const u64 lock[] = { MS(100), MS(500), MS(200), 0, 0 };
	struct past past = past_of_two_threads();
	struct load *load = load__new(&past, &request);

	for (u32 i = 0; i < request.nr; i++) {
		EXPECT_EQ(running[i], load->buckets[i].ns[THREAD_RUNNING]);
		EXPECT_EQ(lock[i], load->buckets[i].ns[THREAD_LOCK]);
		EXPECT_EQ(i < 2, load->buckets[i].spread);
		EXPECT_EQ(i < 3, load->buckets[i].has_waits);
		EXPECT_EQ(i < 4 ? MS(500) : 0, load->buckets[i].covered_ns);
	}
	free(load);
	request.threads = (struct thread_choice){ .by_tid = true, .tid = 8 };
	load = load__new(&past, &request);
	for (u32 i = 0; i < request.nr; i++) {
		EXPECT_EQ(0, load->buckets[i].ns[THREAD_RUNNING]);
		EXPECT_EQ(lock[i], load->buckets[i].ns[THREAD_LOCK]);
	}
	free(load);
	past__exit(&past);
}

TEST(folded_stacks_get_a_row_and_a_note)
{
	const struct hists_options options = { .sort = { { SORT_DSO, SORT_SYM }, 2 } };
	struct past own = past_of_two_threads(), *past;
	u32 frame = frames__add(own.lexicon->frames,
				&(struct frame){ .function = "f", .dso = "a" });
	struct time_slice *fine = own.slices.items[1];
	struct hists *hists = hists__new(&options);
	struct notes *notes = notes__new();
	struct hists_view *view;
	struct excerpt excerpt;
	struct error err;

	for (size_t i = 0; i < fine->nr_moments; i++)
		fine->moments[i].key.stack = lexicon__add_stack(own.lexicon, &frame, 1);
	ASSERT_EQ(0, past__compact(&own, 0));
	past = past__copy(&own);
	ASSERT_EQ(0, excerpt__init(&excerpt, past, &(struct history_query){}, &err));
	ASSERT_EQ(0, excerpt__add_to_hists(&excerpt, hists));
	view = hists__view(hists, 0);
	ASSERT_EQ(1, view->nr_rows);
	EXPECT_STREQ("[other]", view->rows[0].sym);
	EXPECT_STREQ("[other]", view->rows[0].dso);
	EXPECT_EQ(2, view->rows[0].samples);
	EXPECT_EQ(100, (int)excerpt__note_folding(&excerpt, notes));
	EXPECT_NE(NULL, strstr(notes__get(notes, 0), "Children can be too low"));
	free(view);
	notes__delete(notes);
	hists__delete(hists);
	excerpt__exit(&excerpt);
	past__put(past);
	past__exit(&own);
}

TEST(steps_keep_the_range_in_the_run_and_never_empty)
{
	const struct load load = { .run = { MS(1000), MS(1950) },
				   .from = MS(1000),
				   .step_ns = MS(100) };
	struct time_axis axis = {};
	unsigned int seed = 1;

	time_axis__step(&axis, &load, '[');
	EXPECT_EQ(MS(1900), axis.range.start_ns);
	time_axis__step(&axis, &load, '[');
	EXPECT_EQ(MS(1800), axis.range.start_ns);
	EXPECT_EQ(MS(1900), axis.range.end_ns);
	axis.zoom = axis.range;
	for (int i = 0; i < 10000; i++) {
		time_axis__step(&axis, &load, "[]{}"[rand_r(&seed) % 4]);
		ASSERT_LE(load.run.start_ns, axis.zoom.start_ns);
		ASSERT_LE(axis.zoom.start_ns, axis.range.start_ns);
		ASSERT_LT(axis.range.start_ns, axis.range.end_ns);
		ASSERT_LE(axis.range.end_ns, min(axis.zoom.end_ns, load.run.end_ns));
	}
}

TEST(a_typed_range_must_begin_in_the_run)
{
	static const char *const bad[] = { "1",	    "2,3",   "0.5,0.5", "-1,1",
					   "nan,1", "0,nan", "0,1x",	"0,1e-12" };
	const struct extent run = { MS(1000), MS(3000) };
	struct time_axis axis = {};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_FALSE(time_axis__parse(&axis, &run, bad[i]));
	EXPECT_TRUE(time_axis__parse(&axis, &run, "0.5, 1e99"));
	EXPECT_EQ(MS(1500), axis.range.start_ns);
	EXPECT_EQ(MS(3000), axis.range.end_ns);
}

TEST_HARNESS_MAIN
