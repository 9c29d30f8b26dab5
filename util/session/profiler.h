/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_PROFILER_H
#define XTOP_SESSION_PROFILER_H

#include <stdbool.h>

#include "util/profile/hists.h"
#include "util/profile/sampler.h"
#include "util/base/error.h"
#include "util/base/health.h"
#include "util/base/input.h"
#include "util/base/notes.h"

struct gate;
struct live;
struct sample_filter;
struct symbol_options;
struct target;

/*
 * A CPU profile in the making: a source, the pipeline, and the histograms that
 * it feeds. Views see a live run and a replay through the same calls, which any
 * thread may make unless a comment says otherwise.
 */
struct profiler;

/* The default for the stacks of a recording. */
#define PROFILER_REPLAY_STACK_MEMORY ((size_t)1 << 30)

struct profiler_options {
	struct sampler_options sampler;
	struct hists_options hists;
	const struct symbol_options *symbols;
	const struct gate *gate;      /* or NULL */
	struct sample_filter *filter; /* for a replay, in place of a gate; or NULL */
	struct notes *notes;
	bool patient; /* nobody is watching, so wait for downloads instead of doing without */
};

struct profiler_status {
	const char *source; /* the target or the file, for headers */
	const char *arch;   /* as uname spells it, or NULL */
	bool live;
	bool ended;	/* no more samples will come */
	u64 samples;	/* since the start */
	u64 elapsed_ns; /* live: since the start */
	struct health health;
};

/* Starts @live, which watches @target, and profiles it. It borrows both. */
struct profiler *profiler__start(struct live *live, const struct target *target,
				 const struct profiler_options *options, struct error *err);

/* Reads the whole of a perf.data from @in, which it borrows. */
struct profiler *profiler__replay(struct input *in, const struct profiler_options *options,
				  struct error *err);

/* Ends a live run and takes in its last samples. For the thread that started it. */
int profiler__stop(struct profiler *profiler, struct error *err);
void profiler__delete(struct profiler *profiler);

/* Returns once every sample up to now is in the histograms, which may mean loading symbols. */
int profiler__refresh(struct profiler *profiler, struct error *err);

/* The same for a live run, with the @status as of those samples and not of the return. */
int profiler__cut(struct profiler *profiler, struct profiler_status *status, struct error *err);

/*
 * The histograms, for the caller alone until it unlocks them. Locking may wait
 * for a symbol load. New samples wait meanwhile, so copy and do not draw.
 */
struct hists *profiler__lock(struct profiler *profiler);
void profiler__unlock(struct profiler *profiler);

/* The events of the source, and what it says about its machine. */
const struct evlist *profiler__evlist(const struct profiler *profiler);

/* Never waits for a symbol load. */
void profiler__status(struct profiler *profiler, struct profiler_status *status);

/* A descriptor that is readable once a live run has come to its end, or -1 for a replay. */
int profiler__ended_fd(const struct profiler *profiler);

#endif /* XTOP_SESSION_PROFILER_H */
