// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/player.h"

#include "util/session/internal.h"
#include "util/session/record/run-state.h"
#include "util/session/record/sched-extra.h"
#include "util/symbol/dsos.h"

struct player {
	struct analysis analysis;
	struct session *session;
	struct run_state state;
	bool has_state;
	u64 end;
	struct thread_probe probe;
	struct intern answers; /* a tid and a kind -> what /proc said */
};

static bool player__answer(struct player *player, u64 tid, u64 kind, u64 *value)
{
	const u64 key[] = { tid, kind };
	s64 id = intern__find(&player->answers, key, sizeof(key));

	if (id >= 0)
		*value = *(u64 *)intern__value(&player->answers, id);
	return id >= 0;
}

static bool player__run_delay(void *player, pid_t tid, u64 *ns)
{
	return player__answer(player, tid, PROBE_RUN_DELAY, ns);
}

static bool player__sleeps(void *player, pid_t tid)
{
	return player__answer(player, tid, PROBE_SLEEPS, &(u64){ 0 });
}

/* The readers of extras return 0 or -ENOMEM, and leave @c overrun if it is damaged. */

static int player__probe(struct player *player, struct cursor *c)
{
	struct thread_times *times = player->session->scribe.times;
	u64 flags = cursor__uleb(c), time = cursor__uleb(c), key[2], *value;
	int ret = 0;

	while ((key[0] = cursor__uleb(c))) {
		key[1] = cursor__uleb(c);
		value = intern__get(&player->answers, key, sizeof(key));
		if (!value)
			return -ENOMEM;
		*value = cursor__uleb(c);
	}
	if (flags & PROBE_GOES_ON)
		return 0;
	if (!cursor__overrun(c) && thread_times__has_begun(times))
		ret = (flags & PROBE_AT_END ? thread_times__advance(times, time) : 0) ?:
			      thread_times__settle(times, &player->probe, time);
	intern__exit(&player->answers);
	return ret;
}

/* Gives @event the stack in @chain. */
static int player__add_stack(struct player *player, struct sched_event *event,
			     const struct chain *chain)
{
	static const struct evsel evsel = { .attr.sample_type = PERF_SAMPLE_CALLCHAIN,
					    .has_final_chains = true,
					    .is_unwound = true };
	struct perf_feed *feed = &player->session->scribe.feed;
	const struct thread *thread;
	s64 stack = 0;

	thread = chain->nr >= 2 ? machine__find_thread(feed->machine, event->thread.tid) : NULL;
	if (thread && feed->states) {
		const struct perf_sample sample = {
			.evsel = &evsel,
			.ip = chain->words[1],
			.time = event->time,
			.pid = thread->process->pid,
			.tid = thread->tid,
			.cpumode = chain->words[0] == (u64)PERF_CONTEXT_KERNEL ?
					   PERF_RECORD_MISC_KERNEL :
					   PERF_RECORD_MISC_USER,
			.nr_callchain = chain->nr,
			.callchain = chain->words,
		};

		stack = feed->intern_stack(feed->context, &sample);
	}
	event->stack = stack;
	event->syscall = stack ? event->syscall : 0;
	return stack < 0 ? -ENOMEM : 0;
}

static int player__sched(struct player *player, struct cursor *c)
{
	struct sched_event event;
	struct chain chain;

	if (!sched_extra__take(c, &event, &chain)) {
		cursor__fail(c);
		return 0;
	}
	return player__add_stack(player, &event, &chain) ?:
		       thread_times__event(player->session->scribe.times, &event);
}

static int player__reading(struct player *player, struct cursor *c)
{
	struct sched_reading reading;
	struct sched_event found;
	struct chain chain;

	if (!sched_extra__take_reading(c, &reading, &found, &chain)) {
		cursor__fail(c);
		return 0;
	}
	if (reading.found && player__add_stack(player, &found, &chain))
		return -ENOMEM;
	return thread_times__read(player->session->scribe.times, &reading);
}

