// SPDX-License-Identifier: GPL-2.0
/*
 * A history answers as a plain list of all that happened would.
 *
 * builds: asan tsan
 */
#include "tests/lib/harness.h"

#include <linux/kernel.h>
#include <pthread.h>

#include "tests/lib/history-gen.h"
#include "util/session/history/activity.h"
#include "util/session/history/compact.h"
#include "util/session/history/excerpt.h"

#define MS ((u64)NSEC_PER_MSEC)
#define SECOND ((u64)NSEC_PER_SEC)
#define START HISTORY_GEN_START
#define AMPLE ((size_t)1 << 30)
#define TINY ((size_t)256 << 10)

/* What a range holds. A digest sums values, each scaled by a hash of whose they are. */
struct totals {
	u64 by_kind[NR_WEIGHT_KINDS]; /* values, but for exits and latencies, which are counted */
	u64 switches;
	u64 digest;	  /* by thread, kind and leaf */
	u64 waker_digest; /* of the waits that ended, counted by waker */
};

static u64 scale(u64 thread, u64 kind, s64 other)
{
	u64 seed = thread << 32 ^ kind << 24 ^ other;

	return random__next(&seed) | 1;
}

static void totals__expect(struct totals *totals, const struct generated *what, u64 from, u64 to,
			   bool is_open)
{
	bool ends_inside = !is_open && what->end <= to;
	u64 value = what->value;

	if (what->end <= from || what->start > to)
		return;
	if (what->kind < NR_THREAD_TIMES)
		value = min(what->end, to) - max(what->start, from);
	totals->by_kind[what->kind] += what->kind == WEIGHT_EXIT ? 1 : value;
	totals->by_kind[WEIGHT_LATENCY] += ends_inside && (what->flags & SPAN_LATENCY);
	totals->switches += ends_inside && what->kind == THREAD_RUNNING;
	totals->digest += value * scale(what->thread, what->kind,
					what->kind == THREAD_RUNNING ? -1 : what->leaf);
	if (ends_inside && what->waker)
		totals->waker_digest += scale(what->thread, what->kind, what->waker);
}

static struct totals expected(const struct history_gen *gen, u64 from, u64 to)
{
	struct totals totals = {};

	array__for_each(what, &gen->log)
		totals__expect(&totals, what, from, to, false);
	for (u32 i = 0; i < gen->nr_threads; i++) {
		struct generated open = gen->threads[i].open;

		open.end = gen->now;
		totals__expect(&totals, &open, from, to, true);
	}
	return totals;
}

static const struct frame *frame_of(const struct lexicon *lexicon, u32 stack, bool root)
{
	u32 depth;
	const u32 *frames = lexicon__stack(lexicon, stack, &depth);

	return depth ? frames__at(lexicon->frames, frames[root ? depth - 1 : 0]) : NULL;
}

static struct totals totals_of(const struct excerpt *excerpt)
{
	const struct lexicon *lexicon = excerpt->past->lexicon;
	struct totals totals = {};

	array__for_each(weight, &excerpt->sums.all) {
		const struct weight_key *key = &weight->key;
		const struct frame *leaf = frame_of(lexicon, key->stack, false);
		u64 thread = lexicon__actor(lexicon, key->actor)->facts.key;
		bool counted = key->kind == WEIGHT_EXIT || key->kind == WEIGHT_LATENCY;

		totals.by_kind[key->kind] += counted ? weight->count : weight->value;
		totals.switches += key->kind == THREAD_RUNNING ? weight->count : 0;
		totals.digest += weight->value *
				 scale(thread, key->kind, leaf && leaf->dso ? atoi(leaf->dso) : -1);
		if (weight_key__is_span(key) && key->waker)
			totals.waker_digest +=
				weight->count *
				scale(thread, key->kind,
				      lexicon__actor(lexicon, key->waker)->facts.id.tid);
	}
	return totals;
}

static struct excerpt ask(struct history_gen *gen, u64 from, u64 to)
{
	const struct history_query query = { .from = from, .to = to };
	struct past *past = history__past(gen->history);
	struct excerpt excerpt;
	struct error err;

	if (excerpt__init(&excerpt, past, &query, &err))
		abort();
	past__put(past);
	return excerpt;
}

