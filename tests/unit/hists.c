// SPDX-License-Identifier: GPL-2.0
/* Rows, stacks and call trees. The objects a, b and c lie at A, B and C. */
#include "tests/lib/harness.h"

#include "tests/lib/model.h"

enum {
	A = 0x1100,
	B = 0x2100,
	C = 0x3100
};

static void start(struct model *m, const char *sort, struct hists_options options, u32 max_stack)
{
	model__init(m, sort, options, max_stack);
	model__comm(m, 1, 1, "main", false);
	model__mmap(m, 1, 0x1000, 0x1000, "a");
	model__mmap(m, 1, 0x2000, 0x1000, "b");
	model__mmap(m, 1, 0x3000, 0x1000, "c");
	model__fork(m, 1, 1, 2);
	model__comm(m, 1, 2, "worker", false);
}

/* a calls b, which calls itself and c. */
static void take_samples(struct model *m)
{
	for (int i = 0; i < 3; i++)
		model__sample(m, 1, 1, IPS(C, B, B, A));
	model__sample(m, 1, 2, IPS(B, A));
	model__sample(m, 1, 2, IPS(B, A));
	model__sample(m, 1, 1, IPS(A));
}

static void expect_rows(struct __test_metadata *_metadata, const char *want, const char *sort,
			struct hists_options options, u32 max_stack)
{
	struct model m;

	start(&m, sort, options, max_stack);
	take_samples(&m);
	EXPECT_STREQ(want, model__rows(&m));
	model__exit(&m);
}

#define EXPECT_ROWS(want, sort, max_stack, ...) \
	expect_rows(_metadata, want, sort, (struct hists_options){ __VA_ARGS__ }, max_stack)

TEST(children_count_a_recursive_caller_once)
{
	EXPECT_ROWS("a 1/6, b 2/5, c 3/3", "dso", 0, .children = true);
	EXPECT_ROWS("main 4/4, worker 2/2", "comm", 0, .children = true);
	EXPECT_ROWS("c 3, b 2, a 1", "dso", 0);
}

TEST(pid_is_the_process_and_tid_the_thread)
{
	EXPECT_ROWS("1:main 6", "pid", 0);
	EXPECT_ROWS("1:main 4, 2:worker 2", "tid", 0);
}

TEST(rows_of_equal_weight_come_in_the_order_of_their_keys)
{
	struct model m;

	start(&m, "tid", (struct hists_options){}, 0);
	for (s32 tid = 5; tid >= 3; tid--) {
		model__fork(&m, 1, 1, tid);
		model__sample(&m, 1, tid, IPS(A));
	}
	EXPECT_STREQ("3:main 1, 4:main 1, 5:main 1", model__rows(&m));
	model__exit(&m);
}

TEST(a_kernel_symbol_shares_no_row_with_its_namesake)
{
	struct hists_view *view;
	struct model m;

	start(&m, "sym", (struct hists_options){}, 0);
	model__kernel_sample(&m, 1, 1, A);
	model__sample(&m, 1, 1, IPS(A));
	model__sample(&m, 1, 1, IPS(B));
	ASSERT_STREQ("[unknown] 2, [unknown] 1", model__rows(&m));
	view = hists__view(m.hists, 0);
	EXPECT_EQ(0, view->rows[0].frame->flags & FRAME_KERNEL);
	EXPECT_EQ(FRAME_KERNEL, view->rows[1].frame->flags & FRAME_KERNEL);
	free(view);
	model__exit(&m);
}

TEST(the_hot_object_is_explained_before_many_that_ran_earlier)
{
	struct model m;

	start(&m, "sym", (struct hists_options){}, 0);
	for (u64 i = 1; i <= 20; i++) {
		char name[16];

		snprintf(name, sizeof(name), "cold%d", (int)i);
		model__mmap(&m, 1, i << 20, 0x1000, name);
		model__sample(&m, 1, 1, IPS(i << 20));
	}
	for (int i = 0; i < 1000; i++)
		model__sample(&m, 1, 1, IPS(C));
	EXPECT_STREQ("[unknown] 1020", model__rows(&m));
	EXPECT_NE(NULL, strstr(notes__get(m.notes, 0) ?: "", "/nonexistent/c:"));
	model__exit(&m);
}

TEST(max_stack_keeps_the_frames_nearest_the_leaf)
{
	EXPECT_ROWS("b 2/5, c 3/3, a 1/3", "dso", 2, .children = true);
	EXPECT_ROWS("c 3, b 2, a 1", "dso", 1, .children = true);
}

TEST(filters_hide_rows_and_keep_inclusive_weights)
{
	EXPECT_ROWS("a 1/6, c 3/3", "dso", 0, .children = true, .dsos = "c, a");
	EXPECT_ROWS("b 2/2, a 0/2", "dso", 0, .children = true, .comms = "worker");
	EXPECT_ROWS("", "dso", 0, .symbols = "absent");
}

