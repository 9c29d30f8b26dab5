// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "tests/lib/harness.h"
#include "tests/lib/perf-gen.h"
#include "tests/lib/replayed.h"
#include "util/perf/data/recording.h"

#define PLAIN (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID)
#define AT(when) ((struct perf_gen_at){ .pid = 7, .tid = 8, .cpu = 3, .time = (when) })
#define NR_SAMPLES 60

static const struct perf_gen_options formats[] = {
	{},
	{ .pipe = true },
	{ .swap = true },
	{ .swap = true, .long32 = true, .attr_size = 200 },
	{ .swap = true, .pipe = true, .attr_size = PERF_ATTR_SIZE_VER4 },
	{ .compress = PERF_RECORD_COMPRESSED, .piece_size = 13 },
	{ .compress = PERF_GEN_COMPRESSED2, .piece_size = 29, .pipe = true, .attr_size = 200 },
	{ .compress = PERF_GEN_COMPRESSED2, .swap = true },
};

#define formats__for_each(format)                             \
	for (const struct perf_gen_options *format = formats; \
	     format < formats + ARRAY_SIZE(formats); format++)

/* The recording that a test is writing or has written. Each test has a process of its own. */
static FILE *file;
static u8 bytes[1 << 16];
static size_t size;

static struct perf_gen *start_with(const struct perf_gen_options *format,
				   struct perf_event_attr attr)
{
	struct perf_gen *gen;

	file = tmpfile();
	gen = perf_gen__new(file, format);
	perf_gen__event(gen, &attr, "first");
	return gen;
}

static struct perf_gen *start(const struct perf_gen_options *format)
{
	return start_with(format,
			  (struct perf_event_attr){ .sample_type = PLAIN, .sample_id_all = 1 });
}

static void sample_at(struct perf_gen *gen, u64 time)
{
	perf_gen__sample(gen, AT(time), &(struct perf_gen_sample){ .ip = time });
}

static void finish(struct perf_gen *gen)
{
	perf_gen__finish(gen);
	rewind(file);
	size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
}

static int replay(struct perf_gen *gen, struct replayed *got)
{
	finish(gen);
	return replayed__init(got, bytes, size);
}

static void write_rounds(const struct perf_gen_options *format)
{
	struct perf_gen *gen = start(format);

	for (u64 time = 1; time <= NR_SAMPLES; time++) {
		sample_at(gen, time);
		if (time % 20 == 0)
			perf_gen__round(gen);
	}
	finish(gen);
}

static bool counts_up(const struct replayed *got)
{
	for (size_t i = 0; i < got->samples.nr; i++)
		if (got->samples.items[i].sample.ip != i + 1)
			return false;
	return true;
}

static const u64 words[] = { 11, 22, 33, 44 };
static const struct perf_gen_sample full_sample = {
	.ip = 0x1234,
	.period = 99,
	.cgroup = 55,
	.counters = words + 1,
	.callchain = words,
	.nr_callchain = 3,
	.raw = "raw payload",
	.raw_size = 12,
	.regs = words + 1,
	.stack = words,
	.stack_size = 16,
};

static bool same(const void *got, size_t got_size, bool present, const void *want, size_t want_size)
{
	return present ? got_size == want_size && !memcmp(got, want, want_size) : !got;
}

static bool has_identity(const struct perf_sample *s, u64 type)
{
	return s->pid == (type & PERF_SAMPLE_TID ? 7 : -1) &&
	       s->tid == (type & PERF_SAMPLE_TID ? 8 : -1) &&
	       s->cpu == (type & PERF_SAMPLE_CPU ? 3 : -1) &&
	       s->time == (type & PERF_SAMPLE_TIME ? 1000 : 0);
}

static bool is_full_sample(const struct perf_sample *s, u64 type)
{
	return s->ip == (type & PERF_SAMPLE_IP ? 0x1234 : 0) &&
	       s->period == (type & PERF_SAMPLE_PERIOD ? 99 : 5) &&
	       s->cgroup == (type & PERF_SAMPLE_CGROUP ? 55 : 0) &&
	       same(s->callchain, s->nr_callchain * 8, type & PERF_SAMPLE_CALLCHAIN, words, 24) &&
	       same(s->raw, s->raw_size, type & PERF_SAMPLE_RAW, "raw payload", 12) &&
	       same(s->user_regs, 16, type & PERF_SAMPLE_REGS_USER, words + 1, 16) &&
	       same(s->user_stack, s->user_stack_size, type & PERF_SAMPLE_STACK_USER, words, 16);
}

