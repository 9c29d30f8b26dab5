// SPDX-License-Identifier: GPL-2.0
#include "util/session/collector.h"

#include <pthread.h>

#include "util/base/clock.h"
#include "util/session/live/live.h"

struct collector {
	struct collector_options options;
	struct target *target;
	struct live *live;
	struct profiler *profiler;
	struct summarizer *summarizer; /* or NULL */

	/* Guards all below. No thread of the pipelines takes it. */
	pthread_mutex_t lock;
	struct window *windows;
	struct window undrained; /* the last of those */
	u64 cut_time;		 /* when the latest cut began */
	struct collector_status status;
	struct health cpu_health; /* that part of the status */
};

struct profiler_options collector_options__for_profiler(const struct collector_options *options)
{
	return (struct profiler_options){
		.sampler = { .max_stack = options->sampling.max_stack, .notes = options->notes },
		.hists = {
			.sort = { .keys = { SORT_COMM }, .nr = 1 },
			.lines = true,
			.stacks = true,
			.stack_memory = options->stack_memory,
		},
		.symbols = options->symbols,
		.notes = options->notes,
	};
}

struct summarizer_options collector_options__for_summarizer(const struct collector_options *options)
{
	struct summarizer_options result = {
		.lines = true,
		.stack_memory = options->stack_memory,
		.no_syscalls = !(options->parts & 1U << WAIT_SYSCALL),
		.sampling = {
			.ring_size = options->sampling.ring_size,
			.realtime = options->sampling.realtime,
			.call_graph = options->sampling.call_graph,
			.stack_size = options->sampling.stack_size,
			.max_stack = options->sampling.max_stack,
			.no_inherit = options->sampling.no_inherit,
		},
		.symbols = options->symbols,
		.notes = options->notes,
	};

	for (int kind = 0; kind < WAIT_KINDS; kind++)
		if (options->parts & 1U << kind)
			result.stacks |= wait_kind__thread_states(kind);
	return result;
}

struct collector *collector__new(struct target *target, const struct collector_options *options,
				 struct error *err)
{
	struct collector *collector = calloc(1, sizeof(*collector));
	struct sampling_options sampling = options->sampling;

	if (!collector) {
		error__nomem(err);
		return NULL;
	}
	collector->options = *options;
	collector->target = target;
	collector->undrained.stretch.parts = STRETCH_ALL_PARTS;
	collector->undrained.stretch.stack_memory = options->stack_memory;
	collector->windows = &collector->undrained;
	pthread_mutex_init(&collector->lock, NULL);
	sampling.call_graph = sampling.call_graph ?: CALL_GRAPH_FP;
	collector->live = live__new(target, &sampling, options->notes, err);
	if (collector->live)
		return collector;
	collector__delete(collector);
	return NULL;
}

int collector__start(struct collector *collector, struct error *no_threads, struct error *err)
{
	const struct collector_options *options = &collector->options;
	struct summarizer_options waits = collector_options__for_summarizer(options);
	struct profiler_options cpu = collector_options__for_profiler(options);
	struct error refusal;

	/* Copying the stack at every switch and syscall is too much to ask of a whole machine. */
	if (!waits.sampling.call_graph && !target__has_tasks(collector->target))
		waits.sampling.call_graph = CALL_GRAPH_FP;
	if (options->parts & 1U << PART_THREADS) {
		collector->summarizer = summarizer__join(collector->target, &waits, &refusal);
		if (!collector->summarizer)
			*no_threads = refusal;
	}
	collector->profiler = profiler__start(collector->live, collector->target, &cpu, err);
	return collector->profiler ? 0 : error__code(err);
}

int collector__stop(struct collector *collector, struct error *err)
{
	int ret = collector->summarizer ? summarizer__stop(collector->summarizer, err) : 0;

	return live__stop(collector->live, err) ?: ret;
}

void collector__delete(struct collector *collector)
{
	if (!collector)
		return;
	summarizer__delete(collector->summarizer);
	profiler__delete(collector->profiler);
	if (collector->live)
		live__delete(collector->live);
	stretch__exit(&collector->undrained.stretch);
	pthread_mutex_destroy(&collector->lock);
	free(collector);
}

int collector__ended_fd(const struct collector *collector)
{
	return live__ended_fd(collector->live);
}

