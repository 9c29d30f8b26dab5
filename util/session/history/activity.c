// SPDX-License-Identifier: GPL-2.0
/* The sums of an excerpt rank its threads. Then its slices are read again, for their times. */
#include "util/session/history/activity.h"

#include <errno.h>
#include <linux/kernel.h>

struct contestant {
	struct thread_id id;
	u64 busy_ns, samples;
	u32 index; /* before sorting */
};

struct plotter {
	const struct excerpt *excerpt;
	const struct activity_request *request;
	ARRAY(struct contestant) threads;
	struct idmap by_tid;
	u32 *thread_of; /* by actor: 1 + an index, or 0 if it is left out */
	u32 *strip_of;	/* by thread: 1 + an index, or 0 */
	struct activity *activity;
};

static bool plotter__wants(const struct plotter *plotter, const struct weight_key *key)
{
	const struct activity_request *request = plotter->request;

	if (key->kind != WEIGHT_SAMPLE)
		return !request->no_states && key->kind < NR_THREAD_STATES;
	return request->of_samples &&
	       excerpt__joins_event(plotter->excerpt, request->event, key->event, request->wanted);
}

static int plotter__count(struct plotter *plotter, const struct weight *weight)
{
	const struct weight_key *key = &weight->key;
	const struct actor *actor = lexicon__actor(plotter->excerpt->past->lexicon, key->actor);
	const struct thread_facts *facts = excerpt__thread(plotter->excerpt, actor);
	struct contestant *thread;
	s64 index;

	if (!facts && key->kind == WEIGHT_SAMPLE)
		facts = &actor->facts;
	if (!facts || !thread_choice__has(&plotter->request->threads, facts))
		return 0;
	index = idmap__get_index(&plotter->by_tid, (u32)facts->id.tid);
	if (index < 0) {
		const struct contestant fresh = { .index = plotter->threads.nr };

		index = fresh.index;
		if (idmap__set_index(&plotter->by_tid, (u32)facts->id.tid, index) ||
		    array__push(&plotter->threads, fresh))
			return -ENOMEM;
	}
	plotter->thread_of[key->actor] = 1 + index;
	thread = &plotter->threads.items[index];
	if (facts != &actor->facts || !actor->is_sampled || !thread->busy_ns)
		thread->id = facts->id;
	/* Threads that history has folded share this tid, whatever their names. */
	if (facts->id.tid < 0)
		thread->id = (struct thread_id){ .pid = -1, .tid = WAKER_OTHERS };
	if (key->kind == WEIGHT_SAMPLE)
		thread->samples += weight->count;
	else if (key->kind <= THREAD_RUNNABLE)
		thread->busy_ns += weight->value;
	return 0;
}

static int compare_contestants(const void *left, const void *right)
{
	const struct contestant *a = left, *b = right;

	return compare_values(b->busy_ns, a->busy_ns)	      ?:
		       compare_values(b->samples, a->samples) ?:
								compare_values(a->id.tid, b->id.tid);
}

/* Shares @amount among the bins that the time from @start to @end overlaps. It may be an instant. */
static void plotter__spread(const struct plotter *plotter, double *bins, u32 per_column, u64 start,
			    u64 end, double amount)
{
	const struct activity *activity = plotter->activity;
	const struct extent *extent = &plotter->excerpt->extent;
	u64 step = activity->step / per_column, last = activity->nr_columns * per_column - 1;
	u64 from = max(start, extent->start_ns), to = min(end, extent->end_ns);

	if (start == end && from == to)
		bins[min((from - activity->start) / step, last)] += amount;
	for (u64 next; from < to; from = next) {
		u64 bin = (from - activity->start) / step;

		next = min(activity->start + (bin + 1) * step, to);
		bins[bin] += amount * (next - from) / (end - start);
	}
}

static void plotter__plot(const struct plotter *plotter, const struct weight_key *key, u64 start,
			  u64 end, double amount)
{
	struct activity *activity = plotter->activity;
	u32 thread = plotter->thread_of[key->actor], strip;
	bool is_sample = key->kind == WEIGHT_SAMPLE;
	enum thread_state state;

	if (!thread || !plotter__wants(plotter, key))
		return;
	state = span__sure_state(key->kind, key->flags);
	plotter__spread(plotter, is_sample ? activity->all.samples : activity->all.ns[state], 1,
			start, end, amount);
	strip = plotter->strip_of[thread - 1];
	if (strip)
		plotter__spread(plotter,
				is_sample ? activity->strips[strip - 1].samples :
					    activity->strips[strip - 1].ns[state],
				1, start, end, amount);
	if (plotter->request->of_samples ? is_sample : state == THREAD_RUNNING)
		plotter__spread(plotter, activity->heat, ACTIVITY_ROWS, start, end, amount);
}

/* The coarse slice that has @time, or NULL. */
static const struct time_slice *past__coarse_slice(const struct past *past, u64 time)
{
	for (size_t low = 0, high = past->slices.nr; low < high;) {
		size_t middle = (low + high) / 2;
		const struct time_slice *slice = past->slices.items[middle];

		if (time < slice->start)
			high = middle;
		else if (time >= slice->end)
			low = middle + 1;
		else
			return slice->fine ? NULL : slice;
	}
	return NULL;
}

