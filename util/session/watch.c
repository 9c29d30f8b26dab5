// SPDX-License-Identifier: GPL-2.0
/* A session on a live target: its start and its end, and waits that come and go meanwhile. */
#include <unistd.h>

#include "util/base/clock.h"
#include "util/session/internal.h"
#include "util/session/lineage.h"
#include "util/session/live/census.h"
#include "util/session/live/cmdlines.h"
#include "util/session/live/shedder.h"
#include "util/session/live/wait-events.h"
#include "util/session/live/wakeups.h"
#include "util/session/namer.h"
#include "util/session/record/transcriber.h"
#include "util/target/task-state.h"

/* Nothing wakes the reader of a quiet target, and yet its history must move on. */
#define HISTORY_TICK_NS NSEC_PER_SEC

static void session__set_tick(struct session *session)
{
	const struct scribe *scribe = &session->scribe;
	u64 tick = scribe->keeps_moments || scribe->times ? HISTORY_TICK_NS : 0;

	if (session->options.tape.ticks)
		tick = TAPE_SEGMENT_NS;
	/* The path of a locked file can be read only while its waiter is there. */
	if (scribe->probe || scribe->contention)
		tick = SCRIBE_SETTLE_NS;
	live__set_tick(session->live, tick);
}

static bool probe_run_delay(void *context __maybe_unused, pid_t tid, u64 *ns)
{
	return task_state__run_delay(tid, ns);
}

static bool probe_sleeps(void *context __maybe_unused, pid_t tid)
{
	return task_state__sleeps(tid);
}

static int session__follow_threads(struct session *session, const struct target *target,
				   bool tracepoints, struct error *err)
{
	static const struct thread_probe procfs = { .run_delay = probe_run_delay,
						    .sleeps = probe_sleeps };
	struct sched_coverage *coverage = thread_times__coverage(session->scribe.times);
	struct perf_feed *feed = &session->scribe.feed;
	struct notes *notes = session->options.notes;
	bool some_cpus = target->cpus.end;

	coverage->scope = target->kind == TARGET_SYSTEM && !some_cpus ? SCHED_SCOPE_CPUS :
									SCHED_SCOPE_TASKS;
	coverage->some_cpus = some_cpus;
	coverage->all_known = target->kind == TARGET_COMMAND || some_cpus;
	feed->tracks_early = target->kind != TARGET_COMMAND;
	feed->tracks_others = target->kind == TARGET_THREADS || target->kind == TARGET_CGROUP ||
			      some_cpus || session->options.sampling.no_inherit;
	if (perf_feed__update(feed))
		return error__nomem(err);
	feed->preloads = feed->has_switch_stacks;
	if (some_cpus)
		notes__add(
			notes,
			"what a thread does on other CPUs is not seen, so most of its time is unknown");

	/* It comes first, so that a wake-up finds the state that was read before it. */
	if (!some_cpus) {
		session->census = census__after_losses(&session->pipeline, feed);
		if (!session->census)
			return error__nomem(err);
	}
	if (tracepoints &&
	    wakeups__start(&session->wakeups, session->live, target, &session->pipeline, feed, err))
		return error__code(err);
	coverage->settles = !session->wakeups;
	session->scribe.probe = session->wakeups ? NULL : &procfs;
	session__set_tick(session);
	session->shedder = shedder__new(&(struct shedder_parts){
		.live = session->live,
		.pipeline = &session->pipeline,
		.feed = feed,
		.wakeups = session->wakeups,
		.waits = &session->scribe.waits,
		.overhead = session->options.overhead,
	});
	return session->shedder ? 0 : error__nomem(err);
}

void session__close_waits(struct session *session)
{
	shedder__delete(session->shedder);
	session->shedder = NULL;
	wakeups__delete(session->wakeups);
	session->wakeups = NULL;
	census__delete(session->census);
	session->census = NULL;
	live__detach(session->live, RING_WAITS);
	scribe__remove_waits(&session->scribe);
	target__delete(session->shadow);
	session->shadow = NULL;
	session__set_tick(session);
}

/* Waits that are attached @late count from then on, and any others from their first event. */
static int session__open_waits(struct session *session, const struct wait_options *options,
			       bool late, struct error *err)
{
	const struct target *target = late ? session->shadow : session->target;
	struct evlist *evlist = live__evlist(session->live);
	u32 first_evsel = evlist->evsels.nr;
	int tracepoints = wait_events__attach(session->live, target, options,
					      &session->options.sampling, session->options.notes,
					      err);

	if (tracepoints < 0)
		return tracepoints;
	if (!session->machine && session__connect(session, evlist, err))
		return error__code(err);
	if (scribe__add_waits(&session->scribe, options, first_evsel, 0))
		return error__nomem(err);
	if (session__follow_threads(session, target, tracepoints, err))
		return error__code(err);
	if (late) {
		session->scribe.feed.first_time = clock__now();
		thread_times__begin(session->scribe.times, session->scribe.feed.first_time);
	}
	return 0;
}

/* An empty profile would say that nothing waited. One with all the time off the CPU is still true. */
static int session__refuse_blind_profile(const struct session *session, struct error *err)
{
	const struct wait_options *waits = session->options.waits;
	const struct perf_feed *feed = &session->scribe.feed;

	if (waits->optional || !waits->stacks || (waits->stacks & 1U << THREAD_RUNNABLE) ||
	    (waits->stacks == 1U << THREAD_SYSCALL || waits->locks ?
		     sched_decoder__has(&feed->decoder, SCHED_TP_SYSCALL_ENTER) :
		     feed->has_switch_stacks))
		return 0;
	error__set(err, -EPERM, "%s needs the kernel's tracepoints, which cannot be had",
		   waits->locks ? "--locks" : "this profile");
	return error__fix(err, "%s, or leave %s out for each thread's running and waiting time.",
			  geteuid() ? "Run as root" : "Mount tracefs",
			  waits->locks ? "--locks" : "--profile");
}

