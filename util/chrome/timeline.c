// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/timeline.h"

#include <float.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/chrome/links.h"
#include "util/chrome/sort.h"

const struct import_error_kind import_error_kinds[NR_IMPORT_ERRORS] = {
	[IMPORT_MALFORMED] = { "malformed", "malformed events", true },
	[IMPORT_UNKNOWN_PHASE] = { "unknown_phase", "events of an unknown phase", true },
	[IMPORT_UNKNOWN_METADATA] = { "unknown_metadata", "metadata of no use here", true },
	[IMPORT_UNMATCHED_END] = { "unmatched_end", "unmatched E events, without a B", false },
	[IMPORT_BACKWARDS] = { "backwards", "B or E events older than the open slice", false },
	[IMPORT_REPEATED_ARG] = { "repeated_arg", "args that both B and E give", true },
	[IMPORT_NO_NAME_OR_ID] = { "no_name_or_id", "async or flow events without name or id",
				   false },
	[IMPORT_ASYNC_REOPENED] = { "async_reopened", "async begins whose id was still open",
				    false },
	[IMPORT_ASYNC_UNOPENED] = { "async_unopened", "unmatched async steps and ends", false },
	[IMPORT_FLOW_RESTARTED] = { "flow_restarted", "flow starts whose id was still open",
				    false },
	[IMPORT_FLOW_UNSTARTED] = { "flow_unstarted", "unmatched flow steps and ends", false },
	[IMPORT_EMPTY_COUNTER] = { "empty_counter", "counters without a value", false },
};

static const char *const browser_threads[] = { "CrBrowserMain", NULL };
static const char *const gpu_threads[] = { "CrGpuMain", "DrmThread", "VizMain",
					   "VizCompositorThread", NULL };

struct timeline *timeline__new(void)
{
	struct timeline *timeline = calloc(1, sizeof(*timeline));

	if (!timeline)
		return NULL;
	timeline->start = CHROME_TIME_MAX;
	timeline->end = -CHROME_TIME_MAX;
	timeline->process_table = INTERN_INIT(struct timeline_process);
	timeline->thread_table = INTERN_INIT(struct timeline_thread);
	return timeline;
}

void timeline__delete(struct timeline *timeline)
{
	if (!timeline)
		return;
	array__for_each(thread, &timeline->threads) {
		array__exit(&(*thread)->slices);
		array__exit(&(*thread)->async);
		array__exit(&(*thread)->open);
		array__exit(&(*thread)->open_keys);
	}
	array__exit(&timeline->processes);
	array__exit(&timeline->threads);
	array__exit(&timeline->key);
	array__exit(&timeline->async_points);
	array__exit(&timeline->flow_points);
	intern__exit(&timeline->labels);
	intern__exit(&timeline->names);
	intern__exit(&timeline->counters);
	intern__exit(&timeline->process_table);
	intern__exit(&timeline->thread_table);
	free(timeline);
}

static inline bool slice_before(const struct slice *a, const struct slice *b)
{
	return a->start != b->start ? a->start < b->start : a->end > b->end;
}

DEFINE_STABLE_SORT(sort_slices, struct slice, slice_before)

/* A tracer that cuts both "ts" and "dur" to whole microseconds can end a slice one too early. */
static u64 thread__time_step(const struct timeline_thread *thread)
{
	array__for_each(slice, &thread->slices)
		if (slice->start % NSEC_PER_USEC ||
		    (slice->end % NSEC_PER_USEC && !slice->unfinished))
			return 1;
	return NSEC_PER_USEC;
}

/*
 * Whether @slice starts before @end, and passes it by no more than rounding explains:
 * that to a @step of nanoseconds, and that of a tracer whose times are doubles.
 */
static bool slice__ends_about(const struct slice *slice, s64 end, u64 step)
{
	u64 slack = step + (llabs(end) >> (DBL_MANT_DIG - 1));

	return slice->start < end && end < slice->end && (u64)slice->end - end <= slack;
}

/* Counts the top level, and has a slice that ended together with its parent stay inside it. */
static int timeline__nest(struct timeline *timeline, struct timeline_thread *thread)
{
	u64 step = thread__time_step(thread);
	ARRAY(s64) ends = {};
	int ret = 0;

	array__for_each(slice, &thread->slices) {
		while (ends.nr && ends.items[ends.nr - 1] < slice->end) {
			if (slice__ends_about(slice, ends.items[ends.nr - 1], step))
				slice->end = ends.items[ends.nr - 1];
			else
				ends.nr--;
		}
		timeline->counts.toplevel_slices += !ends.nr;
		ret = ret ?: array__push(&ends, slice->end);
	}
	array__exit(&ends);
	return ret;
}

