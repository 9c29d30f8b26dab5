/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_PIPELINE_H
#define XTOP_SESSION_PIPELINE_H

#include "util/event/analysis.h"
#include "util/base/health.h"
#include "util/base/intern.h"
#include "util/base/notes.h"
#include "util/machine/machine.h"
#include "util/session/deferred.h"

/*
 * What happens to a record once it is in order, whatever its source: it is
 * decoded, applied to the machine, and given to each analysis. The pipeline
 * borrows all of these. Only the processing thread may call.
 */
struct pipeline {
	const struct evlist *evlist;
	struct machine *machine;
	struct notes *notes;
	struct analysis *analyses;
	const struct gate *gate; /* or NULL */
	struct pool *pool;	 /* for the source to work ahead on; or NULL */
	bool reads_chains;	 /* once for all analyses, as more than one wants each */
	struct health health;	 /* only ever added to, by the source as well */

	u64 lost_in_rings;	/* by the LOST records */
	u64 lost_in_totals;	/* by the totals that end a recording */
	u64 merged_ticks;	/* see pipeline__count_merged_ticks() */
	struct intern counters; /* the latest values of PERF_SAMPLE_READ */
	struct deferred deferred;
	ARRAY(u64) chain; /* of a sample whose record has it in another form */
	ARRAY(u64) final_chain;
	u64 latest; /* the time of the last ordinary sample */
};

void pipeline__init(struct pipeline *pipeline, const struct evlist *evlist, struct machine *machine,
		    struct notes *notes);
void pipeline__exit(struct pipeline *pipeline);

/* Analyses see each record in the order in which they were added. */
void pipeline__add(struct pipeline *pipeline, struct analysis *analysis);

/* It does nothing for one that was not added. Call it between records. */
void pipeline__remove(struct pipeline *pipeline, struct analysis *analysis);

/*
 * Takes one record, aligned to 8. One that cannot be decoded counts as dropped,
 * and is no failure. A sample that reads counters becomes one sample for each
 * counter that has advanced. Callers from LBR, a deferred record or an off-CPU
 * payload reach the analyses as an ordinary call chain. A record of a type from PERF_RECORD_USER_TYPE_START
 * on reaches the analyses with PERF_SAMPLE_EMPTY.
 */
int pipeline__deliver(struct pipeline *pipeline, const union perf_event *record, struct error *err);

/* As pipeline__deliver(), for a record that the caller has decoded into @sample. */
int pipeline__deliver_sample(struct pipeline *pipeline, const union perf_event *record,
			     const struct perf_sample *sample, struct error *err);

/* Tells the analyses of a live run that all records up to @time have come. */
int pipeline__advance(struct pipeline *pipeline, u64 time, struct error *err);

/* Tells the analyses that the last record has come. */
int pipeline__finish(struct pipeline *pipeline, struct error *err);

#endif /* XTOP_SESSION_PIPELINE_H */
