// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/report.h"

#include <linux/kernel.h>
#include <string.h>

#define STACKS_MEMORY_MAX ((size_t)256 << 20)
#define NO_CALL ((u32)-1)

struct label_state {
	bool wanted;
	u32 nr_open;
	u32 row_plus_1;
	u32 async_row_plus_1;
};

/* A slice that contains the one being looked at. Its times are cut to the window. */
struct level {
	const struct slice *slice;
	s64 start;
	s64 end;
	s64 covered_until; /* by its children, which may overlap each other */
	u64 covered_ns;
	u32 call;
};

/* A thread's distinct stacks are gathered as a tree, so that each is spelled out only once. */
struct call_key {
	u32 caller;
	u32 label;
};

struct call {
	u64 count;
	u64 self_ns;
	u32 frame;
};

struct walk {
	struct timeline_report *report;
	struct timeline_row *thread;
	struct label_state *labels;
	ARRAY(struct level) levels;
	struct profile *stacks;
	struct intern calls;
};

/* Endless slices of a trace that mixes two clocks can last decades each, and must not wrap. */
static void add_time(u64 *sum, u64 ns)
{
	if (__builtin_add_overflow(*sum, ns, sum))
		*sum = ~0ULL;
}

/* Puts @time on a clock that stands still outside the picked times, so that nesting is kept. */
static s64 picked_time(const struct timeline *timeline, s64 time)
{
	const struct time_ranges *times = timeline->times;

	time = clamp(time, timeline->start, timeline->end);
	if (!times)
		return time;
	return timeline->start +
	       time_ranges__overlap(times, timeline->start + times->bias, time + times->bias);
}

/* Cuts @slice to the picked times. Returns false if none of it is inside. */
static bool walk__cut(const struct walk *walk, const struct slice *slice, s64 *start, s64 *end)
{
	const struct timeline *timeline = walk->report->timeline;

	*start = picked_time(timeline, slice->start);
	*end = picked_time(timeline, slice->end);
	if (slice->start != slice->end)
		return *start < *end;
	return !timeline->times ||
	       time_ranges__has(timeline->times, slice->start + timeline->times->bias);
}

/* Counts a slice of @ns in its row among @rows, which it returns, or NULL. */
static struct slice_row *walk__count(struct walk *walk, struct slice_rows *rows, u32 *row_plus_1,
				     u32 label, u64 ns)
{
	const struct timeline *timeline = walk->report->timeline;
	struct slice_row *row;

	if (!*row_plus_1) {
		struct slice_row first = {
			.name = timeline__label_name(timeline, label),
			.category = timeline__label_category(timeline, label),
		};

		if (array__push(&rows->rows, first))
			return NULL;
		*row_plus_1 = rows->rows.nr;
	}
	row = &rows->rows.items[*row_plus_1 - 1];
	row->count++;
	row->max_ns = max(row->max_ns, ns);
	return row;
}

static int walk__leave(struct walk *walk)
{
	const struct level *level = &walk->levels.items[--walk->levels.nr];
	struct label_state *label = &walk->labels[level->slice->label];
	u64 ns = (u64)level->end - level->start, self_ns = ns - level->covered_ns;
	struct slice_row *row;

	label->nr_open--;
	if (!label->wanted)
		return 0;
	row = walk__count(walk, &walk->report->by_total, &label->row_plus_1, level->slice->label,
			  ns);
	if (!row)
		return -ENOMEM;
	add_time(&row->total_ns, label->nr_open ? 0 : ns);
	add_time(&row->self_ns, self_ns);
	walk->thread->slices++;
	add_time(&walk->thread->self_ns, self_ns);
	if (walk->stacks) {
		struct call *call = intern__value(&walk->calls, level->call);

		call->count++;
		add_time(&call->self_ns, self_ns);
	}
	return 0;
}

/* Slices that nest deeper than a profile can hold count for their deepest caller that fits. */
static s64 walk__call(struct walk *walk, u32 caller, u32 label)
{
	struct call_key key = { caller, label };

	if (!walk->stacks || walk->levels.nr >= PROFILE_DEPTH_MAX)
		return caller;
	return intern__add(&walk->calls, &key, sizeof(key), NULL);
}

static int walk__enter(struct walk *walk, const struct slice *slice)
{
	struct level level = { .slice = slice };
	s64 call = NO_CALL;

	if (!walk__cut(walk, slice, &level.start, &level.end))
		return 0;
	while (walk->levels.nr && walk->levels.items[walk->levels.nr - 1].slice->end < slice->end)
		if (walk__leave(walk))
			return -ENOMEM;
	if (walk->levels.nr) {
		struct level *parent = &walk->levels.items[walk->levels.nr - 1];

		/* This child ends after the one before it, or it would be that one's child. */
		parent->covered_ns += (u64)level.end - max(level.start, parent->covered_until);
		parent->covered_until = level.end;
		call = parent->call;
	}
	call = walk__call(walk, call, slice->label);
	if (call < 0)
		return call;
	level.call = call;
	level.covered_until = level.start;
	walk->labels[slice->label].nr_open++;
	return array__push(&walk->levels, level);
}