/* Checks a range for the times that its answer names, and returns those. */
static struct extent check(struct __test_metadata *_metadata, struct history_gen *gen, u64 from,
			   u64 to)
{
	struct excerpt excerpt = ask(gen, from, to);
	struct extent extent = excerpt.extent;
	struct totals got = totals_of(&excerpt),
		      want = expected(gen, extent.start_ns, extent.end_ns);

	ASSERT_LE(extent.start_ns, from);
	ASSERT_GE(extent.end_ns, to);
	ASSERT_EQ(extent.start_ns != from || extent.end_ns != to, extent.widened);
	for (int kind = 0; kind < NR_WEIGHT_KINDS; kind++)
		ASSERT_EQ(want.by_kind[kind], got.by_kind[kind]);
	ASSERT_EQ(want.by_kind[WEIGHT_LOST], excerpt.health.lost);
	ASSERT_EQ(want.switches, got.switches);
	if (!excerpt.past->times_full) {
		ASSERT_EQ(want.digest, got.digest);
		ASSERT_EQ(want.waker_digest, got.waker_digest);
	}
	excerpt__exit(&excerpt);
	return extent;
}

/* Half of the times are those of an event, or next to one. */
static u64 pick_time(struct history_gen *gen, u64 *seed)
{
	u64 time = gen->log.items[random__below(seed, gen->log.nr)].end + random__below(seed, 3) -
		   1;

	if (random__below(seed, 2))
		time = START + random__below(seed, gen->now - START);
	return clamp(time, (u64)START + 1, gen->now);
}

static struct extent check_some_range(struct __test_metadata *_metadata, struct history_gen *gen,
				      u64 *seed)
{
	u64 a = pick_time(gen, seed), b = pick_time(gen, seed);

	return check(_metadata, gen, min(a, b), max(a, b));
}

static void begin(struct history_gen *gen, size_t memory, size_t recent_memory)
{
	gen->options.memory = memory;
	gen->options.recent_memory = recent_memory;
	gen->nr_threads = gen->nr_threads ?: 8;
	gen->nr_stacks = gen->nr_stacks ?: 6;
	gen->step_ns = gen->step_ns ?: 20 * MS;
	gen->logs = true;
	history_gen__init(gen);
}

TEST(any_range_of_the_fine_grain_is_exact)
{
	struct history_gen gen = { .seed = 1, .lifetime = 40 };
	u64 seed = 1;

	begin(&gen, AMPLE, AMPLE);
	for (int i = 0; i < 40; i++) {
		history_gen__run(&gen, 1 + random__below(&seed, 3 * SECOND), false);
		for (int n = 0; n < 10; n++)
			ASSERT_FALSE(check_some_range(_metadata, &gen, &seed).widened);
		ASSERT_FALSE(check(_metadata, &gen, START, gen.now).widened);
	}
	history_gen__exit(&gen);
}

TEST(a_thread_fills_each_column_of_its_strip_exactly_in_both_grains)
{
	const struct activity_request request = { .max_strips = 8 };
	struct history_gen gen = { .seed = 3 };
	struct activity *activity;
	struct excerpt excerpt;

	begin(&gen, AMPLE, 20000);
	for (int i = 0; i < 100; i++)
		history_gen__run(&gen, SECOND, false);
	excerpt = ask(&gen, 0, 0);
	activity = excerpt__activity(&excerpt, &request);
	ASSERT_EQ(8, activity->nr_strips);
	ASSERT_GT(activity->exact_from, START + 10 * SECOND);
	for (u32 thread = 0; thread < activity->nr_strips; thread++) {
		for (u32 column = 0; column + 1 < activity->nr_columns; column++) {
			double ns = 0;

			for (int state = 0; state < NR_THREAD_STATES; state++)
				ns += activity->strips[thread].ns[state][column];
			ASSERT_EQ(activity->step, (u64)(ns + 0.5));
		}
	}
	free(activity);
	excerpt__exit(&excerpt);
	history_gen__exit(&gen);
}

TEST(a_coarse_range_is_widened_in_step_with_its_age_and_is_exact_for_that)
{
	for (size_t recent = 0; recent <= 20000; recent += 20000) {
		struct history_gen gen = { .seed = 2, .lifetime = 200 };
		u64 seed = 2, nr_widened = 0;

		begin(&gen, AMPLE, recent);
		for (int i = 0; i < 300; i++) {
			u64 time;

			history_gen__run(&gen, 1 + random__below(&seed, 2 * SECOND), false);
			nr_widened += check_some_range(_metadata, &gen, &seed).widened;
			time = pick_time(&gen, &seed);
			ASSERT_LE(time - check(_metadata, &gen, time, gen.now).start_ns,
				  max(3 * SECOND, (gen.now - time) / 16));
		}
		EXPECT_GT(nr_widened, 200);
		EXPECT_EQ(!recent, check(_metadata, &gen, gen.now - 1, gen.now).widened);
		history_gen__exit(&gen);
	}
}