static int player__shed(struct player *player, struct cursor *c)
{
	u64 level = cursor__uleb(c), time = cursor__uleb(c);

	if (level > SHED_ALL)
		cursor__fail(c);
	return cursor__overrun(c) ? 0 :
				    thread_times__shed(player->session->scribe.times, level, time);
}

static int player__state(struct player *player, struct cursor *c)
{
	const struct run_state before = player->state;
	bool had_state = player->has_state;

	player->state = run_state__take(c);
	player->has_state = true;
	return run_state__apply(&player->state, had_state ? &before : NULL, player->session);
}

static int player__names(struct player *player, struct cursor *c)
{
	int ret = dsos__add_recorded(machine__dsos(player->session->machine), *c);

	if (ret == -EBADMSG)
		cursor__fail(c);
	return ret == -EBADMSG ? 0 : ret;
}

static void player__object(struct player *player, struct cursor *c)
{
	struct recorded_map map = { .object = cursor__uleb(c) };

	map.pid = cursor__uleb(c);
	map.start = cursor__uleb(c);
	machine__expect_map(player->session->machine, &map);
}

/* A gate knows the time of a record from its sample, which that of an extra lacks. */
static bool player__admits(const struct player *player, const union perf_event *record, u64 time)
{
	const struct gate *gate = player->session->pipeline.gate;
	struct perf_sample sample = PERF_SAMPLE_EMPTY;

	sample.time = time;
	return !gate || gate->admits(gate->context, record, &sample);
}

static int player__play(struct player *player, const union perf_event *record, struct extra *extra)
{
	bool for_waits = player->session->scribe.times &&
			 player__admits(player, record, extra->time);

	switch (extra->kind) {
	case EXTRA_NAMES:
		return player__names(player, &extra->body);
	case EXTRA_OBJECT:
		player__object(player, &extra->body);
		return 0;
	case EXTRA_STATE:
		return player__state(player, &extra->body);
	case EXTRA_SCHED:
		return for_waits ? player__sched(player, &extra->body) : 0;
	case EXTRA_PROBE:
		return for_waits ? player__probe(player, &extra->body) : 0;
	case EXTRA_SHED:
		return for_waits ? player__shed(player, &extra->body) : 0;
	case EXTRA_READING:
		return for_waits ? player__reading(player, &extra->body) : 0;
	case EXTRA_END:
		player->end = player__admits(player, record, extra->time) ? extra->time : 0;
		return 0;
	default:
		return 0;
	}
}

static int player__event(struct analysis *analysis, const union perf_event *record,
			 const struct perf_sample *sample __maybe_unused, struct error *err)
{
	struct player *player = container_of(analysis, struct player, analysis);
	struct session *session = player->session;
	struct extra extra;

	if (likely(record->header.type != PERF_RECORD_EVENT_UPDATE) ||
	    !extra__parse(&extra, record))
		return 0;
	if (player__play(player, record, &extra))
		return error__nomem(err);
	if (!cursor__overrun(&extra.body))
		return 0;
	session->pipeline.health.truncated = true;
	notes__add(session->options.notes, "%s has damaged %s, which are left out", session->source,
		   extra.kind == EXTRA_NAMES || extra.kind == EXTRA_OBJECT ? "names" :
									     "records of waits");
	return 0;
}

/* Waits that were held back for an answer of /proc now count without one. */
static int player__finish(struct analysis *analysis, struct error *err __maybe_unused)
{
	struct player *player = container_of(analysis, struct player, analysis);

	if (player->state.flags & RUN_SETTLES)
		player->session->scribe.probe = &player->probe;
	return 0;
}

struct player *player__new(struct session *session)
{
	struct player *player = malloc(sizeof(*player));

	if (!player)
		return NULL;
	*player = (struct player){
		.analysis = { .event = player__event, .finish = player__finish },
		.session = session,
		.probe = { player__run_delay, player__sleeps, player },
		.answers = INTERN_INIT(u64),
	};
	pipeline__add(&session->pipeline, &player->analysis);
	return player;
}

void player__delete(struct player *player)
{
	if (player)
		intern__exit(&player->answers);
	free(player);
}

u64 player__end(const struct player *player)
{
	return player ? player->end : 0;
}
