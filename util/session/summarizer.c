// SPDX-License-Identifier: GPL-2.0
/* What live runs and replays share: the pipeline, and snapshots of it. */
#include <linux/kernel.h>
#include <string.h>

#include "util/session/live/live.h"
#include "util/session/namer.h"
#include "util/session/replay.h"
#include "util/session/summarizer-internal.h"
#include "util/session/trace-stacks.h"
#include "util/session/live/wakeups.h"
#include "util/symbol/dsos.h"

static int observe_wait(void *context, const struct thread_id *thread, enum thread_state state,
			u64 stack, u64 count, u64 ns)
{
	struct summarizer *summarizer = context;

	return wait_tally__add(&summarizer->waits, thread, state, stack, count, ns);
}

static int observe_span(void *context, const struct thread_id *thread, enum thread_state state,
			u64 start, u64 end)
{
	const struct thread_observer *spans = ((struct summarizer *)context)->options.spans;

	return spans->span(spans->context, thread, state, start, end);
}

static void identify(void *context, struct thread_id *id)
{
	const struct summarizer *summarizer = context;
	const struct thread *thread = machine__find_thread(summarizer->machine, id->tid);

	if (thread && id->pid < 0)
		id->pid = thread->process->pid;
	if (thread && !id->name[0])
		memcpy(id->name, thread->comm, sizeof(id->name));
}

static bool shows(void *context, s32 tid)
{
	const struct gate *gate = ((struct summarizer *)context)->options.gate;

	return gate->shows(gate->context, tid);
}

struct summarizer *summarizer__alloc(const struct summarizer_options *options, struct error *err)
{
	struct summarizer *summarizer = calloc(1, sizeof(*summarizer));
	const struct thread_observer observer = {
		.wait = options->stacks ? observe_wait : NULL,
		.span = options->spans ? observe_span : NULL,
		.identify = identify,
		.shows = options->gate ? shows : NULL,
		.context = summarizer,
	};

	if (summarizer)
		summarizer->times = thread_times__new(&observer);
	if (!summarizer || !summarizer->times) {
		free(summarizer);
		error__nomem(err);
		return NULL;
	}
	summarizer->options = *options;
	if (options->symbols)
		summarizer->symbols = *options->symbols;
	pthread_mutex_init(&summarizer->snapshot_lock, NULL);
	return summarizer;
}

int summarizer__connect(struct summarizer *summarizer, const struct evlist *evlist,
			struct error *err)
{
	const struct summarizer_options *options = &summarizer->options;
	const struct hists_options hists = {
		.sort = { .keys = { SORT_COMM }, .nr = 1 },
		.inlines = true,
		.lines = options->lines,
		.stacks = true,
		/* The limit is shared out among all states, counted or not. */
		.stack_memory = options->stack_memory * NR_THREAD_TIMES /
				clamp(__builtin_popcount(options->stacks), 1, (int)NR_THREAD_TIMES),
	};
	struct dsos *dsos;

	summarizer->symbols.live = summarizer->live;
	summarizer->machine = machine__new(evlist, &summarizer->symbols, options->notes);
	if (!summarizer->machine)
		return error__nomem(err);
	pipeline__init(&summarizer->pipeline, evlist, summarizer->machine, options->notes);
	summarizer->pipeline.gate = options->gate;
	dsos = machine__dsos(summarizer->machine);
	if (options->patient || !summarizer->live)
		dsos__settle(dsos);
	summarizer->namer = namer__new(&hists, dsos, summarizer->live && options->stacks, err);
	if (!summarizer->namer)
		return error__code(err);

	summarizer->waits = (struct wait_tally){
		.machine = summarizer->machine,
		.times = summarizer->times,
		.sink = namer__sink(summarizer->namer),
		.states = options->stacks,
		.by_thread = options->stacks_by_thread,
		.origins_max = SUMMARIZER_ORIGINS_MAX,
	};
	perf_feed__init(&summarizer->feed, evlist, &summarizer->waits);
	pipeline__add(&summarizer->pipeline, &summarizer->feed.analysis);
	return wait_tally__init(&summarizer->waits) ? error__nomem(err) : 0;
}