TEST(any_sample_type_decodes_in_every_format)
{
	u64 random = 1;

	for (size_t i = 0; i < 800; i++) {
		u64 type = random__below(&random, PERF_SAMPLE_WEIGHT_STRUCT << 1);
		struct perf_event_attr attr = {
			.sample_type = type,
			.sample_period = 5,
			.sample_id_all = 1,
			.read_format = random__below(&random, PERF_FORMAT_MAX) & ~PERF_FORMAT_ID,
			.branch_sample_type = random__next(&random) & PERF_SAMPLE_BRANCH_HW_INDEX,
			.sample_regs_user = 0x101,
			.sample_regs_intr = 7,
			.sample_stack_user = 32,
		};
		struct perf_gen *gen = start_with(&formats[i % ARRAY_SIZE(formats)], attr);
		struct perf_gen_at at = AT(1000);
		struct replayed got;

		if (type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
			at.event = perf_gen__event(gen, &attr, "second");
		perf_gen__comm(gen, at, "name", false);
		perf_gen__sample(gen, at, &full_sample);
		ASSERT_EQ(0, replay(gen, &got));
		ASSERT_EQ(1, got.samples.nr);
		ASSERT_EQ(1, got.others.nr);
		ASSERT_EQ(at.event, got.samples.items->sample.evsel->index);
		ASSERT_TRUE(has_identity(&got.samples.items->sample, type));
		ASSERT_TRUE(is_full_sample(&got.samples.items->sample, type));
		ASSERT_TRUE(has_identity(&got.others.items->sample, type));
		ASSERT_STREQ("name", got.others.items->event->comm.comm);
		ASSERT_FALSE(got.health.truncated || got.health.dropped);
		replayed__exit(&got);
	}
}

TEST(features_attrs_and_maps_arrive_in_every_format)
{
	formats__for_each(format) {
		struct perf_event_attr attr = { .sample_type = PLAIN,
						.config = 1,
						.precise_ip = 1,
						.exclude_hv = 1,
						.sample_id_all = 1 };
		struct perf_gen *gen = start_with(format, attr);
		struct replayed got;

		perf_gen__build_id(gen, "/bin/x", (const u8 *)"12345678", 8);
		perf_gen__mmap(gen, AT(1), 0x1000, 0x2000, 0x3000, "/bin/x");
		ASSERT_EQ(0, replay(gen, &got));
		attr.size = got.evlist->evsels.items[0]->attr.size;
		EXPECT_EQ(0, memcmp(&attr, &got.evlist->evsels.items[0]->attr, sizeof(attr)));
		EXPECT_STREQ("first", got.evlist->evsels.items[0]->name);
		EXPECT_STREQ("generated", got.evlist->env.hostname);
		EXPECT_STREQ("x86_64", got.evlist->env.arch);
		ASSERT_EQ(1, got.evlist->env.build_ids.nr);
		EXPECT_STREQ("/bin/x", got.evlist->env.build_ids.items->path);
		EXPECT_EQ(8, got.evlist->env.build_ids.items->size);
		EXPECT_EQ(8, got.others.items->event->mmap2.tid);
		EXPECT_EQ(0x3000, got.others.items->event->mmap2.pgoff);
		EXPECT_STREQ("/bin/x", got.others.items->event->mmap2.filename);
		replayed__exit(&got);
	}
}

TEST(the_first_attr_size_reads)
{
	struct replayed got;

	write_rounds(&(struct perf_gen_options){ .attr_size = PERF_ATTR_SIZE_VER0 });
	ASSERT_EQ(0, replayed__init(&got, bytes, size));
	EXPECT_EQ(NR_SAMPLES, got.samples.nr);
	replayed__exit(&got);
}

TEST(rounds_order_records_and_a_straggler_is_late)
{
	static const u64 times[] = { 3, 1, 0, 5, 2, 0, 4, 0, 1 };
	struct perf_gen *gen = start(formats);
	struct replayed got;

	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		times[i] ? sample_at(gen, times[i]) : perf_gen__round(gen);
	ASSERT_EQ(0, replay(gen, &got));
	ASSERT_EQ(6, got.samples.nr--);
	EXPECT_TRUE(counts_up(&got));
	EXPECT_EQ(1, got.health.late);
	replayed__exit(&got);
}

TEST(a_cut_at_any_byte_gives_the_good_part_and_says_so)
{
	formats__for_each(format) {
		size_t most = 0, whole = 0;

		write_rounds(format);
		for (size_t cut = 0; cut < size; cut += 1 + cut % 7) {
			struct replayed got;

			if (replayed__init(&got, bytes, cut)) {
				ASSERT_EQ(0, most);
				ASSERT_NE(0, *got.err.fix);
			} else {
				ASSERT_GE(got.samples.nr, most);
				ASSERT_TRUE(counts_up(&got));
				ASSERT_EQ(got.health.truncated,
					  replayed__has_note(&got, "at byte"));
				most = got.samples.nr;
				whole += !got.health.truncated;
			}
			replayed__exit(&got);
		}
		/* Nothing tells of a pipe that is cut between two records. */
		EXPECT_LE(whole, format->pipe ? NR_SAMPLES : 0);
		EXPECT_GE(most, NR_SAMPLES - 1);
	}
}

TEST(a_killed_recorder_leaves_its_samples_and_generic_names)
{
	struct replayed got;

	write_rounds(&(struct perf_gen_options){ .unfinished = true });
	ASSERT_EQ(0, replayed__init(&got, bytes, size));
	EXPECT_EQ(NR_SAMPLES, got.samples.nr);
	EXPECT_TRUE(got.health.truncated && replayed__has_note(&got, "not finished"));
	EXPECT_STREQ("cycles:HG", got.evlist->evsels.items[0]->name);
	replayed__exit(&got);
}

TEST(unknown_records_and_payloads_are_skipped_by_size)
{
	formats__for_each(format) {
		struct perf_gen *gen = start(format);
		const u8 payload[20] = {};
		struct replayed got;

		perf_gen__record(gen, AT(1), 50, 0, words, 3);
		sample_at(gen, 1);
		perf_gen__record(gen, AT(1), 7777, 0, words, 4);
		perf_gen__record(gen, AT(1), PERF_RECORD_AUXTRACE, 0,
				 (u64[]){ sizeof(payload), 0, 0, 0, 0 }, 5);
		perf_gen__bytes(gen, payload, sizeof(payload));
		sample_at(gen, 2);
		ASSERT_EQ(0, replay(gen, &got));
		EXPECT_TRUE(got.samples.nr == 2 && counts_up(&got) && !got.health.truncated);
		EXPECT_TRUE(replayed__has_note(&got, "unknown type, such as 50"));
		EXPECT_EQ(1, got.health.dropped);
		replayed__exit(&got);
	}
}

TEST(reading_stops_at_an_empty_record_and_at_corrupt_compression)
{
	static const struct perf_event_header damage[][2] = {
		{ { .type = PERF_RECORD_SAMPLE } },
		{ { .type = PERF_RECORD_COMPRESSED, .size = 16 }, { .type = ~0U } },
		{ { .type = PERF_GEN_COMPRESSED2, .size = 16 }, { .type = ~0U } },
		{ { .type = PERF_RECORD_AUXTRACE, .size = 16 }, { .type = ~0U } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(damage); i++) {
		struct perf_gen *gen = start(formats);
		struct replayed got;

		sample_at(gen, 1);
		perf_gen__bytes(gen, damage[i], sizeof(damage[i]));
		sample_at(gen, 2);
		ASSERT_EQ(0, replay(gen, &got));
		EXPECT_EQ(1, got.samples.nr);
		EXPECT_TRUE(got.health.truncated && replayed__has_note(&got, "at byte"));
		replayed__exit(&got);
	}
}

TEST(undecodable_samples_are_dropped_and_counted)
{
	struct perf_gen *gen = start(formats);
	struct replayed got;

	perf_gen__event(gen, &(struct perf_event_attr){ .sample_type = PLAIN }, "second");
	perf_gen__record(gen, AT(1), PERF_RECORD_SAMPLE, 0, words, 2);
	perf_gen__record(gen, AT(1), PERF_RECORD_SAMPLE, 0, words, 4);
	sample_at(gen, 1);
	ASSERT_EQ(0, replay(gen, &got));
	EXPECT_EQ(1, got.samples.nr);
	EXPECT_EQ(2, got.health.dropped);
	EXPECT_TRUE(replayed__has_note(&got, "malformed") && replayed__has_note(&got, "describe"));
	replayed__exit(&got);
}

TEST(events_without_ids_are_refused)
{
	struct perf_gen *gen = start(formats);
	struct replayed got;

	perf_gen__event(gen, &(struct perf_event_attr){ .sample_type = PERF_SAMPLE_IP }, "second");
	sample_at(gen, 1);
	EXPECT_EQ(-EBADMSG, replay(gen, &got));
	EXPECT_NE(NULL, strstr(got.err.cause, "told apart"));
	replayed__exit(&got);
}

TEST(a_huge_value_in_any_header_field_is_never_believed)
{
	for (size_t field = 2; field <= 6; field++) {
		struct replayed got;

		write_rounds(formats);
		memcpy(bytes + field * sizeof(u64), &(u64){ 1ULL << 60 }, sizeof(u64));
		EXPECT_TRUE(replayed__init(&got, bytes, size) || got.health.truncated);
		replayed__exit(&got);
	}
}

TEST(a_damaged_feature_costs_no_samples)
{
	formats__for_each(format) {
		struct perf_gen *gen = start(format);
		struct replayed got;

		perf_gen__feature(gen, FEATURE_TRACING_DATA, "\x17\x08\x44tracing0.6", 14);
		perf_gen__feature(gen, FEATURE_EVENT_DESC, "\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f", 8);
		sample_at(gen, 1);
		ASSERT_EQ(0, replay(gen, &got));
		EXPECT_EQ(1, got.samples.nr);
		EXPECT_TRUE(replayed__has_note(&got, "tracepoint formats"));
		EXPECT_TRUE(replayed__has_note(&got, "event names"));
		replayed__exit(&got);
	}
}

TEST(records_of_a_pipe_name_its_events)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.config = 9,
					.sample_type = PLAIN };
	struct perf_gen *gen = start_with(&formats[1], attr);
	u64 type[2] = { 9 }, update[3] = { PERF_EVENT_UPDATE__NAME, PERF_GEN_ID(1) };
	struct replayed got;

	perf_gen__event(gen, &attr, "second");
	perf_gen__feature(gen, FEATURE_EVENT_DESC, (u32[]){ 0, 0 }, 8);
	memcpy(&type[1], "old:one", 8);
	perf_gen__record(gen, AT(0), PERF_RECORD_HEADER_EVENT_TYPE, 0, type, 2);
	sample_at(gen, 1);
	memcpy(&update[2], "renamed", 8);
	perf_gen__record(gen, AT(0), PERF_RECORD_EVENT_UPDATE, 0, update, 3);
	ASSERT_EQ(0, replay(gen, &got));
	EXPECT_STREQ("old:one", got.evlist->evsels.items[0]->name);
	EXPECT_STREQ("renamed", got.evlist->evsels.items[1]->name);
	replayed__exit(&got);
}