static void plotter__plot_evenly(const struct plotter *plotter, const struct weight_key *key,
				 const struct time_slice *slice, double amount)
{
	const struct extent *run = &plotter->excerpt->past->facts.run;
	u64 start = max(slice->start, run->start_ns);

	plotter__plot(plotter, key, start, clamp(slice->end, start, run->end_ns), amount);
}

/*
 * The ends of a span that lie in coarse slices are spread like the rest of those slices.
 * Otherwise a thread would seem to have more time than there is in some columns.
 */
static void plotter__plot_span(const struct plotter *plotter, const struct moment *span)
{
	u64 start = span->start, end = moment__end(span);
	const struct time_slice *first = past__coarse_slice(plotter->excerpt->past, start);
	const struct time_slice *last = past__coarse_slice(plotter->excerpt->past, end);

	if (first) {
		start = min(first->end, end);
		plotter__plot_evenly(plotter, &span->key, first, start - span->start);
	}
	if (last && start < end) {
		u64 cut = max(last->start, start);

		plotter__plot_evenly(plotter, &span->key, last, end - cut);
		end = cut;
	}
	if (start < end)
		plotter__plot(plotter, &span->key, start, end, end - start);
}

static void plotter__plot_slice(const struct plotter *plotter, const struct time_slice *slice)
{
	const struct extent *extent = &plotter->excerpt->extent;

	if (slice->end <= extent->start_ns || slice->earliest > extent->end_ns)
		return;
	for (const struct weight *weight = slice->weights;
	     weight < slice->weights + slice->nr_weights; weight++)
		plotter__plot_evenly(plotter, &weight->key, slice,
				     weight->key.kind == WEIGHT_SAMPLE ? weight->count :
									 weight->value);
	for (const struct moment *moment = slice->moments;
	     moment < slice->moments + slice->nr_moments; moment++) {
		if (moment->key.kind == WEIGHT_SAMPLE)
			plotter__plot(plotter, &moment->key, moment->start, moment->start, 1);
		else if (plotter__wants(plotter, &moment->key))
			plotter__plot_span(plotter, moment);
	}
}

/* A column lasts 1, 2 or 5 times a power of ten. */
static void activity__lay_out(struct activity *activity, const struct extent *extent, u64 origin)
{
	static const u64 factors[] = { 1, 2, 5 };
	u64 power = 100, columns = UINT64_MAX;

	for (size_t i = 0; columns > ACTIVITY_COLUMNS_MAX; i++) {
		power *= i && i % ARRAY_SIZE(factors) == 0 ? 10 : 1;
		activity->step = power * factors[i % ARRAY_SIZE(factors)];
		activity->start = extent->start_ns - (extent->start_ns - origin) % activity->step;
		columns = (extent->end_ns - activity->start) / activity->step + 1;
	}
	activity->nr_columns = columns;
}

static struct activity *plotter__draw(struct plotter *plotter)
{
	const struct past *past = plotter->excerpt->past;
	u32 nr_strips = min_t(size_t, plotter->threads.nr, plotter->request->max_strips);
	struct activity *activity;

	plotter->strip_of = calloc(plotter->threads.nr + 1, sizeof(u32));
	activity = plotter->strip_of ?
			   calloc(1, sizeof(*activity) + nr_strips * sizeof(*activity->strips)) :
			   NULL;
	if (!activity)
		return NULL;
	plotter->activity = activity;
	activity->nr_threads = plotter->threads.nr;
	array__sort(&plotter->threads, compare_contestants);
	array__for_each(thread, &plotter->threads) {
		if (activity->nr_strips == nr_strips)
			break;
		activity->strips[activity->nr_strips].id = thread->id;
		plotter->strip_of[thread->index] = ++activity->nr_strips;
	}
	activity__lay_out(activity, &plotter->excerpt->extent, past->facts.run.start_ns);
	array__for_each(slice, &past->slices) {
		if (!(*slice)->fine)
			activity->exact_from = (*slice)->end;
		plotter__plot_slice(plotter, *slice);
	}
	if (past->open)
		plotter__plot_slice(plotter, past->open);
	return activity;
}

struct activity *excerpt__activity(const struct excerpt *excerpt,
				   const struct activity_request *request)
{
	struct plotter plotter = {
		.excerpt = excerpt,
		.request = request,
		.thread_of = calloc(intern__nr(&excerpt->past->lexicon->actors), sizeof(u32)),
	};
	int ret = plotter.thread_of ? 0 : -ENOMEM;
	struct activity *activity;

	array__for_each(weight, &excerpt->sums.all)
		if (!ret && plotter__wants(&plotter, &weight->key))
			ret = plotter__count(&plotter, weight);
	activity = ret ? NULL : plotter__draw(&plotter);
	free(plotter.thread_of);
	free(plotter.strip_of);
	array__exit(&plotter.threads);
	idmap__exit(&plotter.by_tid);
	return activity;
}
