// SPDX-License-Identifier: GPL-2.0
/* What live runs and recordings share: the pipeline, and the questions that views ask of it. */
#include <linux/kernel.h>
#include <stdio.h>

#include "util/base/clock.h"
#include "util/base/pool.h"
#include "util/profile/field-keys.h"
#include "util/session/internal.h"
#include "util/session/lineage.h"
#include "util/session/live/cmdlines.h"
#include "util/session/live/live.h"
#include "util/session/namer.h"
#include "util/session/record/player.h"
#include "util/session/record/transcriber.h"
#include "util/session/replay.h"
#include "util/session/sample-filter.h"
#include "util/session/trace-stacks.h"
#include "util/symbol/dsos.h"
#include "util/symbol/preload.h"

/* Views that ask within this time of each other share a cut. */
#define FRESH_NS (5 * NSEC_PER_MSEC)
/* A small --stack-memory bounds what is shown. Below this, history itself would only churn. */
#define HISTORY_MEMORY_MIN ((size_t)8 << 20)
/* The exited processes whose parents and command lines a long run keeps. */
#define LASTING_EXITED_MAX 4096

struct session *session__alloc(const struct session_options *options, const char *source,
			       struct error *err)
{
	struct session *session = calloc(1, sizeof(*session));

	if (!session) {
		error__nomem(err);
		return NULL;
	}
	session->options = *options;
	if (options->symbols)
		session->symbols = *options->symbols;
	snprintf(session->source, sizeof(session->source), "%s", source);
	return session;
}

static int session__add_history(struct session *session)
{
	const struct hists_options *hists = &session->options.hists;
	struct history_options options = session->options.history;

	options.memory = max(options.memory, HISTORY_MEMORY_MIN);
	options.naming = (struct naming_options){
		.sample_lines = hists_options__lines(hists),
		.wait_lines = hists->lines ? LINES_OF_FUNCTION : LINES_NONE,
		.sample_inlines = hists->inlines,
		.instructions = hists->hits,
	};
	session->history = history__new(&options);
	return session->history ? 0 : -ENOMEM;
}

static int session__add_sampler(struct session *session)
{
	const struct session_options *options = &session->options;
	const struct sort_order keys = hists_options__keys(&options->hists);
	struct sampler_options sampler = options->sampler;

	sampler.notes = options->notes;
	sampler.gate = options->filter ? sample_filter__gate(options->filter) : NULL;
	if (!hists_options__needs_callers(&options->hists))
		sampler.max_stack = 1; /* nothing would show the callers */
	return scribe__add_sampler(&session->scribe, &sampler, &keys,
				   options->samples == SAMPLES_IN_HISTORY);
}

static int session__add_lineage(struct session *session)
{
	enum session_processes processes = session->options.processes;

	if (!processes)
		return 0;
	session->lineage = lineage__new(processes == PROCESSES_ALL ? 2 * THREAD_EXITED_MAX :
								     LASTING_EXITED_MAX,
					session->cmdlines);
	return session->lineage ? 0 : -ENOMEM;
}

/* Whether the object of every frame will be asked for its names, so that none is read in vain. */
static bool session__names_all(const struct session *session)
{
	const struct session_options *options = &session->options;
	const struct hists_options *hists = &options->hists;

	if (options->samples != SAMPLES_IN_TABLE)
		return options->samples || (options->waits && options->waits->stacks);
	return (sort_order__has(&hists->sort, SORT_SYM) ||
		sort_order__has(&hists->sort, SORT_SRCLINE)) &&
	       !hists->comms && !hists->dsos && !hists->pids && !hists->tids;
}

static int session__add_pool(struct session *session)
{
	const struct hists_options *hists = &session->options.hists;

	session->pool = pool__new(session->symbols.jobs);
	if (!session->pool)
		return -ENOMEM;
	/* A live run widens it when it falls behind. */
	if (session->live)
		pool__set_width(session->pool, 0);
	session->pipeline.pool = session->pool;
	/* A recording of ours has its names. */
	if (!session__names_all(session) || session->pipeline.evlist->env.is_own)
		return 0;
	session->preloader = preloader__new(session->pool,
					    hists_options__lines(hists) || hists->inlines);
	machine__preload(session->machine, session->preloader);
	return session->preloader ? 0 : -ENOMEM;
}