TEST(leader_sampling_gives_each_counter_that_advanced_a_sample)
{
	static const u64 counters[][2] = { { 10, 3 }, { 25, 3 }, { 30, 7 } };
	static const u64 want[][2] = { { 0, 10 }, { 1, 3 }, { 0, 15 }, { 0, 5 }, { 1, 4 } };
	const struct perf_event_attr attr = {
		.sample_type = PLAIN | PERF_SAMPLE_READ,
		.read_format = PERF_FORMAT_MAX - 1,
	};

	formats__for_each(format) {
		struct perf_gen *gen = start_with(format, attr);
		struct replayed got;

		perf_gen__event(gen, &attr, "member");
		for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
			perf_gen__sample(gen, AT(1),
					 &(struct perf_gen_sample){ .counters = counters[i] });
		ASSERT_EQ(0, replay(gen, &got));
		ASSERT_EQ(ARRAY_SIZE(want), got.samples.nr);
		for (size_t i = 0; i < ARRAY_SIZE(want); i++) {
			EXPECT_EQ(want[i][0], got.samples.items[i].sample.evsel->index);
			EXPECT_EQ(want[i][1], got.samples.items[i].sample.period);
		}
		replayed__exit(&got);
	}
}

TEST(loss_that_perf_record_repeats_at_the_end_counts_once)
{
	struct perf_gen *gen = start_with(formats,
					  (struct perf_event_attr){ .sample_type = PLAIN,
								    .read_format = PERF_FORMAT_LOST,
								    .sample_id_all = 1 });
	struct replayed got;

	perf_gen__record(gen, AT(1), PERF_RECORD_LOST, 0, (u64[]){ PERF_GEN_ID(0), 100 }, 2);
	perf_gen__record(gen, AT(2), PERF_RECORD_LOST_SAMPLES, 0, (u64[]){ 3 }, 1);
	/* The total holds 20 more, for which the ring never had room again. */
	perf_gen__record(gen, AT(0), PERF_RECORD_LOST_SAMPLES, 0, (u64[]){ 120 }, 1);
	perf_gen__record(gen, AT(0), PERF_RECORD_LOST_SAMPLES, 1 << 15, (u64[]){ 5000 }, 1);
	ASSERT_EQ(0, replay(gen, &got));
	EXPECT_EQ(123, got.health.lost);
	replayed__exit(&got);
}

TEST(ticks_that_a_late_sample_stands_for_are_not_lost)
{
	struct perf_gen *gen =
		start_with(formats,
			   (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						     .sample_period = 1000,
						     .sample_type = PLAIN | PERF_SAMPLE_PERIOD,
						     .read_format = PERF_FORMAT_LOST,
						     .sample_id_all = 1 });
	struct replayed got;

	perf_gen__sample(gen, AT(1), &(struct perf_gen_sample){ .period = 4000 });
	perf_gen__record(gen, AT(0), PERF_RECORD_LOST_SAMPLES, 0, (u64[]){ 5 }, 1);
	ASSERT_EQ(0, replay(gen, &got));
	EXPECT_EQ(2, got.health.lost);
	replayed__exit(&got);
}

TEST_HARNESS_MAIN