TEST(marks_hold_through_merging_and_folding_and_their_ranges_add_up)
{
	for (size_t memory = TINY; memory <= AMPLE; memory *= AMPLE / TINY) {
		struct history_gen gen = { .seed = 3, .lifetime = 10 };
		u64 marks[11] = { START }, lost = 0, locked = 0;
		struct totals all;

		begin(&gen, memory, 20000);
		for (int i = 1; i <= 400; i++) {
			history_gen__run(&gen, 700 * MS, i % 40 == 0);
			marks[(i + 39) / 40] = gen.now;
		}
		for (size_t i = 1; i < ARRAY_SIZE(marks); i++) {
			struct excerpt part = ask(&gen, marks[i - 1], marks[i]);

			ASSERT_FALSE(check(_metadata, &gen, marks[i - 1], marks[i]).widened);
			ASSERT_EQ(memory == TINY, !!part.past->times_full);
			lost += part.health.lost;
			locked += totals_of(&part).by_kind[THREAD_LOCK];
			excerpt__exit(&part);
		}
		all = expected(&gen, START, gen.now);
		EXPECT_EQ(all.by_kind[WEIGHT_LOST], lost);
		EXPECT_EQ(all.by_kind[THREAD_LOCK], locked);

		history__unmark(gen.history, marks[1]);
		history_gen__run(&gen, 3000 * SECOND, false);
		EXPECT_TRUE(check(_metadata, &gen, marks[1], marks[2]).widened);
		EXPECT_FALSE(check(_metadata, &gen, marks[2], marks[3]).widened);
		history_gen__exit(&gen);
	}
}

/* Threads that never end, of which two wait for about 20 s at a time. */
TEST(long_and_open_waits_fill_each_range_of_the_wall_profile)
{
	struct history_gen gen = { .seed = 4, .step_ns = 10 * MS };
	u64 seed = 4, longest = 0;

	begin(&gen, AMPLE, 20000);
	for (int i = 0; i < 200; i++) {
		struct profile *profile;
		struct excerpt excerpt;
		u64 a, b, ns = 0;

		history_gen__run(&gen, SECOND, false);
		a = pick_time(&gen, &seed);
		b = pick_time(&gen, &seed);
		excerpt = ask(&gen, min(a, b), max(a, b));
		profile = excerpt__wall_profile(&excerpt, &(struct profile_request){});
		for (u32 n = 0; n < profile__nr(profile); n++)
			ns += profile__at(profile, n).value;
		ASSERT_EQ(gen.nr_threads * extent__duration(&excerpt.extent), ns);
		profile__delete(profile);
		excerpt__exit(&excerpt);
	}
	array__for_each(what, &gen.log)
		longest = max(longest, what->end - what->start);
	EXPECT_GT(longest, 20 * SECOND);
	history_gen__exit(&gen);
}

TEST(a_history_that_forgets_keeps_all_since_its_mark_and_little_else)
{
	struct history_gen gen = { .options.forgets = true, .nr_stacks = 5000, .step_ns = MS };
	size_t most = 0;
	u64 mark = START;

	begin(&gen, AMPLE, 0);
	for (int i = 0; i < 80; i++) {
		struct past *past;

		gen.log.nr = 0;
		history_gen__run(&gen, SECOND, true);
		ASSERT_FALSE(check(_metadata, &gen, mark, gen.now).widened);
		history__unmark(gen.history, mark);
		mark = gen.now;
		past = history__past(gen.history);
		most = max(most, past->bytes);
		past__put(past);
	}
	EXPECT_LT(most, 2 << 20);
	history_gen__exit(&gen);
}

/* The time in stacks whose outermost frame is @name. */
static u64 time_under(const struct excerpt *excerpt, const char *name)
{
	u64 ns = 0;

	array__for_each(weight, &excerpt->sums.all) {
		const struct frame *root = frame_of(excerpt->past->lexicon, weight->key.stack,
						    true);

		ns += root && !strcmp(root->function, name) ? weight->value : 0;
	}
	return ns;
}