static int timeline__finish_thread(struct timeline *timeline, struct timeline_thread *thread)
{
	struct timeline_counts *counts = &timeline->counts;

	array__for_each(slice, &thread->slices) {
		if (slice->unfinished)
			slice->end = timeline->end;
		counts->unfinished_slices += slice->unfinished;
	}
	if (sort_slices(thread->slices.items, thread->slices.nr))
		return -ENOMEM;
	counts->slices += thread->slices.nr;
	return timeline__nest(timeline, thread);
}

/* Of the processes with a thread called one of @names, the last to have appeared. */
static const struct timeline_process *timeline__find_process(const struct timeline *timeline,
							     const char *const *names)
{
	const struct timeline_process *found = NULL;

	array__for_each(slot, &timeline->threads) {
		const struct timeline_thread *thread = *slot;

		if (!thread->name || (found && found->arrival > thread->process->arrival))
			continue;
		for (const char *const *name = names; *name; name++)
			if (!strcmp(thread->name, *name))
				found = thread->process;
	}
	return found;
}

static int compare_processes(const void *a, const void *b)
{
	const struct timeline_process *const *x = a, *const *y = b;

	return compare_values((*x)->pid, (*y)->pid);
}

static int compare_threads(const void *a, const void *b)
{
	const struct timeline_thread *const *x = a, *const *y = b;

	return compare_processes(&(*x)->process, &(*y)->process) ?:
		       compare_values((*x)->tid, (*y)->tid);
}

static void timeline__warn(const struct timeline *timeline, struct notes *notes)
{
	const struct timeline_counts *counts = &timeline->counts;

	for (int i = 0; counts->errors[IMPORT_UNKNOWN_PHASE] && i < CHROME_NR_PHASES; i++)
		if (counts->phases[i] && !timeline__knows_phase(i))
			notes__add(notes, "left out, events of the unknown phase '%c': %" PRIu64, i,
				   counts->phases[i]);
	for (int i = 0; i < NR_IMPORT_ERRORS; i++)
		if (counts->errors[i] && !import_error_kinds[i].quiet)
			notes__add(notes, "left out, %s: %" PRIu64, import_error_kinds[i].what,
				   counts->errors[i]);
	if (counts->overflows)
		notes__add(notes,
			   "a trace buffer overflowed while recording, so events are missing");
}

int timeline__finish(struct timeline *timeline, struct notes *notes)
{
	if (timeline->start > timeline->end)
		timeline->start = timeline->end = 0;
	if (timeline__match_flows(timeline) || timeline__match_async(timeline))
		return -ENOMEM;
	array__for_each(thread, &timeline->threads)
		if (timeline__finish_thread(timeline, *thread))
			return -ENOMEM;

	timeline->counts.counters = intern__nr(&timeline->counters);
	timeline->browser = timeline__find_process(timeline, browser_threads);
	timeline->gpu = timeline__find_process(timeline, gpu_threads);
	array__sort(&timeline->processes, compare_processes);
	array__sort(&timeline->threads, compare_threads);
	timeline__warn(timeline, notes);
	return 0;
}

u64 timeline__nr_errors(const struct timeline *timeline)
{
	u64 sum = 0;

	for (int i = 0; i < NR_IMPORT_ERRORS; i++)
		sum += timeline->counts.errors[i];
	return sum;
}

const char *timeline__role(const struct timeline *timeline, const struct timeline_process *process)
{
	if (process == timeline->browser)
		return "browser";
	return process == timeline->gpu ? "gpu" : NULL;
}

u32 timeline__nr_labels(const struct timeline *timeline)
{
	return intern__nr(&timeline->labels);
}

const char *timeline__label_name(const struct timeline *timeline, u32 label)
{
	return intern__key(&timeline->labels, label);
}

const char *timeline__label_category(const struct timeline *timeline, u32 label)
{
	const char *name = timeline__label_name(timeline, label);

	return name + strlen(name) + 1;
}

struct extent timeline__extent(const struct timeline *timeline)
{
	u64 bias = timeline->times ? timeline->times->bias : 0;
	struct extent extent = { .start_ns = timeline->start + bias,
				 .end_ns = timeline->end + bias };

	extent = time_ranges__narrow(timeline->times, extent);
	extent.start_ns -= bias;
	extent.end_ns -= bias;
	return extent;
}
