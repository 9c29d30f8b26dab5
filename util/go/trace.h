/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_TRACE_H
#define XTOP_GO_TRACE_H

#include <stdio.h>

#include "util/go/goroutines.h"
#include "util/go/reader/reader.h"
#include "util/profile/profile.h"
#include "util/profile/wait-kind.h"
#include "util/base/input.h"
#include "util/base/notes.h"

/*
 * A Go execution trace, boiled down in one pass. Once loaded it does not change
 * or need its input, and any number of threads may read it.
 */
struct go_trace;

struct go_trace_options {
	bool summary;			    /* of goroutines, groups, tasks and regions */
	bool profiles;			    /* all four */
	const struct go_observer *observer; /* for the summary; may be NULL */
	const struct time_ranges *times;    /* anchored; all results are cut to them. May be NULL */
	struct go_sink sink;		    /* is given every event, unless it is zeroed */
	size_t replay_memory;		    /* bytes for the events of go_trace__replay() */
	FILE *stream; /* that the observer writes to, or NULL; its failure ends the load */
};

/* Returns NULL on failure. Damage is no failure: it goes to @notes and into the results' health. */
struct go_trace *go_trace__load(struct input *in, const struct go_trace_options *options,
				struct notes *notes, struct error *err);
void go_trace__delete(struct go_trace *trace);

/* Its extent, duration and health are there even if the summary was not asked for. */
const struct go_summary *go_trace__summary(const struct go_trace *trace);

/* Origins are named after the goroutines' groups. NULL if profiles were not asked for. */
const struct profile *go_trace__profile(const struct go_trace *trace, enum wait_kind kind);

/*
 * Gives @sink the syncs, changes of state and CPU samples once more: the first of them, as
 * many as were kept. Returns the time of the last if others follow it, else 0, or -ENOMEM.
 */
s64 go_trace__replay(const struct go_trace *trace, const struct go_sink *sink);

#endif /* XTOP_GO_TRACE_H */