TEST(under_a_tiny_bound_stacks_fold_and_their_frames_are_freed)
{
	struct history_gen gen = { .seed = 6, .nr_stacks = 2000, .step_ns = 5 * MS };
	struct excerpt all;
	u64 seed = 6;

	begin(&gen, TINY, 20000);
	for (; gen.first_leaf < HISTORY_GEN_OBJECTS; gen.first_leaf += 16) {
		struct past *past;

		history_gen__run(&gen, SECOND, false);
		past = history__past(gen.history);
		ASSERT_LT(past->bytes, 2 * TINY);
		ASSERT_LT(frames__nr(past->lexicon->frames), HISTORY_GEN_OBJECTS / 3);
		past__put(past);
	}
	for (int i = 0; i < 20; i++)
		check_some_range(_metadata, &gen, &seed);
	all = ask(&gen, 0, 0);
	EXPECT_GT(time_under(&all, PROFILE_MERGED_CALLERS), 0);
	EXPECT_GT(time_under(&all, FRAME_NAME_OTHER), 0);
	EXPECT_GT(time_under(&all, FRAME_NAME_UNKNOWN), 0);
	excerpt__exit(&all);
	history_gen__exit(&gen);
}

TEST(the_stacks_that_fold_are_the_lightest)
{
	struct history_gen gen = { .seed = 7, .nr_stacks = 1, .step_ns = 5 * MS };
	struct excerpt all;
	u64 heavy;

	begin(&gen, TINY, 20000);
	history_gen__run(&gen, 300 * SECOND, false);
	all = ask(&gen, 0, 0);
	heavy = time_under(&all, FRAME_NAME_UNKNOWN);
	excerpt__exit(&all);
	gen.nr_stacks = 100000;
	for (int i = 0; i < 60; i++)
		history_gen__run(&gen, SECOND, false);
	all = ask(&gen, 0, 0);
	EXPECT_GT(time_under(&all, PROFILE_MERGED_CALLERS), 0);
	EXPECT_GE(time_under(&all, FRAME_NAME_UNKNOWN), heavy);
	excerpt__exit(&all);
	history_gen__exit(&gen);
}

static u64 watched_time(const struct history_gen *gen)
{
	u64 ns = 0;

	array__for_each(what, &gen->log)
		ns += what->thread % 4 ? what->end - what->start : 0;
	for (u32 i = 0; i < gen->nr_threads; i++)
		ns += gen->threads[i].facts.hearsay ? 0 : gen->now - gen->threads[i].open.start;
	return ns;
}

TEST(dead_threads_fold_into_rows_by_name_with_exact_counts_and_times)
{
	struct history_gen gen = { .seed = 8,
				   .lifetime = 8,
				   .step_ns = 5 * MS,
				   .has_hearsay = true };
	u64 nr_threads = 0, nr_folded = 0, nr_living = 0, ns = 0;
	struct thread_summary *table;
	struct excerpt all;

	begin(&gen, TINY, 20000);
	for (int i = 0; i < 200; i++) {
		struct past *past;

		history_gen__run(&gen, SECOND, false);
		past = history__past(gen.history);
		ASSERT_LT(past->bytes, 2 * TINY);
		past__put(past);
	}
	all = ask(&gen, 0, 0);
	table = excerpt__table(&all, &(struct thread_choice){}, 0);
	array__for_each(row, &table->rows) {
		nr_threads += (*row)->nr_threads;
		nr_folded += (*row)->id.tid < 0;
		nr_living += !(*row)->exited;
		ns += thread_row__total(*row);
	}
	for (u32 i = 0; i < gen.nr_threads; i++)
		nr_living -= !gen.threads[i].facts.hearsay;
	EXPECT_EQ(0, nr_living);
	EXPECT_EQ(5, nr_folded);
	EXPECT_LT(table->rows.nr, gen.nr_born / 8);
	EXPECT_EQ(gen.nr_born - gen.nr_born / 4, nr_threads);
	EXPECT_EQ(watched_time(&gen), ns);
	thread_summary__delete(table);
	excerpt__exit(&all);
	history_gen__exit(&gen);
}