/* What writes or reads a recording of ours comes first in the pipeline. */
static int session__add_recording(struct session *session)
{
	if (session->pipeline.evlist->env.is_own) {
		session->player = player__new(session);
		return session->player ? 0 : -ENOMEM;
	}
	if (!session->live || !session->options.tape.memory)
		return 0;
	session->tape = tape__new(&session->options.tape);
	if (session->tape)
		session->scribe.transcriber = transcriber__new(session, session->tape);
	return session->scribe.transcriber ? 0 : -ENOMEM;
}

int session__connect(struct session *session, const struct evlist *evlist, struct error *err)
{
	struct session_options *options = &session->options;
	bool has_table = options->samples == SAMPLES_IN_TABLE;
	struct dsos *dsos;

	if (field_keys__check(&options->hists.sort, evlist, err))
		return error__code(err);
	session->symbols.live = session->live;
	/* A table cannot take back its frames, as a history can. */
	session->symbols.prompt = options->prompt && session->live && !has_table;
	session->machine = machine__new(evlist, &session->symbols, options->notes);
	if (!session->machine || session__add_lineage(session) ||
	    (!has_table && session__add_history(session)))
		return error__nomem(err);
	pipeline__init(&session->pipeline, evlist, session->machine, options->notes);
	session->pipeline.gate = options->gate;
	if (session__add_pool(session))
		return error__nomem(err);
	if (options->filter && sample_filter__begin(options->filter, &options->hists, err))
		return error__code(err);

	dsos = machine__dsos(session->machine);
	if (options->patient || !session->live)
		dsos__settle(dsos);
	session->namer = namer__new(has_table ? &options->hists : NULL, session->history, dsos,
				    session->live, err);
	if (!session->namer)
		return error__code(err);
	session->scribe = (struct scribe){
		.pipeline = &session->pipeline,
		.namer = session->namer,
		.lineage = session->lineage,
		.filter = options->filter,
		.is_live = session->live,
		.has_history = !has_table,
		.keeps_moments = options->history.recent_memory,
	};
	if (session__add_recording(session) || scribe__init(&session->scribe) ||
	    (options->samples && session__add_sampler(session)))
		return error__nomem(err);
	return 0;
}

void session__delete(struct session *session)
{
	struct error ignored;

	if (!session)
		return;
	if (session->live) {
		live__stop(session->live, &ignored);
		session__close_waits(session);
	}
	scribe__exit(&session->scribe);
	transcriber__delete(session->scribe.transcriber);
	tape__delete(session->tape);
	player__delete(session->player);
	cmdlines__delete(session->cmdlines);
	lineage__delete(session->lineage);
	namer__delete(session->namer);
	history__delete(session->history);
	pipeline__exit(&session->pipeline);
	preloader__delete(session->preloader);
	machine__delete(session->machine);
	live__delete(session->live);
	replay__close(session->replay);
	pool__delete(session->pool);
	evlist__delete(session->no_events);
	trace_stacks__delete(session->trace_stacks);
	if (session->go)
		go_trace__delete(session->go);
	chrome_trace__exit(&session->chrome);
	free(session);
}

const struct error *session__lack_of_waits(const struct session *session)
{
	return session->no_waits.code ? &session->no_waits : NULL;
}

struct session_status session__status(struct session *session)
{
	const struct sampler *sampler = session->scribe.sampler;
	struct session_status status = session->status;
	struct live_stats stats;

