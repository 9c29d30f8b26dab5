// SPDX-License-Identifier: GPL-2.0
/* Reads a recording of any kind into a session. */
#include "util/chrome/timeline.h"
#include "util/output/web-page.h"
#include "util/session/contention.h"
#include "util/session/internal.h"
#include "util/session/record/player.h"
#include "util/session/replay.h"
#include "util/session/sample-filter.h"
#include "util/session/survey.h"

#define OWN_RECORD_LINE "sudo perf xtop record -- COMMAND"
#define PERF_RECORD_LINE \
	OWN_RECORD_LINE  \
	", or with: perf record -a -g -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new,raw_syscalls:sys_enter,raw_syscalls:sys_exit -- COMMAND"
#define TRACE_CMD_LINE "trace-cmd record -e sched -e raw_syscalls -T COMMAND"
/* A few samples of any busy machine are of processes that ended before perf had listed them. */
#define UNMAPPED_PERCENT_MAX 2
/* Events that span this much of the planned time show by themselves that it was reached. */
#define FULL_PERCENT 99

/* Fails if the recording cannot give what was asked for, and notes what it gives in part. */
static int session__check_waits(struct session *session, const char *name, const char *line,
				struct error *err)
{
	const struct sched_coverage *coverage = thread_times__coverage(session->scribe.times);
	const struct wait_options *options = session->options.waits;
	const struct perf_feed *feed = &session->scribe.feed;
	bool only_syscalls = options->stacks == 1U << THREAD_SYSCALL;
	bool switches = coverage->switch_records ||
			sched_decoder__has(&feed->decoder, SCHED_TP_SWITCH);

	if (!switches && contention__sees_kernel(session->scribe.contention))
		return 0;
	if (only_syscalls ? !coverage->syscall_exits : !switches) {
		error__set(err, -ENODATA, "%s has no %s events", name,
			   only_syscalls ? "syscall entry and exit" : "scheduler");
		return error__fix(err, "Record them with: %s", line);
	}
	/* It is as good as the live run that it was made of, which had the same lack. */
	if (options->needs_wakeups && coverage->settles) {
		notes__add(
			session->options.notes,
			"%s has no wake-ups, so no wait is followed, and only the stalls of busy or starved threads are found; record with: %s",
			name, line);
	} else if (options->needs_wakeups && !coverage->wakeups) {
		error__set(err, -ENODATA,
			   "%s has no wake-ups, so it does not tell who waited for whom", name);
		return error__fix(err, "Record them with: %s", line);
	}
	if (options->locks && !sched_decoder__has(&feed->decoder, SCHED_TP_SYSCALL_ENTER))
		notes__add(
			session->options.notes,
			"%s has no syscalls, so the locks of a process are not told apart; record with: %s",
			name, line);
	if (options->locks && session->player &&
	    !sched_decoder__has(&feed->decoder, SCHED_TP_WAKEUP))
		notes__add(
			session->options.notes,
			"%s does not tell who released a lock, and lacks the kernel's own; record with: sudo perf xtop record --locks -- COMMAND",
			name);
	if (session->scribe.facts.open_ended)
		notes__add(
			session->options.notes,
			"%s does not tell how long it ran, so totals leave out the time before its first event and after its last; record with -a, or watch live with -p",
			name);
	if (only_syscalls)
		return 0;
	if (coverage->scope == SCHED_SCOPE_TASKS && !coverage->switch_records)
		notes__add(
			session->options.notes,
			"%s does not show when its threads got a CPU, so most time is unknown; add --switch-events, or record with: %s",
			name, line);
	else if (thread_times__missed_wakeups(session->scribe.times))
		notes__add(
			session->options.notes,
			"%s lacks wake-ups, so blocked and runnable time are unknown, and a profile counts a wait until its thread ran again; record with: %s",
			name, line);
	if (options->stacks && !feed->has_switch_stacks)
		notes__add(session->options.notes,
			   "%s has no stacks at its switches; record with: %s", name, line);
	return 0;
}

static struct time_ranges *session__times(const struct session *session)
{
	struct sample_filter *filter = session->options.filter;

	return filter && time_ranges__given(&filter->times) ? &filter->times : NULL;
}

static int session__survey(const struct session *session, struct input *in, struct extent *whole,
			   struct error *err)
{
	switch (session->kind) {
	case SOURCE_GO_TRACE:
		return survey__go_trace(in, whole, err);
	case SOURCE_TRACE_DAT:
		return survey__trace_dat(in, &(struct trace_reader_options){}, whole, err);
	default:
		return survey__perf_data(in, whole, err);
	}
}

/* For the kinds that are filtered as they stream. */
static int session__anchor_times(struct session *session, struct input *in, struct error *err)
{
	struct time_ranges *times = session__times(session);
	struct extent whole = {};

	if (!times)
		return 0;
	if (times->relative && session__survey(session, in, &whole, err))
		return error__code(err);
	return time_ranges__anchor(times, whole, err);
}