/* To merge their slices saves nothing, since no two have a thread in common. */
TEST(threads_that_come_and_go_do_not_cost_the_time_axis)
{
	struct history_gen gen = { .seed = 9, .lifetime = 8, .nr_stacks = 1, .step_ns = 5 * MS };
	struct past *past = NULL;
	struct extent extent;

	begin(&gen, 4 * TINY, 20000);
	do {
		past__put(past);
		history_gen__run(&gen, SECOND, false);
		past = history__past(gen.history);
	} while (past->times_full < 3);
	past__put(past);
	extent = check(_metadata, &gen, gen.now - 20 * SECOND, gen.now - 19 * SECOND);
	EXPECT_LT(extent__duration(&extent), 15 * SECOND);
	history_gen__exit(&gen);
}

TEST(a_steady_history_keeps_its_size_once_it_is_full)
{
	struct history_gen gen = { .options.steady = true, .lifetime = 8, .nr_stacks = 20 };
	size_t least = SIZE_MAX, most = 0;
	u64 times_full = 0;

	begin(&gen, 16 * TINY, 20000);
	while (times_full < 20) {
		struct past *past;

		history_gen__run(&gen, 5 * SECOND, false);
		past = history__past(gen.history);
		times_full = past->times_full;
		least = times_full >= 8 ? min(least, past->bytes) : least;
		most = max(most, past->bytes);
		past__put(past);
	}
	EXPECT_LT(most, 17 * TINY);
	EXPECT_GT(least, 13 * TINY);
	check(_metadata, &gen, START, gen.now);
	history_gen__exit(&gen);
}

struct reader {
	struct history_gen *gen;
	atomic_bool enough;
	u64 nr_wrong;
};

static void *read_until_enough(void *arg)
{
	struct reader *reader = arg;

	do {
		struct excerpt all = ask(reader->gen, 0, 0);
		struct totals totals = totals_of(&all);
		u64 ns = 0;

		for (int state = 0; state < NR_THREAD_STATES; state++)
			ns += totals.by_kind[state];
		reader->nr_wrong += ns != reader->gen->nr_threads * extent__duration(&all.extent);
		excerpt__exit(&all);
	} while (!reader->enough);
	return NULL;
}

TEST(a_past_that_a_reader_holds_outlives_compaction)
{
	struct history_gen gen = { .seed = 10,
				   .lifetime = 8,
				   .nr_stacks = 2000,
				   .step_ns = 5 * MS };
	struct reader reader = { .gen = &gen };
	struct excerpt held, again, latest;
	struct totals before, after;
	pthread_t thread;
	struct error err;

	begin(&gen, TINY, 20000);
	history_gen__run(&gen, SECOND, false);
	held = ask(&gen, 0, 0);
	before = totals_of(&held);
	ASSERT_EQ(0, pthread_create(&thread, NULL, read_until_enough, &reader));
	for (int i = 0; i < 60; i++)
		history_gen__run(&gen, SECOND, false);
	reader.enough = true;
	pthread_join(thread, NULL);
	EXPECT_EQ(0, reader.nr_wrong);

	latest = ask(&gen, 0, 0);
	EXPECT_GT(latest.past->times_full, 3);
	ASSERT_EQ(0, excerpt__init(&again, held.past, &(struct history_query){}, &err));
	after = totals_of(&again);
	EXPECT_EQ(0, memcmp(&before, &after, sizeof(before)));
	excerpt__exit(&latest);
	excerpt__exit(&again);
	excerpt__exit(&held);
	history_gen__exit(&gen);
}

/* How many spans, each of another sort, fill a journal that @nr_threads share. */
static u64 spans_until_full(u64 nr_threads)
{
	struct journal *journal = journal__new(0, false);
	u64 nr = 0;

	if (!journal || journal__fit(journal, nr_threads))
		abort();
	for (; !journal__is_full(journal); nr++) {
		const struct thread_facts thread = { .key = 1 + nr % nr_threads };
		const struct thread_span span = { .start = 1 + nr,
						  .end = 2 + nr,
						  .detail = nr / nr_threads };

		if (journal__add_span(journal, &thread, &span))
			abort();
	}
	journal__delete(journal);
	return nr;
}

/* Each cut costs a visit to every thread. */
TEST(a_journal_holds_as_much_for_each_thread_however_many_there_are)
{
	EXPECT_GT(spans_until_full(50000), 7 * spans_until_full(5000));
}

TEST_HARNESS_MAIN