void summarizer__delete(struct summarizer *summarizer)
{
	struct error ignored;

	if (!summarizer)
		return;
	if (summarizer->live)
		live__stop(summarizer->live, &ignored);
	wakeups__delete(summarizer->wakeups);
	perf_feed__exit(&summarizer->feed);
	wait_tally__exit(&summarizer->waits);
	thread_times__delete(summarizer->times);
	namer__delete(summarizer->namer);
	pipeline__exit(&summarizer->pipeline);
	machine__delete(summarizer->machine);
	live__delete(summarizer->live);
	target__delete(summarizer->shadow);
	replay__close(summarizer->replay);
	evlist__delete(summarizer->no_events);
	trace_stacks__delete(summarizer->trace_stacks);
	pthread_mutex_destroy(&summarizer->snapshot_lock);
	free(summarizer);
}

struct snapshot {
	struct summarizer *summarizer;
	bool stacks;
	bool drain;
	struct thread_summary *summary;
	struct error *err;
};

/* The part that belongs on the processing thread. */
static int snapshot__take(void *arg)
{
	struct snapshot *snapshot = arg;
	struct summarizer *summarizer = snapshot->summarizer;
	u64 now = summarizer->live ? live__stats(summarizer->live).time : 0, late;
	struct health health = summarizer->pipeline.health;

	if (thread_times__advance(summarizer->times, now) ||
	    (summarizer->wakeups && wakeups__settle(summarizer->wakeups, now)))
		return error__nomem(snapshot->err);
	snapshot->summary = thread_times__snapshot(summarizer->times, snapshot->drain);
	if (!snapshot->summary)
		return error__nomem(snapshot->err);

	if (!thread_times__coverage(summarizer->times)->syscall_exits)
		snapshot->summary->blind |= 1U << THREAD_SYSCALL;
	if (summarizer->live && !summarizer->feed.has_switch_stacks)
		snapshot->summary->blind |= ~(1U << THREAD_SYSCALL);

	/* The queue and the summarizer count the same late events, each those that it notices. */
	late = snapshot->summary->health.late;
	health.dropped += summarizer->feed.decoder.malformed;
	snapshot->summary->health = health__since(&health, &summarizer->drained);
	snapshot->summary->health.late = max(snapshot->summary->health.late, late);
	if (snapshot->drain)
		summarizer->drained = health;
	return snapshot->stacks ? wait_tally__cut(&summarizer->waits, snapshot->err) : 0;
}

static int snapshot__add_stacks(struct snapshot *snapshot)
{
	struct summarizer *summarizer = snapshot->summarizer;
	struct hists *hists;
	int ret = 0;

	if (namer__sync(summarizer->namer, snapshot->err))
		return error__code(snapshot->err);
	hists = namer__lock(summarizer->namer);
	for (int state = THREAD_RUNNABLE; !ret && state < NR_THREAD_TIMES; state++)
		if (state != THREAD_UNKNOWN && (summarizer->options.stacks & 1U << state))
			ret = thread_summary__add_stacks(snapshot->summary, state,
							 hists__profile(hists, state));
	if (snapshot->drain)
		hists__age_before_next_add(hists, HISTS_CLEAR);
	namer__unlock(summarizer->namer);
	return ret ? error__nomem(snapshot->err) : 0;
}

struct thread_summary *summarizer__snapshot(struct summarizer *summarizer, unsigned int flags,
					    struct error *err)
{
	struct snapshot snapshot = {
		.summarizer = summarizer,
		.stacks = flags && summarizer->options.stacks,
		.drain = flags & SNAPSHOT_DRAIN,
		.err = err,
	};
	int ret;

	pthread_mutex_lock(&summarizer->snapshot_lock);
	ret = summarizer->live ? live__call(summarizer->live, snapshot__take, &snapshot) :
				 snapshot__take(&snapshot);
	if (!ret && snapshot.stacks)
		ret = snapshot__add_stacks(&snapshot);
	pthread_mutex_unlock(&summarizer->snapshot_lock);
	if (!ret)
		return snapshot.summary;
	thread_summary__delete(snapshot.summary);
	return NULL;
}