/* Moves the stacks of the first event to @piece, and forgets those of any other. */
static int collector__take_samples(struct collector *collector, struct stretch *piece)
{
	struct hists *hists = profiler__lock(collector->profiler);
	int ret = 0;

	for (u32 event = 0; event < hists__nr_events(hists); event++) {
		struct profile *profile = hists__profile(hists, event);

		if (!event)
			ret = stretch__add_profile(piece, PART_CPU, profile);
		else if (profile__nr(profile))
			notes__add(collector->options.notes,
				   "only the first event is served, not %s",
				   profile__info(profile)->name);
		profile__clear(profile);
	}
	profiler__unlock(collector->profiler);
	return ret;
}

static int collector__cut_samples(struct collector *collector, struct stretch *piece,
				  struct error *err)
{
	struct collector_status *status = &collector->status;
	u64 until = clock__now(), elapsed_ns;
	struct live_stats stats;
	struct health health;

	/* What is queued is only of interest before the refresh has emptied the queue. */
	status->queued_bytes = live__stats(collector->live).queued_bytes;
	if (profiler__refresh(collector->profiler, err))
		return error__code(err);
	if (collector__take_samples(collector, piece))
		return error__nomem(err);

	/* Loading symbols may have taken long, and that time belongs to the next piece. */
	stats = live__stats(collector->live);
	until = stats.time < until ? stats.time : until;
	elapsed_ns = until > stats.start_time ? until - stats.start_time : 0;
	health = health__since(&stats.health, &collector->cpu_health);
	if (piece->profiles[PART_CPU]) {
		profile__info(piece->profiles[PART_CPU])->duration_ns = elapsed_ns -
									status->elapsed_ns;
		profile__info(piece->profiles[PART_CPU])->health = health;
	}
	collector->cpu_health = stats.health;
	health__add(&status->health, &health);
	status->samples = stats.samples;
	status->elapsed_ns = elapsed_ns;
	status->ended = stats.end != TARGET_RUNNING;
	return 0;
}

static int collector__cut_threads(struct collector *collector, struct stretch *piece,
				  struct error *err)
{
	struct thread_summary *summary;

	if (!collector->summarizer)
		return 0;
	summary = summarizer__snapshot(collector->summarizer, SNAPSHOT_STACKS | SNAPSHOT_DRAIN,
				       err);
	if (!summary)
		return error__code(err);
	health__add(&collector->status.health, &summary->health);
	return stretch__take_threads(piece, summary) ? error__nomem(err) : 0;
}

static void set_start_times(struct stretch *piece, u64 end_ns)
{
	for (int part = 0; part < NR_STRETCH_PROFILES; part++) {
		if (piece->profiles[part]) {
			struct profile_info *info = profile__info(piece->profiles[part]);

			info->start_ns = end_ns - info->duration_ns;
		}
	}
}

/* Takes the lock, even if it fails, and sees to it that there has been a cut since the call. */
static int collector__lock_and_cut(struct collector *collector, struct error *err)
{
	struct stretch piece = { .parts = STRETCH_ALL_PARTS };
	u64 asked = clock__now(), wall_time;
	int ret;

	pthread_mutex_lock(&collector->lock);
	if (collector->cut_time > asked)
		return 0;
	collector->cut_time = clock__now();
	wall_time = clock__read(CLOCK_REALTIME);
	ret = collector__cut_samples(collector, &piece, err) ?:
		      collector__cut_threads(collector, &piece, err);
	set_start_times(&piece, wall_time);
	for (struct window *window = collector->windows; window; window = window->next)
		window->failed |= ret || stretch__add(&window->stretch, &piece);
	stretch__exit(&piece);
	return ret;
}

int collector__drain(struct collector *collector, struct stretch *stretch,
		     struct collector_status *status, struct error *err)
{
	struct window *undrained = &collector->undrained;
	int ret = collector__lock_and_cut(collector, err);

	if (!ret && undrained->failed)
		ret = error__nomem(err);
	*status = collector->status;
	*stretch = undrained->stretch;
	undrained->stretch = (struct stretch){ .parts = stretch->parts,
					       .stack_memory = stretch->stack_memory };
	pthread_mutex_unlock(&collector->lock);
	return ret;
}

int collector__open(struct collector *collector, struct window *window, struct error *err)
{
	int ret = collector__lock_and_cut(collector, err);

	if (!ret) {
		window->failed = false;
		window->next = collector->windows;
		collector->windows = window;
		collector->status.nr_windows++;
	}
	pthread_mutex_unlock(&collector->lock);
	return ret;
}

int collector__close(struct collector *collector, struct window *window, struct error *err)
{
	int ret = collector__lock_and_cut(collector, err);
	struct window **link = &collector->windows;

	while (*link != window)
		link = &(*link)->next;
	*link = window->next;
	collector->status.nr_windows--;
	pthread_mutex_unlock(&collector->lock);
	return ret ?: window->failed ? error__nomem(err) : 0;
}
