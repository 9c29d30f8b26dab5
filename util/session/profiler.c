// SPDX-License-Identifier: GPL-2.0
#include "util/session/profiler.h"

#include <stdlib.h>

#include "util/base/clock.h"
#include "util/session/live/live.h"
#include "util/session/namer.h"
#include "util/session/pipeline.h"
#include "util/session/replay.h"
#include "util/session/sample-filter.h"
#include "util/symbol/dsos.h"

struct profiler {
	struct live *live; /* one of these two is set */
	struct replay *replay;
	const char *source;
	const struct evlist *evlist;
	struct symbol_options symbols;
	struct machine *machine;
	struct namer *namer;
	struct sampler *sampler;
	struct pipeline pipeline;
};

/* Samples are told apart by what the filters look at, too. */
static struct sort_order keys_to_tell_apart(const struct hists_options *hists)
{
	const bool filtered[NR_SORT_KEYS] = {
		[SORT_COMM] = hists->comms,
		[SORT_PID] = hists->pids,
		[SORT_TID] = hists->tids,
	};
	struct sort_order keys = hists->sort;

	for (enum sort_key key = 0; key < NR_SORT_KEYS; key++)
		if (filtered[key] && !sort_order__has(&keys, key))
			keys.keys[keys.nr++] = key;
	return keys;
}

static int profiler__connect(struct profiler *profiler, const struct profiler_options *options,
			     struct error *err)
{
	struct hists_options hists = options->hists;
	struct sampler_options sampler = options->sampler;
	struct sort_order told_apart;
	struct dsos *dsos;

	profiler->symbols = *options->symbols;
	profiler->symbols.live = profiler->live;
	profiler->machine = machine__new(profiler->evlist, &profiler->symbols, options->notes);
	if (!profiler->machine)
		return error__nomem(err);
	pipeline__init(&profiler->pipeline, profiler->evlist, profiler->machine, options->notes);
	profiler->pipeline.gate = options->gate;
	if (options->filter && sample_filter__begin(options->filter, profiler->source,
						    &profiler->pipeline, &hists, err))
		return error__code(err);

	dsos = machine__dsos(profiler->machine);
	if (options->patient || !profiler->live)
		dsos__settle(dsos);
	profiler->namer = namer__new(&hists, dsos, profiler->live, err);
	if (!profiler->namer)
		return error__code(err);

	told_apart = keys_to_tell_apart(&hists);
	if (!options->hists.children && !options->hists.stacks)
		sampler.max_stack = 1; /* nothing would show the callers */
	profiler->sampler = sampler__new(profiler->machine, profiler->evlist, &sampler, &told_apart,
					 namer__sink(profiler->namer));
	if (!profiler->sampler)
		return error__nomem(err);
	pipeline__add(&profiler->pipeline, sampler__analysis(profiler->sampler));
	return 0;
}

struct profiler *profiler__start(struct live *live, const struct target *target,
				 const struct profiler_options *options, struct error *err)
{
	struct profiler *profiler = calloc(1, sizeof(*profiler));

	if (!profiler) {
		error__nomem(err);
		return NULL;
	}
	profiler->live = live;
	profiler->source = target->description;
	profiler->evlist = live__evlist(live);
	if (!profiler__connect(profiler, options, err) &&
	    !live__start(live, &profiler->pipeline, err))
		return profiler;
	profiler__delete(profiler);
	return NULL;
}

struct profiler *profiler__replay(struct input *in, const struct profiler_options *options,
				  struct error *err)
{
	struct profiler *profiler = calloc(1, sizeof(*profiler));

	if (!profiler) {
		error__nomem(err);
		return NULL;
	}
	profiler->source = input__name(in);
	profiler->replay = replay__open(in, options->notes, err);
	if (profiler->replay) {
		profiler->evlist = replay__evlist(profiler->replay);
		if (!profiler__connect(profiler, options, err) &&
		    !replay__run(profiler->replay, &profiler->pipeline, err) &&
		    (!options->filter || !sample_filter__conclude(options->filter, profiler->source,
								  options->notes, err)))
			return profiler;
	}
	profiler__delete(profiler);
	return NULL;
}

int profiler__stop(struct profiler *profiler, struct error *err)
{
	return live__stop(profiler->live, err) ?: profiler__refresh(profiler, err);
}

void profiler__delete(struct profiler *profiler)
{
	struct error ignored;

	if (!profiler)
		return;
	if (profiler->live)
		live__stop(profiler->live, &ignored);
	sampler__delete(profiler->sampler);
	namer__delete(profiler->namer);
	if (profiler->machine)
		pipeline__exit(&profiler->pipeline);
	machine__delete(profiler->machine);
	replay__close(profiler->replay);
	free(profiler);
}

struct cut {
	struct profiler *profiler;
	struct profiler_status *status;
	struct error *err;
};

static int cut_samples(void *arg)
{
	const struct cut *cut = arg;

	profiler__status(cut->profiler, cut->status);
	return sampler__cut(cut->profiler->sampler, cut->err);
}

int profiler__cut(struct profiler *profiler, struct profiler_status *status, struct error *err)
{
	struct cut cut = { .profiler = profiler, .status = status, .err = err };

	return live__call(profiler->live, cut_samples, &cut) ?: namer__sync(profiler->namer, err);
}

int profiler__refresh(struct profiler *profiler, struct error *err)
{
	struct profiler_status status;

	return profiler->live ? profiler__cut(profiler, &status, err) : 0;
}

struct hists *profiler__lock(struct profiler *profiler)
{
	return namer__lock(profiler->namer);
}

void profiler__unlock(struct profiler *profiler)
{
	namer__unlock(profiler->namer);
}

const struct evlist *profiler__evlist(const struct profiler *profiler)
{
	return profiler->evlist;
}

void profiler__status(struct profiler *profiler, struct profiler_status *status)
{
	struct live_stats stats;

	*status = (struct profiler_status){
		.source = profiler->source,
		.arch = profiler->evlist->env.arch,
		.live = profiler->live,
		.ended = true,
		.samples = sampler__samples(profiler->sampler),
	};
	if (!profiler->live) {
		status->health = profiler->pipeline.health;
		return;
	}
	stats = live__stats(profiler->live);
	status->health = stats.health;
	status->ended = stats.end != TARGET_RUNNING;
	status->elapsed_ns = stats.time > stats.start_time ? stats.time - stats.start_time : 0;
}

int profiler__ended_fd(const struct profiler *profiler)
{
	return profiler->live ? live__ended_fd(profiler->live) : -1;
}