static int session__attach(struct session *session, struct error *err)
{
	const struct session_options *options = &session->options;
	struct error lack;

	if (options->samples &&
	    (live__attach(session->live, RING_SAMPLES, session->target, &options->sampling, err) ||
	     session__connect(session, live__evlist(session->live), err)))
		return error__code(err);
	session__set_tick(session);
	if (!options->waits)
		return 0;
	if (!session__open_waits(session, options->waits, false, &lack))
		return session__refuse_blind_profile(session, err);
	session__close_waits(session);
	*(options->waits->optional ? &session->no_waits : err) = lack;
	return options->waits->optional ? 0 : error__code(err);
}

/* With -C an exec on another CPU is not seen, so a line could be that of an earlier program. */
static int session__read_cmdlines(struct session *session, struct error *err)
{
	enum session_processes processes = session->options.processes;

	if (!processes || session->target->cpus.end)
		return 0;
	session->cmdlines = cmdlines__new(err);
	if (!session->cmdlines)
		return error__code(err);
	live__set_cmdlines(session->live, session->cmdlines, processes == PROCESSES_ALL);
	return 0;
}

struct session *session__new(struct target *target, const struct session_options *options,
			     struct error *err)
{
	struct session *session = session__alloc(options, target->description, err);

	if (!session)
		return NULL;
	session->target = target;
	session->live = live__new(target, options->sampling.realtime, options->notes, err);
	if (session->live && !session__read_cmdlines(session, err) &&
	    !session__attach(session, err))
		return session;
	session__delete(session);
	return NULL;
}

struct errand {
	struct session *session;
	const struct wait_options *options;
	bool takes_census;
	struct error *err;
};

static bool session__lacks_census(const struct session *session)
{
	return session->scribe.times && !thread_times__coverage(session->scribe.times)->all_known;
}

static int errand__note_start(void *arg)
{
	struct session *session = arg;
	struct extent *run = &session->scribe.facts.run;
	u64 start = live__stats(session->live).start_time;

	if (!run->start_ns || start < run->start_ns)
		run->start_ns = start;
	return 0;
}

int session__start(struct session *session, struct error *err)
{
	bool takes_census = session__lacks_census(session);

	session->scribe.facts.wall_clock_offset = clock__read(CLOCK_REALTIME) - clock__now();
	if (session->lineage && session->target->kind == TARGET_COMMAND)
		lineage__fork(session->lineage, session->target->workload.pid, getpid(), 0);
	if (live__start(session->live, &session->pipeline, err))
		return error__code(err);
	live__call(session->live, errand__note_start, session);
	target__note_spared(session->target, session->options.notes);
	return takes_census ?
		       census__take(session->live, session->target, &session->scribe.feed, err) :
		       0;
}

static int errand__finish(void *arg)
{
	const struct errand *errand = arg;
	struct session *session = errand->session;
	int ret = census__finish(session->census) ?
			  error__nomem(errand->err) :
			  scribe__finish(&session->scribe, live__stats(session->live).time,
					 errand->err);

	cmdlines__stop(session->cmdlines);
	shedder__delete(session->shedder);
	session->shedder = NULL;
	/* The instance costs the whole machine, and a server may go on for long. */
	wakeups__delete(session->wakeups);
	session->wakeups = NULL;
	return ret;
}

int session__halt(struct session *session, struct error *err)
{
	return live__stop(session->live, err);
}

int session__stop(struct session *session, struct error *err)
{
	struct errand errand = { .session = session, .err = err };

	if (live__stop(session->live, err) || live__call(session->live, errand__finish, &errand))
		return error__code(err);
	return namer__sync(session->namer, err);
}

static int errand__watch(void *arg)
{
	struct errand *errand = arg;
	struct session *session = errand->session;

	if (session->scribe.times)
		return 0;
	if (session->scribe.finished || session__status(session).ended)
		return error__set(errand->err, -ESRCH,
				  "the target has exited, and its waits were not traced");
	session->shadow = target__shadow(session->target, !session->options.sampling.no_inherit,
					 errand->err);
	if (!session->shadow || session__open_waits(session, errand->options, true, errand->err)) {
		session__close_waits(session);
		return error__code(errand->err);
	}
	errand->takes_census = session__lacks_census(session);
	return 0;
}

int session__watch_waits(struct session *session, const struct wait_options *options,
			 struct error *err)
{
	struct errand errand = { .session = session, .options = options, .err = err };

	if (live__call(session->live, errand__watch, &errand))
		return error__code(err);
	return errand.takes_census ?
		       census__take(session->live, session->shadow, &session->scribe.feed, err) :
		       0;
}

static int errand__unwatch(void *arg)
{
	const struct errand *errand = arg;
	struct session *session = errand->session;
	int ret = scribe__end_spans(&session->scribe, live__stats(session->live).time);

	session__close_waits(session);
	if (!ret && session->scribe.transcriber)
		ret = transcriber__forget_waits(session->scribe.transcriber);
	return ret ? error__nomem(errand->err) : 0;
}

int session__unwatch_waits(struct session *session, struct error *err)
{
	return live__call(session->live, errand__unwatch,
			  &(struct errand){ .session = session, .err = err });
}