/* A caller's id is below its callees', so its frame is known by the time that they need it. */
static int walk__add_stack(struct walk *walk, u32 id, u32 origin)
{
	const struct call_key *key = intern__key(&walk->calls, id);
	struct call *call = intern__value(&walk->calls, id);
	const char *name = timeline__label_name(walk->report->timeline, key->label);
	struct frame frame = { .function = *name ? name : SLICE_UNNAMED };
	s64 frame_id = frames__add(profile__frames(walk->stacks), &frame);
	u32 frames[PROFILE_DEPTH_MAX];
	struct profile_sample sample = { frames, 0, origin, call->count, call->self_ns, 0 };

	if (frame_id < 0)
		return frame_id;
	call->frame = frame_id;
	if (!call->count)
		return 0;
	for (; id != NO_CALL; id = key->caller) {
		key = intern__key(&walk->calls, id);
		call = intern__value(&walk->calls, id);
		frames[sample.depth++] = call->frame;
	}
	return profile__add(walk->stacks, &sample);
}

static int walk__add_stacks(struct walk *walk, const struct timeline_thread *thread)
{
	struct origin origin = { .name = thread->name,
				 .pid = thread->process->pid,
				 .tid = thread->tid,
				 .cpu = -1 };
	s64 id = profile__add_origin(walk->stacks, &origin);
	int ret = id < 0 ? id : 0;

	for (u32 i = 0; !ret && i < intern__nr(&walk->calls); i++)
		ret = walk__add_stack(walk, i, id);
	intern__exit(&walk->calls);
	return ret;
}

static int walk__async(struct walk *walk, const struct slice *slice)
{
	struct label_state *label = &walk->labels[slice->label];
	struct slice_row *row;
	s64 start, end;

	if (!label->wanted || !walk__cut(walk, slice, &start, &end))
		return 0;
	row = walk__count(walk, &walk->report->async, &label->async_row_plus_1, slice->label,
			  (u64)end - start);
	if (!row)
		return -ENOMEM;
	add_time(&row->total_ns, slice->is_inner ? 0 : (u64)end - start);
	return 0;
}

static int walk__thread(struct walk *walk, const struct timeline_thread *thread)
{
	walk->thread = array__add(&walk->report->threads);
	if (!walk->thread)
		return -ENOMEM;
	*walk->thread = (struct timeline_row){ .thread = thread };

	array__for_each(slice, &thread->slices)
		if (walk__enter(walk, slice))
			return -ENOMEM;
	while (walk->levels.nr)
		if (walk__leave(walk))
			return -ENOMEM;
	array__for_each(slice, &thread->async)
		if (walk__async(walk, slice))
			return -ENOMEM;
	walk->report->nr_slices += walk->thread->slices;
	return intern__nr(&walk->calls) ? walk__add_stacks(walk, thread) : 0;
}

static int compare_names(const struct slice_row *a, const struct slice_row *b)
{
	return strcmp(a->name, b->name) ?: strcmp(a->category, b->category);
}

static int compare_totals(const void *a, const void *b)
{
	const struct slice_row *x = a, *y = b;

	return compare_values(y->total_ns, x->total_ns) ?: compare_names(x, y);
}

static int compare_selves(const void *a, const void *b)
{
	const struct slice_row *x = a, *y = b;

	return compare_values(y->self_ns, x->self_ns) ?: compare_totals(x, y);
}

static int timeline_report__sort(struct timeline_report *report)
{
	array__for_each(row, &report->by_total.rows)
		if (array__push(&report->by_self.rows, *row))
			return -ENOMEM;
	array__sort(&report->by_total.rows, compare_totals);
	array__sort(&report->by_self.rows, compare_selves);
	array__sort(&report->async.rows, compare_totals);
	return 0;
}

int timeline_report__init(struct timeline_report *report, const struct timeline *timeline,
			  const struct timeline_filter *filter, struct profile *stacks)
{
	struct walk walk = { .report = report,
			     .stacks = stacks,
			     .calls = INTERN_INIT(struct call) };
	int ret = 0;

	*report = (struct timeline_report){ .timeline = timeline, .filter = filter };
	if (stacks)
		profile__info(stacks)->duration_ns = (u64)picked_time(timeline, timeline->end) -
						     timeline->start;

	walk.labels = calloc(timeline__nr_labels(timeline) + 1, sizeof(*walk.labels));
	if (!walk.labels)
		return -ENOMEM;
	for (u32 i = 0; i < timeline__nr_labels(timeline); i++)
		walk.labels[i].wanted =
			timeline_filter__takes_category(filter,
							timeline__label_category(timeline, i));
	array__for_each(thread, &timeline->threads)
		if (!ret && timeline_filter__takes_thread(filter, timeline, *thread))
			ret = walk__thread(&walk, *thread);

	free(walk.labels);
	array__exit(&walk.levels);
	intern__exit(&walk.calls);
	return ret ?: timeline_report__sort(report);
}

void timeline_report__exit(struct timeline_report *report)
{
	array__exit(&report->threads);
	array__exit(&report->by_total.rows);
	array__exit(&report->by_self.rows);
	array__exit(&report->async.rows);
}

struct profile *timeline_report__new_stacks(void)
{
	struct profile *stacks = profile__new(PROFILE_SPAN, "slices", NULL);

	if (stacks)
		profile__set_limit(stacks, STACKS_MEMORY_MAX);
	return stacks;
}
