/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_SCRIBE_H
#define XTOP_SESSION_SCRIBE_H

#include "util/profile/sampler.h"
#include "util/sched/perf-feed.h"
#include "util/session/offering.h"
#include "util/session/pipeline.h"
#include "util/session/session.h"

/*
 * The end of the pipeline. It runs the analyses of samples and of waits, writes what they
 * find to a journal, and hands that to the namer when it is full, old or asked for.
 * Only the processing thread may call.
 */
struct scribe {
	/* The owner sets these, and zeroes the rest. What they point to is borrowed. */
	struct pipeline *pipeline;
	struct namer *namer;
	struct lineage *lineage;	    /* or NULL */
	struct transcriber *transcriber;    /* or NULL */
	const struct sample_filter *filter; /* or NULL */
	bool is_live;
	bool has_history;
	bool keeps_moments;

	struct journal *journal;
	struct run_facts facts; /* a live run fills in its start and its wall clock */
	struct health told;	/* as far as it is in the journals */
	struct analysis analysis;
	u32 unchecked;
	bool finished;

	struct sampler *sampler; /* or NULL */
	struct sample_sink sink;

	struct thread_times *times; /* NULL unless waits are watched */
	struct wait_options waits;
	struct perf_feed feed;
	struct contention *contention;	  /* or NULL */
	struct interrupts *interrupts;	  /* or NULL */
	const struct thread_probe *probe; /* stands in for wake-ups; or NULL */
	u64 next_settling;
	u64 next_health;
	u64 nr_watches;
	struct offering offering; /* to the filter */
	struct health of_waits;	  /* of earlier watches */
};

/* How often a live run must tell it the time while it has a probe. */
#define SCRIBE_SETTLE_NS (20 * NSEC_PER_MSEC)

/* These return 0 or -ENOMEM. */
int scribe__init(struct scribe *scribe);
int scribe__add_sampler(struct scribe *scribe, const struct sampler_options *options,
			const struct sort_order *keys, bool in_history);
void scribe__exit(struct scribe *scribe);

/* Starts to follow threads, by the events from @first_evsel on and after @first_time. */
int scribe__add_waits(struct scribe *scribe, const struct wait_options *options, u32 first_evsel,
		      u64 first_time);

/* Ends all spans at @time, or at the latest event if that is later. */
int scribe__end_spans(struct scribe *scribe, u64 time);
void scribe__remove_waits(struct scribe *scribe);

/*
 * Hands on all up to @time, or up to the latest event if that is later. With @history,
 * it marks that end there, and gives it in @mark.
 */
int scribe__cut(struct scribe *scribe, u64 time, struct history *history, u64 *mark,
		struct error *err);

/* Call it between the events of a source that does not go through the pipeline. */
int scribe__cut_if_full(struct scribe *scribe, struct error *err);

/* The last cut. Any later one hands on nothing. */
int scribe__finish(struct scribe *scribe, u64 time, struct error *err);

/* The health of the pipeline and of the analysis of waits, so far. */
struct health scribe__health(const struct scribe *scribe);

#endif /* XTOP_SESSION_SCRIBE_H */