TEST(hidden_rows_still_count_in_the_totals)
{
	struct hists_view *view;
	struct model m;

	start(&m, "dso", (struct hists_options){ .dsos = "b" }, 0);
	take_samples(&m);
	EXPECT_STREQ("b 2", model__rows(&m));
	view = hists__view(m.hists, 0);
	EXPECT_EQ(6, view->samples);
	EXPECT_EQ(60, view->period);
	free(view);
	model__exit(&m);
}

TEST(return_address_at_the_end_of_an_object_belongs_to_it)
{
	struct model m;

	start(&m, "dso", (struct hists_options){ .children = true }, 0);
	model__sample(&m, 1, 1, IPS(0x3000, 0x2000));
	EXPECT_STREQ("c 1/1, a 0/1", model__rows(&m));
	model__exit(&m);
}

TEST(decay_fades_by_an_eighth_and_spares_new_samples)
{
	struct model m;

	start(&m, "dso", (struct hists_options){}, 0);
	for (int i = 0; i < 80; i++)
		model__sample(&m, 1, 1, IPS(A));
	EXPECT_STREQ("a 80", model__rows(&m));
	hists__age_before_next_add(m.hists, HISTS_DECAY);
	model__sample(&m, 1, 1, IPS(B));
	EXPECT_STREQ("a 70, b 1", model__rows(&m));
	for (int i = 0; i < 60; i++) {
		hists__age_before_next_add(m.hists, HISTS_DECAY);
		model__rows(&m);
	}
	model__sample(&m, 1, 1, IPS(C));
	EXPECT_STREQ("c 1", model__rows(&m));
	hists__age_before_next_add(m.hists, HISTS_CLEAR);
	EXPECT_STREQ("", model__rows(&m));
	model__exit(&m);
}

TEST(the_share_of_the_kernel_stays_whole_as_small_rows_decay)
{
	struct hists_view *view;
	struct model m;

	start(&m, "tid", (struct hists_options){}, 0);
	for (int tid = 3; tid < 40; tid++) {
		model__fork(&m, 1, 1, tid);
		model__kernel_sample(&m, 1, tid, A);
	}
	for (int i = 0; i < 8; i++) {
		model__kernel_sample(&m, 1, 1, A);
		model__rows(&m);
		view = hists__view(m.hists, 0);
		EXPECT_LT(0, view->period);
		EXPECT_EQ(view->period, view->kernel_period);
		free(view);
		hists__age_before_next_add(m.hists, HISTS_DECAY);
	}
	model__exit(&m);
}

TEST(decay_drops_a_dead_row_once_it_reads_zero_and_keeps_the_total)
{
	struct hists_view *view;
	struct model m;

	start(&m, "dso", (struct hists_options){}, 0);
	for (int i = 0; i < 80000; i++)
		model__sample(&m, 1, 1, IPS(A));
	for (int i = 0; i < 3; i++) {
		model__sample(&m, 1, 1, IPS(B));
		model__sample(&m, 1, 1, IPS(C));
	}
	model__rows(&m);
	hists__age_before_next_add(m.hists, HISTS_DECAY);
	model__sample(&m, 1, 1, IPS(C));
	EXPECT_STREQ("a 70000, c 3, b 2", model__rows(&m));
	hists__age_before_next_add(m.hists, HISTS_DECAY);
	EXPECT_STREQ("a 61250, c 2", model__rows(&m));
	view = hists__view(m.hists, 0);
	EXPECT_EQ(61250 + 2 + 1, view->samples);
	free(view);
	model__exit(&m);
}

static void describe(const struct calltree_node *node, FILE *out)
{
	for (u32 i = 0; i < node->nr_children; i++) {
		fprintf(out, "(%s %d", node->children[i].frame->dso, (int)node->children[i].count);
		describe(&node->children[i], out);
		fputc(')', out);
	}
}

static const char *tree_of_b(struct model *m, struct hists_trees which)
{
	static char text[256];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct hists_view *view = hists__view(m->hists, 0);
	struct calltree *tree;

	if (hists__calltrees(m->hists, &which, &view->rows[1], 1, &tree))
		abort();
	describe(calltree__root(tree), out);
	fclose(out);
	calltree__delete(tree);
	free(view);
	return text;
}

TEST(call_trees_go_both_ways_and_leave_out_light_branches)
{
	struct model m;

	start(&m, "dso", (struct hists_options){ .children = true, .stacks = true }, 0);
	take_samples(&m);
	model__rows(&m);
	EXPECT_STREQ("(b 5(b 3(c 3)))",
		     tree_of_b(&m, (struct hists_trees){ .direction = CALLTREE_CALLEES }));
	EXPECT_STREQ("(b 5(b 3(a 3))(a 2))",
		     tree_of_b(&m, (struct hists_trees){ .direction = CALLTREE_CALLERS }));
	EXPECT_STREQ("(b 5(b 3(a 3)))",
		     tree_of_b(&m, (struct hists_trees){ .direction = CALLTREE_CALLERS,
							 .min_value = 21 }));
	EXPECT_STREQ("(b 2(a 2))",
		     tree_of_b(&m, (struct hists_trees){ .direction = CALLTREE_CALLERS,
							 .self_only = true }));
	model__exit(&m);
}