/* After the last event of a perf.data or a trace.dat. @line is the command that records waits. */
static int session__conclude(struct session *session, const char *line, struct error *err)
{
	const struct session_options *options = &session->options;
	struct scribe *scribe = &session->scribe;
	struct error lack;

	if (scribe__finish(scribe, player__end(session->player), err))
		return error__code(err);
	session->status.extent = scribe->facts.run;
	session->status.health = scribe__health(scribe);
	if (options->waits && session__check_waits(session, session->source, line, &lack)) {
		*(options->waits->optional ? &session->no_waits : err) = lack;
		if (!options->waits->optional)
			return error__code(err);
	}
	if (options->samples && !scribe->facts.run.end_ns && sampler__samples(scribe->sampler) &&
	    sort_order__has(&options->hists.sort, SORT_TIME)) {
		error__set(err, -ENODATA, "the samples of %s do not tell their time",
			   session->source);
		return error__fix(err,
				  "Leave out --sort time, or record again with perf xtop record.");
	}
	if (!options->filter)
		return 0;
	if (time_ranges__check(session__times(session), session->source, scribe->facts.run, err))
		return error__code(err);
	session->status.left_out_ns = sample_filter__narrow(options->filter,
							    &session->status.extent);
	if (options->waits && !options->waits->optional) {
		offering__tell(&scribe->offering, &scribe->facts.run, options->notes);
		/* Threads are the subject, and those that are picked need not have samples. */
		options->filter->matched = true;
	}
	if (!options->samples)
		return 0;
	return sample_filter__conclude(options->filter, session->source, options->notes, err);
}

static void session__check_maps(const struct session *session)
{
	const struct sampler *sampler = session->scribe.sampler;
	u64 unmapped = sampler ? sampler__unmapped(sampler) : 0;

	if (unmapped && unmapped * 100 > sampler__samples(sampler) * UNMAPPED_PERCENT_MAX)
		notes__add(
			session->options.notes,
			"%s lacks the maps of processes that have %llu samples, so those have no names; record without --synth=no, as a user who may read /proc/PID/maps",
			session->source, (unsigned long long)unmapped);
}

/*
 * Threads that perf attached to may be silent at either end. The command line tells how long
 * that was to last, and the file's own times whether it did: Ctrl-C leaves no other trace.
 */
static int session__find_length(struct session *session)
{
	const struct perf_env *env = &replay__evlist(session->replay)->env;
	struct scribe *scribe = &session->scribe;
	struct extent seen;

	if (!scribe->feed.found_threads)
		return 0;
	if (env->planned_ns && env->file_created &&
	    env->file_written >= env->file_created + env->planned_ns &&
	    thread_times__pad(scribe->times, env->planned_ns))
		return -ENOMEM;
	seen = thread_times__extent(scribe->times);
	scribe->facts.open_ended = !env->planned_ns ||
				   extent__duration(&seen) < env->planned_ns / 100 * FULL_PERCENT;
	return 0;
}

static int session__read_perf_data(struct session *session, struct input *in, struct error *err)
{
	const struct wait_options *waits = session->options.waits;
	const struct evlist *evlist;

	session->replay = replay__open(in, session->options.notes, err);
	evlist = session->replay ? replay__evlist(session->replay) : NULL;
	if (!evlist || session__connect(session, evlist, err))
		return error__code(err);
	if (waits && scribe__add_waits(&session->scribe, waits, evlist->env.first_wait, 0))
		return error__nomem(err);
	if (replay__run(session->replay, &session->pipeline, err))
		return error__code(err);
	if (waits && (perf_feed__update(&session->scribe.feed) || session__find_length(session)))
		return error__nomem(err);
	session__check_maps(session);
	web_caption__set_machine(replay__evlist(session->replay)->env.hostname,
				 replay__evlist(session->replay)->env.os_release);
	return session__conclude(session, session->player ? OWN_RECORD_LINE : PERF_RECORD_LINE,
				 err);
}

static int session__read_go_trace(struct session *session, struct input *in, struct error *err)
{
	const struct go_summary *summary;

	session->options.go.times = session__times(session);
	session->go = go_trace__load(in, &session->options.go, session->options.notes, err);
	if (!session->go)
		return error__code(err);
	summary = go_trace__summary(session->go);
	session->status.extent = summary->extent;
	session->status.health = summary->health;
	return 0;
}

static int session__read_chrome_trace(struct session *session, struct input *in, struct error *err)
{
	struct chrome_trace *trace = &session->chrome;

	if (chrome_trace__load(trace, in, CHROME_TRACE_TIMELINE | CHROME_TRACE_DUMPS,
			       session__times(session), session->options.notes, err))
		return error__code(err);
	session->status.extent = timeline__extent(trace->timeline);
	session->status.health = trace->health;
	return 0;
}

static int session__read(struct session *session, struct input *in, struct error *err)
{
	if (session->kind == SOURCE_CHROME_TRACE)
		return session__read_chrome_trace(session, in, err);
	if (session->kind & SOURCES_OF_STACKS)
		return session__read_stacks(session, in, err);
	if (session__anchor_times(session, in, err))
		return error__code(err);
	switch (session->kind) {
	case SOURCE_GO_TRACE:
		return session__read_go_trace(session, in, err);
	case SOURCE_TRACE_DAT:
		return session__read_trace_dat(session, in, err) ?:
			       session__conclude(session, TRACE_CMD_LINE, err);
	default:
		return session__read_perf_data(session, in, err);
	}
}

struct session *session__open(struct input *in, enum source_kind kind,
			      const struct session_options *options, struct error *err)
{
	struct session *session;

	if (kind != SOURCE_PERF_DATA && options->hists.sort.nr_fields) {
		sort_order__refuse(options->hists.sort.fields[0], err);
		return NULL;
	}
	session = session__alloc(options, input__name(in), err);
	if (!session)
		return NULL;
	session->kind = kind;
	if (options->filter && sample_filter__is_empty(options->filter))
		session->options.filter = NULL;
	if (!session__read(session, in, err))
		return session;
	session__delete(session);
	return NULL;
}