	status.source = session->source;
	status.kind = session->kind;
	status.arch = session->pipeline.evlist ? session->pipeline.evlist->env.arch : NULL;
	status.samples = sampler ? sampler__samples(sampler) : status.samples;
	status.ended = true;
	if (session->history) {
		struct past *past = history__past(session->history);

		status.history_bytes = past->bytes;
		status.times_full = past->times_full;
		past__put(past);
	}
	if (!session->live)
		return status;
	stats = live__stats(session->live);
	status.live = true;
	status.ended = stats.end != TARGET_RUNNING;
	status.exited = stats.end == TARGET_EXITED;
	status.queued_bytes = stats.queued_bytes;
	status.extent = (struct extent){ .start_ns = stats.start_time,
					 .end_ns = stats.start_time ? stats.time : 0 };
	status.health = stats.health;
	return status;
}

int session__ended_fd(const struct session *session)
{
	return session->live ? live__ended_fd(session->live) : -1;
}

struct cut {
	struct session *session;
	struct session_status status;
	u64 *mark; /* or NULL */
	struct error *err;
};

/* Runs on the processing thread. */
static int cut__take(void *arg)
{
	struct cut *cut = arg;
	struct scribe *scribe = &cut->session->scribe;

	cut->status = session__status(cut->session);
	return scribe__cut(scribe, cut->status.extent.end_ns,
			   cut->mark ? cut->session->history : NULL, cut->mark, cut->err);
}

static int session__cut(struct session *session, struct cut *cut)
{
	u64 asked = clock__now();
	int ret = session->live ? live__call(session->live, cut__take, cut) : cut__take(cut);

	session->cut_time = asked;
	return ret ?: namer__sync(session->namer, cut->err);
}

int session__sync(struct session *session, struct session_status *status, struct error *err)
{
	struct cut cut = { .session = session, .err = err };
	int ret = 0;

	if (!session->live)
		cut.status = session__status(session);
	else if (status || clock__now() - session->cut_time > FRESH_NS)
		ret = session__cut(session, &cut);
	else
		ret = namer__sync(session->namer, err);
	if (status)
		*status = cut.status;
	return ret;
}

int session__mark(struct session *session, u64 *time, struct error *err)
{
	*time = session->status.extent.end_ns;
	return session->live ?
		       session__cut(session,
				    &(struct cut){ .session = session, .mark = time, .err = err }) :
		       0;
}

void session__unmark(struct session *session, u64 time)
{
	history__unmark(session->history, time);
}

struct past *session__past(struct session *session)
{
	return history__past(session->history);
}

int session__query(struct session *session, const struct history_query *query,
		   struct excerpt *excerpt, struct error *err)
{
	struct past *past = history__past(session->history);
	int ret = excerpt__init(excerpt, past, query, err);

	past__put(past);
	return ret;
}

int session__query_next(struct session *session, u64 *mark, struct history_query query,
			struct excerpt *excerpt, struct error *err)
{
	int ret = session__mark(session, &query.to, err);

	*excerpt = (struct excerpt){};
	query.from = *mark;
	ret = ret ?: session__query(session, &query, excerpt, err);
	session__unmark(session, *mark);
	*mark = query.to;
	return ret;
}

struct thread_summary *session__table(struct session *session, const struct excerpt *excerpt,
				      const struct thread_choice *choice, size_t exited_max)
{
	struct thread_summary *table = excerpt__table(excerpt, choice, exited_max);

	if (!table || !session->lineage || !lineage__describe(session->lineage, table))
		return table;
	thread_summary__delete(table);
	return NULL;
}

struct hists *session__lock_table(struct session *session)
{
	return namer__lock(session->namer);
}

void session__unlock_table(struct session *session)
{
	namer__unlock(session->namer);
}

struct hists *session__new_hists(const struct session *session)
{
	return hists__new(&session->options.hists);
}

const struct evlist *session__evlist(const struct session *session)
{
	return session->replay ? replay__evlist(session->replay) : NULL;
}

const struct go_trace *session__go_trace(const struct session *session)
{
	return session->go;
}

const struct chrome_trace *session__chrome_trace(const struct session *session)
{
	return session->kind == SOURCE_CHROME_TRACE ? &session->chrome : NULL;
}