static const char *root_of_first_stack(struct model *m)
{
	struct profile *profile = (model__rows(m), hists__profile(m->hists, 0));
	struct profile_sample sample = profile__at(profile, 0);

	return frames__at(profile__frames(profile), sample.frames[sample.depth - 1])->function;
}

TEST(chains_that_differ_in_unmapped_addresses_alone_take_no_more_memory)
{
	struct stack_table *stacks = stack_table__new();
	u64 chain[] = { PERF_CONTEXT_USER, 0x1010, 0x1020, 0 };
	struct perf_sample sample = { .ip = chain[1],
				      .cpumode = PERF_RECORD_MISC_USER,
				      .callchain = chain,
				      .nr_callchain = 4 };
	struct thread *thread;
	struct model m;
	size_t memory = 0;
	s64 first = 0;

	model__init(&m, "dso", (struct hists_options){}, 0);
	model__mmap(&m, 1, 0x1000, 0x1000, "a");
	thread = machine__thread(m.machine, 1, 1);
	sample.evsel = m.evlist->evsels.items[0];
	for (int i = 0; i < 1000; i++) {
		s64 id;

		chain[3] = 0x100000 + 8 * i;
		id = stack_table__intern(stacks, m.machine, thread, &sample, 0);
		first = i ? first : id;
		memory = memory ?: stack_table__memory(stacks);
		ASSERT_EQ(first, id);
	}
	EXPECT_EQ(2, stack_table__stack(stacks, first).nr_callers);
	EXPECT_EQ(memory, stack_table__memory(stacks));
	stack_table__delete(stacks);
	model__exit(&m);
}

TEST(stacks_that_were_cut_short_say_so)
{
	static const struct {
		int depth;
		const char *root;
	} examples[] = { { 126, "[unknown]" }, { 127, "[truncated]" }, { 3000, "[truncated]" } };
	static u64 ips[3001];

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		struct model m;

		for (int frame = 0; frame <= examples[i].depth; frame++)
			ips[frame] = frame < examples[i].depth ? A : 0;
		start(&m, "dso", (struct hists_options){ .stacks = true }, 0);
		model__sample(&m, 1, 1, ips);
		EXPECT_STREQ(examples[i].root, root_of_first_stack(&m));
		model__exit(&m);
	}
}

TEST(memory_limit_merges_rare_stacks_and_keeps_totals_exact)
{
	u64 seed = 3, ips[21] = { C, [19] = A }, total = 0, heavy = 0;
	struct profile *profile;
	struct model m;

	start(&m, "dso",
	      (struct hists_options){ .children = true, .stacks = true, .stack_memory = 64 << 10 },
	      0);
	for (int i = 0; i < 20000; i++) {
		for (int frame = 1; frame < 19; frame++)
			ips[frame] = random__below(&seed, 2) ? A : C;
		model__sample(&m, 1, 1, i % 10 ? ips : IPS(B, A, B, A));
	}
	EXPECT_STREQ("a 0/20000, c 18000/18000, b 2000/2000", model__rows(&m));

	profile = hists__profile(m.hists, 0);
	for (u32 i = 0; i < profile__nr(profile); i++) {
		total += profile__at(profile, i).count;
		heavy += profile__at(profile, i).depth == 4 ? profile__at(profile, i).count : 0;
	}
	EXPECT_EQ(20000, total);
	EXPECT_EQ(2000, heavy);
	EXPECT_LT(profile__nr(profile), 600);
	EXPECT_GT(profile__merged(profile), 17000);
	model__exit(&m);
}

TEST(merge_adopts_frames_and_can_pick_one_name)
{
	struct profile *sum = profile__new(PROFILE_CPU, "sum", NULL);
	struct profile_sample sample;
	struct model m;

	start(&m, "dso", (struct hists_options){ .stacks = true }, 0);
	take_samples(&m);
	model__rows(&m);
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, profile__merge(sum, hists__profile(m.hists, 0), "worker"));
	model__exit(&m);

	ASSERT_EQ(1, profile__nr(sum));
	sample = profile__at(sum, 0);
	EXPECT_EQ(4, sample.count);
	EXPECT_STREQ("worker", profile__origin(sum, sample.origin)->name);
	EXPECT_STREQ("a", frames__at(profile__frames(sum), sample.frames[1])->dso);
	profile__delete(sum);
}

TEST_HARNESS_MAIN
