/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_TIMELINE_H
#define XTOP_CHROME_TIMELINE_H

#include "util/base/array.h"
#include "util/base/intern.h"
#include "util/base/notes.h"
#include "util/base/time-ranges.h"
#include "util/chrome/event.h"

/* A span of time under a label, which is a name and a category. */
struct slice {
	s64 start;
	s64 end;
	u32 label;
	bool unfinished; /* it runs to the end of the trace for want of an end of its own */
	bool is_inner;	 /* async: it lies in another of the same name, category and id */
};

struct timeline_process {
	s64 pid;
	const char *name; /* may be NULL, as may the labels */
	const char *labels;
	u32 arrival;
};

struct timeline_thread {
	struct timeline_process *process;
	s64 tid;
	const char *name; /* may be NULL */
	u32 id;
	ARRAY(struct slice) slices; /* once finished: by start, and the longer first */
	ARRAY(struct slice) async;  /* those that began here, and their steps */

	/* While importing: the begun slices, and the hashed keys of their args. */
	ARRAY(struct open_slice) open;
	ARRAY(u64) open_keys;
};

/* What can be wrong with an event, short of broken JSON. */
enum import_error {
	IMPORT_MALFORMED,
	IMPORT_UNKNOWN_PHASE,
	IMPORT_UNKNOWN_METADATA,
	IMPORT_UNMATCHED_END,
	IMPORT_BACKWARDS,
	IMPORT_REPEATED_ARG,
	IMPORT_NO_NAME_OR_ID,
	IMPORT_ASYNC_REOPENED,
	IMPORT_ASYNC_UNOPENED,
	IMPORT_FLOW_RESTARTED,
	IMPORT_FLOW_UNSTARTED,
	IMPORT_EMPTY_COUNTER,
	NR_IMPORT_ERRORS,
};

struct import_error_kind {
	const char *key;
	const char *what;
	bool quiet; /* harmless, or warned of elsewhere */
};

extern const struct import_error_kind import_error_kinds[NR_IMPORT_ERRORS];

struct timeline_counts {
	u64 events;
	u64 slices;
	u64 toplevel_slices;
	u64 unfinished_slices;
	u64 async_slices;
	u64 unfinished_async;
	u64 flow_links;
	u64 counters;
	u64 samples;
	u64 overflows; /* of a process's trace buffer */
	u64 phases[CHROME_NR_PHASES];
	u64 errors[NR_IMPORT_ERRORS];
};

/*
 * The processes, threads and slices of a Chrome trace. Events are not in time
 * order, so each slice is kept, in 24 bytes; args are not. One thread adds
 * events and finishes, and from then on any number of threads may read.
 */
struct timeline {
	struct timeline_counts counts;
	s64 start; /* of the first event that has a time; both are 0 without one */
	s64 end;
	const struct time_ranges *times; /* what reports cut the slices to; borrowed, or NULL */
	ARRAY(struct timeline_process *) processes; /* once finished: by pid */
	ARRAY(struct timeline_thread *) threads;    /* once finished: by pid and tid */
	const struct timeline_process *browser;	    /* may be NULL, as may the GPU process */
	const struct timeline_process *gpu;

	/* The rest is private to util/chrome. */
	struct intern labels;
	struct intern names;
	struct intern counters;
	struct intern process_table;
	struct intern thread_table;
	struct timeline_thread *last_thread;
	ARRAY(char) key;
	ARRAY(struct link_point) async_points;
	ARRAY(struct link_point) flow_points;
};

struct timeline *timeline__new(void);
void timeline__delete(struct timeline *timeline);

/* Both return 0 or -ENOMEM. Finishing leaves a note for each kind of event that was left out. */
int timeline__event(struct timeline *timeline, const struct chrome_event *event);
int timeline__finish(struct timeline *timeline, struct notes *notes);

/* From the first time that is picked to the last. Times below zero wrap around. */
struct extent timeline__extent(const struct timeline *timeline);

bool timeline__knows_phase(char phase);
u64 timeline__nr_errors(const struct timeline *timeline);

/* "browser", "gpu" or NULL. */
const char *timeline__role(const struct timeline *timeline, const struct timeline_process *process);

/* Labels count from 0. Their texts are never NULL. */
u32 timeline__nr_labels(const struct timeline *timeline);
const char *timeline__label_name(const struct timeline *timeline, u32 label);
const char *timeline__label_category(const struct timeline *timeline, u32 label);

#endif /* XTOP_CHROME_TIMELINE_H */
