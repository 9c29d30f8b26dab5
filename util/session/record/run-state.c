// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/run-state.h"

#include <unistd.h>

#include "util/sched/why/why.h"
#include "util/session/internal.h"
#include "util/session/lineage.h"
#include "util/target/target.h"

_Static_assert(NR_TRACING_TIMES == 6,
	       "recordings hold so many: a new one goes at the end of the state");

#define NR_MEMBERS (sizeof(struct run_state) / sizeof(u64))

static u64 flags_of_waits(struct scribe *scribe)
{
	const struct sched_coverage *coverage = thread_times__coverage(scribe->times);

	return RUN_WATCHES_WAITS | (coverage->scope == SCHED_SCOPE_CPUS ? RUN_OF_CPUS : 0) |
	       (coverage->some_cpus ? RUN_SOME_CPUS : 0) | (coverage->wakeups ? RUN_WAKEUPS : 0) |
	       (coverage->all_wakeups ? RUN_ALL_WAKEUPS : 0) |
	       (coverage->settles ? RUN_SETTLES : 0) | (coverage->all_known ? RUN_ALL_KNOWN : 0) |
	       (scribe->feed.tracks_early ? RUN_TRACKS_EARLY : 0) |
	       (scribe->feed.tracks_others ? RUN_TRACKS_OTHERS : 0) |
	       (thread_times__may_shed(scribe->times) ? RUN_MAY_SHED : 0);
}

struct run_state run_state__of(struct session *session)
{
	struct scribe *scribe = &session->scribe;
	struct run_state state = {
		.start = scribe->facts.run.start_ns,
		.wall_clock_offset = scribe->facts.wall_clock_offset,
		.dropped = session->pipeline.health.dropped,
		.late = scribe__health(scribe).late,
	};

	memcpy(state.tracing, session->pipeline.health.tracing, sizeof(state.tracing));
	if (session->target->kind == TARGET_COMMAND) {
		state.command = session->target->ids.items[0];
		state.parent = getpid();
	}
	if (scribe->times) {
		state.flags = flags_of_waits(scribe);
		state.level = thread_times__level(scribe->times);
		state.waits_from = scribe->feed.first_time;
		state.waits_start = thread_times__extent(scribe->times).start_ns;
	}
	return state;
}

static int run_state__apply_to_waits(const struct run_state *state, struct scribe *scribe)
{
	struct sched_coverage *coverage = thread_times__coverage(scribe->times);

	scribe->feed.first_time = state->flags & RUN_WATCHES_WAITS ? state->waits_from : UINT64_MAX;
	if (!(state->flags & RUN_WATCHES_WAITS))
		return 0;
	if (perf_feed__update(&scribe->feed))
		return -ENOMEM;
	coverage->scope = state->flags & RUN_OF_CPUS ? SCHED_SCOPE_CPUS : SCHED_SCOPE_TASKS;
	coverage->some_cpus = state->flags & RUN_SOME_CPUS;
	coverage->wakeups = state->flags & RUN_WAKEUPS;
	coverage->all_wakeups = state->flags & RUN_ALL_WAKEUPS;
	coverage->settles = state->flags & RUN_SETTLES;
	coverage->all_known = state->flags & RUN_ALL_KNOWN;
	scribe->feed.tracks_early = state->flags & RUN_TRACKS_EARLY;
	scribe->feed.tracks_others = state->flags & RUN_TRACKS_OTHERS;
	if ((state->flags & RUN_MAY_SHED) && thread_times__allow_shedding(scribe->times))
		return -ENOMEM;
	if (!state->waits_start)
		return 0;
	thread_times__begin(scribe->times, state->waits_start);
	/* This is news only where a file begins within a run. */
	return thread_times__shed(scribe->times, min_t(u64, state->level, SHED_ALL), 0);
}

static void run_state__name_command(const struct run_state *state, struct session *session)
{
	struct why *why = session->options.history.why;

	if (session->lineage)
		lineage__fork(session->lineage, state->command, state->parent, 0);
	if (why)
		why->spine.pid = why->options.command = state->command;
}

int run_state__apply(const struct run_state *state, const struct run_state *before,
		     struct session *session)
{
	struct health *health = &session->pipeline.health;
	struct scribe *scribe = &session->scribe;

	/* A flight recorder's file begins later than its run, and its first state says when. */
	if (!before || !before->start)
		scribe->facts.run.start_ns = state->start;
	scribe->facts.wall_clock_offset = state->wall_clock_offset;
	if (before) {
		health->dropped += state->dropped - min(before->dropped, state->dropped);
		health->late += state->late - min(before->late, state->late);
		for (int i = 0; i < NR_TRACING_TIMES; i++)
			health->tracing[i] += state->tracing[i] -
					      min(before->tracing[i], state->tracing[i]);
	} else if (state->command) {
		run_state__name_command(state, session);
	}
	return scribe->times ? run_state__apply_to_waits(state, scribe) : 0;
}

void run_state__put(const struct run_state *state, u64 time, struct bytes *b)
{
	size_t start = extra__begin(b, EXTRA_STATE, RECORDED_ID(0), time);
	u64 members[NR_MEMBERS];

	memcpy(members, state, sizeof(members));
	for (size_t i = 0; i < NR_MEMBERS; i++)
		bytes__uleb(b, members[i]);
	perf_record__end(b, start);
}

struct run_state run_state__take(struct cursor *c)
{
	u64 members[NR_MEMBERS] = {};
	struct run_state state;

	for (size_t i = 0; i < NR_MEMBERS && cursor__left(c); i++)
		members[i] = cursor__uleb(c);
	memcpy(&state, members, sizeof(state));
	return state;
}
